"""What a forecast's report opens with: the numbers and, for a horizon, a backtest."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from jaxcure.errors import InputError
from jaxcure.progress import Progress
from jaxcure.statistician.describe.known_effects import Share, forecast_shares
from jaxcure.statistician.inputs.axes import Categories, Dates
from jaxcure.statistician.model import Model
from jaxcure.statistician.predict.backtesting import Backtest, backtest
from jaxcure.statistician.predict.columns import Columns
from jaxcure.statistician.searched import SearchedModel

_MOST_ROWS = 48
_MOST_INPUTS = 3


@dataclass(frozen=True)
class Predictions:
    """A table short enough to read. Long ones keep their first rows and a spread of the rest."""

    count: int
    names: list[str]
    rows: list[dict[str, Any]]
    """Each has `inputs` as text, and `median`, `lower` and `upper`."""
    shares: list[Share]
    """Of each driver and named day."""

    @property
    def precision(self) -> float:
        return min(row["upper"] - row["lower"] for row in self.rows) / 4 or 1.0


def predictions(model: Model, x_new: Any, level: float) -> Predictions:
    new, _ = model.data.read(x_new)
    if not len(new):
        raise InputError("there are no new rows to predict")
    count, half = len(new), _MOST_ROWS // 2
    table, shares = model._predict(new, Columns.of(level).probabilities), []
    if isinstance(model, SearchedModel) and model.known_effects and model.forecaster:
        shares = forecast_shares(model.forecaster, new, table[1])
    if count > _MOST_ROWS:
        shown = np.r_[:half, np.linspace(half, count - 1, half).astype(int)]
        new, table = new.take(shown), table[:, shown]
    data = model.data
    ranked = (
        [data.time_column or 0, *data.driver_columns]
        if data.is_series
        else list(model.view.importance)
    )
    ranked.sort(key=lambda column: not isinstance(data.axes[column], Dates))
    columns = [column for column in ranked if not new.missing[:, column].all()][:_MOST_INPUTS]
    cells = {data.axes[c].name: _as_text(model, c, new.x[:, c]) for c in columns}
    if len(model.classes) > 2:
        cells[f"Likeliest {data.y_name}"] = [
            str(model.classes[i]) for i in model._chances(new).argmax(axis=0)
        ]
    inputs = zip(*cells.values(), strict=True)
    rows = [
        dict(zip(["inputs", "median", "lower", "upper"], row, strict=True))
        for row in zip(inputs, *table[1:], strict=True)
    ]
    return Predictions(count, list(cells), rows, shares)


def quick_backtest(
    model: Model, horizon: int | str, level: float, progress: Progress
) -> tuple[Backtest | None, str]:
    """The backtest, or None and why there is none."""
    try:
        return backtest(model, horizon, level=level, progress=progress, effort="quick"), ""
    except InputError as error:
        return None, str(error)


def _as_text(model: Model, column: int, values: np.ndarray) -> list[str]:
    axis = model.data.axes[column]
    if isinstance(axis, Categories):
        return list(axis.decode(values))
    if not isinstance(axis, Dates):
        return [f"{value:.8g}" for value in values]
    step = np.diff(np.unique(values)).min(initial=model.data.resolution(column))
    return [axis.point(value, step) for value in values]
