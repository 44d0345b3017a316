"""`--since` and `--until`."""

import re

import pandas as pd

from jaxcure.data.calendars.names import names_time
from jaxcure.data.reading.cells import quoted
from jaxcure.errors import InputError

Bound = str | float | None
"""An ISO date of any precision (2019, 2019-06, 2019-Q2, 2019-06-30 12:00), or a number."""


def within(axis: pd.Series, since: Bound, until: Bound) -> pd.Series:
    """Which rows lie in the stretch. It includes both ends: until 2019 means all of 2019."""
    inside = pd.Series(True, axis.index)
    if since is not None:
        inside &= _distance(axis, str(since), "--since") >= 0
    if until is not None:
        inside &= _distance(axis, str(until), "--until") <= 0
    if not inside.any():
        raise InputError(
            f"no rows are left by --since and --until: {quoted(axis.name)} runs from "
            f"{axis.min()} to {axis.max()}"
        )
    return inside | axis.isna()  # left to be counted as incomplete


def _distance(axis: pd.Series, bound: str, option: str) -> pd.Series:
    """Negative before the bound, zero inside it, positive after it."""
    dated = axis.dtype.kind == "M"
    try:
        if not dated:
            whole_years = bound.isdecimal() and len(bound) == 4 and names_time(axis.name, "year")
            return (axis // 1 if whole_years else axis) - float(bound)
        if not re.match(r"\d{4}($|-|Q)", bound):
            raise ValueError(bound)
        if re.search(r":\d\d.*(Z|[-+]\d\d:?\d\d)$", bound):
            return (axis - pd.Timestamp(bound)).dt.total_seconds()
        period, clock = pd.Period(bound), axis.dt.tz_localize(None)
        return (clock > period.end_time).astype(int) - (clock < period.start_time)
    except (ValueError, TypeError) as error:
        like = "a date such as 2019 or 2019-06-30" if dated else "a number"
        raise InputError(
            f"{option} needs {like} to compare with {quoted(axis.name)}, not {quoted(bound)}"
        ) from error
