"""The predictive distribution of several models: its mean and its true quantiles."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from jaxcure.gp.outcomes.links import Link
from jaxcure.gp.outcomes.outcome import Outcome

_SCORES, _SCORE_WEIGHTS = np.polynomial.hermite_e.hermegauss(40)


@dataclass(frozen=True, eq=False)
class Mixture:
    """y is one of several normal z's, taken through its link. Arrays are (z, point)."""

    outcome: Outcome
    links: Sequence[Link]
    link_of: np.ndarray
    """Positions in `links`."""
    weights: np.ndarray
    centres: np.ndarray
    spreads: np.ndarray
    widest_log_spread: float = np.inf
    """Far ahead a log spread grows without bound. Past this it would make the mean absurd."""

    def quantile(self, probability: float) -> np.ndarray:
        from scipy.optimize.elementwise import find_root  # slow to load

        own = self._values(self.centres + ndtri(probability) * self.spreads)
        low, high = np.arcsinh(own.min(axis=0)), np.arcsinh(own.max(axis=0))

        def excess(squashed: np.ndarray, points: np.ndarray) -> np.ndarray:
            return self._cdf(np.sinh(squashed), points.astype(int)) - probability

        found = find_root(
            excess, (low, high), args=(np.arange(len(low)),), tolerances={"fatol": 1e-12}
        )
        return self.outcome.confine(np.where(found.success, np.sinh(found.x), own.mean(axis=0)))

    def mean(self) -> np.ndarray:
        is_ratio = np.array([link.is_multiplicative for link in self.links])[self.link_of]
        spreads = np.where(is_ratio, self.spreads.clip(max=self.widest_log_spread), self.spreads)
        means = sum(
            weight * self.outcome.confine(self._values(self.centres + score * spreads))
            for score, weight in zip(_SCORES, _SCORE_WEIGHTS / _SCORE_WEIGHTS.sum(), strict=True)
        )
        return np.sum(self.weights * means, axis=0)

    def _values(self, z: np.ndarray) -> np.ndarray:
        return np.choose(self.link_of, [link.invert(z) for link in self.links])

    def _cdf(self, y: np.ndarray, points: np.ndarray) -> np.ndarray:
        z = np.choose(self.link_of[:, points], [link.apply(y) for link in self.links])
        below = ndtr((z - self.centres[:, points]) / self.spreads[:, points])
        return np.sum(self.weights[:, points] * below, axis=0)
