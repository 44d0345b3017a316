"""What the order of the rows says: are they a series, a design, or draws that were sorted?"""

from typing import Literal

import numpy as np
from scipy.special import gammaln, logsumexp, xlogy

from jaxcure.stats.bases import Variable, indicators, rank_waves
from jaxcure.stats.smoothing import Smoother, spline_basis

Order = Literal["independent", "sorted", "design", "series"]

_SERIAL_Z = 3.0
_ROWS_PER_WAVE = 14
# In simulations, 97% of sorted samples are rougher than this, and 97% of growth curves are not.
_LEAST_ROUGHNESS = 0.3
_PLANNED_A_PRIORI = 0.1
_LOSS_RATES = np.array([[0.0], [0.02], [0.08]])


def order_of(x: Variable, y: Variable) -> Order:
    """Whether both columns resemble their previous row, and if so why."""
    if is_laid_out(x, y) or is_laid_out(y, x):
        return "design"
    if _merely_sorted_by(x, y) or _merely_sorted_by(y, x):
        return "sorted"
    return "series" if drifts(x) and drifts(y) else "independent"


def drifts(variable: Variable) -> bool:
    return persists((indicators if variable.is_nominal else rank_waves)(variable.values, 1)[0])


def is_grouped(key: Variable) -> bool:
    """Whether equal values are stored together, or the column is a sorted sample."""
    steps, levels = np.diff(key.values), len(np.unique(key.values))
    if 2 * levels <= len(key.values):
        return bool(np.count_nonzero(steps) < levels)
    return _one_sign(steps) and not _grows_smoothly(key.values)


def is_laid_out(key: Variable, other: Variable) -> bool:
    """Whether `key` is a clock or a list of settings, run through once or block by block."""
    if repeats_exactly(key.values):
        return True
    if key.is_nominal:
        return False
    values = key.values
    levels = np.unique(values)
    if len(levels) >= 5 and _ticks(values):
        return True
    if _one_sign(np.diff(values)):
        is_regular = _evenly_spaced(values) or (on_lattice(levels) and not _grows_smoothly(values))
        return len(levels) >= 5 and is_regular
    is_replicated = 2 * len(levels) <= len(values) and on_lattice(levels)
    # In a panel of two growing amounts, both start afresh with each block.
    return starts_afresh(values) and (is_replicated or _rising_share(other.values) < 0.85)


def repeats_exactly(values: np.ndarray) -> bool:
    """Whether the same settings come round in the same order, each time for as many rows."""
    returns = np.flatnonzero((values[1:] == values[0]) & (values[:-1] != values[0])) + 1
    if not len(returns) or len(values) < max(2 * returns[0], 12):
        return False
    return bool((values[returns[0] :] == values[: -returns[0]]).all())


def _ticks(values: np.ndarray) -> bool:
    """Whether most rows are the same step on from the last, as in a panel of uneven spans."""
    steps = np.diff(values)
    if not (usual := np.median(steps)):
        return False
    restarts = (steps / usual).min() < -3  # without any, rounded growth would often pass
    return bool(np.mean(np.abs(steps / usual - 1) < 0.04) > (0.5 if restarts else 0.8))


def starts_afresh(values: np.ndarray) -> bool:
    """Whether the values run one way through most of their range, time after time."""
    levels, rank = np.unique(values, return_inverse=True)
    steps = np.diff(rank)
    steps = steps[steps != 0]
    if len(levels) < 3:
        return False
    steps = steps * (1 if (steps > 0).mean() >= 0.5 else -1)
    back = -steps[steps < 0]
    is_beyond_chance = len(back) < len(steps) / 3 + 1 and (
        len(steps) > 12 or len(steps) < len(rank) / 3
    )
    return bool(len(back) and is_beyond_chance and np.mean(back >= 0.7 * (len(levels) - 1)) >= 0.7)


def blocks(key: Variable) -> np.ndarray | None:
    """For each row, which pass through the settings it belongs to, if there are several."""
    if key.is_nominal or not (starts_afresh(key.values) or _ticks(key.values)):
        return None
    steps = np.sign(np.diff(key.values))
    restarts = steps == (-1 if steps.sum() >= 0 else 1)
    return np.r_[0, restarts.cumsum()] if restarts.any() else None


