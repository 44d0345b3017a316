"""Regression error (Blöbaum et al. 2018): on [0, 1], the cause predicts the effect more closely."""

from collections.abc import Sequence

import numpy as np

from jaxcure.causal.pair import Pair
from jaxcure.causal.verdict import Evidence


def weigh(pairs: Sequence[Pair]) -> list[Evidence]:
    samples = (pair.sample(2000) for pair in pairs)
    return [Evidence("reci", log_error(y, x) - log_error(x, y)) for x, y in samples]


def log_error(x: np.ndarray, y: np.ndarray) -> float:
    """The log root-mean-square error of a cubic in x, over the range of y."""
    basis = np.vander(x, 4)
    errors = y - basis @ np.linalg.lstsq(basis, y)[0]
    return float(np.log(errors.std() / (np.ptp(y) or 1.0) + 1e-9))
