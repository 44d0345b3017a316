"""The errors of a regression: their size at each row, and their shape."""

from typing import Self

import msgspec
import numpy as np
from scipy.special import ndtr

from jaxcure.gp.likelihoods import Spread
from jaxcure.gp.likelihoods.student import scale_of, tails
from jaxcure.gp.outcomes.mixture import student
from jaxcure.gp.regression.search import Budget
from jaxcure.gp.regression.stack import SEARCH_ROWS, Regression

SCORES = np.linspace(-6, 6, 49)
_FAMILIES = "line", "levels", "gaps", "smooth", "curved", "cycle"
_ROWS_IN_TAIL = 20
"""Beyond a quantile, at which the errors themselves count as much as Student's law."""
_ROOM = 0.7
"""By how much the log variance may leave the range that it had at the rows."""
_SMEARS = 9


class Noise(msgspec.Struct, frozen=True, eq=False):
    log_variance: Regression
    limits: tuple[float, float]
    freedom: float
    quantiles: np.ndarray
    """Of the errors over their spread, at the normal `SCORES`."""
    smears: np.ndarray
    """Equally likely errors over their spread, with a mean of zero."""
    typical: float
    """A spread."""

    @classmethod
    def of(cls, centre: Regression, known: np.ndarray, budget: Budget) -> Self:
        """From the errors of rows left out. `known` is a variance for each row of the table."""
        sample = centre.sample.where(slice(SEARCH_ROWS))
        mean, variance = centre.left_out(sample.own)
        errors, variance = centre.y[0, :SEARCH_ROWS] - mean[0], variance[0] + known[sample.own]
        y, plain = (
            np.array([errors, variance]),
            sample._replace(signs={}, unused={*sample.unused, *sample.signs}),
        )
        families = tuple(each for each in _FAMILIES if each in budget.families)
        found = Regression.additive(plain, y, Spread(), budget._replace(families=families))
        fitted = found.fits[0].values
        limits = float(fitted.min() - _ROOM), float(fitted.max() + _ROOM)
        spreads = np.sqrt(Spread.noise(found.left_out(sample.own).mean.clip(*limits)) + variance)
        errors, freedom = errors / spreads, tails(errors / spreads)
        smears = [
            each.mean() for each in np.array_split(np.sort(np.repeat(errors, _SMEARS)), _SMEARS)
        ]
        smears = np.array(smears) - errors.mean()
        return cls(
            found, limits, freedom, _quantiles(errors, freedom), smears, float(np.median(spreads))
        )

    def variance(self, log_variance: np.ndarray) -> np.ndarray:
        return Spread.noise(log_variance.clip(*self.limits))

    def error(self, scores: np.ndarray) -> np.ndarray:
        return np.interp(scores, SCORES, self.quantiles)

    def score(self, errors: np.ndarray) -> np.ndarray:
        return np.interp(errors, self.quantiles, SCORES)


def _quantiles(errors: np.ndarray, freedom: float) -> np.ndarray:
    """Student's, moved towards the errors' own as far as there are rows to go by."""
    law = student(SCORES, freedom) * scale_of(errors, freedom)
    beyond = len(errors) * ndtr(-np.abs(SCORES))
    seen = np.flatnonzero(beyond >= min(2, beyond.max()))
    trust = beyond[seen] / (beyond[seen] + _ROWS_IN_TAIL)
    shifts = trust * (np.quantile(errors, ndtr(SCORES[seen]), method="weibull") - law[seen])
    moved = law + np.interp(SCORES, SCORES[seen], shifts)
    return np.maximum.accumulate(moved) + 1e-6 * SCORES
