"""The few kernels that stand for a series' posterior."""

from typing import NamedTuple

import numpy as np


class Population(NamedTuple):
    variances: np.ndarray
    """(kernels, forms) of the prior, the likeliest kernel first."""
    log_weights: np.ndarray
    """Added to a kernel's exact score, each gives its share of the whole prior's evidence."""
    log_evidence: float
    """Of the whole prior."""
    link: int
    """The likeliest."""


def log_sum(values: np.ndarray, axis: int = -1) -> np.ndarray:
    """log Σ enp. SciPy's takes longer to check its arguments than a forecast can spare."""
    top = values.max(axis=axis, keepdims=True)
    return np.log(np.exp(values - top).sum(axis=axis)) + top.squeeze(axis)


def resample(log_weights: np.ndarray, count: int) -> np.ndarray:
    """Systematically: `count` positions, each as often as its weight deserves."""
    totals = np.exp(log_weights - log_weights.max()).cumsum()
    return np.searchsorted(totals, totals[-1] * (np.arange(count) + 0.5) / count)
