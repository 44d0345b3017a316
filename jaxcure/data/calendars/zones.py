"""Time zones: the one that a user names, or one that a column's changing offsets fit."""

import zoneinfo

import numpy as np
import pandas as pd

from jaxcure.errors import InputError

_LIKELY = (
    *("Europe/Berlin", "Europe/London", "Europe/Athens", "America/New_York", "America/Chicago"),
    *("America/Denver", "America/Los_Angeles", "Australia/Sydney", "Pacific/Auckland"),
)
_SAMPLE = 400


def fitting_zone(instants: pd.Series, local: pd.Series) -> str:
    """A zone whose clocks show these local times, or else UTC."""
    is_known = (instants.notna() & local.notna()).to_numpy()
    moments, clocks = pd.DatetimeIndex(instants[is_known]), pd.DatetimeIndex(local[is_known])
    for zones in (_LIKELY, None):
        for zone in zones or sorted(zoneinfo.available_timezones()):
            rows = (slice(None, None, len(moments) // _SAMPLE + 1), slice(None))
            if all(
                (moments[r].tz_convert(zone).tz_localize(None) == clocks[r]).all() for r in rows
            ):
                return zone
    return "UTC"


def in_zone(column: pd.Series, zone: str) -> pd.Series:
    """Times with an offset are converted, and those without are taken as the zone's own."""
    try:
        zoneinfo.ZoneInfo(zone)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise InputError(
            f"there is no time zone {zone!r}; give one such as Europe/Berlin"
        ) from error
    if column.dt.tz is not None:
        return column.dt.tz_convert(zone)
    # Of a time that the clocks show twice, a second row is taken for the second.
    return column.dt.tz_localize(zone, np.asarray(~column.duplicated()), "shift_forward")


def with_zone(table: pd.DataFrame, zone: str | None) -> pd.DataFrame:
    dates = [name for name in table if table[name].dtype.kind == "M"]
    return table.assign(**{name: in_zone(table[name], zone) for name in dates}) if zone else table
