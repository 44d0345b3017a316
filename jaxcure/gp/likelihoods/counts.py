"""Counts whose variance is mean + dispersion · mean²."""

import numpy as np
from scipy.special import betaln

from jaxcure.gp.likelihoods.likelihood import Likelihood, best_positive

_LARGEST_LOG = 40.0


class NegativeBinomial(Likelihood, frozen=True, tag="negative binomial"):
    """f is the logarithm of the mean."""

    dispersion: float = 0.5

    def level(self, y: np.ndarray) -> np.ndarray:
        return np.log([(y.sum() + 0.5) / len(y)])

    def mean(self, f: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(f[0], _LARGEST_LOG))

    def log_density(self, y: np.ndarray, f: np.ndarray) -> np.ndarray:
        size, log_odds = 1 / self.dispersion, f[0] + np.log(self.dispersion)
        ways = -betaln(size, y + 1) - np.log(y + size)
        return ways + y * log_odds - (y + size) * np.logaddexp(0, log_odds)

    def scores(self, y: np.ndarray, f: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean = self.mean(f)[None]
        damping = 1 + self.dispersion * mean
        return (y - mean) / damping, mean * (1 + self.dispersion * y) / damping**2 + 1e-9

    def refitted(self, y: np.ndarray, f: np.ndarray, spent: float) -> "NegativeBinomial":
        """By the adjusted profile likelihood of Cox and Reid (1987)."""

        def objective(dispersion: float) -> float:
            adjustment = spent / 2 * np.log1p(dispersion * self.mean(f))
            return float(np.sum(NegativeBinomial(dispersion).log_density(y, f) + adjustment))

        return NegativeBinomial(best_positive(objective, 1e-5, 50))
