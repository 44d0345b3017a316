"""Quick tests on two columns: are they dependent at all, and could they be jointly Gaussian?"""

from collections import defaultdict
from math import factorial
from typing import NamedTuple

import numpy as np
from numpy.polynomial.hermite_e import hermevander
from scipy.special import chdtrc

from jaxcure.stats.bases import (
    Variable,
    group_means,
    indicators,
    orthonormalised,
    rank_waves,
    tamed,
    without,
)
from jaxcure.stats.clusters import design_effects

_LEVEL_BY_ORDER = {1: 0.6, 3: 0.25, 6: 0.15}  # most links are monotone
_MOST_LEVELS = 40
_FEW_VALUES = 10
_LEAST_NEW = 0.1


class Dependence(NamedTuple):
    """`p_value` allows for a series or clusters; `naive_p_value` takes the rows as independent.

    `strength` is the largest correlation between smooth functions of the two columns' ranks, less
    what chance gives. `sign` is 0 unless a steady rise or fall makes up much of that.
    """

    p_value: float
    naive_p_value: float
    strength: float
    sign: int
    within_p_value: float = 1.0
    """Of the changes from row to row in a series, or of the differences within clusters."""


class Waves(NamedTuple):
    """Orthonormal functions of one column, the smoothest first unless it is nominal."""

    functions: np.ndarray
    is_nominal: bool

    @classmethod
    def of(cls, variable: Variable, given: np.ndarray | None = None) -> "Waves":
        """With `given`, an orthonormal basis, they are of what that leaves unexplained."""
        values, is_nominal = variable
        if given is not None and not is_nominal and len(np.unique(values)) > _FEW_VALUES:
            values = without(tamed(values), given).round(6)
        raw = (
            indicators(values, _MOST_LEVELS)
            if is_nominal
            else rank_waves(values, max(_LEVEL_BY_ORDER))
        )
        return cls._from(raw if given is None else without(raw, given), is_nominal)

    @classmethod
    def _from(cls, functions: np.ndarray, is_nominal: bool) -> "Waves":
        return cls(orthonormalised(functions, _LEAST_NEW), is_nominal)

    def at(self, rows: np.ndarray) -> "Waves":
        return self._from(self.functions[:, rows], self.is_nominal)

    def within(self, clusters: np.ndarray) -> "Waves":
        means = group_means(self.functions, clusters)
        return self._from(self.functions - means[:, clusters], self.is_nominal)


def dependence(
    x: Variable,
    y: Variable,
    given: np.ndarray | None = None,
    *,
    serial: bool = False,
    clusters: np.ndarray | None = None,
) -> Dependence:
    """Test two columns, in row order, by correlating cosines of their ranks.

    With `given` it is a generalised covariance test (Shah and Peters 2020): its bias is the product
    of the two regressions' errors, so it holds its level where a curve is fitted only roughly.
    Series and clusters are correlated by chance far more often than samples. For them, variances
    come from Bartlett's or Kish's formula, and the changes within are tested as well.
    """
    waves = Waves.of(x, given), Waves.of(y, given)
    free = len(x.values) - (0 if given is None else len(given))
    naive = compare(*waves, free)
    if clusters is not None:
        whole = compare(
            *waves, free, design_effects(waves[0].functions, waves[1].functions, clusters)
        )
        inner = waves[0].within(clusters), waves[1].within(clusters)
        within = compare(*inner, free - clusters.max(), _bartlett(*inner) if serial else 1.0)
    elif serial:
        whole = compare(*waves, free, _bartlett(*waves))
        inner = _changes(x, given), _changes(y, given)
        within = compare(*inner, free - 1, _bartlett(*inner))
    else:
        return naive
    clearer = within if within.p_value < whole.p_value else whole
    p_value = min(1.0, 2 * clearer.p_value)
    shown = clearer if clusters is not None or p_value < naive.p_value else naive
    return Dependence(p_value, naive.p_value, shown.strength, shown.sign, within.p_value)


def compare(x: Waves, y: Waves, rows: float, inflation: np.ndarray | float = 1.0) -> Dependence:
    """Chi-square tests of monotone, smooth and wiggly dependence, with Bonferroni's correction."""
    first, second = x.functions, y.functions
    if not (len(first) and len(second)) or rows < 3:
        return Dependence(1.0, 1.0, 0.0, 0)
    correlations = first @ second.T / first.shape[1]
    # Rare levels, or spreads that vary together, widen a correlation's distribution.
    variances = np.maximum(first**2 @ (second**2).T / first.shape[1], 1) * inflation
    squared_z = rows * correlations**2 / variances
    shares: dict[tuple[int, ...], float] = defaultdict(float)
    for order, share in _LEVEL_BY_ORDER.items():
        shares[tuple(len(f) if nominal else min(order, len(f)) for f, nominal in (x, y))] += share
    tails = (chdtrc(a * b, squared_z[:a, :b].sum()) / share for (a, b), share in shares.items())
    p_value = min(1.0, float(min(tails)))
    chance = (len(first) + len(second) - 1) / rows
    strength = min(1.0, max(np.linalg.norm(correlations, 2) ** 2 - chance, 0.0) ** 0.5)
    steady = correlations[0, 0]
    has_sign = not (x.is_nominal or y.is_nominal) and abs(steady) > max(
        0.4 * strength, 2 / rows**0.5
    )
    sign = int(np.sign(steady)) if has_sign else 0
    return Dependence(p_value, p_value, float(strength), sign)


def gaussian_p_value(x: np.ndarray, y: np.ndarray) -> float:
    """Test standardised columns for joint normality, by Hermite moments of order 3 and 4."""
    # Whitening along the diagonals treats both columns alike.
    axes = [axis / max(axis.std(), 1e-12) for axis in (x + y, x - y)]
    norms = np.sqrt([factorial(order) for order in range(5)])
    first, second = (hermevander(axis, 4) / norms for axis in axes)
    total_order = np.add.outer(range(5), range(5))
    moments = (first.T @ second)[(total_order == 3) | (total_order == 4)]
    return float(chdtrc(len(moments), moments @ moments / len(x)))


def _changes(variable: Variable, given: np.ndarray | None) -> Waves:
    if variable.is_nominal:
        return Waves._from(np.diff(Waves.of(variable, given).functions), True)
    values = variable.values if given is None else without(variable.values, given)
    return Waves.of(Variable(np.diff(values).round(6)))


def _bartlett(x: Waves, y: Waves) -> np.ndarray:
    rows = x.functions.shape[1]
    x_power, y_power = (np.abs(np.fft.rfft(own.functions, 2 * rows)) ** 2 for own in (x, y))
    return np.maximum(x_power @ y_power.T / rows**3, 1)
