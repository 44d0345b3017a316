"""A forecaster's components as kernels of the language."""

import math
from typing import NamedTuple

import numpy as np

from jaxcure.kernels import Kernel, Sum
from jaxcure.kernels.units import amplify, stretch
from jaxcure.statistician.forecasting.components import Ahead, components_of
from jaxcure.statistician.forecasting.forecaster import Forecaster

_NEGLIGIBLE = 1e-8


class Predictor(NamedTuple):
    """Its level is free, and only its overall scale is fitted."""

    kernel: Kernel
    transform: str
    weight: float
    bic: float
    """Of the latest rows, which it is conditioned on."""


def predictors_of(forecaster: Forecaster) -> tuple[Predictor, ...]:
    """The heaviest first."""
    [found] = components_of([Ahead(forecaster, forecaster.data.take(np.array([-1])))])
    timeline, population, rows = (
        forecaster.timeline,
        forecaster.population.variances,
        found.errors.shape[1],
    )
    predictors = []
    for position, link, weight, nll, scale in zip(
        found.kernel_of, found.link_of, found.weights, found.nll, found.scales, strict=True
    ):
        if position < len(population):
            variances = population[position]
            forms = zip(forecaster.history.prior.forms, variances.tolist(), strict=True)
            terms = [
                amplify(form, v**0.5) for form, v in forms if v > _NEGLIGIBLE * variances.max()
            ]
            kernel = stretch(Sum.of(terms), [timeline.step], [timeline.origin])
        else:
            kernel = forecaster.rivals[position - len(population)].kernel
        name = found.links[link].name
        size = float(scale) * (forecaster.unit if name == "identity" else 1)
        bic = 2 * (nll + rows * math.log(forecaster.unit)) + math.log(rows)
        predictors.append(Predictor(amplify(kernel, size), name, float(weight), float(bic)))
    return tuple(predictors)
