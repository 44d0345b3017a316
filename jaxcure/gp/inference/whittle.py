"""The debiased Whittle likelihood (Sykulski et al. 2019), which scores a kernel in O(n).

It compares a periodogram with its expectation, which allows for the series' ends and gaps, and is
linear in the variances of a sum's terms.
"""

from typing import Any

import numpy as np

from jaxcure.numerics.linalg import matmul
from jaxcure.numerics.loops import fold

_TINY = 1e-30


def periodograms(values: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Along the last axis. `present` is 0 where a value is missing, and otherwise 1."""
    return np.abs(np.fft.rfft(values * present)) ** 2 / present.sum() + _TINY


def expected_periodograms(autocovariances: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Of processes with these autocovariances, along the last axis."""
    pairs = np.fft.irfft(np.abs(np.fft.rfft(present, 2 * len(present))) ** 2)[: len(present)]
    damped = autocovariances * (pairs / pairs[0])
    return np.maximum(2 * np.fft.rfft(damped).real - damped[..., :1], 1e-12)


def mean_sums(variances: Any, expected: Any, observed: Any) -> tuple[Any, Any]:
    """The means over rows of e²/v and of log v, as (series, kernels) and (1, kernels).

    `variances` is (kernels, terms), `expected` (terms, frequencies) and `observed` (series,
    frequencies). The first and last may have leading axes.
    """
    spectra = matmul(variances, expected).mT
    log_variances = spectra.__array_namespace__().log(spectra).mean(axis=-2, keepdims=True)
    return matmul(observed, 1 / spectra) / expected.shape[1], log_variances


def fit_variances(
    starts: Any, expected: Any, observed: Any, weights: Any, tie: float, steps: int
) -> Any:
    """Climb a likelihood with `weights` on its frequencies, by multiplicative updates.

    This is Itakura-Saito factorisation (Févotte et al. 2009). Each variance has an inverse gamma
    prior at its start, worth `tie` frequencies.
    """

    def update(variances: Any, _: Any) -> Any:
        spectra = matmul(variances, expected)
        wanted = matmul(weights * observed / spectra**2, expected.T) * variances**2
        held = matmul(weights / spectra, expected.T) * variances
        return (wanted + tie * starts) / (held + tie)

    return fold(update, starts, np.arange(steps))
