"""What the order of the rows says: are they a series, or independent draws that were sorted?"""

import numpy as np

from jaxcure.stats.smoothing import Smoother, spline_basis

_SERIAL_Z = 3.0
_ROWS_PER_WAVE = 14
# In simulations, 97% of sorted samples are rougher than this, and 97% of growth curves are not.
_LEAST_ROUGHNESS = 0.3


def persists(values: np.ndarray, counted: np.ndarray | bool = True) -> bool:
    """A one-sided test of correlation with the next row, which asks less of a short series."""
    products = values[:-1] * values[1:] * counted
    threshold = min(_SERIAL_Z, len(values) ** 0.5 / 5)
    return bool(products.sum() > threshold * np.sqrt(products @ products))


def merely_sorted_by(key: np.ndarray, other: np.ndarray) -> bool:
    """Whether `key` is a sorted sample or design, and the rest of `other` has no memory."""
    steps = np.diff(key)
    if not _one_sign(steps) or _grows_smoothly(key):
        return False
    # The fit is kept stiff: a free one would follow a short random walk.
    basis = spline_basis(key)[: 2 + len(key) // _ROWS_PER_WAVE]
    left = other - Smoother(basis)(other).fitted
    # Rows with equal keys say nothing if they are sorted in turn by the other column.
    return not persists(left, steps != 0 if _one_sign(np.diff(other)[steps == 0]) else True)


def _grows_smoothly(key: np.ndarray) -> bool:
    """Whether a monotone column is too regular for a sample, and yet is no experimenter's grid."""
    levels, counts = np.unique(key, return_counts=True)
    if len(levels) < 10:
        return False
    line = np.linspace(key[0], key[-1], len(key))
    evenly_spaced = np.abs(key - line).max() <= np.median(np.diff(levels))
    replicated = np.bincount(counts, minlength=3)[2:].max() >= 0.8 * len(levels)
    return not (evenly_spaced or replicated) and _roughness(levels, counts) < _LEAST_ROUGHNESS


def _roughness(levels: np.ndarray, counts: np.ndarray) -> float:
    """The mean size of the log density's second differences, in units of their Poisson error."""
    edges, below = (levels[1:] + levels[:-1]) / 2, counts.cumsum()[:-1]
    inside = below[2:] - below[:-2]
    bends = np.convolve(np.log(inside / (edges[2:] - edges[:-2])), [1, 0, -2, 0, 1], "valid")
    variances = np.convolve(1 / inside, [1, 0, 4, 0, 1], "valid")
    return float(np.mean(np.abs(bends) / np.sqrt(variances)))


def _one_sign(steps: np.ndarray) -> bool:
    return bool((steps >= 0).all() or (steps <= 0).all())
