"""Named days, and how many of them each row of a series holds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from jaxcure.data.calendars.horizon import MONTH
from jaxcure.statistician.forecasting.effects.regression import Band
from jaxcure.statistician.inputs.axes import AnyAxis, Dates
from jaxcure.statistician.inputs.inputs import Inputs

Days = Callable[[range], Mapping[str, np.ndarray]]
"""For some years, each name's days since 1970."""


class Spans(NamedTuple):
    """The days that each row covers, from `start` until just before `end`."""

    start: np.ndarray
    end: np.ndarray
    clock: np.ndarray
    """The time of day, from 0 to 1."""
    years: range

    @property
    def length(self) -> int:
        return int(np.median(self.end - self.start))

    def holding(self, days: np.ndarray, later: int = 0) -> np.ndarray:
        """How many of `days` each row holds, once they are moved `later` by some days."""
        moved = np.sort(days) + later
        return (moved.searchsorted(self.end) - moved.searchsorted(self.start)).astype(float)


def spans_of(inputs: Inputs, step: float) -> Spans:
    """`step` is in days."""
    return _spans(inputs.time_axis, inputs.times.tobytes(), step)


@lru_cache(256)
def _spans(axis: AnyAxis, packed_times: bytes, step: float) -> Spans:
    local = pd.DatetimeIndex(axis.decode(np.frombuffer(packed_times))).tz_localize(None).to_numpy()
    days = local.astype("datetime64[D]")
    if isinstance(axis, Dates) and axis.month_anchor is not None:
        months = max(1, round(step / MONTH))
        first = local.astype("datetime64[M]") - (months - 1) * (axis.month_anchor < 0)
        start, end = (each.astype("datetime64[D]") for each in (first, first + months))
    else:
        start, end = days, days + max(1, round(step))
    years = local.astype("datetime64[Y]").astype(int) + 1970
    reach = range(years.min(initial=9999) - 1, years.max(initial=0) + 2)
    return Spans(start.astype(int), end.astype(int), (local - days) / np.timedelta64(1, "D"), reach)


@dataclass(frozen=True)
class Occasion:
    """One recurring day and those around it, each with an effect of its own."""

    name: str
    days: Callable[[range], np.ndarray]
    offsets: tuple[Sequence[int | range], ...]
    """Days after it, in groups that stand or fall together. A range has one effect throughout."""
    hurdle: float
    step: float

    def bands(self, inputs: Inputs) -> list[Band]:
        spans = spans_of(inputs, self.step)
        days, bands = self.days(spans.years), []
        for group in self.offsets:
            columns = [spans.holding(np.add.outer(days, offsets).ravel()) for offsets in group]
            bands.append(Band(np.array(columns), self.name, self.hurdle))
        return bands


@dataclass(frozen=True)
class Holidays:
    """A common effect, and each holiday's departure from it; likewise for the rows around them."""

    days: Days
    names: Sequence[str]
    step: float

    def bands(self, inputs: Inputs) -> list[Band]:
        spans = spans_of(inputs, self.step)
        days, none = self.days(spans.years), np.zeros(0, int)
        is_daily, bands = spans.length == 1, []
        is_weekend = is_daily & ((spans.start + 3) % 7 >= 5)
        for rows_later in (0, 1, -1, 2, -2) if is_daily else (0, 1, -1):
            later = rows_later * spans.length
            counts = np.array([spans.holding(days.get(name, none), later) for name in self.names])
            # A day off means less where the day is off anyway.
            for own in (counts * ~is_weekend, counts * is_weekend) if is_daily else (counts,):
                hurdle = float(rows_later != 0)
                bands += [Band(own, self.names, hurdle, pooled=True), Band(own, self.names, hurdle)]
            if self.step < 1 and abs(rows_later) < 2:
                angles = 2 * np.pi * np.outer(np.arange(1, 7), spans.clock)
                for wave in (*np.cos(angles), *np.sin(angles)):
                    bands.append(Band(counts * ~is_weekend * wave, self.names, 0.5, pooled=True))
        return bands
