"""A fitted population, and all else that its forecasts need."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from jaxcure.gp.outcomes import Outcome
from jaxcure.statistician.forecasting.effects.harmonics import Harmonics
from jaxcure.statistician.forecasting.effects.regression import Regression
from jaxcure.statistician.forecasting.laws import Rival
from jaxcure.statistician.forecasting.population.history import History
from jaxcure.statistician.forecasting.population.sample import Population
from jaxcure.statistician.forecasting.running_totals import Total
from jaxcure.statistician.forecasting.timeline import Timeline
from jaxcure.statistician.forecasting.upsets import Upsets
from jaxcure.statistician.inputs.inputs import Inputs
from jaxcure.statistician.inputs.observations import Observations


@dataclass(frozen=True, eq=False)
class Forecaster:
    data: Observations
    """Of a running total, what each step added."""
    outcome: Outcome
    """Of `data`."""
    unit: float
    timeline: Timeline
    cycles: tuple[float, ...]
    """In steps."""
    history: History
    population: Population
    upsets: Upsets
    regression: Regression | None
    rivals: tuple[Rival, ...]
    total: Total | None

    @property
    def stated_outcome(self) -> Outcome:
        """Of the user's y."""
        return self.total.outcome if self.total else self.outcome

    def with_rivals(self, rivals: list[Rival]) -> Self:
        return replace(self, rivals=(*self.rivals, *rivals))

    def effects(self, inputs: Inputs) -> dict[str, np.ndarray]:
        """By name, what drivers and named days add to z. Cycles are not among them."""
        if self.regression is None or self.total:
            return {}
        return self.regression.parts(inputs, without=Harmonics)

    def shifted(self, y: np.ndarray, effect: np.ndarray | float) -> np.ndarray:
        """y with an effect on z added."""
        if self.regression is None:
            return y
        link = self.regression.link
        return self.unit * link.invert(link.apply(y / self.unit) + effect)
