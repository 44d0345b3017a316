"""What `explain` returns."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from jaxcure.data.calendars.horizon import check_level
from jaxcure.errors import InputError
from jaxcure.files import PathLike
from jaxcure.gp.outcomes import Outcome
from jaxcure.kernels import Kernel
from jaxcure.statistician.criticism import Criticism, criticise
from jaxcure.statistician.describe.components import Component, decompose
from jaxcure.statistician.describe.parameters import coefficients, sample_parameters
from jaxcure.statistician.describe.summary import notes_on, summarise
from jaxcure.statistician.inputs.axes import json_cell
from jaxcure.statistician.inputs.future import future_points
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.member import Member, given_rows
from jaxcure.statistician.outliers import Jump, fitted_rows, review
from jaxcure.statistician.predict.scenarios import predictive, sample_paths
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
    predictors: tuple[Member, ...]
    """If there are any, they replace `members` for a table and beyond a series' last row."""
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
    def outcome(self) -> Outcome:
        """What kind of quantity y is, and its bounds."""
        return self.settings.outcome_of(self.best.data.y)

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

    def predict(self, x_new: Any, level: float = 0.95) -> pd.DataFrame:
        """The `mean`, `median`, `lower` and `upper` of new observations at `x_new`."""
        check_level(level)
        new, labels = self.data.read(x_new)
        mixture = predictive(self, new)
        tails = {"median": 0.5, "lower": (1 - level) / 2, "upper": (1 + level) / 2}
        columns = {name: mixture.quantile(probability) for name, probability in tails.items()}
        return pd.DataFrame({"mean": mixture.mean(), **columns}, labels)

    def future(self, horizon: int | str) -> pd.Index:
        """The next values of x: a number of steps, or a duration such as "6 months"."""
        return future_points(self.data, horizon)

    def forecast(self, horizon: int | str, level: float = 0.95) -> pd.DataFrame:
        """`predict` at `future(horizon)`."""
        future = self.future(horizon)
        return self.predict(future, level).set_axis(future)

    def sample(self, x_new: Any, count: int = 1, seed: int = 0) -> pd.DataFrame:
        """Joint draws of new observations, one path a column."""
        new, labels = self.data.read(x_new)
        if len(new) > MAX_PATH_POINTS:
            raise InputError(f"a path has at most {MAX_PATH_POINTS:,} points, not {len(new):,}")
        paths = sample_paths(self, new, count, np.random.default_rng(seed))
        return pd.DataFrame(paths.T, labels)

    def update(self, x: Any, y: Any = None, noise: Any = None) -> "Model":
        """A model that has also seen these rows. Kernels, parameters and weights stay."""
        data = self.data.extended(x, y, noise)
        outliers = np.flatnonzero(data.among(self.data.take(self.outlier_rows)))
        kept = fitted_rows(data, outliers, None)
        usable = given_rows(self.members, kept)
        if not usable:
            raise InputError("the model is of log y, but a new value is not positive; search again")
        jump = None
        if self.settings.finds_outliers:
            outliers, jump = review(usable[0], data, self.best.data, outliers, self.jump)
        fitted = fitted_rows(data, outliers, jump)
        members, predictors = (
            given_rows(each, fitted) for each in (usable, given_rows(self.predictors, kept))
        )
        return replace(
            self,
            data=data,
            members=members,
            predictors=predictors,
            outlier_rows=outliers,
            jump=jump,
        )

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
            self._criticisms[significance] = criticise(self, significance)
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
            "kernel": str(self.kernel),
            "transform": self.transform,
            "offset": self.best.offset,
            "bic": self.bic,
            "rows_used": self.rows_used,
            "inference": self.inference,
            "components": [component.to_dict() for component in self.components],
            "outliers": [list(map(json_cell, row)) for row in outliers.itertuples(index=False)],
            "notes": self.notes,
            "failed_checks": self.criticise().findings,
        }

    def __repr__(self) -> str:
        return summarise(self)

    def _repr_html_(self) -> str:
        return import_module("jaxcure.report.notebook").to_html(self)
