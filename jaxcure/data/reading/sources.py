"""From a file to its cells."""

import bz2
import gzip
import io
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import charset_normalizer
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from python_calamine import CalamineError, CalamineWorkbook

from jaxcure.data import limits
from jaxcure.data.reading.cells import quoted
from jaxcure.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
# A table of numbers has too few letters to tell one legacy code page from another.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def _open_zip(path: Path) -> Any:
    archive = zipfile.ZipFile(path)
    names = [
        name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name
    ]
    if len(names) != 1:
        raise InputError(f"the archive holds {len(names)} files; unpack the one to read")
    return archive.open(names[0])


_OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": pa.input_stream,
    ".zip": _open_zip,
}
UNREADABLE = (
    *(OSError, EOFError, UnicodeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile),
    *(CalamineError, pa.ArrowException),
)


def read_text(path: Path, encoding: str | None, notes: list[str]) -> str:
    """The text of a file, compressed or not, or of standard input if the path is `-`."""
    if str(path) == "-":
        data = sys.stdin.buffer.read(limits.MAX_FILE_BYTES + 1)
    else:
        limits.check_bytes(path.stat().st_size)
        with _OPENERS.get(path.suffix.lower(), lambda plain: plain.open("rb"))(path) as stream:
            data = stream.read(limits.MAX_FILE_BYTES + 1)
    limits.check_bytes(len(data))
    if encoding:
        try:
            return data.decode(encoding)
        except LookupError as error:
            raise InputError(f"{quoted(encoding)} is not a text encoding") from error
    text = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=1).best()
    if text is None:
        raise InputError(
            "it is not Unicode or Western European text; if it is text, pass --encoding"
        )
    if text.encoding == "cp1252":
        notes.append("read the text as Western European (cp1252); --encoding changes that")
    return str(text)


def read_sheet(path: Path, sheet: str | None, notes: list[str]) -> pd.DataFrame:
    """The cells of a worksheet as text, indexed by row number: by default the first with data."""
    limits.check_bytes(path.stat().st_size)
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            limits.check_bytes(sum(member.file_size for member in archive.infolist()))
    with CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes())) as book:
        names = book.sheet_names
        listing = ", ".join(map(quoted, names))
        wanted = [name for name in names if sheet is None or name.lower() == sheet.lower()]
        if not wanted:
            raise InputError(f"it has no sheet {quoted(sheet)}; its sheets are {listing}")
        for name in wanted:
            cells = book.get_sheet_by_name(name, load_merged_cells=False)
            limits.check_shape(cells.total_height + 1, cells.total_width + 1)
            rows = cells.to_python(skip_empty_area=False)
            if sum(any(not isinstance(cell, str) for cell in row) for row in rows) > 2:
                break
    if len(wanted) > 1:
        notes.append(f"read sheet {quoted(name)} of {listing}; --sheet chooses another")
    text = [[_cell_text(cell) for cell in row] for row in rows]
    return pd.DataFrame(text, range(1, len(rows) + 1), dtype=str)


def read_parquet(path: Path) -> pd.DataFrame:
    limits.check_bytes(path.stat().st_size)
    with path.open("rb") as stream:
        file = pyarrow.parquet.ParquetFile(stream)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
        limits.check_bytes(sum(group.total_byte_size for group in groups))
        table = file.read().to_pandas()
    counts_rows = table.index.name is None and table.index.dtype.kind == "i"
    return table.reset_index(drop=counts_rows, allow_duplicates=True)


def _cell_text(cell: Any) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
