"""A two-sample test by maximum mean discrepancy, and its witness (Gretton et al. 2012).

As in Lloyd and Ghahramani (2015), one sample is the data and the other comes from a model at the
same inputs. A Gaussian kernel is a sum over a grid of narrower bumps, so the cost is linear.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

_BUMPS_PER_LENGTHSCALE = 2
_REACH = 3.0


class Bumps(NamedTuple):
    """Features whose inner product is exp(−(a − b)²/2ℓ²)."""

    centres: np.ndarray
    lengthscale: float

    @classmethod
    def covering(cls, values: np.ndarray, lengthscale: float) -> "Bumps":
        low, high = values.min() - _REACH * lengthscale, values.max() + _REACH * lengthscale
        return cls(np.arange(low, high, lengthscale / _BUMPS_PER_LENGTHSCALE), lengthscale)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        height = (2 / np.pi) ** 0.25 / _BUMPS_PER_LENGTHSCALE**0.5
        return height * np.exp(-(((values[:, None] - self.centres) / self.lengthscale) ** 2))


@dataclass(frozen=True, eq=False)
class Mmd:
    statistic: float
    """The biased estimate of the squared discrepancy."""
    p_value: float
    _difference: np.ndarray
    _bumps: tuple[Bumps, Bumps]

    def witness(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """On the grid x × y: positive where the data is denser than the reference."""
        return self._bumps[0](x) @ self._difference @ self._bumps[1](y).T


def mmd_test(
    x: np.ndarray, y: np.ndarray, reference: np.ndarray, lengthscales: tuple[float, float]
) -> Mmd:
    """Compare the points (xᵢ, yᵢ) with every (xᵢ, r), where r runs over `reference`.

    The null hypothesis is that each yᵢ is an independent draw from `reference`.
    """
    of_x = Bumps.covering(x, lengthscales[0])
    of_y = Bumps.covering(np.r_[y, reference], lengthscales[1])
    places, expected, count = of_x(x), of_y(reference), len(x)
    difference = places.T @ (of_y(y) - expected.mean(axis=0)) / count
    statistic = float((difference**2).sum())
    # Under the null, the difference is normal with the Kronecker product of these as covariance.
    factors = places.T @ places / count**2, np.cov(expected.T, bias=True)
    weights = np.outer(*map(np.linalg.eigvalsh, factors))
    return Mmd(statistic, _weighted_chi_square_tail(statistic, weights), difference, (of_x, of_y))


def _weighted_chi_square_tail(value: float, weights: np.ndarray) -> float:
    """P(Σ wχ²₁ > value), from the shifted chi-square with the same first three moments."""
    first, second, third = ((weights**power).sum() for power in (1, 2, 3))
    freedom = second**3 / third**2
    return float(chdtrc(freedom, max(0.0, freedom + (value - first) * second / third)))
