"""What a forecast is asked for, checked before any work. Nothing here imports JAX."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import pandas as pd

from jaxcure.data.choosing.select import Selection
from jaxcure.statistician.inputs.framing import framed
from jaxcure.statistician.inputs.future import (
    RECENT_ROWS,
    check_drivers,
    future_points,
    whole_if_possible,
)
from jaxcure.statistician.inputs.inputs import Inputs
from jaxcure.statistician.inputs.observations import Observations, observe
from jaxcure.statistician.settings import Settings

SEARCH_OPTIONS = ("effort", "variant", "time_limit")
"""Giving one of these asks for a search."""
_MOST_REMEMBERED = 5000


class Job(NamedTuple):
    data: Observations
    new: Inputs
    labels: pd.Index | pd.DataFrame
    """The new rows in the user's terms."""


@dataclass
class Preparer:
    """Checks each series of a panel. Those with the same times share the work on them."""

    settings: Settings
    unit: str | None = None
    is_free: bool = False
    """Whether the form of the model is left to jaxcure."""
    has_horizon: bool = False
    _templates: dict[bytes, Observations] = field(default_factory=dict)
    _futures: dict[tuple[Any, ...], tuple[Inputs, pd.Index]] = field(default_factory=dict)

    def rows(self, selection: Selection) -> Observations:
        x, y = selection.x, selection.y
        column = x[x.columns[0]]
        is_plain = x.shape[1] == 1 and column.dtype.kind in "fM" and y.dtype.kind == "f"
        times = column.to_numpy(getattr(column.dtype, "base", None))  # UTC, if it has a zone
        key = times.tobytes() if is_plain else None
        if key in self._templates:
            data = replace(self._templates[key], y=y.to_numpy())
        else:
            data = observe(x, y, unit=self.unit, as_drivers=self.is_free)
            if key and len(self._templates) < _MOST_REMEMBERED and (times[1:] > times[:-1]).all():
                self._templates[key] = data
        return framed(data, self.settings, self.is_free, self.has_horizon)

    def job(self, data: Observations, horizon: int | str | None, future: Any = None) -> Job:
        """For a horizon, or else for the rows of `future`."""
        if horizon is None:
            job = Job(data, data.read(future)[0], _whole_years(data, data.read_table(future)))
        else:
            key = data.axes, data.times[-RECENT_ROWS:].tobytes(), horizon
            if (found := self._futures.get(key)) is None:
                index = future_points(data, horizon)
                found = data.read(index)[0], index
                if len(self._futures) < _MOST_REMEMBERED:
                    self._futures[key] = found
            job = Job(data, *found)
        check_drivers(job.new, self.settings.forecast_drivers)
        return job


def _whole_years(data: Observations, table: pd.DataFrame) -> pd.DataFrame:
    if data.is_series:
        table.isetitem(column := data.time_column or 0, whole_if_possible(table.iloc[:, column]))
    return table
