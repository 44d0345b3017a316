"""Differential entropy from the spacings of a sample, and what makes that safe under ties."""

import zlib

import numpy as np

_SMALLEST_SPACING = 1e-6


def log_spacings(ordered: np.ndarray, reach: int) -> np.ndarray:
    """Minus the log density at each of the sorted values, from `reach` neighbours on either side.

    Windows cut short by an end count the gaps that they really span (Ebrahimi et al. 1994).
    """
    position = np.arange(len(ordered))
    low, high = np.maximum(position - reach, 0), np.minimum(position + reach, len(ordered) - 1)
    width = (ordered[high] - ordered[low]) * len(ordered) / (high - low)
    return np.log(np.maximum(width, _SMALLEST_SPACING))


def entropy(values: np.ndarray) -> float:
    """The entropy in nats of a sample whose scale is about one. Spread its ties first."""
    reach = max(1, round(len(values) ** 0.5 / 2))
    return float(log_spacings(np.sort(values), reach).mean())


def spread_ties(values: np.ndarray, seed: int) -> np.ndarray:
    """Undo rounding: scatter each repeated value over the gap to its nearest neighbour.

    The random numbers depend on the values, so two columns are spread independently of each other
    and of which comes first.
    """
    levels, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(levels) in (1, len(values)):
        return values
    gaps = np.diff(levels, prepend=-np.inf, append=np.inf)
    widths = np.minimum(gaps[:-1], gaps[1:]) * (counts > 1)
    rng = np.random.default_rng([seed, zlib.crc32(level.tobytes())])
    return values + widths[level] * rng.uniform(-0.5, 0.5, len(values))
