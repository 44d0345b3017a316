"""Which terms a series' regression is offered, and under which link it does best."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from jaxcure.data.calendars.holidays import Calendar, holiday_days
from jaxcure.gp.outcomes import Link
from jaxcure.statistician.forecasting.effects.drivers import Driver, main_effects, refinements
from jaxcure.statistician.forecasting.effects.occasions import Holidays, spans_of
from jaxcure.statistician.forecasting.effects.regression import Design, Regression, Term, regress
from jaxcure.statistician.forecasting.population.whitening import Whitener
from jaxcure.statistician.inputs.inputs import Inputs

_HALF_LIFE = 3000
"""In rows. Effects change too, though more slowly than the rest."""


def declared_terms(
    data: Inputs, step: float, holidays: Calendar | None, kept: Sequence[int]
) -> list[Term]:
    terms = main_effects(data, step, kept)
    if holidays:
        days = partial(holiday_days, holidays)
        if names := list(days(spans_of(data, step).years)):
            terms.append(Holidays(days, names, step))
    return terms


def refined_terms(first: Regression, data: Inputs, step: float) -> list[Term]:
    """Curved lags and interactions, for the drivers that a first regression kept."""
    sizes = {name: effect.std() for name, effect in first.parts(data).items()}
    drivers = [Driver(data, column) for column in data.driver_columns]
    kept = sorted((d for d in drivers if d.name in sizes), key=lambda d: -sizes[d.name])
    periods = [period for period in data.time_axis.cycles if 2 * step <= period <= 7]
    return list(refinements(kept, step, periods))


def best_regression(
    terms: Sequence[Term], data: Inputs, y: np.ndarray, links: Sequence[Link], whitener: Whitener
) -> Regression:
    design = Design.of(terms, data)
    white, recency = whitener(design.columns), 0.5 ** (np.arange(len(y) - 1)[::-1] / _HALF_LIFE)
    errors = whitener(np.stack([link.apply(y) for link in links]))
    fits = [regress(design, white, e, recency, link) for e, link in zip(errors, links, strict=True)]
    return max(fits, key=lambda fit: fit.log_evidence + recency @ np.log(fit.link.slope(y[1:])))
