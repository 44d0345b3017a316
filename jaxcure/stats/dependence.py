"""Quick tests on two columns: are they dependent at all, and could they be jointly Gaussian?"""

from math import factorial
from typing import NamedTuple

import numpy as np
from numpy.polynomial.hermite_e import hermevander
from scipy.special import chdtrc

from jaxcure.stats.row_order import merely_sorted_by, persists

_ORDERS = (1, 3, 6)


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
    drifting = persists(x_wave) and persists(y_wave)
    return drifting and not (merely_sorted_by(x, y) or merely_sorted_by(y, x))
