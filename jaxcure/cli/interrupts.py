"""Ctrl-C. As an exception it can be lost, for Python drops any raised in a callback of JAX's."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from jaxcure.files import remove_drafts

_SHOW_CURSOR = "\x1b[?25h\n"  # a progress bar hides it


def exit_at_once() -> AbstractContextManager[None]:
    """Within this, Ctrl-C ends the process with status 130."""
    return _handled_by(_exit)


def unwinding() -> AbstractContextManager[None]:
    """Within this, Ctrl-C raises `KeyboardInterrupt` again, for work that has something to save."""
    return _handled_by(signal.default_int_handler)


@contextmanager
def _handled_by(handler: Callable[..., Any]) -> Iterator[None]:
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) == signal.SIG_IGN:  # as in a background job
        yield
        return
    earlier = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, earlier)


def _exit(number: int, frame: object) -> None:
    try:
        remove_drafts()
        if sys.stderr.isatty():
            os.write(2, _SHOW_CURSOR.encode())
    finally:
        os._exit(128 + number)
