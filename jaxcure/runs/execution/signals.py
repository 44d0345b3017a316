"""Stopping a run by Ctrl-C or SIGTERM, so that it unwinds and writes its tables."""

import inspect
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

_DEFAULTS = {signal.SIGINT: signal.default_int_handler, signal.SIGTERM: signal.SIG_DFL}


class _Terminated(SystemExit):
    pass


@contextmanager
def unwind_on_signals() -> Iterator[None]:
    """Either signal raises an exception that cannot be lost, unless the caller handles it."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    ours = [number for number in _DEFAULTS if signal.getsignal(number) == _DEFAULTS[number]]
    earlier_hook, callers_imports = sys.unraisablehook, _imports(inspect.currentframe())

    def stop(number: int, frame: FrameType | None) -> None:
        if _imports(frame) > callers_imports:  # JAX's compiled modules abort on an exception
            _send_soon(number)
        elif number == signal.SIGINT:
            raise KeyboardInterrupt
        else:
            signal.signal(number, signal.SIG_IGN)  # schedulers repeat it
            raise _Terminated(128 + number)

    def send_again(dropped: Any) -> None:
        """Python drops an exception raised in a garbage collector's callback, and JAX has one."""
        if dropped.exc_type is _Terminated:
            signal.signal(signal.SIGTERM, stop)
            _send_soon(signal.SIGTERM)
        elif dropped.exc_type is KeyboardInterrupt:
            _send_soon(signal.SIGINT)
        else:
            earlier_hook(dropped)

    sys.unraisablehook = send_again
    for number in ours:
        signal.signal(number, stop)
    try:
        yield
    finally:
        sys.unraisablehook = earlier_hook
        for number in ours:
            signal.signal(number, _DEFAULTS[number])  # type: ignore[arg-type]


def _imports(frame: FrameType | None) -> int:
    """How deep within imports a frame is."""
    frames = traceback.walk_stack(frame)
    return sum(own.f_code.co_filename.startswith("<frozen importlib") for own, _ in frames)


def _send_soon(number: int) -> None:
    threading.Timer(0.02, signal.raise_signal, [number]).start()
