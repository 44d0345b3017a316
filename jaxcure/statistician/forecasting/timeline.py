"""A series' times as a count of its usual steps, and the cycles that its calendar suggests."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from jaxcure.data.calendars.horizon import MONTH, YEAR
from jaxcure.numerics.sizes import SHARED_ROWS
from jaxcure.statistician.inputs.axes import Dates
from jaxcure.statistician.inputs.future import usual_step
from jaxcure.statistician.inputs.inputs import Inputs

_MOST_JITTER = 0.2
"""In steps. Rows that keep this close to a grid, as months do in days, count as on it."""
_FEWEST_TURNS = 1.15


@dataclass(frozen=True)
class Timeline:
    origin: float
    step: float
    jitter: float
    """How far from the grid a time may be and still count as on it."""
    months: float
    """The length of a step, or a guess at it from the number of rows."""
    is_dated: bool
    cycles: tuple[float, ...]
    """In steps."""

    @classmethod
    def of(cls, data: Inputs, declared: Sequence[float]) -> Self:
        """`declared` are periods in the units of x."""
        axis, distinct = data.time_axis, np.unique(data.times)
        span, step = distinct[-1] - distinct[0], usual_step(distinct)
        places = np.r_[0, np.round(np.diff(distinct) / step).cumsum()]
        even = span / places[-1]
        jitter = float(np.abs((distinct - distinct[0]) / even - places).max())
        if jitter <= _MOST_JITTER:
            step = even
        else:
            step, jitter = max(step, span / len(distinct) / 2), 0.0
        day = (
            1.0
            if isinstance(axis, Dates)
            else 1 / YEAR
            if getattr(axis, "unit", "") == "years"
            else 0
        )
        if day:
            months = step / day / MONTH
            periods = [_tidy(period * day / step, jitter) for period in (1, 7, YEAR)]
        else:
            months, periods = min(1, 2.0 ** round(math.log2(SHARED_ROWS * step / span))), []
        own = [_tidy(period / step, jitter) for period in declared]
        periods = [*own, *(p for p in periods if all(abs(p / o - 1) > 0.01 for o in own))]
        cycles = tuple(p for p in periods if 2 <= p <= (span / step + 1) / _FEWEST_TURNS)
        return cls(
            float(distinct[0]),
            float(step),
            2 * jitter + 1e-4,
            float(f"{months:.2g}"),
            bool(day),
            cycles,
        )

    def places(self, times: np.ndarray) -> np.ndarray:
        """In steps from the first row."""
        places = (times - self.origin) / self.step
        whole = np.round(places)
        return np.where(np.abs(places - whole) <= self.jitter, whole, places)


def _tidy(period: float, jitter: float) -> float:
    """So that series with one calendar have equal cycles, and share their kernels."""
    is_whole = abs(period - round(period)) < period * (1e-6 + 0.02 * jitter)
    return float(round(period) if is_whole else f"{period:.7g}")
