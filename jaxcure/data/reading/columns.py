"""From a column of cells to numbers, dates or labels."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from jaxcure.data.calendars.dates import looks_like_dates, parse_dates
from jaxcure.data.calendars.names import names_time
from jaxcure.data.reading.cells import (
    are_plain_numbers,
    as_text,
    as_written,
    is_missing,
    is_number,
    matches,
    refuse_cells,
    spread,
)
from jaxcure.data.reading.numbers import parse_numbers, refuse_infinities, refuse_mixed_currencies
from jaxcure.data.text import TEXT

_TRUTH = {"false": 0.0, "true": 1.0}
_KEY_NAMES = "id|code|key|zip|zipcode|postcode|postal|plz|fips|sku|account"


class Written:
    """A column of text, perhaps among typed cells, which keep their values."""

    def __init__(self, cells: pd.Series, missing: Sequence[str] = ()) -> None:
        self._cells, self._missing = cells, missing
        text = as_text(cells)
        if missing:
            text = text.mask(text.str.lower().isin([mark.lower() for mark in missing]))
        self._labels, absent = text, is_missing(text)
        self.text = text.mask(absent) if absent.any() else text
        """Every cell as text, or NaN where it is missing."""
        self.sample = spread(self.text if absent.mean() < 0.5 else self.text.dropna()).dropna()
        self._is_plain = are_plain_numbers(self.sample)

    def without(self, kind: type) -> tuple[pd.Series, pd.Series | None]:
        """The text of the cells that are not of this type, and those that are, if any."""
        if self._cells.dtype != object:
            return self.text, None
        is_kind = self._cells.map(lambda cell: isinstance(cell, kind) and type(cell) is not bool)
        is_kind &= self.text.notna()
        return self.text.mask(is_kind), self._cells.where(is_kind) if is_kind.any() else None

    @cached_property
    def is_numeric(self) -> bool:
        return self._is_plain or is_number(self.sample).mean() >= 0.5

    def convert(self, decimal: str, notes: list[str]) -> pd.Series:
        """Give the column the type that most of its cells have, and refuse a cell of another."""
        return self.dates(notes) if looks_like_dates(self.sample) else self.undated(decimal)

    def undated(self, decimal: str) -> pd.Series:
        if self.is_numeric and not self._are_codes():
            return self.numbers(decimal)
        if (
            matches(self.sample, "true|false").all()
            and matches(self.text.dropna(), "true|false").all()
        ):
            return self.numbers(decimal)
        return as_labels(self._labels)

    def numbers(self, decimal: str) -> pd.Series:
        text, stored = self.without(float | int)  # type: ignore[arg-type]
        if len(self.sample) and self.sample.iloc[0].lower() in _TRUTH:
            numbers = text.str.lower().map(_TRUTH).astype(float)
        else:
            numbers = parse_numbers(text, decimal)
        if numbers.count() < text.count():
            problem = "is not a number; correct it, or mark it as missing with --missing"
            refuse_cells(text[numbers.isna() & text.notna()], problem)
        if not self._is_plain:
            refuse_mixed_currencies(text)
        if stored is not None:
            problem = "is text, and the numbers beside it may be fractions; make it a number"
            refuse_cells(text[matches(text, ".*%.?")], problem)
            numbers = numbers.where(text.notna(), stored.astype(float))
        numbers = mask_codes(numbers, self._missing)
        refuse_infinities(numbers)
        return numbers

    def dates(
        self, notes: list[str], date_format: str | None = None, latest: int | None = None
    ) -> pd.Series:
        text, stored = self.without(date)
        if stored is None:
            return parse_dates(text, notes, date_format, latest)
        if text.isna().all() or (not date_format and matches(text.dropna(), r"\d{4}-.*").all()):
            return parse_dates(self.text, notes)
        typed, read = pd.to_datetime(stored), parse_dates(text, notes, date_format, latest)
        if typed.dt.day.max() <= 12 < read.dt.day.min() and typed.dt.day.nunique() > 1:
            problem = "is text among dates whose day and month the spreadsheet may have swapped"
            refuse_cells(text.dropna(), f"{problem}; import the original file instead")
        return read.dt.as_unit("us").where(text.notna(), typed.dt.as_unit("us"))

    def _are_codes(self) -> bool:
        """Whether digits would lose something as numbers, as 01234 and long accounts do."""
        if not matches(self.sample, r"0\d+|\d{16,}").any() or names_time(self.text.name):
            return False
        if names_time(self.text.name, _KEY_NAMES):
            return True
        levels = self.text.dropna().drop_duplicates()
        digits = levels[matches(levels, r"\d{1,300}")]
        return len(digits) >= len(levels) / 2 and digits.astype(float).duplicated().any()


def as_labels(cells: pd.Series) -> pd.Series:
    """Categories of text, in the order of their numbers if they all are numbers.

    Only a blank is missing here: NA is also Namibia, and None a kind of treatment.
    """
    codes, levels = pd.factorize(cells)
    text = pd.Series(levels if levels.dtype == "str" else map(as_written, levels), dtype=TEXT)
    if text.str.contains("[^ -~]").any():
        text = text.str.normalize("NFC").str.replace("\xa0", " ")
    text = text.str.strip()
    names = pd.Index(text[text != ""].unique()).sort_values()
    with suppress(ValueError):
        names = names[names.astype(float).argsort(kind="stable")]
    places = np.append(names.get_indexer(text), -1)[codes]
    return pd.Series(pd.Categorical.from_codes(places, names), cells.index, name=cells.name)


def as_keys(cells: pd.Series) -> pd.Series:
    """Labels that tell series apart. One written only in a series' first row holds for the rest."""
    labels = as_labels(cells)
    is_outline = labels.count() == len(labels.cat.categories) <= len(labels) / 2
    return labels.ffill() if is_outline and pd.notna(labels.iloc[0]) else labels


def mask_codes(numbers: pd.Series, missing: Sequence[str]) -> pd.Series:
    """Blank the marks that are numbers, however the file spells them (-99 or -99.00)."""
    if not missing:
        return numbers
    codes = pd.to_numeric(pd.Series(missing).str.replace(",", "."), errors="coerce").astype(float)
    return numbers.mask(numbers.isin([*codes, *codes.astype("float32").astype(float)]))
