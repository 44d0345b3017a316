"""The stated limits on input, as listed in docs/limits.md."""

from jaxcure.errors import InputError

MAX_FILE_BYTES = 1_000_000_000  # also after decompression
MAX_ROWS = 10_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000
MAX_MAGNITUDE = 1e100  # of a modelled column, and its inverse, so that squares stay in range
MAX_CLASSES = 50
MAX_HORIZON = 100_000  # steps
MAX_KERNEL_DEPTH = 32  # nested brackets
MAX_KERNEL_LENGTH = 10_000  # characters


def check_bytes(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"the data is larger than the limit of {MAX_FILE_BYTES:,} bytes")


def check_shape(rows: int, columns: int) -> None:
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"the table has {count:,} {what}; the limit is {limit:,}")
