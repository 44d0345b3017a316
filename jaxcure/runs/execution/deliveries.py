"""What comes back from one job."""

from collections.abc import Callable

import msgspec

from jaxcure.errors import InputError
from jaxcure.runs.execution.hosts import Crashed, Raised
from jaxcure.runs.folder.layout import Record

_LONGEST_CAUSE = 1000


class Delivery(msgspec.Struct):
    key: str
    record: Record
    files: dict[str, bytes] = {}
    """Its "report" and "model", if they were asked for."""


Deliver = Callable[[Delivery], None]
"""Called from any thread, as soon as a job has ended."""


def cause_of(error: BaseException) -> str:
    """An exception as one line."""
    is_plain = isinstance(error, InputError | Raised | Crashed)
    text = str(error) if is_plain else f"{type(error).__name__}: {error}".removesuffix(": ")
    return " ".join(text.split())[:_LONGEST_CAUSE].encode(errors="backslashreplace").decode()


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or "RESOURCE_EXHAUSTED" in str(error)
