"""Writing a file so that a failure leaves the earlier one whole."""

import os
import uuid
from contextlib import suppress
from pathlib import Path

from jaxcure.errors import InputError

PathLike = str | os.PathLike[str]

_drafts: set[Path] = set()


def is_stream(path: PathLike) -> bool:
    """Whether `path` is a pipe, a device or an open descriptor: written to, and never replaced."""
    target = Path(path).absolute()
    if target.parent == Path("/dev/fd") or target in (Path("/dev/stdout"), Path("/dev/stderr")):
        return True
    with suppress(OSError):
        return target.exists() and not (target.is_file() or target.is_dir())
    return False


def check_writable(path: PathLike) -> None:
    """Refuse an output path now, rather than after the long work."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"cannot write {target}: it is a folder")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"cannot write {target}: it is read-only")
    if is_stream(target):
        return
    probe = _draft_beside(Path(os.path.realpath(target)))
    try:
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from error


def write_atomically(path: PathLike, content: bytes) -> None:
    """Replace `path` with `content` in one step, or raise `OSError` and change nothing."""
    if is_stream(path):
        with Path(path).open("ab") as stream:
            stream.write(content)
        return
    target = Path(os.path.realpath(path))
    _drafts.add(draft := _draft_beside(target))
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
        _drafts.discard(draft)


def write_output(path: PathLike, content: bytes) -> None:
    """`write_atomically` to a path that the user gave, so that a failure is an `InputError`."""
    try:
        write_atomically(path, content)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def remove_drafts() -> None:
    """Delete what is half written, for a process that is about to end without unwinding."""
    for draft in list(_drafts):
        draft.unlink(missing_ok=True)


def _draft_beside(target: Path) -> Path:
    return target.with_name(f".{uuid.uuid4().hex}.draft")
