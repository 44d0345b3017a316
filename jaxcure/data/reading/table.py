"""`read_table`: from a file as people save it to typed columns."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from jaxcure.data.arrays import typed
from jaxcure.data.calendars.numeric import join_date_parts, numbers_as_dates
from jaxcure.data.choosing.names import Columns, find_columns
from jaxcure.data.reading import sources
from jaxcure.data.reading.cells import quoted
from jaxcure.data.reading.columns import as_labels, mask_codes, type_column
from jaxcure.data.reading.delimited import split_text
from jaxcure.data.reading.header import distinct_names
from jaxcure.data.reading.layout import find_table
from jaxcure.data.reading.numbers import decimal_mark
from jaxcure.data.reading.plain import plain_numbers
from jaxcure.errors import InputError
from jaxcure.files import PathLike


def read_table(
    path: PathLike,
    *,
    sep: str | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    missing: Sequence[str | float] | str | float | None = None,
    real: Sequence[float] | None = None,
    header: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    labels: Columns = None,
    like: pd.DataFrame | None = None,
    strict: bool = True,
) -> pd.DataFrame:
    """Read delimited text (`-` is standard input), a workbook or Parquet.

    Each column comes back as float64, datetime64 or categorical. `table.attrs["notes"]` lists
    what was skipped or inferred. Options left out are worked out from the file.

    Args:
        sep: One character, "tab" or "space".
        decimal: "." or ",".
        date_format: A `strptime` format, such as "%d/%m/%Y".
        missing: Further marks for a missing value, such as -9999.
        real: Values that look like codes for missing but are measurements.
        header: The row of column names, counted from 1, or 0 if there is none.
        sheet: The worksheet's name.
        encoding: The text's encoding.
        labels: Columns to keep as text, exactly as written, by name or position from 1.
        like: A table that this file continues, and whose column types it takes.
        strict: If false, a column that cannot be read stays text and is refused only when it
            is selected; `table.attrs["faults"]` says why.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"--decimal takes '.' or ',', not {quoted(decimal)}")
    given = [missing] if isinstance(missing, str | int | float) else missing or []
    marks = [str(mark).strip() for mark in given]
    notes: list[str] = []
    is_default = (sep, decimal, date_format, header) == (None,) * 4 and not labels and like is None
    source = Path(path).expanduser()
    cells, sep = _read_cells(source, sep, header, sheet, encoding, is_default, notes)
    keys = find_columns(cells, labels)
    if like is not None:
        keys += [name for name in like if like[name].dtype.kind == "O"]
    text = [name for name in cells if cells[name].dtype == "str" and name not in keys]
    decimal = decimal or decimal_mark((cells[name] for name in text), sep, notes)

    columns, faults = {}, {}
    for name, column in cells.items():
        try:
            if name in keys:
                columns[name] = as_labels(column)
            elif name in text:
                columns[name] = type_column(column, notes, decimal, date_format, marks)
            else:
                numeric = column.dtype.kind in "fi"
                columns[name] = typed(mask_codes(column, marks) if numeric else column)
        except InputError as error:
            if strict:
                raise
            columns[name], faults[name] = as_labels(cells[name].astype(str)), str(error)
    if not any(column.dtype.kind == "M" for column in columns.values()):
        for position, (name, column) in enumerate(columns.items()):
            if column.dtype.kind == "f":
                columns[name] = numbers_as_dates(column, position == 0, notes)
    table = pd.DataFrame(columns, copy=False)

    parts: list[str] = []
    if joined := join_date_parts(table):
        dates, parts = joined
        name = distinct_names([*table, "datetime" if "date" in map(str.lower, table) else "date"])[
            -1
        ]
        table[name] = dates
        notes.append(f"joined {', '.join(map(quoted, parts))} into {quoted(name)}")
    table = table.reset_index(drop=True)
    table.attrs = {"notes": notes, "faults": faults, "date_parts": parts, "real": list(real or [])}
    return table


def _read_cells(
    path: Path,
    sep: str | None,
    header: int | None,
    sheet: str | None,
    encoding: str | None,
    is_default: bool,
    notes: list[str],
) -> tuple[pd.DataFrame, str]:
    """Named columns, indexed by their rows in the file, and the separator if there is one."""
    try:
        if path.suffix.lower() in sources.PARQUET:
            table = sources.read_parquet(path)
            table.index += 1
            return table.set_axis(distinct_names([str(name) for name in table]), axis=1), ""
        if path.suffix.lower() in sources.WORKBOOKS:
            grid, sep = sources.read_sheet(path, sheet, notes), ""
        else:
            text = sources.read_text(path, encoding, notes)
            if is_default and (table := plain_numbers(text)) is not None:
                return table, ","
            grid, sep = split_text(text, sep)
        return find_table(grid, header, sep, notes), sep
    except (InputError, *sources.UNREADABLE) as error:
        name = "standard input" if str(path) == "-" else quoted(path, 200)
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {name}: {cause}") from error
