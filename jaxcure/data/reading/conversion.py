"""From named columns of cells to typed ones: first the dates, then the numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from jaxcure.data.arrays import typed
from jaxcure.data.calendars.dates import as_given, looks_like_dates, share_fitting
from jaxcure.data.calendars.names import names_time
from jaxcure.data.calendars.numeric import counts_as_dates, digits_as_dates
from jaxcure.data.calendars.spellings import ISO
from jaxcure.data.reading.cells import as_text, matches, quoted
from jaxcure.data.reading.columns import Written, as_keys, as_labels, mask_codes
from jaxcure.data.reading.decimals import decimal_mark
from jaxcure.errors import InputError


@dataclass(frozen=True)
class Style:
    """What is known about how a file writes its values."""

    separator: str
    decimal: str | None
    date_format: str | None
    missing: Sequence[str]
    labels: Sequence[str]
    past: pd.DataFrame
    """The table that the file continues, or one without columns."""


class Conversion:
    """The typed columns. One that cannot be read stays text, with the cause in `faults`."""

    def __init__(self, cells: pd.DataFrame, style: Style) -> None:
        self.notes: list[str] = []
        self.faults: dict[str, str] = {}
        self.date_formats: dict[str, str] = {}
        self._cells, self._style = dict(cells.items()), style
        self._done: dict[str, pd.Series] = {}
        self._kinds = {name: kind.kind for name, kind in style.past.dtypes.items() if name in cells}
        self._written: dict[str, Written] = {}
        for name, column in self._cells.items():
            if name in style.labels:
                self._done[name] = as_keys(column)
            elif self._kinds.get(name) == "O":
                self._done[name] = as_labels(column)
            elif column.dtype == "str" or _is_mixed(column):
                self._written[name] = Written(column, style.missing)
            else:
                self._attempt(name, partial(self._keep, column))
        self._find_dates()
        self.decimal = self._find_numbers()
        self.columns = {name: self._done[name] for name in self._cells}

    def _keep(self, column: pd.Series) -> pd.Series:
        is_numeric = column.dtype.kind in "fiu"
        return typed(mask_codes(column, self._style.missing) if is_numeric else column)

    def _attempt(self, name: str, convert: Callable[[], pd.Series | None]) -> None:
        try:
            if (column := convert()) is None:
                return
        except InputError as error:
            self.faults[name] = str(error)
            column = as_labels(as_text(self._cells[name]))
        if form := column.attrs.pop("format", None):
            self.date_formats[name] = form
        self._done[name] = column
        self._written.pop(name, None)

    def _open(self) -> list[str]:
        """The columns that could still turn out to be dates."""
        numeric = (name for name, column in self._done.items() if column.dtype.kind == "f")
        undecided = {*self._written, *numeric}
        return [name for name in self._cells if name in undecided and self._kinds.get(name) != "f"]

    def _find_dates(self) -> None:
        if given := self._style.date_format:
            self._obey(given)
        for name in self._open():
            if self._kinds.get(name) == "M":
                self._attempt(name, partial(self._continue_dates, name))
            elif name in self._written and looks_like_dates(self._written[name].sample):
                self._attempt(name, partial(self._written[name].dates, self.notes))
        if not self._has_dates():
            for name in self._open():
                column = self._written[name].text if name in self._written else self._done[name]
                is_first = name == next(iter(self._cells))
                self._attempt(name, partial(digits_as_dates, column, is_first, self.notes))

    def _obey(self, form: str) -> None:
        """Read by a given format the columns that it is meant for.

        Of columns that could be plain numbers that is one at most, or `%Y` would take them all.
        """
        columns = {name: self._as_written(name) for name in self._open()}
        fits = {name: _share(column, form) for name, column in columns.items()}
        dated = [name for name in columns if looks_like_dates(columns[name].sample)]
        numeric = [name for name in columns if name not in dated and columns[name].is_numeric]
        meant = [name for name in columns if fits[name] > (0 if name in dated else 0.5)]
        worded = [name for name in meant if name not in numeric]
        meant = worded or sorted(meant, key=lambda name: not names_time(name))[:1]
        if not meant and not self._style.past.shape[1]:
            # ISO dates can mean one thing only. Any other is refused, with its row.
            meant = [name for name in dated if not matches(columns[name].sample, ISO).all()]
            if not (dated or self._has_dates()):
                raise InputError(f"no column has dates in the format {quoted(form)}")
        for name in meant:
            self._attempt(name, partial(columns[name].dates, self.notes, form, self._latest(name)))

    def _continue_dates(self, name: str) -> pd.Series:
        """By the format of the past's dates if it fits, with or without its time of day."""
        column = self._as_written(name)
        past = self._style.past.attrs.get("date_formats", {}).get(name)
        for form in (past, past.partition(" %H")[0]) if past else ():
            if _share(column, form) == 1:
                return column.dates(self.notes, form, self._latest(name))
        if column.is_numeric and not looks_like_dates(column.sample):
            dates = digits_as_dates(column.text.rename("date"), True, [])
            dates = counts_as_dates(column.numbers("."), [], True) if dates is None else dates
            if dates is not None:
                return dates.rename(name)
        return column.dates(self.notes, None, self._latest(name))

    def _find_numbers(self) -> str | None:
        style = self._style
        texts = (own.without(float)[0] for own in self._written.values() if own.is_numeric)
        # Dates such as 31.01.2024 go with decimal commas, as semicolons do.
        dotted = any(form.startswith("%d.") for form in self.date_formats.values())
        custom = ";" if dotted and style.separator == "\t" else style.separator
        known = style.past.attrs.get("decimal")
        decimal = style.decimal or decimal_mark(texts, custom, self.notes, known)
        for name, column in list(self._written.items()):
            convert = column.numbers if self._kinds.get(name) == "f" else column.undated
            self._attempt(name, partial(convert, decimal or "."))
        for name in [] if self._has_dates() else self._open():
            self._attempt(name, partial(counts_as_dates, self._done[name], self.notes))
        return decimal

    def _as_written(self, name: str) -> Written:
        return self._written.get(name) or Written(as_text(self._done[name]))

    def _has_dates(self) -> bool:
        dated = any(column.dtype.kind == "M" for column in self._done.values())
        return dated or any("--date-format" in fault for fault in self.faults.values())

    def _latest(self, name: str) -> int | None:
        """The last year in which two-digit years may start, if they continue a table."""
        return self._style.past[name].max().year + 50 if self._kinds.get(name) == "M" else None


def _share(column: Written, form: str) -> float:
    return share_fitting(*as_given(column.sample, form))


def _is_mixed(column: pd.Series) -> bool:
    """Whether a column has text among its typed cells."""
    return column.dtype == object and any(isinstance(cell, str) for cell in column.array)
