"""Calling a function in child processes, so that its crash costs one call and not the run.

`multiprocessing` would import the caller's script again, and does not say why a child died.
"""

import hashlib
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections import defaultdict
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from jaxcure.errors import InputError

_PROGRAM = Path(__file__).with_name("host_main.py")


class Function(msgspec.Struct, frozen=True):
    """`module:function`, and the source files beside the config that it imports."""

    name: str
    digest: str = ""
    folder: str = ""
    sources: tuple[tuple[str, bytes], ...] = ()


class Raised(Exception):
    """The function raised an exception, whose type and message this one carries."""


class Crashed(Exception):
    """The process ended in the middle of a call."""


def find_function(name: str, folder: Path) -> Function:
    """Import a user's function in a child process, and fingerprint its code."""
    try:
        host = _Host(name, str(folder))
    except (Raised, Crashed) as error:
        raise InputError(f"cannot load the method {name!r}: {error}") from error
    host.close()
    sources = {}
    for module, file in host.module_files.items():
        package = module.partition(".")[0]
        if file and package != "jaxcure" and Path(file).is_relative_to(folder):
            place = Path(file).relative_to(folder)
            if place.parts[0].partition(".")[0] == package:  # not, say, a virtual environment
                sources[place.as_posix()] = Path(file).read_bytes()
    own = host.module_files.get(name.partition(":")[0])
    code = [Path(own).read_bytes() if own else b"", *sorted(sources.values())]
    digest = hashlib.sha256(b"\0".join(code)).hexdigest()
    return Function(name, digest, str(folder), tuple(sources.items()))


class Hosts:
    """Child processes, started as threads need them and kept until `close`."""

    def __init__(self) -> None:
        self._idle: dict[Function, list[_Host]] = defaultdict(list)
        self._all: set[_Host] = set()
        self._lock = threading.Lock()
        self._closed = False

    def call(self, function: Function, seed: int, *arguments: Any) -> Any:
        """Call with the global generators of Python and NumPy seeded."""
        with self._lock:
            host = self._idle[function].pop() if self._idle[function] else None
        host = host or self._start(function)
        try:
            return host.ask(pickle.dumps((seed, arguments)))
        except Exception:
            if self._closed:
                raise CancelledError from None
            raise
        finally:
            with self._lock:
                if host.is_alive:
                    self._idle[function].append(host)
                else:
                    self._all.discard(host)

    def close(self) -> None:
        """End every child. Calls under way raise `CancelledError`."""
        with self._lock:
            self._closed = True
            hosts, self._all = self._all, set()
        for host in hosts:
            host.close()

    def _start(self, function: Function) -> "_Host":
        folder, copy = function.folder, None
        # On another machine, or after an edit, the code that was fingerprinted is not there.
        if not all(_holds(Path(folder, name), code) for name, code in function.sources):
            copy = tempfile.TemporaryDirectory(prefix="jaxcure-")
            folder = copy.name
            for name, code in function.sources:
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(code)
        host = _Host(function.name, folder, copy)
        with self._lock:
            if not self._closed:
                self._all.add(host)
                return host
        host.close()
        raise CancelledError


class _Host:
    def __init__(
        self, name: str, folder: str, copy: tempfile.TemporaryDirectory[str] | None = None
    ) -> None:
        self._copy = copy
        # There is a child for each core, and they may share a GPU.
        shared = {"OMP_NUM_THREADS": "1", "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
        self._process: Any = subprocess.Popen(
            [sys.executable, "-B", "-P", _PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=shared | dict(os.environ),
        )
        try:
            self.module_files = self.ask((name, [folder, *sys.path] if folder else sys.path))
        except BaseException:
            self.close()
            raise

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None

    def ask(self, request: Any) -> Any:
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            failure, answer = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(5)
            self.close()
            status = self._process.returncode
            why = f"exit status {status}" if status >= 0 else signal.strsignal(-status)
            raise Crashed(f"its process crashed ({why})") from error
        if failure is not None:
            raise Raised(failure)
        return answer

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                pipe.close()
        if self._copy:
            self._copy.cleanup()


def _holds(file: Path, content: bytes) -> bool:
    return file.is_file() and file.read_bytes() == content
