"""Do the errors of rows in sequence remember each other, or repeat?"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from jaxcure.statistician.criticism.check import Check, smallest_of, two_sided
from jaxcure.statistician.criticism.errors import Errors
from jaxcure.stats.periodogram import OVERSAMPLING, lomb_scargle

_MOST_LAGS = 60
_SHORT_LAGS = 8
_FEWEST_CYCLES = 2


def autocorrelation(values: np.ndarray) -> np.ndarray:
    """Along the last axis, from lag 1 up to a quarter of the length."""
    count = values.shape[-1]
    centred = values - values.mean(axis=-1, keepdims=True)
    covariance = np.fft.irfft(np.abs(np.fft.rfft(centred, 2 * count)) ** 2)
    return covariance[..., 1 : 1 + min(count // 4, _MOST_LAGS)] / (covariance[..., :1] + 1e-300)


def check_autocorrelation(errors: Errors) -> Check:
    """The first lag, the first few together (Ljung and Box 1978), and the strongest of all."""
    correlations, count = autocorrelation(errors.tamed), len(errors)
    lags = np.arange(1, len(correlations) + 1)
    z = correlations * np.sqrt(count * (count + 2) / (count - lags))
    short, strongest = z[:_SHORT_LAGS], int(np.abs(z).argmax())
    p_value = smallest_of(
        two_sided(z[0]), chdtrc(len(short), short @ short), len(z) * two_sided(z[strongest])
    )
    which = f"{strongest + 1} rows apart" if strongest else "in neighbouring rows"
    return Check(
        "autocorrelation",
        "One error says nothing about the next",
        f"The errors are not independent: those {which} have a correlation of "
        f"{correlations[strongest]:.2f}, a pattern that the model does not use.",
        p_value,
        errors.sequence,
    )


class Spectrum(NamedTuple):
    periods: np.ndarray
    power: np.ndarray
    """Relative to nearby periods where those are strong too: a broad hump is no cycle."""
    bandwidth: float
    rows: int

    def false_alarm(self, power: np.ndarray) -> np.ndarray:
        """The chance that noise has a peak this high at any period (Baluev 2008)."""
        left = np.maximum(1 - 2 * power / self.rows, 0)
        crossings = self.bandwidth * np.sqrt(power) * left ** ((self.rows - 4) / 2)
        return np.minimum(1, left ** ((self.rows - 3) / 2) + crossings)


def spectrum(errors: Errors) -> Spectrum:
    x = errors.data.x[:, errors.sequence]
    steps = np.diff(np.unique(x))
    cycles = max(2 * _FEWEST_CYCLES, min(np.ptp(x) / np.median(steps) / 2, len(steps)))
    frequencies, power = lomb_scargle(x, errors.tamed, cycles)
    nearby = pd.Series(power).rolling(OVERSAMPLING * max(25, int(cycles / 10)), 1, center=True)
    power = power / np.maximum(1, nearby.median().to_numpy() / math.log(2))
    kept = slice(_FEWEST_CYCLES * OVERSAMPLING, None)
    bandwidth = frequencies[-1] * math.sqrt(4 * math.pi * x.var())
    return Spectrum(1 / frequencies[kept], power[kept], bandwidth, len(x))


def check_cycle(errors: Errors) -> Check:
    found = spectrum(errors)
    peak, axis = found.power.argmax(), errors.data.axes[errors.sequence or 0]
    return Check(
        "cycle",
        "No cycle is left in the errors",
        f"The model misses a cycle: its errors repeat with a period of about "
        f"{axis.distance(found.periods[peak])}.",
        float(found.false_alarm(found.power[peak])),
        errors.sequence,
    )
