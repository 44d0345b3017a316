"""Cycles that the calendar does not suggest, from the errors of a model without them."""

import numpy as np
from scipy.special import chdtrc, ndtr

from jaxcure.stats.periodogram import harmonic_strength, lomb_scargle

_FEWEST_TURNS = 2.4
_MOST_TURNS = 2000
_FEWEST_ROWS = 30


def likeliest_cycle(places: np.ndarray, errors: np.ndarray) -> tuple[float, float]:
    """A period in steps, and the chance that noise would show one as strong."""
    span = float(np.ptp(places))
    if not span or not errors.std():
        return span, 1.0
    errors = errors.clip(-5 * errors.std(), 5 * errors.std())
    turns = max(min(span / 2, len(places), _MOST_TURNS), _FEWEST_TURNS + 1)
    frequency, power = lomb_scargle(places, errors, turns)
    strength = np.where(frequency * span < _FEWEST_TURNS, -np.inf, harmonic_strength(power))
    period, chance = 1 / frequency[strength.argmax()], 6 * turns * ndtr(-strength.max())
    if (places % 1 == 0).all() and span < 4 * len(places):
        whole, own = _whole_period((places - places[0]).astype(int), errors)
        if own < chance:
            return whole, own
        if abs(span / period - span / round(period)) < 0.3:
            period = round(period)
    return float(f"{period:.6g}"), float(chance)


def dominant_cycle(places: np.ndarray, z: np.ndarray) -> float | None:
    """A period that is much of all that z does. A smooth kernel can hide one from its errors."""
    if len(z) < _FEWEST_ROWS or not np.ptp(z):
        return None
    x = places - places.mean()
    frequency, power = lomb_scargle(x, z - x * (x @ z) / (x @ x), min(len(z) / 2, _MOST_TURNS))
    best = power.argmax()
    is_dominant = frequency[best] * np.ptp(x) > 3.5 and power[best] > 0.35 * len(z) / 2
    return float(f"{1 / frequency[best]:.6g}") if is_dominant else None


def extremes_recur(y: np.ndarray, period: float) -> bool:
    """Whether even the furthest values are mostly foretold by those one turn before."""
    lag = round(period)
    return lag < len(y) and np.abs(y[lag:] - y[:-lag]).max() < np.abs(y - np.median(y)).max() / 2


def _whole_period(cells: np.ndarray, errors: np.ndarray) -> tuple[float, float]:
    """By folding, which also finds shapes with many harmonics, such as a train of spikes."""
    size = cells[-1] + 1
    periods = np.arange(2, max(3, int(size / _FEWEST_TURNS) + 1))
    grid = np.bincount(cells, (errors - errors.mean()) / errors.std())
    products = np.fft.irfft(np.abs(np.fft.rfft(grid, 2 * size)) ** 2)[:size]
    counts = (size - 1) // periods
    starts = counts.cumsum() - counts
    lags = np.repeat(periods, counts) * (np.arange(counts.sum()) - np.repeat(starts, counts) + 1)
    between = periods * (1 + 2 * np.add.reduceat(products[lags], starts) / products[0])
    # The cube root makes χ² about normal, and ranks chances too small for a float.
    freedom = periods - 1
    best = np.argmax((np.cbrt(between / freedom) - 1 + 2 / (9 * freedom)) * np.sqrt(freedom))
    return float(periods[best]), float(len(periods) * chdtrc(freedom[best], between[best]))