def on_lattice(levels: np.ndarray) -> bool:
    """Whether most distinct values are one step apart. Months differ by a tenth."""
    gaps = np.diff(levels)
    return len(gaps) > 0 and bool(np.mean(np.abs(gaps / np.median(gaps) - 1) < 0.15) >= 0.75)


def chance_of_plan(values: np.ndarray) -> float:
    """The probability that someone chose to have equal groups, of which a few rows were lost.

    Otherwise the rows fell into groups by chance, with equal shares or with any.
    """
    counts = np.unique(values, return_counts=True)[1]
    rows, groups, size = counts.sum(), len(counts), counts.max()
    if size < 2 or groups < 2:
        return 0.0
    ways = gammaln(size + 1) - gammaln(counts + 1) - gammaln(size - counts + 1)
    lost = ways + xlogy(size - counts, _LOSS_RATES) + xlogy(counts, 1 - _LOSS_RATES)
    planned = logsumexp(lost.sum(axis=1)) - np.log(len(_LOSS_RATES))
    fair = gammaln(rows + 1) - gammaln(counts + 1).sum() - rows * np.log(groups)
    free = gammaln(groups) + gammaln(rows + 1) - gammaln(rows + groups)
    planned += np.log(_PLANNED_A_PRIORI)
    unplanned = np.logaddexp(fair, free) + np.log((1 - _PLANNED_A_PRIORI) / 2)
    return float(np.exp(planned - np.logaddexp(planned, unplanned)))


def persists(values: np.ndarray, counted: np.ndarray | bool = True) -> bool:
    """A one-sided test of correlation with the next row, which asks less of a short series."""
    products = values[:-1] * values[1:] * counted
    threshold = min(_SERIAL_Z, len(values) ** 0.5 / 5)
    return bool(products.sum() > threshold * np.sqrt(products @ products))


def _merely_sorted_by(column: Variable, rest: Variable) -> bool:
    """Whether `column` is sorted or grouped, and what it leaves of `rest` has no memory."""
    key, steps = column.values, np.diff(column.values)
    other = indicators(rest.values, 1)[0] if rest.is_nominal else rest.values
    if column.is_nominal:
        if np.count_nonzero(steps) >= len(np.unique(key)):
            return False
        basis = indicators(key)
    elif not _one_sign(steps) or _grows_smoothly(key):
        return False
    else:  # The fit is kept stiff: a free one would follow a short random walk.
        basis = spline_basis(key)[: 2 + len(key) // _ROWS_PER_WAVE]
    left = other - Smoother(basis)(other).fitted
    # Rows with equal keys say nothing if they are sorted in turn by the other column.
    return not persists(left, steps != 0 if _one_sign(np.diff(other)[steps == 0]) else True)


def _grows_smoothly(key: np.ndarray) -> bool:
    """Whether a monotone column is too regular for a sample, and yet is no experimenter's grid."""
    levels, counts = np.unique(key, return_counts=True)
    if len(levels) < 10:
        return False
    replicated = np.bincount(counts, minlength=3)[2:].max() >= 0.8 * len(levels)
    return not (_evenly_spaced(key) or replicated) and _roughness(levels, counts) < _LEAST_ROUGHNESS


def _evenly_spaced(key: np.ndarray) -> bool:
    line, gaps = np.linspace(key[0], key[-1], len(key)), np.diff(np.unique(key))
    return len(gaps) > 0 and bool(np.abs(key - line).max() <= np.median(gaps))


def _rising_share(values: np.ndarray) -> float:
    """The share of steps that go the commoner way."""
    steps = np.diff(values)
    return max((steps > 0).sum(), (steps < 0).sum()) / max(np.count_nonzero(steps), 1)


def _roughness(levels: np.ndarray, counts: np.ndarray) -> float:
    """The mean size of the log density's second differences, in units of their Poisson error."""
    edges, below = (levels[1:] + levels[:-1]) / 2, counts.cumsum()[:-1]
    inside = below[2:] - below[:-2]
    bends = np.convolve(np.log(inside / (edges[2:] - edges[:-2])), [1, 0, -2, 0, 1], "valid")
    variances = np.convolve(1 / inside, [1, 0, 4, 0, 1], "valid")
    return float(np.mean(np.abs(bends) / np.sqrt(variances)))


def _one_sign(steps: np.ndarray) -> bool:
    return bool((steps >= 0).all() or (steps <= 0).all())
