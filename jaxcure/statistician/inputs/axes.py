"""An input column as the numbers that kernels see, and those numbers back in the user's terms."""

import math
import re
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import msgspec
import numpy as np
import pandas as pd

from jaxcure.data.calendars.horizon import DAYS_IN, MONTH, YEAR
from jaxcure.errors import InputError

_DAY = np.timedelta64(86_400_000_000, "us")
_EPOCH = np.datetime64(0, "us")
_MISSING, _UNSEEN = -1, -2


class Axis(msgspec.Struct, frozen=True, tag_field="kind"):
    name: str

    masks_gaps: ClassVar[bool] = False
    """Whether a missing cell could be any value. Otherwise `fill` is taken at its word."""

    def encode(self, column: pd.Series) -> np.ndarray:
        raise NotImplementedError

    def decode(self, numbers: np.ndarray) -> pd.Index:
        raise NotImplementedError

    def including(self, column: pd.Series) -> Self:
        """The axis that also knows these values, and encodes earlier ones as before."""
        return self

    def point(self, number: float, resolution: float) -> str:
        """A place on the axis, with no more digits than `resolution` warrants."""
        return f"{number:.{max(0, -math.floor(math.log10(resolution) + 0.3))}f}"

    def cell(self, number: float, resolution: float) -> str:
        """One row's value in words."""
        return self.point(number, resolution)

    def distance(self, number: float) -> str:
        return significant(number)

    def rate_unit(self, span: float) -> tuple[float, str]:
        """A round distance to give a slope over, and its name."""
        return 1.0, f"per unit of {self.name}"

    @property
    def cycles(self) -> tuple[float, ...]:
        """The periods that the calendar suggests."""
        return ()


class Numbers(Axis, frozen=True, tag="numbers"):
    unit: str | None = None
    fill: float = 0.0
    """Stands in for a missing cell."""

    masks_gaps: ClassVar[bool] = True

    def encode(self, column: pd.Series) -> np.ndarray:
        if column.dtype.kind != "f":
            raise InputError(f"{self.name!r} was numbers when the model was fitted, but is not now")
        return column.fillna(self.fill).to_numpy(float)

    def decode(self, numbers: np.ndarray) -> pd.Index:
        return pd.Index(numbers, name=self.name)

    def cell(self, number: float, resolution: float) -> str:
        return significant(number, 4)

    def distance(self, number: float) -> str:
        if self.unit == "years":
            return duration(number * YEAR)
        return " ".join(filter(None, [significant(number), self.unit]))

    def rate_unit(self, span: float) -> tuple[float, str]:
        return (
            (1.0, f"per {self.unit.removesuffix('s')}") if self.unit else Axis.rate_unit(self, span)
        )


class Dates(Axis, frozen=True, tag="dates"):
    """Days since 1970. Monthly data counts months of equal length, so that it lies on a grid."""

    zone: str | None = None
    wall_clock: bool = True
    """Whether to count local days, as daily data does, rather than elapsed time."""
    month_anchor: float | None = None
    """For monthly data, its days after the first of the month; negative at month ends."""
    fill: float = 0.0
    local_cycles: bool = False
    """Whether times within the day count by the local clock, which people's cycles follow."""

    def encode(self, column: pd.Series) -> np.ndarray:
        if column.dtype.kind != "M":
            raise InputError(f"{self.name!r} was dates when the model was fitted, but is not now")
        dates = pd.DatetimeIndex(column)
        if self.zone and dates.tz is None and not self._is_local:
            dates = dates.tz_localize(self.zone, np.ones(len(dates), bool), "shift_forward")
        if self.zone and dates.tz is not None:
            dates = dates.tz_convert(self.zone if self._is_local else "UTC")
        stamps = np.where(dates.isna(), _EPOCH, dates.tz_localize(None).as_unit("us").to_numpy())
        days = (stamps - _EPOCH) / _DAY
        if self.month_anchor is not None:
            month = stamps.astype("datetime64[M]").astype(int) + 1
            for _ in range(2):
                month -= stamps < self._anchors(month)
            start, end = self._anchors(month), self._anchors(month + 1)
            days = (month + (stamps - start) / (end - start)) * MONTH
        return np.where(dates.isna(), self.fill, days)

    def decode(self, numbers: np.ndarray) -> pd.Index:
        if self.month_anchor is None:
            stamps = _EPOCH + _span(numbers)
        else:
            month = np.floor(np.round(numbers / MONTH, 9)).astype(int)
            start, end = self._anchors(month), self._anchors(month + 1)
            stamps = start + _span((end - start) / _DAY * (numbers / MONTH - month))
        dates = pd.DatetimeIndex(stamps, name=self.name)
        if self.zone and self._is_local:
            return dates.tz_localize(self.zone, np.ones(len(dates), bool), "shift_forward")
        return dates.tz_localize("UTC").tz_convert(self.zone) if self.zone else dates

    @property
    def _is_local(self) -> bool:
        return self.wall_clock or self.local_cycles

    def _anchors(self, months: np.ndarray) -> np.ndarray:
        """Where the rows of these months since 1970 lie. February has no 30th, so its last day."""
        start, end = (_EPOCH + ((months + i).astype("datetime64[M]") - _EPOCH) for i in (0, 1))
        anchor = self.month_anchor or 0.0
        return np.minimum(start + _span(anchor), end + _span(anchor % 1 - 1))

    def point(self, number: float, resolution: float) -> str:
        date = self.decode(np.array([number]))[0]
        if resolution > 300:
            return str(date.year)
        month = f"{date.month_name()} {date.year}"
        if resolution > 25:
            return month
        clock = "" if resolution > 0.9 else f" {date.hour:02}:{date.minute:02}"
        return f"{date.day} {month}{clock}" + (f":{date.second:02}" if resolution < 6e-4 else "")

    def distance(self, number: float) -> str:
        return duration(number)

    def rate_unit(self, span: float) -> tuple[float, str]:
        unit = _largest_unit(span / 2)
        return DAYS_IN[unit], f"per {unit}"

    @property
    def cycles(self) -> tuple[float, ...]:
        return YEAR, 7.0, 1.0


