"""What one fitting routine needs of any likelihood."""

from collections.abc import Callable
from typing import Self

import msgspec
import numpy as np
from scipy.special import softmax

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(11)


class Likelihood(msgspec.Struct, frozen=True, tag_field="kind"):
    """Rows run along the last axis of y. Latent values f are (latents, ..., rows)."""

    @property
    def latents(self) -> int:
        return 1

    def level(self, y: np.ndarray) -> np.ndarray:
        """The constant latents that suit y."""
        raise NotImplementedError

    def log_density(self, y: np.ndarray, f: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def scores(self, y: np.ndarray, f: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient of `log_density` in each latent, and a positive curvature."""
        raise NotImplementedError

    def refitted(self, y: np.ndarray, f: np.ndarray, spent: float) -> Self:
        """With its own parameters estimated. The fit has `spent` a share of the rows' freedom."""
        return self

    def nodes(self, mean: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Values of normal latents as (latents, nodes, rows), and weights that average them."""
        f = mean[:, None] + np.sqrt(variance)[:, None] * _NODES[:, None]
        return f, _WEIGHTS / _WEIGHTS.sum()

    def mean_scores(
        self, y: np.ndarray, mean: np.ndarray, variance: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """`scores` of the predictive density, where the latents are normal."""
        f, weights = self.nodes(mean, variance)
        given_y = softmax(self.log_density(y, f) + np.log(weights)[:, None], axis=0)
        gradient, curvature = ((given_y * each).sum(axis=1) for each in self.scores(y, f))
        return gradient, curvature


def best_positive(objective: Callable[[float], float], lowest: float, highest: float) -> float:
    """Where `objective` is largest, to a few per cent."""
    from scipy.optimize import minimize_scalar  # slow to import, and a forecast does without

    found = minimize_scalar(
        lambda log: -objective(np.exp(log)),
        bounds=np.log([lowest, highest]),
        options={"xatol": 0.02},
    )
    return float(np.exp(found.x))
