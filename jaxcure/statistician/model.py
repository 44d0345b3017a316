"""What `explain` returns."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
import pandas as pd

from jaxcure.data.calendars.horizon import check_level
from jaxcure.errors import InputError
from jaxcure.files import PathLike
from jaxcure.gp.outcomes import Outcome
from jaxcure.kernels import Kernel
from jaxcure.statistician.criticism import Criticism
from jaxcure.statistician.describe.components import Component
from jaxcure.statistician.describe.known_effects import KnownEffect
from jaxcure.statistician.describe.parameters import sample_parameters
from jaxcure.statistician.describe.summary import summarise
from jaxcure.statistician.describe.voice import Voice
from jaxcure.statistician.inputs.axes import json_cell
from jaxcure.statistician.inputs.future import future_points
from jaxcure.statistician.inputs.inputs import Inputs
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.member import Member
from jaxcure.statistician.predict.columns import Columns, Levels
from jaxcure.statistician.settings import Settings

MAX_PATH_POINTS = 5000


class Round(NamedTuple):
    """The best of one round of the search."""

    candidates: int
    structure: str
    transform: str
    bic: float


class Model(ABC):
    """A `SearchedModel` of a series or of a restricted language, or else a `TableModel`."""

    data: Observations
    """Every valid row, also those that the fit leaves out."""
    settings: Settings
    members: tuple[Member, ...]
    """The best first. Each holds the rows that it is conditioned on."""
    rounds: tuple[Round, ...]
    outlier_rows: np.ndarray
    """Positions in `data`."""
    stopped_early: bool
    components: list[Component]

    @property
    def best(self) -> Member:
        return self.members[0]

    @property
    def kernel(self) -> Kernel:
        """Of `best.z` at `best.data.x`: the transformed y, less `best.offset`."""
        return self.best.kernel

    @property
    @abstractmethod
    def transform(self) -> str: ...

    @property
    @abstractmethod
    def bic(self) -> float: ...

    @property
    @abstractmethod
    def inference(self) -> str:
        """How the BIC and the predictions are computed."""

    @property
    @abstractmethod
    def family(self) -> Outcome:
        """The outcome's likelihood and bounds."""

    @property
    @abstractmethod
    def notes(self) -> list[str]:
        """What a reader should know besides the components."""

    @property
    @abstractmethod
    def view(self) -> Any:
        """The numbers behind the figures of a table."""

    @property
    def rows_used(self) -> int:
        return len(self.data)

    @property
    def outcome(self) -> str:
        """What kind of quantity y is: "amount", "count", "share", "cumulative" or "class"."""
        return self.family.name

    @property
    def classes(self) -> tuple[Any, ...]:
        """Their labels, if y is a class."""
        return ()

    @property
    def voices(self) -> list[Voice]:
        """How to speak of y, or of the chance of each class."""
        return [Voice(self.data.y_name)]

    @property
    def predictors(self) -> Sequence[Any]:
        return self.members

    @property
    def known_effects(self) -> list[KnownEffect]:
        """Of a series' drivers, holidays and other named days, the largest first."""
        return []

    @property
    def outliers(self) -> pd.DataFrame:
        """The rows that the fit leaves out as gross outliers."""
        return self.data.take(self.outlier_rows).to_frame()

    @property
    def history(self) -> pd.DataFrame:
        """The best model of each round of the search."""
        return pd.DataFrame(self.rounds, columns=Round._fields).rename_axis("round")

    def predict(self, x_new: Any, level: Levels = 0.95, quantiles: Levels = ()) -> pd.DataFrame:
        """The `mean`, `median`, `lower` and `upper` of new observations, and any `quantiles`.

        For classes, they are of a probability: that of the second of two, or else of the likeliest.
        Labels, and more than two classes, add the likeliest as `class`.
        """
        columns, (new, labels) = Columns.of(level, quantiles), self.data.read(x_new)
        table = pd.DataFrame(self._predict(new, columns.probabilities).T, labels, columns.names)
        if (classes := self._class_columns(new)) is not None:
            table["class"] = classes["class"].to_numpy()
        return table

    def probabilities(self, x_new: Any) -> pd.DataFrame:
        """A column for each class, named by its label."""
        if not self.classes:
            raise InputError(
                f"{self.data.y_name!r} is taken for {self.family}, which has no classes; "
                'give outcome="class"'
            )
        new, labels = self.data.read(x_new)
        return pd.DataFrame(self._chances(new).T, labels, list(self.classes))

    def effects(self, level: float = 0.95) -> pd.DataFrame:
        """The average change in expected y as each input but time goes from `low` to `high`."""
        check_level(level)
        return self._remembered(self._effects, level).copy()

    def future(self, horizon: int | str) -> pd.Index:
        """The next values of x: a number of steps, or a duration such as "6 months"."""
        return future_points(self.data, horizon)

    def forecast(
        self, horizon: int | str, level: Levels = 0.95, quantiles: Levels = ()
    ) -> pd.DataFrame:
        """`predict` at `future(horizon)`."""
        future = self.future(horizon)
        return self.predict(future, level, quantiles).set_axis(future)

    def sample(self, x_new: Any, count: int = 1, seed: int = 0, noise: bool = True) -> pd.DataFrame:
        """Joint draws of new observations, one path a column. Without `noise`, of their mean."""
        new, labels = self.data.read(x_new)
        if len(new) > MAX_PATH_POINTS:
            raise InputError(f"a path has at most {MAX_PATH_POINTS:,} points, not {len(new):,}")
        return pd.DataFrame(self._sample(new, count, np.random.default_rng(seed), noise).T, labels)

    @abstractmethod
    def update(self, x: Any, y: Any = None, noise: Any = None) -> "Model":
        """A model that has also seen these rows."""

    def with_settings(self, **changes: Any) -> Self:
        """The same description, with other settings for its forecasts."""
        return replace(self, settings=msgspec.structs.replace(self.settings, **changes))  # type: ignore[type-var]

    @abstractmethod
    def coefficients(self, level: float = 0.95) -> pd.DataFrame:
        """The intercept and slopes of the straight lines, for the transformed y."""

    def sample_parameters(
        self, draws: int = 400, warmup: int = 300, chains: int = 2, seed: int = 0
    ) -> pd.DataFrame:
        """Run NUTS over the best kernel's parameters: one row a draw, in the data's units."""
        return sample_parameters(self.best, draws, warmup, chains, seed)

    def criticise(self, significance: float = 0.05) -> Criticism:
        """Check the model against the data. The result is repeatable."""
        if not 0 < significance < 1:
            raise InputError(f"significance must lie between 0 and 1, not {significance}")
        return self._remembered(self._criticise, significance)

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
            **({"classes": list(self.classes)} if self.classes else {}),
            "kernel": str(self.kernel),
            "transform": self.transform,
            "offset": self.best.offset,
            "bic": self.bic,
            "rows_used": self.rows_used,
            "inference": self.inference,
            "components": [component.to_dict() for component in self.components],
            "known_effects": [effect.to_dict() for effect in self.known_effects],
            "effects": [
                {k: json_cell(v) for k, v in row.items()}
                for row in self.effects().to_dict("records")
            ],
            "outliers": [list(map(json_cell, row)) for row in outliers.itertuples(index=False)],
            "notes": self.notes,
            "failed_checks": self.criticise().findings,
        }

    @abstractmethod
    def _predict(self, new: Inputs, probabilities: np.ndarray) -> np.ndarray:
        """A row of means, and then one for each quantile."""

    @abstractmethod
    def _sample(self, new: Inputs, count: int, rng: np.random.Generator, noise: bool) -> np.ndarray:
        """(count, points)."""

    @abstractmethod
    def _effects(self, level: float) -> pd.DataFrame: ...

    @abstractmethod
    def _criticise(self, significance: float) -> Criticism: ...

    def _chances(self, new: Inputs) -> np.ndarray:
        """(classes, points)."""
        raise NotImplementedError

    def _class_columns(self, new: Inputs) -> pd.DataFrame | None:
        """The likeliest class and the probability of each, unless the mean says it all."""
        if self.classes in ((), (0, 1)):
            return None
        chances = pd.DataFrame(self._chances(new).T, columns=list(self.classes))
        return pd.concat(
            [chances.idxmax(axis=1).rename("class"), chances.add_prefix("p(").add_suffix(")")],
            axis=1,
        )

    @cached_property
    def _results(self) -> dict[tuple[str, float], Any]:
        return {}

    def _remembered(self, compute: Any, argument: float) -> Any:
        if (key := (compute.__name__, argument)) not in self._results:
            self._results[key] = compute(argument)
        return self._results[key]

    def __repr__(self) -> str:
        return summarise(self)

    def _repr_html_(self) -> str:
        return import_module("jaxcure.report.notebook").to_html(self)
