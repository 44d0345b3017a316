"""One-step errors of any columns, over a history of any length, under its likeliest kernel."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from jaxcure.gp.inference.increments import changes, covariances
from jaxcure.numerics.linalg import cholesky, whiten
from jaxcure.numerics.sizes import FORECAST_ROWS
from jaxcure.statistician.forecasting.population.prior import Prior
from jaxcure.statistician.forecasting.population.variograms import lag_table


@dataclass(frozen=True, eq=False)
class Whitener:
    """Long rows are cut into blocks that share only their ends. Even blocks share one factor."""

    factors: Sequence[np.ndarray]
    """Of each block, the latest first."""

    @classmethod
    def of(cls, prior: Prior, variances: np.ndarray, places: np.ndarray) -> Self:
        factors, known = [], np.zeros(0)
        for end in range(len(places), 1, 1 - FORECAST_ROWS):
            block = places[max(0, end - FORECAST_ROWS) : end]
            if not np.array_equal(block - block[0], known[: len(block)]):
                table, lags = lag_table(prior, known := block - block[0], len(block))
                factor = cholesky(covariances(variances @ table, lags)[0], overwrite=True)
            factors.append(factor[: len(block) - 1, : len(block) - 1])
        return cls(factors)

    @property
    def rows(self) -> int:
        return sum(map(len, self.factors)) + 1

    def latest(self) -> Self:
        """Of the last block alone."""
        return type(self)(self.factors[:1])

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        """From (columns, rows) to (columns, rows − 1)."""
        errors, end = np.empty((len(columns), self.rows - 1)), self.rows - 1
        for factor in self.factors:
            start = end - len(factor)
            errors[:, start:end], end = whiten(factor, changes(columns[:, start : end + 1])), start
        return errors
