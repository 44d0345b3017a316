"""Dates that look like numbers: 20240131, 202401, 01.2024, Unix times and spreadsheet days."""

import re

import pandas as pd

from jaxcure.data.calendars.dates import contenders, evenness, is_ordered, settle, with_century
from jaxcure.data.calendars.formats import Formats, digit_count, parse
from jaxcure.data.calendars.names import DATE, DAY, is_called
from jaxcure.data.reading.cells import as_text, matches, quoted, spread

_YEAR = r"(?:1[89]|2[01])\d\d"
_SHAPES: dict[str, Formats] = {
    rf"{_YEAR}\d": {"%Y%q": False},
    rf"{_YEAR}\d\d": {"%Y%m": True, "%G%V": False},
    rf"{_YEAR}\d{{3}}": {"%Y%j": False},
    rf"{_YEAR}\d{{4}}": {"%Y%m%d": True},
    rf"{_YEAR}\d{{6}}": {"%Y%m%d%H": True},
    rf"{_YEAR}\d{{8}}": {"%Y%m%d%H%M": True},
    rf"{_YEAR}\d{{10}}": {"%Y%m%d%H%M%S": True},
    rf"\d\d?{_YEAR}": {"%m%Y": False},
    rf"{_YEAR}\.\d\d?": {"%Y.%m": True, "%Y.%q": False, "%G.%V": False},
    r"\d\d?\.(?:1[89]|2[01]?)\d{0,2}": {"%m.%Y": True, "%V.%G": False},
}
# So many numbers fit these that the column must be called a date.
_LOOSE_SHAPES: dict[str, Formats] = {
    r"\d{5,6}": {"%y%m%d": False, "%d%m%y": False, "%m%d%y": False},
    rf"\d{{3,4}}{_YEAR}": {"%d%m%Y": False, "%m%d%Y": False},
}
_UNIX = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


def digits_as_dates(column: pd.Series, leading: bool, notes: list[str]) -> pd.Series | None:
    """Dates from a column of text or numbers, if its name, its order or its spacing says so."""
    few = [str(cell).removesuffix(".0") for cell in column.array[:12] if cell == cell]
    shapes = _SHAPES | (_LOOSE_SHAPES if is_called(column.name, DAY) else {})
    if not any(map(re.compile("|".join(shapes)).fullmatch, few)):
        return None
    formats = {
        form: usual
        for shape, own in shapes.items()
        if sum(bool(re.fullmatch(shape, cell)) for cell in few) > 0.7 * len(few)
        for form, usual in own.items()
    }
    named = is_called(column.name, DATE)
    if not formats or not _likely_formats(as_text(column.iloc[:5000]), formats, named, leading):
        return None
    text = as_text(column)
    if not (likely := _likely_formats(text, formats, named, leading)):
        return None
    return _noted(with_century(settle(text, text, likely, notes), notes, None), few[0], notes)


def counts_as_dates(
    numbers: pd.Series, notes: list[str], is_date: bool = False
) -> pd.Series | None:
    """Dates from Unix times or a spreadsheet's day numbers, if the column's name says so."""
    stamped = is_date or is_called(numbers.name, f"{DAY}|timestamp|datetime|epoch")
    if not (stamped or (is_called(numbers.name, "time|dt|ts") and is_ordered(numbers))):
        return None
    low, high, dates = numbers.min(), numbers.max(), None
    for unit, size in _UNIX.items():
        if 3e8 * size < low <= high < 4e9 * size:
            dates = pd.to_datetime(numbers, unit=unit).dt.round("us")
    if (
        stamped
        and 15_000 < low <= high < 60_000
        and (is_date or is_called(numbers.name, f"{DAY}|datetime"))
    ):
        dates = pd.to_datetime(numbers, unit="D", origin="1899-12-30").dt.round("s")
    if dates is None:
        return None
    return _noted(dates.dt.as_unit("us"), f"{numbers.dropna().iloc[0]:.15g}", notes)


def _likely_formats(text: pd.Series, formats: Formats, named: bool, leading: bool) -> list[str]:
    def is_likely(form: str) -> bool:
        sample = spread(text).dropna()
        dates = parse(sample, form)
        if dates.notna().mean() <= 0.9 or matches(sample, r"[\d.]+").mean() <= 0.9:
            return False
        has_point = "." in form  # as decimal years and exchange rates have
        if named and not has_point:
            return True
        dates = parse(text.dropna(), form)
        if dates.hasnans or dates.dt.day_of_year.nunique() == 1:
            return False
        if named and (evenness(dates) >= 0.6 or matches(sample, r"0\d\..*|.*\.0\d").any()):
            return True
        if leading and formats[form] and len(dates) > 12 and is_ordered(dates):
            return dates.dt.month.nunique() > 1 or digit_count(form) > 7
        spans_years = dates.max() - dates.min() > pd.Timedelta(days=365)
        return dates.nunique() > 12 and spans_years and evenness(dates) > 0.9

    return list(filter(is_likely, contenders(text, formats)))


def _noted(dates: pd.Series, first: str, notes: list[str]) -> pd.Series:
    notes.append(f"read {quoted(dates.name)} as dates: {first} is {dates.dropna().iloc[0]}")
    return dates
