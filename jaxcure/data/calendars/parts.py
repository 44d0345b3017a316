"""Dates that a table spreads over several columns."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from jaxcure.data.calendars.formats import parse
from jaxcure.data.calendars.months import MONTH_NUMBERS
from jaxcure.data.calendars.names import PARTS, names_time
from jaxcure.data.reading.cells import CLOCK, as_text, matches, refuse_cells, spread
from jaxcure.data.text import TEXT

Table = Mapping[str, pd.Series]
Joined = tuple[pd.Series, list[str]]
"""The dates, and the names of the columns that they come from."""


def join_date_parts(table: Table, always: bool = False) -> Joined | None:
    """One date from columns for the year and month, or for the day and the time of day.

    A time is added only to days that repeat, unless `always`.
    """
    found = {
        part: name
        for part, words in PARTS.items()
        for name in table
        if re.fullmatch(words, name.lower())
    }
    dated = [name for name, column in table.items() if column.dtype.kind == "M"]
    days = (table[dated[0]], dated[:1]) if dated else _days(table, found)
    if days is None:
        return None
    dates, used = days
    if not dated and not ("day" in found or "week" in found):
        return days
    clock = _clock_names(table, found)
    if clock and dated and not always and dates.dropna().is_unique:
        return None
    if clock and not (dates.dt.hour > 0).any() and not {*clock} & {*used}:
        times = _time_of_day([table[name] for name in clock])
        if times is not None:
            return dates + times, used + clock
    return None if dated else days


def month_numbers(column: pd.Series) -> pd.Series:
    """Numbers from the names of months, and NaN for any other cell."""
    labels = column.astype("category")
    names = [str(name).lower().rstrip(".") for name in labels.cat.categories]
    numbers = np.array([*(MONTH_NUMBERS.get(name, np.nan) for name in names), np.nan])
    return pd.Series(numbers[labels.cat.codes], column.index, name=column.name)


def _days(table: Table, found: dict[str, str]) -> Joined | None:
    if "year" not in found or not (year := _numbers(table[found["year"]])).median() >= 1000:
        return None
    labels = (name for name, column in table.items() if column.dtype == "category")
    for name in labels:
        if "month" not in found and month_numbers(table[name]).notna().all():
            found["month"] = name
    period = next((part for part in ("month", "quarter", "week") if part in found), None)
    if period is None:
        return None
    number, used = _numbers(table[found[period]]), [found["year"], found[period]]
    if year.count() <= len(year) / 2 and not (year.isna() & (number.diff() <= 0)).any():
        year = year.ffill()  # written once, beside the year's first period
    if period == "week":
        weeks = parse(as_text(year) + "-" + as_text(number), "%G-%V")
        return (weeks, used) if weeks.count() == number.count() > 0 else None
    parts = {"year": year, "month": number if period == "month" else 3 * number - 2, "day": 1}
    if not 1 <= parts["month"].median() <= 12:
        return None
    if "day" in found and (day := _numbers(table[found["day"]])).notna().any():  # not weekdays
        parts["day"], used = day, [*used, found["day"]]
    else:
        found.pop("day", None)
    given = pd.DataFrame({name: table[name] for name in used})
    dates = pd.to_datetime(pd.DataFrame(parts).reset_index(drop=True), errors="coerce")
    dates = dates.dt.as_unit("us").set_axis(year.index)
    if len(bad := given[dates.isna() & given.notna().all(axis=1)]):
        written = bad.apply(as_text).agg(" ".join, axis=1)
        refuse_cells(written.rename(", ".join(used)), "is not a date")
    return dates, used


def _numbers(column: pd.Series) -> pd.Series:
    """Numbers from 3, 'March', 'M03' or 'Q1'."""
    if column.dtype.kind == "f":
        return column
    digits = column.astype(TEXT).str.lower().str.lstrip("mqtw")
    return month_numbers(column).fillna(pd.to_numeric(digits, errors="coerce").astype(float))


def _clock_names(table: Table, found: dict[str, str]) -> list[str]:
    for name, column in table.items():
        if column.dtype == "category" and names_time(name, "time|hour|zeit|uhrzeit|heure|hora"):
            sample = spread(column).dropna().astype(TEXT)
            if len(sample) and matches(sample, f"{CLOCK}(?: ?[ap]m)?").all():
                return [name]
        is_whole = column.dtype.kind == "f" and name.lower() == "time" and not (column % 5).any()
        if is_whole and 1000 <= column.max() <= 2400 and (column % 100).max() < 60:
            return [name]
    if "hour" not in found or table[found["hour"]].dtype.kind != "f":
        return []
    return [found[part] for part in ("hour", "minute") if part in found]


def _time_of_day(columns: list[pd.Series]) -> pd.Series | None:
    """From a clock, or from hours and minutes, or from both in one number as in 2300."""
    first = columns[0]
    if first.dtype == "category":
        text = first.astype(TEXT)
        is_end = matches(text, "24:00(?::00)?")
        clock = pd.to_datetime(text.mask(is_end, "00:00"), format="mixed", errors="coerce")
        refuse_cells(text[clock.isna() & text.notna()], "is not a time of day")
        return clock - clock.dt.normalize() + pd.to_timedelta(is_end.astype(int), unit="D")
    hours, minutes = first, _numbers(columns[1]) if len(columns) > 1 else 0 * first
    if first.max() >= 100 and len(columns) == 1:
        hours, minutes = first // 100, first % 100
    bad = (hours < 0) | (hours > 24) | (minutes < 0) | (minutes >= 60)
    if bad.mean() > 0.1:  # hours worked, say
        return None
    refuse_cells(as_text(first[bad]), "is not a time of day")
    return pd.to_timedelta((60 * hours + minutes) * 60, unit="s").dt.as_unit("us")
