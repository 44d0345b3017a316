"""The model that a search of kernels finds."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from jaxcure.data.calendars.horizon import check_level
from jaxcure.errors import InputError
from jaxcure.gp.outcomes import Outcome
from jaxcure.kernels import Kernel
from jaxcure.numerics.precision import in_float64
from jaxcure.statistician.baseline import adjusted, baseline_rows
from jaxcure.statistician.changes.reading import Change
from jaxcure.statistician.criticism import Criticism, criticise
from jaxcure.statistician.describe.components import Component, decompose
from jaxcure.statistician.describe.curves import effect_table
from jaxcure.statistician.describe.drivers import DriverEffects
from jaxcure.statistician.describe.known_effects import KnownEffect, known_effects
from jaxcure.statistician.describe.parameters import coefficients
from jaxcure.statistician.describe.summary import notes_on
from jaxcure.statistician.forecasting.fitting import fit_forecasters
from jaxcure.statistician.forecasting.forecaster import Forecaster
from jaxcure.statistician.forecasting.predictors import Predictor, predictors_of
from jaxcure.statistician.inputs.inputs import Inputs
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.member import Member, given_rows
from jaxcure.statistician.model import Model, Round
from jaxcure.statistician.outliers import Jump, fitted_rows, review
from jaxcure.statistician.predict.prediction import predict, sample_paths
from jaxcure.statistician.predict.weights import as_rivals
from jaxcure.statistician.settings import Settings
from jaxcure.statistician.tables.model import TableModel


@dataclass(frozen=True, eq=False, repr=False)
class SearchedModel(Model):
    """The description is of the best model found. Predictions average several."""

    data: Observations
    members: tuple[Member, ...]
    ensemble: tuple[Member, ...]
    """If there are any, they predict, as in a model of an earlier format."""
    outlier_rows: np.ndarray
    jump: Jump | None
    rounds: tuple[Round, ...]
    settings: Settings
    stopped_early: bool = False
    start: Kernel | None = None
    """The kernel that the user started the search from."""
    atoms: tuple[Kernel, ...] | None = None
    """The user's own language."""
    adjusted_y: np.ndarray | None = None
    """What `members` model, where drivers or named days have effects: y without them."""
    members_forecast: bool = True
    """Whether `members` join a series' forecasts, or only describe it."""
    changes: tuple[Change, ...] = ()
    """The steps and bends that were read from a series, sure or not."""

    @property
    def transform(self) -> str:
        return self.best.transform

    @property
    def bic(self) -> float:
        return self.best.bic

    @property
    def inference(self) -> str:
        return self.best.posterior.name

    @cached_property
    def family(self) -> Outcome:
        return self.settings.outcome_of(self.data if self.data.is_series else self.best.data)

    @property
    def has_forecaster(self) -> bool:
        is_free = self.start is None and self.atoms is None and self.settings.leaves_form_open
        return is_free and self.data.is_series and not (self.ensemble or self.data.noise.any())

    @cached_property
    @in_float64
    def forecaster(self) -> Forecaster | None:
        """What predicts beyond a series' last row."""
        if not self.has_forecaster:
            return None
        [forecaster] = fit_forecasters([self.data], self.settings)
        members = self.members if self.members_forecast else ()
        return forecaster.with_rivals(list(as_rivals(members, forecaster)))

    @cached_property
    def predictors(self) -> tuple[Member | Predictor, ...]:
        """The kernels that predict beyond a series or for a table, if `members` do not."""
        return predictors_of(self.forecaster) if self.forecaster else self.ensemble

    @cached_property
    def baseline(self) -> "SearchedModel":
        """The model of a series against time alone, less its drivers' and named days' effects."""
        if self.adjusted_y is None:
            return self
        plain = self.with_settings(holidays=None, outcome="amount", bounds=None, nonnegative=None)
        return replace(plain, data=baseline_rows(self.data, self.adjusted_y), adjusted_y=None)

    @cached_property
    def driver_effects(self) -> DriverEffects | None:
        return DriverEffects(self.forecaster) if self.data.has_drivers and self.forecaster else None

    @cached_property
    def known_effects(self) -> list[KnownEffect]:
        if self.adjusted_y is None or self.forecaster is None:
            return []
        return known_effects(self.forecaster, self.driver_effects)

    @cached_property
    def description(self) -> tuple[list[Component], list[str]]:
        """The paper's preset and a user's own atoms keep the talk's words."""
        is_plain = self.best.data.is_series and self.settings.preset != "paper" and not self.atoms
        return decompose(
            self.members, self.family, self.changes if is_plain else None, not self.settings.search
        )

    @property
    def components(self) -> list[Component]:  # type: ignore[override]
        return self.description[0]

    @property
    def view(self) -> Any:
        from jaxcure.statistician.describe.decomposition import decomposition_of

        return decomposition_of(self).view

    @property
    def notes(self) -> list[str]:
        return notes_on(self)

    def _predict(self, new: Inputs, probabilities: np.ndarray) -> np.ndarray:
        return predict(self, new, probabilities)

    def _sample(self, new: Inputs, count: int, rng: np.random.Generator, noise: bool) -> np.ndarray:
        if not noise:
            raise InputError("only the default model of a table gives draws without noise")
        return sample_paths(self, new, count, rng)

    def _effects(self, level: float) -> pd.DataFrame:
        """Those of a table do not depend on which kernel the search chose."""
        if drivers := self.driver_effects:
            return effect_table(drivers.data, self.data.driver_columns, drivers.curve, level)
        if self.data.is_series:
            return effect_table(self.data, (), NotImplemented, level)
        settings = Settings("quick", outcome="amount", transform=self.transform)  # type: ignore[arg-type]
        return TableModel.of(replace(self.best.data, is_table=True), settings).effects(level)

    def _criticise(self, significance: float) -> Criticism:
        return criticise(self.baseline, significance, self.forecaster)

    def update(self, x: Any, y: Any = None, noise: Any = None) -> "SearchedModel":
        """A model that has also seen these rows. `members` keep their kernels and weights."""
        given = self.data.extended(x, y, noise)
        self.settings.check(given)
        outliers = np.flatnonzero(given.among(self.data.take(self.outlier_rows)))
        adjusted_y = None
        if self.adjusted_y is not None:
            adjusted_y = adjusted(given, *fit_forecasters([given], self.settings))
        data = baseline_rows(given, adjusted_y)
        kept = fitted_rows(data, outliers, None)
        usable = given_rows(self.members, kept)
        if not usable:
            raise InputError("the model is of log y, but a new value is not positive; search again")
        jump = None
        if self.settings.finds_outliers and self.family.has_outliers:
            vetted = data.take(given.among(fitted_rows(self.data, self.outlier_rows, self.jump)))
            outliers, jump = review(usable[0], data, vetted, outliers, self.jump)
        fitted = fitted_rows(data, outliers, jump)
        ensemble = () if data.is_series else given_rows(self.ensemble, kept)
        return replace(
            self,
            data=given,
            members=given_rows(usable, fitted),
            ensemble=given_rows(ensemble, fitted),
            outlier_rows=outliers,
            jump=jump,
            adjusted_y=adjusted_y,
        )

    def coefficients(self, level: float = 0.95) -> pd.DataFrame:
        check_level(level)
        return coefficients(self.best, level)
