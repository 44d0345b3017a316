"""What `explain` returns for a table."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from jaxcure.data.calendars.horizon import check_level
from jaxcure.errors import InputError
from jaxcure.gp.outcomes import IDENTITY, LOG, Outcome
from jaxcure.gp.regression.blocks import Rows
from jaxcure.gp.regression.laplace import Normal
from jaxcure.gp.regression.stack import SEARCH_ROWS
from jaxcure.kernels import Sum
from jaxcure.statistician.criticism import Criticism
from jaxcure.statistician.describe.components import Component
from jaxcure.statistician.describe.curves import Curve, effect_table
from jaxcure.statistician.describe.parameters import with_intervals
from jaxcure.statistician.describe.voice import Voice
from jaxcure.statistician.inputs.inputs import Inputs
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.member import Member
from jaxcure.statistician.model import Model, Round
from jaxcure.statistician.settings import Settings
from jaxcure.statistician.tables.averages import Averages
from jaxcure.statistician.tables.checks import criticise_table
from jaxcure.statistician.tables.components import components_of
from jaxcure.statistician.tables.fitting import fit_table
from jaxcure.statistician.tables.notes import table_notes
from jaxcure.statistician.tables.responses import Amounts, AnyResponse, Classes, Predictive
from jaxcure.statistician.tables.responses.classes import Chances
from jaxcure.statistician.tables.selection import Term, sure_terms
from jaxcure.statistician.tables.variables import cells_of, determinants
from jaxcure.statistician.tables.view import View

_REDUNDANT = 0.98
"""An R²."""


@dataclass(frozen=True, eq=False, repr=False)
class TableModel(Model):
    """Words are of its main effects and pairs. Predictions also use products of many inputs."""

    data: Observations
    settings: Settings
    response: AnyResponse
    outlier_rows: np.ndarray
    stopped_early: bool = False

    @classmethod
    def of(cls, data: Observations, settings: Settings) -> "TableModel":
        return cls(data, settings, *fit_table(data, settings))

    @property
    def family(self) -> Outcome:
        return self.response.outcome

    @property
    def transform(self) -> str:
        return self.response.link.name

    @cached_property
    def bic(self) -> float:
        return float(self.response.bic)

    @property
    def inference(self) -> str:
        return "basis functions"

    @property
    def is_logarithmic(self) -> bool:
        return isinstance(self.response, Amounts) and self.response.link.is_multiplicative

    @cached_property
    def members(self) -> tuple[Member, ...]:  # type: ignore[override]
        """The nearest kernel to the components, as a plain Gaussian process of y or log y."""
        link, data = (
            LOG if self.is_logarithmic else IDENTITY,
            self.data.take(np.sort(self.fitted_rows)),
        )
        kernel = Sum.of(each.kernel for each in self.components)
        return (Member(data, kernel, link, float(link.apply(data.y).mean())),)

    @property
    def rounds(self) -> tuple[Round, ...]:  # type: ignore[override]
        blocks = sum(len(each.fits[0].blocks) for each in self.response.locations)
        return (Round(blocks, self.kernel.structure, self.transform, self.bic),)

    @cached_property
    def classes(self) -> tuple[Any, ...]:
        if not isinstance(self.response, Classes):
            return ()
        values = np.unique(self.data.y)
        if self.data.labels:
            return tuple(self.data.labels[int(each)] for each in values)
        return tuple((values if (values % 1).any() else values.astype(int)).tolist())

    @cached_property
    def targets(self) -> np.ndarray:
        """y, with classes numbered from 0."""
        return np.unique(self.data.y, return_inverse=True)[1] * 1.0 if self.classes else self.data.y

    @property
    def voices(self) -> list[Voice]:
        spoken = self.classes[len(self.classes) == 2 :]
        return [Voice(self.data.y_name, str(each)) for each in spoken] or [Voice(self.data.y_name)]

    @property
    def range(self) -> tuple[float, float]:
        """Of the expected y."""
        return (0, 1) if self.classes else (self.family.lower, self.family.upper)

    @property
    def fitted_rows(self) -> np.ndarray:
        """Positions in `data`, in random order."""
        return self.response.regressions[0].sample.own

    @property
    def table(self) -> Rows:
        return self.response.regressions[0].sample.table

    @property
    def kept(self) -> list[int]:
        return self.settings.kept_columns(self.data)

    @cached_property
    def _with_every_input(self) -> Averages:
        return Averages(
            self.response, self.response.opened(), self.table.take(self.fitted_rows[:SEARCH_ROWS])
        )

    @cached_property
    def averages(self) -> Averages:
        """Without the redundant inputs, which would leave the others' effects undetermined."""
        whole = self._with_every_input
        if not (without := whole.variables_of(self.redundant)):
            return whole
        return Averages(
            self.response, [each.opened(without) for each in whole.regressions], whole.all_rows
        )

    @cached_property
    def redundant(self) -> dict[int, list[int]]:
        """Inputs that are not described, with the described ones that determine each."""
        used = self.table.inputs(each for term in self.terms for each in term.variables)
        sample = self.data.take(self.fitted_rows[:2000])
        unused = (column for column in range(len(self.data.axes)) if column not in used)
        return {c: found for c in unused if (found := determinants(sample, c, used, _REDUNDANT))}

    @cached_property
    def view(self) -> View:
        return View(self)

    @cached_property
    def terms(self) -> list[Term]:
        whole = self._with_every_input
        kept = [
            v for v in whole.variables_of(self.kept) if not self.table.variables[v].column.period
        ]
        return sure_terms((each.fits[0] for each in whole.regressions), kept)

    @cached_property
    def components(self) -> list[Component]:  # type: ignore[override]
        return components_of(self)

    @cached_property
    def notes(self) -> list[str]:
        return list(table_notes(self))

    def predictive(self, new: Inputs, for_mean: bool = False) -> Predictive:
        """`for_mean` keeps the doubt from varying with monotone inputs, so that the mean is too."""
        rows = self.table.at(cells_of(new))
        latents = [each.at(rows) for each in self.response.regressions]
        if for_mean:
            x, held = rows.x.copy(), list(self.response.regressions[0].sample.signs)
            x[:, held] = np.where(
                np.isnan(x[:, held]), np.nan, np.median(self.data.x[:, held], axis=0)
            )
            doubts = (each.doubts(rows.at(x)).sum(axis=0) for each in self.response.regressions)
            latents = [Normal(own.mean, doubt) for own, doubt in zip(latents, doubts, strict=True)]
        return self.response.given(latents)

    def _predict(self, new: Inputs, probabilities: np.ndarray) -> np.ndarray:
        found = self.predictive(new)
        quantiles = found.chance_quantiles if isinstance(found, Chances) else found.quantiles
        mean = (self.predictive(new, for_mean=True) if self.settings.shape else found).mean()
        return np.vstack([mean, quantiles(probabilities[:, None])])

    def _chances(self, new: Inputs) -> np.ndarray:
        found = self.predictive(new, for_mean=bool(self.settings.shape))
        assert isinstance(found, Chances)
        return found.table

    def _sample(self, new: Inputs, count: int, rng: np.random.Generator, noise: bool) -> np.ndarray:
        rows, locations = self.table.at(cells_of(new)), self.response.locations
        drawn = [each.draws(count, rng).at(rows) for each in locations]
        if not noise:
            if len(self.classes) > 2:
                raise InputError("draws without noise are of one number, not of several classes")
            return self.response.expected(drawn)[0]
        latents = [
            Normal(own.reshape(len(own), -1), np.tile(each.doubts(rows)[1], count))
            for own, each in zip(drawn, locations, strict=True)
        ]
        latents += [
            Normal(*np.tile(each.at(rows), count))
            for each in self.response.regressions[len(drawn) :]
        ]
        paths = (
            self.response.given(latents).quantiles(rng.random(count * len(rows))).reshape(count, -1)
        )
        return np.array(self.classes)[paths.astype(int)] if self.classes else paths

    def _effects(self, level: float) -> pd.DataFrame:
        columns = [c for c in range(len(self.data.axes)) if self.averages.variables_of([c])]

        def curve(column: int, values: np.ndarray) -> Curve:
            averages = self._with_every_input if column in self.redundant else self.averages
            return averages.curve({column: values})

        return effect_table(self.data, columns, curve, level, self.classes)

    def _criticise(self, significance: float) -> Criticism:
        return criticise_table(self, significance)

    def update(self, x: Any, y: Any = None, noise: Any = None) -> "TableModel":
        """A model of these rows too, fitted afresh."""
        given = self.data.extended(x, y, noise)
        self.settings.check(given)
        return self.of(given, self.settings)

    def coefficients(self, level: float = 0.95) -> pd.DataFrame:
        check_level(level)
        if len(self.response.locations) > 1 or len(self.classes) > 2:
            raise InputError("y has several parts here, each with its own lines; see effects()")
        lines = [
            t.variables
            for t in self.terms
            if t.is_straight and not self.table.variables[t.variables[0]].column.is_categorical
        ]
        [centre], [draws], rows = self.averages.centres, self.averages.draws, {}
        intercept = np.hstack([centre.level, draws.level])[0, :, 0]
        for variables in sorted(lines):
            [column] = self.table.inputs(variables)
            x = self.data.x[:, column]
            ends = np.quantile(x, [0.1, 0.9] if np.ptp(np.quantile(x, [0.1, 0.9])) else [0, 1])
            at = self.table.at(np.repeat(ends[:, None], len(self.data.axes), axis=1))
            values = np.hstack([each.part(at, variables.__eq__) for each in (centre, draws)])[0]
            slope = (values[:, 1] - values[:, 0]) / np.ptp(ends)
            intercept = intercept + values[:, 0] - slope * ends[0]
            rows[self.data.axes[column].name] = self.response.transformed(slope, is_change=True)
        rows = {"(intercept)": self.response.transformed(intercept, is_change=False), **rows}
        return with_intervals({name: (own[0], own[1:].std()) for name, own in rows.items()}, level)
