"""Quick tests on two columns: are they dependent at all, and could they be jointly Gaussian?"""

from math import factorial
from typing import NamedTuple

import numpy as np
from numpy.polynomial.hermite_e import hermevander
from scipy.special import chdtrc

from jaxcure.stats.smoothing import Smoother, spline_basis

_ORDERS = (1, 3, 6)
_SERIAL_Z = 3.0
_ROWS_PER_WAVE = 14


class Dependence(NamedTuple):
    """`p_value` allows for rows that form a series; `naive_p_value` takes them as independent.

    `strength` is the largest correlation between smooth functions of the two columns' ranks.
    """

    p_value: float
    naive_p_value: float
    strength: float
    serial: bool


def dependence(x: np.ndarray, y: np.ndarray) -> Dependence:
    """Test standardised columns, given in row order, by correlating cosines of their ranks.

    Two series that drift are correlated by chance far more often than two samples. For them, each
    correlation's variance comes from Bartlett's formula, and their increments are tested as well.
    """
    waves = _rank_waves(x), _rank_waves(y)
    correlations = waves[0] @ waves[1].T / len(x)
    naive = _nested_test(len(x) * correlations**2)
    strength = min(1.0, float(np.linalg.norm(correlations, 2)))
    if not _is_series(x, y, waves[0][0], waves[1][0]):
        return Dependence(naive, naive, strength, False)
    increments = (_rank_waves(np.diff(column).round(6)) for column in (x, y))
    p_value = 2 * min(_serial_test(*waves), _serial_test(*increments))
    return Dependence(min(1.0, p_value), naive, strength, True)


def gaussian_p_value(x: np.ndarray, y: np.ndarray) -> float:
    """Test standardised columns for joint normality, by Hermite moments of order 3 and 4."""
    # Whitening along the diagonals treats both columns alike.
    axes = [axis / max(axis.std(), 1e-12) for axis in (x + y, x - y)]
    norms = np.sqrt([factorial(order) for order in range(5)])
    first, second = (hermevander(axis, 4) / norms for axis in axes)
    total_order = np.add.outer(range(5), range(5))
    moments = (first.T @ second)[(total_order == 3) | (total_order == 4)]
    return float(chdtrc(len(moments), moments @ moments / len(x)))


def _rank_waves(values: np.ndarray) -> np.ndarray:
    """Orthonormal cosines of the rank. Tied values share their average, which only lowers power."""
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    edges = np.concatenate([[0], counts.cumsum()]) / len(values)
    frequencies = np.pi * np.arange(1, _ORDERS[-1] + 1)[:, None]
    integrals = np.sqrt(2) * np.sin(frequencies * edges) / frequencies
    return (np.diff(integrals) / np.diff(edges))[:, level]


def _nested_test(squared_z: np.ndarray) -> float:
    """Chi-square tests of monotone, smooth and wiggly dependence, with Bonferroni's correction."""
    tails = [chdtrc(order**2, squared_z[:order, :order].sum()) for order in _ORDERS]
    return min(1.0, len(tails) * float(min(tails)))


def _serial_test(x_waves: np.ndarray, y_waves: np.ndarray) -> float:
    rows = x_waves.shape[1]
    x_power, y_power = (np.abs(np.fft.fft(waves, 2 * rows)) ** 2 for waves in (x_waves, y_waves))
    inflation = np.maximum(x_power @ y_power.T / (2 * rows**3), 1)
    return _nested_test((x_waves @ y_waves.T) ** 2 / rows / inflation)


def _is_series(x: np.ndarray, y: np.ndarray, x_wave: np.ndarray, y_wave: np.ndarray) -> bool:
    """Whether both columns resemble their previous row, for another reason than being sorted."""
    return _persists(x_wave) and _persists(y_wave) and not (_sorted_by(x, y) or _sorted_by(y, x))


def _sorted_by(key: np.ndarray, other: np.ndarray) -> bool:
    """Whether `key` is in order, and what it leaves unexplained of `other` has no memory."""
    steps = np.diff(key)
    if not _one_sign(steps):
        return False
    # The fit is kept stiff: a free one would follow a short random walk.
    basis = spline_basis(key)[: 2 + len(key) // _ROWS_PER_WAVE]
    left = other - Smoother(basis)(other).fitted
    # Rows with equal keys say nothing if they are sorted in turn by the other column.
    return not _persists(left, steps != 0 if _one_sign(np.diff(other)[steps == 0]) else True)


def _one_sign(steps: np.ndarray) -> bool:
    return bool((steps >= 0).all() or (steps <= 0).all())


def _persists(values: np.ndarray, counted: np.ndarray | bool = True) -> bool:
    """A one-sided test of correlation with the next row, which asks less of a short series."""
    products = values[:-1] * values[1:] * counted
    threshold = min(_SERIAL_Z, len(values) ** 0.5 / 5)
    return bool(products.sum() > threshold * np.sqrt(products @ products))
