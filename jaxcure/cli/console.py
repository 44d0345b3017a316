"""What commands print. Results go to stdout; notes go to stderr."""

import io
import json
import math
import os
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TextIO

from jaxcure.data.printable import plain

if TYPE_CHECKING:
    from pandas import DataFrame


def say(text: str) -> None:
    """Print a result."""
    emit(plain(text), sys.stdout)


def note(*notes: str) -> None:
    """Print each note on a line of stderr."""
    for text in notes:
        emit(f"note: {_one_line(text)}", sys.stderr)


def complain(cause: str) -> None:
    """Print why the command failed, on one line."""
    emit(f"jaxcure: {_one_line(cause)}", sys.stderr)


def print_csv(table: "DataFrame") -> None:
    """Print CSV. It is a file in the making, so it is UTF-8 whatever the console's encoding."""
    from jaxcure.data.export import to_csv

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    say(to_csv(table).removesuffix("\n"))


def print_json(result: Any) -> None:
    """Print strict JSON: NaN and infinities become null, dates ISO text, arrays lists."""
    emit(json.dumps(_jsonable(result), indent=2, allow_nan=False), sys.stdout)


def emit(line: str, stream: TextIO) -> None:
    """A reader that has left, as `head` does, must not cost the files that are still to write."""
    try:
        print(line, file=stream, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _one_line(text: str) -> str:
    return plain(" ".join(text.splitlines()))


def _jsonable(value: Any) -> Any:
    if hasattr(value, "isoformat"):
        return value.isoformat() if value == value else None  # NaT differs from itself
    if getattr(getattr(value, "dtype", None), "kind", "") == "M" and hasattr(value, "flat"):
        value = value.astype("datetime64[us]")  # nanoseconds would come out as integers
    if hasattr(value, "tolist"):
        return _jsonable(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): _jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