class Categories(Axis, frozen=True, tag="categories"):
    """Codes from 0. A missing category has a code of its own, and so has an unseen one."""

    levels: tuple[str, ...] = ()

    fill: ClassVar[float] = float(_MISSING)

    def encode(self, column: pd.Series) -> np.ndarray:
        codes = pd.Index(self.levels).get_indexer(_labels(column))
        return np.where(column.isna(), self.fill, np.where(codes < 0, _UNSEEN, codes))

    def including(self, column: pd.Series) -> Self:
        new = sorted(set(_labels(column.dropna())) - set(self.levels))
        return msgspec.structs.replace(self, levels=(*self.levels, *new))

    def decode(self, numbers: np.ndarray) -> pd.Index:
        labels = np.array([*self.levels, "(new)", "(missing)"])
        return pd.Index(labels[numbers.astype(int)], name=self.name)

    def point(self, number: float, resolution: float) -> str:
        return self.decode(np.array([number]))[0]


AnyAxis = Numbers | Dates | Categories


def axis_of(column: pd.Series, unit: str | None = None) -> AnyAxis:
    """The axis that suits a typed column."""
    name, known = str(column.name), column.dropna()
    if known.empty:
        raise InputError(f"input {name!r} has no values")
    if column.dtype.kind == "M":
        axis = _date_axis(name, pd.DatetimeIndex(known).unique())
        return msgspec.structs.replace(axis, fill=float(np.median(axis.encode(known))))
    if column.dtype.kind != "f":
        return Categories(name, tuple(sorted(set(_labels(known)))))
    nameless = re.fullmatch("x|t|time|date|ds|index", name.lower())
    if re.search("year", name.lower()) or (nameless and 1200 <= known.min() <= known.max() <= 2100):
        unit = unit or "years"
    return Numbers(name, unit, float(known.median()))


def _date_axis(name: str, dates: pd.DatetimeIndex) -> Dates:
    local = dates.tz_localize(None)
    clock = ((local - local.normalize()) / pd.Timedelta(days=1)).unique()
    anchor = None
    if len(clock) == 1 and local.is_month_end.all():
        anchor = float(clock[0] - 1)
    elif len(clock) == 1 and (local.day == np.minimum(local.day.max(), local.days_in_month)).all():
        anchor = float(clock[0] + local.day.max() - 1)
    step = dates.sort_values().diff().median()
    divides_an_hour = pd.Timedelta(0) < step and pd.Timedelta(hours=1) % step == pd.Timedelta(0)
    keeps_hours = divides_an_hour or len(clock) <= pd.Timedelta(days=1) / step
    local_cycles = bool(dates.tz and len(clock) > 1 and keeps_hours)
    return Dates(name, _zone_name(dates), len(clock) == 1, anchor, local_cycles=local_cycles)


def _zone_name(dates: pd.DatetimeIndex) -> str | None:
    """The zone's name where it has one, or else its offset from UTC."""
    if dates.tz is None:
        return None
    name = getattr(dates.tz, "key", None) or getattr(dates.tz, "zone", None)
    offset = dates[-1].strftime("%z")
    return name or ("UTC" if offset == "+0000" else f"{offset[:3]}:{offset[3:5]}")


def _labels(column: pd.Series) -> list[str]:
    return [f"{value:.15g}" if isinstance(value, float) else str(value) for value in column]


def _span(days: Any) -> Any:
    """Days as a time span, to the 10 µs that a float count of days since 1970 can hold."""
    return np.round(np.asarray(days) * 8.64e9).astype(np.int64) * np.timedelta64(10, "us")


def json_cell(cell: Any) -> Any:
    """A decoded value as JSON can hold it."""
    return None if pd.isna(cell) else cell.isoformat() if hasattr(cell, "isoformat") else cell


def significant(number: float, digits: int = 3) -> str:
    """A number for a sentence: rounded, and without an exponent unless it is extreme."""
    rounded = float(f"{number:.{digits}g}")
    return f"{rounded:,.10g}" if 1e-4 <= abs(rounded) < 1e10 else f"{rounded:g}"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def duration(days: float) -> str:
    """Such as "1.0 years", in the largest unit that fits."""
    unit = _largest_unit(days)
    count = days / DAYS_IN[unit]
    return f"{count:.1f} {unit}s" if 0.95 <= count < 100 else f"{significant(count)} {unit}s"


def _largest_unit(days: float) -> str:
    fitting = (unit for unit, size in DAYS_IN.items() if days >= 0.95 * size and unit != "quarter")
    return next(fitting, "second")
