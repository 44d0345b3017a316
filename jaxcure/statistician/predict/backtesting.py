"""How well the forecasts would have done from earlier origins, beside the seasonal naive one."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from jaxcure.errors import InputError
from jaxcure.progress import Progress, silent
from jaxcure.statistician.inputs.axes import significant
from jaxcure.statistician.inputs.future import future_points
from jaxcure.statistician.inputs.observations import FEWEST_ROWS, Observations
from jaxcure.statistician.model import Model
from jaxcure.statistician.predict.columns import Columns
from jaxcure.statistician.predict.panel import Method
from jaxcure.statistician.predict.request import Job


@dataclass(frozen=True, eq=False, repr=False)
class Backtest:
    table: pd.DataFrame
    """One row a forecast point: origin, x, actual, naive, mean, median, lower and upper."""
    level: float
    season: float | None
    """The period that the naive forecast repeats. With None it repeats the last value."""

    @property
    def error(self) -> float:
        """The mean absolute error of the median."""
        return float((self.table["actual"] - self.table["median"]).abs().mean())

    @property
    def naive_error(self) -> float:
        return float((self.table["actual"] - self.table["naive"]).abs().mean())

    @property
    def coverage(self) -> float:
        return float(self.table["actual"].between(self.table["lower"], self.table["upper"]).mean())

    def __repr__(self) -> str:
        naive = "repeating the last " + ("cycle" if self.season else "value")
        return (
            f"Over {self.table['origin'].nunique()} past forecast(s), the typical error was "
            f"{significant(self.error)}, against {significant(self.naive_error)} for {naive}. "
            f"The {100 * self.level:g}% intervals held {self.coverage:.0%} of the values."
        )


def backtest(
    model: Model,
    horizon: int | str,
    origins: int = 3,
    level: float = 0.95,
    progress: Progress = silent,
    **options: Any,
) -> Backtest:
    """Forecast `horizon` from several points in the past, the last ending where the data does.

    Each forecast is made anew from earlier rows, with the model's settings unless `options` (those
    of `explain`) change them. Half of the rows are always kept for fitting.
    """
    if not model.data.is_series:
        raise InputError("a backtest is for a series")
    method = Method.of(model, **options)
    season = next((each.period for each in model.components if each.period), None)
    return backtest_rows(model.data, method, season, horizon, origins, level, progress)


def backtest_rows(
    data: Observations,
    method: Method,
    season: float | None,
    horizon: int | str,
    origins: int = 3,
    level: float = 0.95,
    progress: Progress = silent,
) -> Backtest:
    """Drivers are taken as known, unless the forecast itself would have had to forecast them."""
    columns, times = Columns.of(level), np.unique(data.times)
    steps = min(len(future_points(data, horizon)), len(times) // 3)
    fewest = max(FEWEST_ROWS, len(times) // 2)
    cuts = [cut for i in range(origins) if (cut := len(times) - steps * (i + 1)) >= fewest][::-1]
    if not cuts:
        raise InputError(f"{len(times)} rows are too few for a backtest with {origins} origin(s)")
    decode, jobs = data.time_axis.decode, []
    for cut in cuts:
        held = data.take((data.times >= times[cut]) & (data.times <= times[cut + steps - 1]))
        held.missing[:, data.driver_columns] |= method.analysis.settings.forecast_drivers
        jobs.append(Job(data.take(data.times < times[cut]), held, decode(held.times)))

    tables = []
    for (past, later, index), found in zip(
        jobs, method.forecast(jobs, columns.probabilities, progress), strict=True
    ):
        if isinstance(found, InputError):
            raise found
        assert isinstance(later, Observations)
        origin, naive = decode(past.times[-1:])[0], seasonal_naive(past, later.times, season)
        known = {"origin": origin, "x": index, "actual": later.y, "naive": naive}
        tables.append(pd.DataFrame(known | dict(zip(columns.names, found.table, strict=True))))
    return Backtest(pd.concat(tables, ignore_index=True), level, season)


def seasonal_naive(past: Observations, x_new: np.ndarray, season: float | None) -> np.ndarray:
    """The value nearest to a whole number of seasons earlier."""
    x = past.times
    if season is None:
        return np.full(len(x_new), past.y[-1])
    step = past.resolution(past.time_column or 0)
    back = x_new - season * np.ceil((x_new - x[-1] - step / 2) / season)
    return past.y[np.searchsorted((x[1:] + x[:-1]) / 2, back)]
