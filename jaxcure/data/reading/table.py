"""`read_table`: from a file as people save it to typed columns."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from jaxcure.data.calendars.parts import join_date_parts
from jaxcure.data.calendars.zones import with_zone
from jaxcure.data.choosing.names import Columns, find_columns
from jaxcure.data.reading import sources, workbooks
from jaxcure.data.reading.cells import as_written, counted, quoted
from jaxcure.data.reading.conversion import Conversion, Style
from jaxcure.data.reading.decimals import refuse_split_thousands
from jaxcure.data.reading.delimited import split_text
from jaxcure.data.reading.header import distinct_names
from jaxcure.data.reading.layout import Layout, find_table
from jaxcure.data.reading.plain import plain_numbers
from jaxcure.data.reading.stored import read_stored
from jaxcure.data.reading.totals import find_totals
from jaxcure.data.reading.wide import to_long
from jaxcure.errors import InputError
from jaxcure.files import PathLike

_NO_PAST = pd.DataFrame()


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
    zone: str | None = None,
    labels: Columns = None,
    like: pd.DataFrame | None = None,
    strict: bool = True,
) -> pd.DataFrame:
    """Read delimited text (`-` is standard input), a workbook, Parquet, Feather or Stata.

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
        zone: The time zone of the dates, such as "Europe/Berlin".
        labels: Columns to keep as text, exactly as written, by name or position from 1.
        like: A table that this file continues, whose column types, decimal mark and date
            formats it takes.
        strict: If false, a column that cannot be read stays text and is refused only when it
            is selected; `table.attrs["faults"]` says why.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"--decimal takes '.' or ',', not {quoted(decimal)}")
    given = [missing] if isinstance(missing, str | int | float) else missing or []
    marks = [str(mark).strip() for mark in given]
    past = _NO_PAST if like is None else like
    source = _Source(Path(os.path.expanduser(path)), sep, header, sheet, encoding)  # noqa: PTH111 (no errors)
    source.expected = {str(name).lower(): name for name in past}
    cells = source.read(as_numbers=not (decimal or date_format or labels or past.shape[1]))
    keys = find_columns(cells, labels)
    style = Style(source.sep or "", decimal, date_format, marks, keys + source.row_labels, past)

    converted, notes = Conversion(cells, style), source.notes
    if like is None and (totals := find_totals(converted.columns, keys)).any():
        opening = " ".join(map(as_written, cells[totals].iloc[0].dropna())).strip()
        count = counted(cells.index[totals].nunique(), "total row")
        notes.append(f"skipped {count}, from {quoted(opening, 40)}")
        converted = Conversion(cells[~totals], style)
    if strict and converted.faults:
        raise InputError(next(iter(converted.faults.values())))
    columns, parts = converted.columns, list[str]()
    notes += converted.notes
    unkeyed = {name: column for name, column in columns.items() if name not in keys}
    if joined := join_date_parts(unkeyed, always=bool(past.attrs.get("date_parts"))):
        dates, parts = joined
        name = "datetime" if "date" in map(str.lower, columns) else "date"
        columns[name := distinct_names([*columns, name])[-1]] = dates
        notes.append(f"joined {', '.join(map(quoted, parts))} into {quoted(name)}")
    table = pd.DataFrame({name: column.array for name, column in columns.items()}, copy=False)
    table = with_zone(table, zone)
    table.attrs = {
        "notes": notes,
        "faults": converted.faults,
        "date_parts": parts,
        "date_formats": converted.date_formats,
        "decimal": converted.decimal or source.decimal,
        "real": list(real or []),
    }
    return table


@dataclass
class _Source:
    """A file, the options for finding its cells, and what turns up on the way."""

    path: Path
    sep: str | None
    header: int | None
    sheet: str | None
    encoding: str | None
    expected: dict[str, str] = field(default_factory=dict)
    """The names of the table that the file continues, by their lower case."""
    notes: list[str] = field(default_factory=list)
    row_labels: list[str] = field(default_factory=list)
    decimal: str | None = None

    def read(self, as_numbers: bool) -> pd.DataFrame:
        """Named columns, indexed by their rows in the file. Text may be read `as_numbers`."""
        try:
            data, suffix = sources.read_bytes(self.path)
            table = read_stored(data, suffix, self.notes)
            if table is None and workbooks.is_workbook(data):
                table = self._from_workbook(data)
            elif table is None:
                text = sources.decode(data, self.encoding, self.notes)
                del data
                table = self._from_text(text, as_numbers)
        except (MemoryError, *sources.UNREADABLE) as error:
            name = "standard input" if str(self.path) == "-" else quoted(self.path, 200)
            cause = getattr(error, "strerror", None) or str(error) or "it does not fit in memory"
            raise InputError(f"cannot read {name}: {cause}") from error
        if self.expected:  # in the letter case of the past, unless both cases are there
            own = {self.expected.get(name.lower(), name): name for name in table}
            table = table.rename(columns={own[name]: name for name in own if name not in table})
        return table

    def _from_text(self, text: str, as_numbers: bool) -> pd.DataFrame:
        is_guessed = self.sep is None
        may_be_plain = as_numbers and is_guessed and self.header is None
        if may_be_plain and (table := plain_numbers(text)) is not None:
            self.sep, self.decimal = ",", "." if "." in text else None
        else:
            grid, self.sep = split_text(text, self.sep, self.expected)
            layout = self._find(grid)
            table = self._named(layout.body, layout)
        if is_guessed and self.sep == "," and not self.row_labels:
            refuse_split_thousands(table)
        return table

    def _from_workbook(self, data: bytes) -> pd.DataFrame:
        # Another workbook need not have the sheet that was asked of the data.
        cells = workbooks.read_sheet(data, self.sheet, self.notes, or_any=bool(self.expected))
        self.sep = None
        layout = self._find(workbooks.shown(cells))
        return self._named(workbooks.with_types(layout.body, cells), layout)

    def _find(self, grid: pd.DataFrame) -> Layout:
        # The titles above the data's header need not be above the future's.
        header = None if self.expected and self.header else self.header
        return find_table(grid, header, self.sep or "", self.notes, self.expected)

    def _named(self, body: pd.DataFrame, layout: Layout) -> pd.DataFrame:
        table = body.set_axis(layout.names.tolist(), axis=1)
        if layout.times is not None:
            times = layout.times.set_axis(layout.names[layout.times.index])
            table, self.row_labels = to_long(table, times, self.notes)
        return table
