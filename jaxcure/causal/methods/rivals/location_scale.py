"""The likelihood of y = mean(x) + scale(x) · noise, with free densities for x and the noise."""

from collections.abc import Sequence

import numpy as np

from jaxcure.causal.pair import Pair
from jaxcure.causal.verdict import Evidence
from jaxcure.stats.entropy import entropy
from jaxcure.stats.smoothing import Smoother, fit_location_scale, spline_basis

_ROWS = 2000


def weigh(pairs: Sequence[Pair]) -> list[Evidence]:
    evidence = []
    for pair in pairs:
        (x, y), (untied_x, untied_y) = pair.sample(_ROWS), pair.untied_sample(_ROWS)
        forward = entropy(untied_x) + conditional_entropy(x, untied_y)
        backward = entropy(untied_y) + conditional_entropy(y, untied_x)
        evidence.append(Evidence("location-scale", backward - forward))
    return evidence


def conditional_entropy(x: np.ndarray, y: np.ndarray) -> float:
    """H(standardised residual) + mean log scale, in nats a row."""
    basis = spline_basis(x)
    fit = fit_location_scale(basis, Smoother(basis), y)
    return entropy(fit.noise) + float(fit.log_scale.fitted.mean())
