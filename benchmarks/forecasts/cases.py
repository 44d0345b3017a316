"""One forecast to make, and how to score it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

DECILES = np.arange(1, 10) / 10
PROBABILITIES = np.r_[DECILES, 0.025, 0.975]
"""Every method returns these quantiles, as (probabilities, points)."""


class Case(NamedTuple):
    past: pd.DataFrame
    """With the columns date and y, and any drivers."""
    future: pd.DataFrame
    season: int
    """The lag of the naive forecast that scales the errors. Only statsforecast is told it."""
    holidays: str | None = None

    @property
    def drivers(self) -> list[str]:
        return [name for name in self.past if name not in ("date", "y")]


def rolling(table: pd.DataFrame, horizon: int, windows: int, *rest: object) -> list[Case]:
    """The last `windows` stretches of a series, each with all earlier rows known."""
    ends = len(table) - horizon * np.arange(windows, 0, -1)
    return [Case(table[:end], table[end : end + horizon], *rest) for end in ends]


def scores(cases: Sequence[Case], forecasts: Sequence[np.ndarray]) -> dict[str, float]:
    """MASE and the scaled and weighted quantile losses of docs/model-benchmarks.md."""
    rows = []
    for (past, future, season, _), quantiles in zip(cases, forecasts, strict=True):
        y, actual = past["y"].to_numpy(), future["y"].to_numpy()
        scale = np.nanmean(np.abs(y[season:] - y[:-season])) or np.nan
        errors = actual - quantiles[: len(DECILES)]
        loss = 2 * np.abs(errors * ((errors <= 0) - DECILES[:, None])).mean()
        is_held = (quantiles[-2] <= actual) & (actual <= quantiles[-1])
        rows.append(
            [
                np.abs(errors[4]).mean() / scale,
                loss / scale,
                loss,
                np.abs(actual).mean(),
                is_held.mean(),
            ]
        )
    mase, sql, loss, size, coverage = np.nanmean(rows, axis=0)
    return {"MASE": mase, "SQL": sql, "WQL": loss / size, "95% coverage": coverage}
