"""What `explain` returns."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pandas as pd

from jaxcure.data.calendars.horizon import check_level
from jaxcure.errors import InputError
from jaxcure.files import PathLike
from jaxcure.gp.outcomes import Outcome
from jaxcure.kernels import Kernel
from jaxcure.numerics.precision import in_float64
from jaxcure.statistician.baseline import adjusted, baseline_rows
from jaxcure.statistician.criticism import Criticism, criticise
from jaxcure.statistician.describe.components import Component, decompose
from jaxcure.statistician.describe.known_effects import KnownEffect, known_effects
from jaxcure.statistician.describe.parameters import coefficients, sample_parameters
from jaxcure.statistician.describe.summary import notes_on, summarise
from jaxcure.statistician.forecasting.fitting import fit_forecasters
from jaxcure.statistician.forecasting.forecaster import Forecaster
from jaxcure.statistician.forecasting.predictors import Predictor, predictors_of
from jaxcure.statistician.inputs.axes import json_cell
from jaxcure.statistician.inputs.future import future_points
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.member import Member, given_rows
from jaxcure.statistician.outliers import Jump, fitted_rows, review
from jaxcure.statistician.predict.columns import Columns, Levels
from jaxcure.statistician.predict.prediction import predict, sample_paths
from jaxcure.statistician.predict.weights import as_rivals
from jaxcure.statistician.settings import Settings

MAX_PATH_POINTS = 5000


class Round(NamedTuple):
    """The best of one round of the search."""

    candidates: int
    structure: str
    transform: str
    bic: float


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """The description is of the best model found. Predictions average several."""

    data: Observations
    """Every valid row, also those that the fit leaves out."""
    members: tuple[Member, ...]
    """The best first. Each holds the rows that it is conditioned on."""
    ensemble: tuple[Member, ...]
    """If there are any, they replace `members` for a table, and a series' forecaster."""
    outlier_rows: np.ndarray
    """Positions in `data`."""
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
    _criticisms: dict[float, Criticism] = field(default_factory=dict, init=False)

    @property
    def best(self) -> Member:
        return self.members[0]

    @property
    def kernel(self) -> Kernel:
        """Of `best.z` at `best.data.x`: the transformed y, less `best.offset`."""
        return self.best.kernel

    @property
    def transform(self) -> str:
        return self.best.transform

    @property
    def bic(self) -> float:
        return self.best.bic

    @property
    def rows_used(self) -> int:
        return len(self.data)

    @property
    def inference(self) -> str:
        """How the BIC and the predictions are computed."""
        return self.best.posterior.name

    @property
    def outcome(self) -> str:
        """What kind of quantity y is: "amount", "count", "share" or "cumulative"."""
        return self.family.name

    @cached_property
    def family(self) -> Outcome:
        """The outcome's likelihood and bounds."""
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
    def baseline(self) -> "Model":
        """The model of a series against time alone, less its drivers' and named days' effects."""
        if self.adjusted_y is None:
            return self
        plain = self.with_settings(holidays=None, outcome="amount", bounds=None, nonnegative=None)
        return replace(plain, data=baseline_rows(self.data, self.adjusted_y), adjusted_y=None)

    @cached_property
    def known_effects(self) -> list[KnownEffect]:
        """Of a series' drivers, holidays and other named days, the largest first."""
        if self.adjusted_y is None or self.forecaster is None:
            return []
        return known_effects(self.forecaster)

    @cached_property
    def components(self) -> list[Component]:
        return decompose(self.members)

    @property
    def outliers(self) -> pd.DataFrame:
        """The rows that the fit leaves out as gross outliers."""
        return self.data.take(self.outlier_rows).to_frame()

    @property
    def history(self) -> pd.DataFrame:
        """The best model of each round of the search."""
        return pd.DataFrame(self.rounds, columns=Round._fields).rename_axis("round")

    @property
    def notes(self) -> list[str]:
        """What a reader should know besides the components."""
        return notes_on(self)

    def predict(self, x_new: Any, level: Levels = 0.95, quantiles: Levels = ()) -> pd.DataFrame:
        """The `mean`, `median`, `lower` and `upper` of new observations, and any `quantiles`."""
        columns, (new, labels) = Columns.of(level, quantiles), self.data.read(x_new)
        return pd.DataFrame(predict(self, new, columns.probabilities).T, labels, columns.names)

    def future(self, horizon: int | str) -> pd.Index:
        """The next values of x: a number of steps, or a duration such as "6 months"."""
        return future_points(self.data, horizon)

    def forecast(
        self, horizon: int | str, level: Levels = 0.95, quantiles: Levels = ()
    ) -> pd.DataFrame:
        """`predict` at `future(horizon)`."""
        future = self.future(horizon)
        return self.predict(future, level, quantiles).set_axis(future)

    def sample(self, x_new: Any, count: int = 1, seed: int = 0) -> pd.DataFrame:
        """Joint draws of new observations, one path a column."""
        new, labels = self.data.read(x_new)
        if len(new) > MAX_PATH_POINTS:
            raise InputError(f"a path has at most {MAX_PATH_POINTS:,} points, not {len(new):,}")
        paths = sample_paths(self, new, count, np.random.default_rng(seed))
        return pd.DataFrame(paths.T, labels)

    def update(self, x: Any, y: Any = None, noise: Any = None) -> "Model":
        """A model that has also seen these rows. `members` keep their kernels and weights."""
        given = self.data.extended(x, y, noise)
        self.settings.check(given)
        outliers = np.flatnonzero(given.among(self.data.take(self.outlier_rows)))
        adjusted_y = None if self.adjusted_y is None else adjusted(given, self.settings)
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

    def with_settings(self, **changes: Any) -> "Model":
        """The same description, with other settings for its forecasts."""
        return replace(self, settings=msgspec.structs.replace(self.settings, **changes))

    def coefficients(self, level: float = 0.95) -> pd.DataFrame:
        """The intercept and slopes of the best model's straight lines, for the transformed y."""
        check_level(level)
        return coefficients(self.best, level)

    def sample_parameters(
        self, draws: int = 400, warmup: int = 300, chains: int = 2, seed: int = 0
    ) -> pd.DataFrame:
        """Run NUTS over the best kernel's parameters: one row a draw, in the data's units."""
        return sample_parameters(self.best, draws, warmup, chains, seed)

    def criticise(self, significance: float = 0.05) -> Criticism:
        """Check the best model against the data."""
        if significance not in self._criticisms:
            self._criticisms[significance] = criticise(self.baseline, significance)
        return self._criticisms[significance]

    def save(self, path: PathLike) -> None:
        """Write versioned JSON that `jaxcure.load` reads. It holds the data too."""
        import_module("jaxcure.statistician.storage").save(self, path)

    def to_dict(self) -> dict[str, Any]:
        """What `jaxcure explain --json` prints."""
        outliers = self.outliers
        return {
            "x": [axis.name for axis in self.data.axes],
            "y": self.data.y_name,
            "outcome": self.outcome,
            "kernel": str(self.kernel),
            "transform": self.transform,
            "offset": self.best.offset,
            "bic": self.bic,
            "rows_used": self.rows_used,
            "inference": self.inference,
            "components": [component.to_dict() for component in self.components],
            "known_effects": [effect.to_dict() for effect in self.known_effects],
            "outliers": [list(map(json_cell, row)) for row in outliers.itertuples(index=False)],
            "notes": self.notes,
            "failed_checks": self.criticise().findings,
        }

    def __repr__(self) -> str:
        return summarise(self)

    def _repr_html_(self) -> str:
        return import_module("jaxcure.report.notebook").to_html(self)
