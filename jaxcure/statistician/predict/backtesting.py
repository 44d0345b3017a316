"""How well the forecasts would have done, beside the seasonal naive forecast."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from jaxcure.data.calendars.horizon import check_level
from jaxcure.errors import InputError
from jaxcure.numerics.precision import in_float64
from jaxcure.progress import Progress, silent
from jaxcure.statistician.api import analysis_for, run_all
from jaxcure.statistician.inputs.axes import significant
from jaxcure.statistician.inputs.observations import FEWEST_ROWS, Observations
from jaxcure.statistician.model import Model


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


@in_float64
def backtest(
    model: Model,
    horizon: int | str,
    origins: int = 3,
    level: float = 0.95,
    progress: Progress = silent,
    **options: Any,
) -> Backtest:
    """Forecast `horizon` from several points in the past, the last ending where the data does.

    Each forecast comes from a new search that sees only earlier rows, with the model's settings
    unless `options` (those of `explain`) change them. Half of the rows are always kept for fitting.
    """
    check_level(level)
    data, times = model.data, np.unique(model.data.x[:, 0])
    steps = min(len(model.future(horizon)), len(times) // 3)
    fewest = max(FEWEST_ROWS, len(times) // 2)
    cuts = [cut for i in range(origins) if (cut := len(times) - steps * (i + 1)) >= fewest][::-1]
    if not cuts:
        raise InputError(f"{len(times)} rows are too few for a backtest with {origins} origin(s)")
    own: dict[str, Any] = {"kernel": model.start, "atoms": model.atoms}
    analysis = analysis_for(**msgspec.structs.asdict(model.settings) | own | options)
    past = run_all([(analysis, data.take(data.x[:, 0] < times[cut])) for cut in cuts], progress)

    cycles = [each.period for each in model.components if each.period]
    season, decode, tables = next(iter(cycles), None), data.axes[0].decode, []
    for cut, earlier in zip(cuts, past, strict=True):
        held = data.take((data.x[:, 0] >= times[cut]) & (data.x[:, 0] <= times[cut + steps - 1]))
        forecast = earlier.predict(decode(held.x[:, 0]), level).rename_axis("x").reset_index()
        forecast.insert(0, "origin", decode(times[cut - 1 : cut])[0])
        forecast.insert(2, "actual", held.y)
        forecast.insert(3, "naive", seasonal_naive(earlier.data, held.x[:, 0], season))
        tables.append(forecast)
    return Backtest(pd.concat(tables, ignore_index=True), level, season)


def seasonal_naive(past: Observations, x_new: np.ndarray, season: float | None) -> np.ndarray:
    """The value nearest to a whole number of seasons earlier."""
    x = past.x[:, 0]
    if season is None:
        return np.full(len(x_new), past.y[-1])
    back = x_new - season * np.ceil((x_new - x[-1] - past.resolution() / 2) / season)
    return past.y[np.searchsorted((x[1:] + x[:-1]) / 2, back)]
