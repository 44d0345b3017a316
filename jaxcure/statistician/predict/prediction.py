"""A model's predictions: by its forecaster beyond a series' last row, and else by its members."""

from typing import TYPE_CHECKING

import numpy as np

from jaxcure.gp.outcomes.mixture import summarise
from jaxcure.statistician.forecasting import predictive
from jaxcure.statistician.forecasting.components import components_of
from jaxcure.statistician.forecasting.unknown_drivers import ahead_of
from jaxcure.statistician.inputs.future import check_drivers
from jaxcure.statistician.inputs.inputs import Inputs
from jaxcure.statistician.predict.members import members_mixture, members_paths

if TYPE_CHECKING:
    from jaxcure.statistician.searched import SearchedModel


def predict(model: "SearchedModel", new: Inputs, probabilities: np.ndarray) -> np.ndarray:
    """A row of means, and then one for each quantile."""
    table, is_ahead = np.empty((len(probabilities) + 1, len(new))), _is_ahead(model, new)
    if is_ahead.any() and model.forecaster:
        ahead = ahead_of(model.forecaster, new.take(is_ahead))
        distribution = predictive.distribution_of(ahead, *components_of([ahead]))
        [table[:, is_ahead]] = summarise([distribution], probabilities)
    if not is_ahead.all():
        within = new.take(~is_ahead)
        mixture = members_mixture(model.baseline, _in_baseline(model, within))
        [found] = summarise([mixture.outcome.distribution(mixture)], probabilities)
        table[:, ~is_ahead] = _with_effects(model, within, found)
    return table


def sample_paths(
    model: "SearchedModel", new: Inputs, count: int, rng: np.random.Generator
) -> np.ndarray:
    """(count, points). Within the data and beyond it, a path follows one model throughout."""
    paths, is_ahead = np.empty((count, len(new))), _is_ahead(model, new)
    if is_ahead.any() and model.forecaster:
        ahead = ahead_of(model.forecaster, new.take(is_ahead))
        paths[:, is_ahead] = predictive.sample(ahead, count, rng)
    if not is_ahead.all():
        within = new.take(~is_ahead)
        found = members_paths(model.baseline, _in_baseline(model, within), count, rng)
        paths[:, ~is_ahead] = _with_effects(model, within, found)
    return paths


def _is_ahead(model: "SearchedModel", new: Inputs) -> np.ndarray:
    check_drivers(new, model.settings.forecast_drivers)
    return (new.times > model.data.times[-1]) & model.has_forecaster


def _in_baseline(model: "SearchedModel", new: Inputs) -> Inputs:
    return model.best.data.at(new.times[:, None]) if new.has_drivers else new


def _with_effects(model: "SearchedModel", new: Inputs, y: np.ndarray) -> np.ndarray:
    if model.adjusted_y is None or model.forecaster is None:
        return y
    shifted = model.forecaster.shifted(y, sum(model.forecaster.effects(new).values()))
    return shifted.clip(model.family.lower, model.family.upper)
