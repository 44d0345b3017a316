"""Drivers whose future values are missing: some of the ways in which they could go."""

from dataclasses import replace

import numpy as np

from jaxcure.statistician.forecasting.components import Ahead
from jaxcure.statistician.forecasting.fitting import fit_forecasters
from jaxcure.statistician.forecasting.forecaster import Forecaster
from jaxcure.statistician.forecasting.predictive import sample
from jaxcure.statistician.inputs.axes import Categories
from jaxcure.statistician.inputs.inputs import Inputs
from jaxcure.statistician.inputs.observations import FEWEST_ROWS, Observations
from jaxcure.statistician.settings import Settings

_GUESSES = 40
_MOST_POINTS = 2000


def ahead_of(forecaster: Forecaster, new: Inputs) -> Ahead:
    """A missing number is forecast from the driver's own past. A category is drawn from it."""
    if not new.missing.any() or forecaster.regression is None:
        return Ahead(forecaster, new)
    rng, guesses = np.random.default_rng(0), np.repeat(new.x[None], _GUESSES, axis=0)
    for column in np.flatnonzero(new.missing.any(axis=0)).tolist():
        rows = np.flatnonzero(new.missing[:, column])
        guesses[:, rows, column] = _guessed(forecaster.data, new, column, rows, rng)
    return Ahead(forecaster, new, [new.at(x) for x in guesses])


def _guessed(
    past: Observations, new: Inputs, column: int, rows: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    known, axis = past.take(~past.missing[:, column]), past.axes[column]
    values = known.x[:, column]
    if isinstance(axis, Categories) or len(known) < FEWEST_ROWS or len(rows) > _MOST_POINTS:
        return rng.choice(values, (_GUESSES, len(rows)))
    own = replace(known.in_time(values), y_name=axis.name)
    is_flag = np.isin(values, (0, 1)).all()
    [driver] = fit_forecasters([own], Settings(bounds=(0, 1) if is_flag else None))
    return sample(Ahead(driver, own.at(new.times[rows, None])), _GUESSES, rng)
