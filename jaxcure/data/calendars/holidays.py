"""A region's public holidays, or a user's own named dates."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from jaxcure.data.arrays import to_frame
from jaxcure.errors import InputError

Calendar = str | dict[str, tuple[str, ...]]
"""A code such as "US" or "DE-BY", or ISO dates by name."""
MAX_HOLIDAYS = 100


def check_calendar(holidays: Any) -> Calendar:
    """From a code, dates by name, or a table of names and dates."""
    if isinstance(holidays, str):
        _public(holidays, range(2000, 2001))
        return holidays
    if isinstance(holidays, pd.DataFrame):
        table = to_frame(holidays)
        dates, names = (
            table.select_dtypes(["datetime", "datetimetz"]),
            table.select_dtypes("category"),
        )
        if dates.empty:
            raise InputError("a table of holidays needs a column of dates")
        labels = names.iloc[:, 0] if names.shape[1] else np.full(len(table), "holiday")
        holidays = {str(name): own for name, own in dates.iloc[:, 0].dropna().groupby(labels)}
    if not isinstance(holidays, Mapping) or not 0 < len(holidays) <= MAX_HOLIDAYS:
        raise InputError(
            f'holidays must be a code such as "US", or dates by up to {MAX_HOLIDAYS} names'
        )
    return {str(name): _iso_dates(name, dates) for name, dates in holidays.items()}


def holiday_days(calendar: Calendar, years: range) -> dict[str, np.ndarray]:
    """Each holiday's days since 1970. A user's own come whole, whatever the years."""
    if isinstance(calendar, str):
        return _public(calendar, years)
    return {name: np.array(dates, "datetime64[D]").astype(int) for name, dates in calendar.items()}


def _iso_dates(name: object, dates: Any) -> tuple[str, ...]:
    listed = list(dates) if isinstance(dates, Iterable) and not isinstance(dates, str) else [dates]
    column = to_frame(pd.Series(listed, name=str(name))).iloc[:, 0]
    if column.dtype.kind != "M" or column.isna().any():
        raise InputError(f"the holiday {name!r} needs dates, such as 2024-12-25")
    return tuple(sorted(set(column.dt.strftime("%Y-%m-%d"))))


@lru_cache(64)
def _public(code: str, years: range) -> dict[str, np.ndarray]:
    import holidays  # slow to load

    country, _, region = code.strip().partition("-")
    try:
        found = holidays.country_holidays(
            country.upper(), region.upper() or None, years, language="en_US"
        )
    except NotImplementedError as error:
        regions = holidays.list_supported_countries().get(country.upper())
        advice = (
            f"its regions are {', '.join(regions)}"
            if regions
            else 'give a code such as "US" or "DE-BY"'
        )
        raise InputError(f"there is no holiday calendar for {code!r}; {advice}") from error
    days = defaultdict(list)
    for day in found:
        for name in found.get_list(day):
            # A day in lieu is the same holiday, and one-off swaps of working days are all alike.
            days[re.sub(r" \(.*\)$", "", name)].append(day)
    return {name: np.array(own, "datetime64[D]").astype(int) for name, own in sorted(days.items())}
