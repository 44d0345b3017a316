"""From a workbook to the cells of one sheet."""

import io
import pickle
import subprocess
import sys
import zipfile
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from jaxcure.data import limits
from jaxcure.data.reading.cells import quoted
from jaxcure.data.text import TEXT
from jaxcure.errors import InputError

_PROGRAM = Path(__file__).with_name("workbook_main.py")
_MARKS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_BASE_MEMORY, _MEMORY_PER_BYTE = 200_000_000, 16


def is_workbook(data: bytes) -> bool:
    return data.startswith(_MARKS)


def read_sheet(data: bytes, sheet: str | None, notes: list[str], or_any: bool) -> pd.DataFrame:
    """The typed cells of a sheet, indexed by row number: by default the first visible with data."""
    visible, name, rows, merges = _load(data, sheet)
    if name is None and sheet and or_any:
        return read_sheet(data, None, notes, or_any)
    listing = ", ".join(map(quoted, visible))
    if name is None:
        raise InputError(
            f"it has no sheet {quoted(sheet)}; its sheets are {listing}"
            if sheet
            else "it has no visible sheet"
        )
    if sheet is None and len(visible) > 1:
        notes.append(f"read sheet {quoted(name)} of {listing}; --sheet chooses another")
    if not rows:
        raise InputError("it is empty")
    limits.check_shape(len(rows), len(rows[0]))
    cells = np.array(rows, object)
    for (top, left), (bottom, right) in merges:
        if top < len(cells) and left < cells.shape[1]:
            # A title or a remark that is merged across the table stays one cell.
            is_alone = top == bottom and pd.notna(cells[top]).sum() == 1
            is_remark = is_alone or (left == 0 and right >= cells.shape[1] - 1 > 0)
            cells[top : bottom + 1, left : left + 1 if is_remark else right + 1] = cells[top, left]
    return pd.DataFrame(cells, range(1, len(rows) + 1), dtype=object)


def shown(cells: pd.DataFrame) -> pd.DataFrame:
    """The cells as text, by which the layout is found."""
    text = {
        name: [_SHOW.get(type(cell), str)(cell) for cell in column.tolist()]
        for name, column in cells.items()
    }
    return pd.DataFrame(text, cells.index, dtype=TEXT)


def with_types(text: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    """A part of the `shown` cells, with its numbers and dates as the workbook has them."""

    def restored(shown: pd.Series) -> pd.Series:
        own = cells[shown.name].reindex(shown.index)
        kind = pd.api.types.infer_dtype(own)
        if kind in ("floating", "integer", "mixed-integer-float"):
            return own.astype(float)
        if kind in ("date", "datetime"):
            return pd.to_datetime(own).dt.as_unit("us")
        if kind == "string":
            return shown
        is_typed = own.map(lambda cell: type(cell) in (float, int) or hasattr(cell, "year"))
        return own.where(is_typed, shown.astype(object)) if is_typed.any() else shown

    return pd.DataFrame({name: restored(column) for name, column in text.items()})


def _as_clock(span: timedelta) -> str:
    """A workbook stores 24:00 as a duration."""
    minutes, seconds = divmod(round(span.total_seconds()), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"


_SHOW: dict[type, Callable[[Any], str]] = {
    type(None): lambda cell: "",
    float: lambda cell: repr(cell).removesuffix(".0"),
    datetime: lambda cell: cell.isoformat(" "),
    timedelta: _as_clock,
}


def _load(data: bytes, sheet: str | None) -> tuple:
    size = len(data)
    if data.startswith(_MARKS[0]):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        limits.check_bytes(size)
    memory = _BASE_MEMORY + min(_MEMORY_PER_BYTE * size, 4 * limits.MAX_FILE_BYTES)
    done = subprocess.run(
        [sys.executable, "-I", "-S", _PROGRAM],
        input=pickle.dumps((sys.path, memory, data, sheet)),
        capture_output=True,
        check=False,
    )
    if done.returncode:
        cause = done.stderr.decode(errors="replace")
        if done.returncode > 0 and "memory" not in cause.lower():
            raise InputError(f"the workbook is damaged: {cause.strip().splitlines()[-1]}")
        raise InputError(
            f"the sheet expands past the limit of {memory:,} bytes for a workbook of this size; "
            "delete any stray cell far below or beside the table, or save it as CSV"
        )
    reply = pickle.loads(done.stdout)
    if isinstance(reply, str):
        raise InputError(reply)
    return reply
