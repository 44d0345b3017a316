"""A running total is forecast by what each step adds, so that no path of it can fall."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from jaxcure.gp.outcomes import Outcome
from jaxcure.gp.outcomes.amount import Amount
from jaxcure.gp.outcomes.cumulative import Cumulative
from jaxcure.gp.outcomes.intermittent import Intermittent
from jaxcure.statistician.inputs.future import usual_step
from jaxcure.statistician.inputs.inputs import Inputs
from jaxcure.statistician.inputs.observations import Observations

_MOST_STEPS = 600


class Total(NamedTuple):
    outcome: Outcome
    last: float


def modelled_rows(
    data: Observations, outcome: Outcome
) -> tuple[Observations, Outcome, Total | None]:
    """The rows and outcome that the population models, and the total that they add to, if any."""
    if not isinstance(outcome, Cumulative):
        return data, outcome, None
    data = data.take(np.flatnonzero(np.diff(data.times, append=np.inf)))
    steps = np.diff(data.times) / usual_step(data.times)
    rates = np.diff(data.y) / np.where(
        np.abs(steps - steps.round()) < 0.2, steps.round().clip(1), steps
    )
    added = replace(data.take(np.arange(1, len(data))), y=rates.clip(0))
    kind = Intermittent.recognise(added.y, "") or Amount(0.0)
    return added, kind, Total(outcome, float(data.y[-1]))


def steps_up_to(past: Inputs, new: Inputs, step: float) -> Inputs:
    """Points, in order, that include `new` and leave no long gap after the past."""
    if new.driver_columns:
        return new.take(np.argsort(new.times, kind="stable"))
    last, end = past.times[-1], new.times.max()
    grid = np.linspace(last, end, min(round((end - last) / step), _MOST_STEPS) + 1)[1:]
    is_apart = (
        np.abs(grid[:, None] - new.times).min(axis=1) > step / 2 if len(new) < _MOST_STEPS else []
    )
    return past.at(np.unique(np.r_[grid[is_apart], new.times])[:, None])


class Sampled(NamedTuple):
    """A distribution known by its paths, as (paths, points)."""

    paths: np.ndarray

    def mean(self) -> np.ndarray:
        return self.paths.mean(axis=0)

    def quantiles(self, probabilities: np.ndarray) -> np.ndarray:
        return np.quantile(self.paths, probabilities, axis=0, method="inverted_cdf")
