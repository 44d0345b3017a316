"""Dates that a file holds as numbers, or spreads over several columns."""

import re

import pandas as pd

from jaxcure.data.reading.cells import CLOCK, MONTHS, matches, quoted, refuse_cells, spread

_DATE_NAME = r"date|datum|fecha|day|month|period|time|timestamp|datetime|epoch|ds|dt|ts|y+m+d*"
_TIME_NAME = rf"{_DATE_NAME}|year|yr|jahr|année|año|week|quarter|hour|t"
_PARTS = {
    "year": "year|yr|yyyy|jahr|année|año",
    "quarter": "quarter|qtr",
    "month": "month|mon|mo|mm|monat|mois|mes",
    "day": "day|dy|dd|tag|jour|día",
    "hour": "hour|hr|hh",
    "minute": "minute",
}


def names_time(name: object, words: str = _TIME_NAME) -> bool:
    """Whether a column's name has a word for time in it."""
    return any(re.fullmatch(words, word) for word in re.findall(r"[^\W\d_]+", str(name).lower()))


def numbers_as_dates(numbers: pd.Series, leading: bool, notes: list[str]) -> pd.Series:
    """Dates, where the numbers are 20240131, 202401, 2024.01, Unix times or spreadsheet days."""
    name, known = numbers.name, numbers.dropna()
    named = names_time(name, _DATE_NAME)
    ordered = known.is_monotonic_increasing or known.is_monotonic_decreasing
    if known.empty or not (named or (leading and ordered and len(known) > 12)):
        return numbers
    low, high = known.min(), known.max()
    dates = None
    for scale, form, size in ((1, "%Y%m%d", 1e4), (1, "%Y%m", 100), (100, "%Y%m", 100)):
        digits = (known * scale).round(6)
        if 1800 * size < low * scale <= high * scale < 2200 * size and (digits % 1 == 0).all():
            found = pd.to_datetime(digits.astype(int).astype(str), format=form, errors="coerce")
            if found.notna().all() and (named or found.dt.month.nunique() > 1):
                dates = found
    stamped = names_time(name, "date|timestamp|datetime|epoch" + "|time|dt|ts" * ordered)
    for unit, size in (("s", 1), ("ms", 1e3), ("us", 1e6), ("ns", 1e9)):
        if stamped and 3e8 * size < low <= high < 4e9 * size:
            dates = pd.to_datetime(known, unit=unit).dt.round("us").dt.as_unit("us")
    if str(name).lower() in ("date", "datetime") and 15_000 < low <= high < 60_000:
        dates = pd.to_datetime(known, unit="D", origin="1899-12-30").dt.round("s").dt.as_unit("us")
    if dates is None:
        return numbers
    notes.append(f"read {quoted(name)} as dates: {known.iloc[0]:.15g} is {dates.iloc[0]}")
    return dates.reindex(numbers.index)


def join_date_parts(table: pd.DataFrame) -> tuple[pd.Series, list[str]] | None:
    """One date from year and month columns, or from a day and a time, and the columns used."""
    days = [name for name in table if table[name].dtype.kind == "M"]
    if days:
        return _add_clock(table, days[0])
    found = {
        part: name
        for part, words in _PARTS.items()
        for name in table
        if re.fullmatch(words, name.lower())
    }
    if "month" in found:
        found.pop("quarter", None)
    parts = {part: _part_numbers(table[name]) for part, name in found.items()}
    if "quarter" in parts:
        parts["month"] = 3 * parts.pop("quarter") - 2
    for part in ("day", "hour", "minute"):
        if part in parts and parts[part].isna().all():  # such as days of the week
            del parts[part], found[part]
    if not ({"year", "month"} <= {*parts} and parts["year"].median() >= 1000):
        return None
    if not 1 <= parts["month"].median() <= 12:
        return None
    given = table[list(found.values())].dropna()
    dates = pd.to_datetime(pd.DataFrame({"day": 1, **parts}).loc[given.index], errors="coerce")
    if dates.hasnans:
        bad = given[dates.isna()].astype(str).agg(" ".join, axis=1).str.replace(".0", "")
        refuse_cells(bad.rename(", ".join(given)), "is not a date")
    return dates.dt.as_unit("us").reindex(table.index), list(given)


def _part_numbers(column: pd.Series) -> pd.Series:
    """Numbers from 3, 'March', 'M03' or 'Q1'."""
    if column.dtype.kind == "f":
        return column
    text = column.astype(str).str.lower()
    by_name = text.str[:3].map({month: number for number, month in enumerate(MONTHS, 1)})
    return by_name.fillna(pd.to_numeric(text.str.lstrip("mq"), errors="coerce")).astype(float)


def _add_clock(table: pd.DataFrame, day: str) -> tuple[pd.Series, list[str]] | None:
    for name in table.select_dtypes("category"):
        sample = spread(table[name]).dropna().astype(str)
        is_clock = names_time(name, "time|hour|zeit|uhrzeit|heure|hora") and len(sample) > 0
        if is_clock and matches(sample, f"{CLOCK}(?: ?[ap]m)?").all():
            if table[day].dropna().is_unique or (table[day].dt.hour > 0).any():
                return None
            text = table[name].dropna().astype(str)
            clock = pd.to_datetime(text, format="mixed", errors="coerce")
            refuse_cells(text[clock.isna()], "is not a time of day")
            return table[day] + (clock - clock.dt.normalize()), [day, name]
    return None
