"""A series as the population sees it, and the one rule by which every kernel is weighed."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from jaxcure.gp.outcomes import Link
from jaxcure.numerics.sizes import FORECAST_ROWS, SHARED_ROWS
from jaxcure.statistician.forecasting.population.prior import Prior

_HALF_LIFE = 50
"""In rows, of a short series: the recent past says most about what comes."""
_TEMPERATURE = 1.3
"""Every kernel is wrong, so plain evidence is overconfident, and more so with more rows."""


@dataclass(frozen=True, eq=False)
class History:
    places: np.ndarray
    """Of the rows, in steps and in order."""
    y: np.ndarray
    """In the outcome's unit, and without any shocks."""
    links: tuple[Link, ...]
    prior: Prior
    is_slow: bool
    """Whether a few rows span so many years that older ones say little."""
    effects: np.ndarray | float = 0.0
    """The part of z that a regression explains."""

    @cached_property
    def z(self) -> np.ndarray:
        """(links, rows): what the kernels model."""
        return np.stack([link.apply(self.y) for link in self.links]) - self.effects

    @cached_property
    def log_jacobians(self) -> np.ndarray:
        return np.log([link.slope(self.y) for link in self.links])

    @property
    def is_short(self) -> bool:
        return self.is_slow or len(self.y) <= SHARED_ROWS

    @property
    def context(self) -> slice:
        """The rows that forecasts are conditioned on."""
        return slice(-(2 * SHARED_ROWS if self.is_slow else FORECAST_ROWS), None)

    @property
    def half_life(self) -> float:
        return _HALF_LIFE if self.is_short else min(len(self.y), FORECAST_ROWS) * 0.4

    @property
    def temperature(self) -> float:
        return _TEMPERATURE * max(1, self.half_life / _HALF_LIFE) ** 0.7

    def recency(self, rows: int) -> np.ndarray:
        """Weights for the last `rows`."""
        return _discounts(rows, self.half_life)

    def volatility_weights(self, rows: int) -> np.ndarray:
        """The size of the errors changes sooner than the kernel does."""
        return _discounts(rows, min(self.half_life / 2, 0.3 * rows))

    def scores(self, errors: np.ndarray, spreads: np.ndarray) -> np.ndarray:
        """(kernels, links), from the last rows' standardised one-step errors and their spreads."""
        weights = self.recency(spreads.shape[-1])
        jacobians = self.log_jacobians[:, -len(weights) :] @ weights
        log_variances = 2 * np.log(spreads[:, None]) @ weights
        found = log_evidence(errors**2 @ weights, log_variances, weights.sum()) + jacobians
        return np.nan_to_num(found / self.temperature, nan=-np.inf, neginf=-np.inf)


def _discounts(rows: int, half_life: float) -> np.ndarray:
    return 0.5 ** (np.arange(rows)[::-1] / half_life)


def log_evidence(squares: Any, log_variances: Any, rows: Any) -> Any:
    """With the overall scale integrated out, up to a constant. All three are weighted sums."""
    return -(rows * squares.__array_namespace__().log(squares / rows + 1e-30) + log_variances) / 2
