"""From a pair to the points in the unit square that CURE works on."""

import numpy as np

from jaxcure.causal.canonical import Units


def isolation(values: np.ndarray) -> np.ndarray:
    """The width of the narrowest interval that holds each value and 2% of the sample."""
    reach = max(2, len(values) // 50)
    ordered = np.sort(values)
    widths = np.concatenate(
        [[np.inf] * reach, ordered[reach:] - ordered[:-reach], [np.inf] * reach]
    )
    place = ordered.searchsorted(values)
    return np.minimum.reduce([widths[place + shift] for shift in range(reach + 1)])


def not_isolated(x: np.ndarray, y: np.ndarray, share: float) -> np.ndarray:
    """Which rows of two standardised columns stay when the most isolated `share` of them goes."""
    loneliness = np.maximum(isolation(x), isolation(y))
    stays = loneliness <= np.quantile(loneliness, 1 - share, method="higher")
    return stays if np.ptp(x[stays]) and np.ptp(y[stays]) else np.ones(len(x), bool)


def rescale(values: np.ndarray) -> tuple[np.ndarray, Units]:
    """The values on [0, 1], and the way back."""
    units = Units(values.min(), np.ptp(values) or 1.0)
    return (values - units.offset) / units.scale, units
