"""Classes, numbered from 0."""

import numpy as np
from scipy.special import expit, log_softmax, ndtri, softmax

from jaxcure.gp.likelihoods.likelihood import Likelihood

_LEAST_WEIGHT = 1e-7
_STRATA = 16


class Binary(Likelihood, frozen=True, tag="binary"):
    """f is the log odds of class 1."""

    def level(self, y: np.ndarray) -> np.ndarray:
        return np.log([(y.sum() + 0.5) / (len(y) - y.sum() + 0.5)])

    def log_density(self, y: np.ndarray, f: np.ndarray) -> np.ndarray:
        return -np.logaddexp(0, (1 - 2 * y) * f[0])

    def scores(self, y: np.ndarray, f: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chance = expit(f)
        return y - chance, chance * (1 - chance) + _LEAST_WEIGHT

    def chances(self, f: np.ndarray) -> np.ndarray:
        return expit(np.concatenate([-f, f]))


class Softmax(Likelihood, frozen=True, tag="softmax"):
    """Each class has a latent, which is its log probability up to a constant."""

    classes: int

    @property
    def latents(self) -> int:
        return self.classes

    def level(self, y: np.ndarray) -> np.ndarray:
        return np.log(np.bincount(y.astype(int), minlength=self.classes) + 0.5)

    def log_density(self, y: np.ndarray, f: np.ndarray) -> np.ndarray:
        own = np.broadcast_to(y.astype(int), (1, *f.shape[1:]))
        return np.take_along_axis(log_softmax(f, axis=0), own, 0)[0]

    def scores(self, y: np.ndarray, f: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chances = self.chances(f)
        is_own = y == np.arange(self.classes).reshape(-1, *[1] * (f.ndim - 1))
        return is_own - chances, chances * (1 - chances) + _LEAST_WEIGHT

    def chances(self, f: np.ndarray) -> np.ndarray:
        return softmax(f, axis=0)

    def nodes(self, mean: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A Latin hypercube and its mirror image."""
        strata = np.tile(ndtri((np.arange(_STRATA) + 0.5) / _STRATA), (self.classes, 1))
        strata = np.random.default_rng(0).permuted(strata / strata.std(), axis=1)
        scores = np.hstack([strata, -strata])[..., None]
        f = mean[:, None] + np.sqrt(variance)[:, None] * scores
        return f, np.full(2 * _STRATA, 0.5 / _STRATA)
