"""One column given the others, by the model of a table."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from jaxcure.gp.outcomes import Outcome
from jaxcure.gp.outcomes.amount import Amount
from jaxcure.gp.outcomes.classes import Class
from jaxcure.gp.regression.blocks import Rows, Variable
from jaxcure.gp.regression.columns import Column
from jaxcure.gp.regression.functions import Functions
from jaxcure.gp.regression.laplace import Normal
from jaxcure.gp.regression.search import Budget
from jaxcure.gp.regression.stack import SEARCH_ROWS, Sample
from jaxcure.statistician.completion.fields import Field, Sheet
from jaxcure.statistician.completion.neighbours import Timeline
from jaxcure.statistician.inputs.axes import Dates
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.settings import Settings
from jaxcure.statistician.tables.fitting import Task, restart, start_response
from jaxcure.statistician.tables.responses import AnyResponse, Predictive
from jaxcure.statistician.tables.responses.classes import Chances

_MOST_CLASSES = 16
"""Rarer categories share one class."""
_MARGIN = 0.1


@dataclass(frozen=True, eq=False)
class Target:
    """A column to model. Its y is its value or, of a class, that class's number."""

    column: int
    field: Field
    y: np.ndarray
    own: np.ndarray
    """The rows to fit, in random order."""
    outcome: Outcome
    members: list[np.ndarray]
    """Of each class, its known cells."""
    extra: Rows
    """What neighbouring rows say."""
    unused: frozenset[int] = frozenset()

    @classmethod
    def of(
        cls, sheet: Sheet, column: int, timeline: Timeline | None, rng: np.random.Generator
    ) -> "Target":
        field, values = sheet.fields[column], sheet.x[:, column]
        own = rng.permutation(np.flatnonzero(~np.isnan(values)))
        y, members = np.nan_to_num(values), []
        if field.is_class:
            levels, codes, counts = np.unique(values[own], return_inverse=True, return_counts=True)
            ranks = np.argsort(np.argsort(-counts, kind="stable")).clip(max=_MOST_CLASSES - 1)
            y = np.zeros(len(values))
            y[own] = ranks[codes]
            members = [levels[codes[ranks[codes] == each]] for each in range(ranks.max() + 1)]
            outcome: Outcome = Class(count=len(members))
        elif isinstance(field.axis, Dates):
            outcome = Amount()
        else:
            rows = sheet.inputs.take(own)
            data = Observations(
                rows.axes, rows.x, rows.missing, field.axis.name, y[own], 0 * y[own], is_table=True
            )
            outcome = Settings().outcome_of(data)
        extra = Rows(np.zeros((len(y), 0)), [])
        if timeline and column not in (timeline.time, *timeline.groups):
            table, are_categories = timeline.features(sheet, column, rng)
            extra = Rows(table, _extra_variables(sheet, field, table, are_categories))
        return cls(column, field, y, own[:SEARCH_ROWS], outcome, members, extra)

    @cached_property
    def reach(self) -> tuple[float, float]:
        """A far-off input must not carry a gap beyond all known cells. A series may drift there."""
        if self.field.is_class or self.extra.variables:
            return -np.inf, np.inf
        low, high = self.y[self.own].min(), self.y[self.own].max()
        return low - _MARGIN * (high - low), high + _MARGIN * (high - low)

    def without(self, rows: np.ndarray, inputs: Collection[int]) -> "Target":
        return replace(self, own=self.own[~np.isin(self.own, rows)], unused=frozenset(inputs))

    def task(self, table: Rows, budget: Budget) -> Task:
        x = np.hstack([table.x, self.extra.x]) if self.extra.x.size else table.x
        rows = Rows(x, [*table.variables, *self.extra.variables])
        sample = Sample(rows, self.own, {}, self.unused | {self.column})
        return Task(sample, self.y, np.zeros(len(self.y)), Settings(), budget)


def _extra_variables(
    sheet: Sheet, field: Field, table: np.ndarray, are_categories: list[bool]
) -> list[Variable]:
    return [
        Variable(
            len(sheet.fields) + i,
            Column.of_categories(own, len(getattr(field.axis, "levels", ())))
            if is_category
            else Column.of_numbers(own),
        )
        for i, (own, is_category) in enumerate(zip(table.T, are_categories, strict=True))
        if len(np.unique(own[~np.isnan(own)])) > 1
    ]


@dataclass(frozen=True, eq=False)
class Conditional:
    target: Target
    response: AnyResponse

    @classmethod
    def first(cls, target: Target, table: Rows, budget: Budget) -> "Conditional":
        """Main effects only. This chooses the kind of response."""
        return cls(target, start_response(target.task(table, budget), target.outcome))._lightened()

    def refitted(self, target: Target, table: Rows, budget: Budget) -> "Conditional":
        response = restart(self.response, target.task(table, budget)).deepened(budget)
        return Conditional(target, response)._lightened()

    def _lightened(self) -> "Conditional":
        """Every column's model is kept, but there is no room for all their features."""
        self.left_out  # noqa: B018 (cached while the features are there)
        for fit in (fit for each in self.response.regressions for fit in each.fits):
            fit.covariances  # noqa: B018
            fit.design.release()
        return self

    @cached_property
    def _table(self) -> Rows:
        return self.response.regressions[0].sample.table

    @cached_property
    def left_out(self) -> Predictive:
        """At the fitted rows."""
        return self.response.left_out(self.target.own)

    def rows(self, x: np.ndarray, rows: np.ndarray) -> Rows:
        """`x` is (..., rows, columns): one or more ways in which these rows could be."""
        extra = np.broadcast_to(
            self.target.extra.x[rows], (*x.shape[:-1], self.target.extra.x.shape[1])
        )
        return self._table.at(
            np.concatenate([x, extra], axis=-1).reshape(-1, self._table.x.shape[1])
        )

    def doubts(self, rows: Rows) -> list[np.ndarray]:
        return [each.doubts(rows) for each in self.response.regressions]

    def given(
        self, rows: Rows, variances: list[np.ndarray], functions: list[Functions] | None = None
    ) -> Predictive:
        """`variances` are of each regression, for one way in which the rows could be."""
        functions = functions or [each.centre for each in self.response.regressions]
        means = (each.at(rows)[:, 0] for each in functions)
        return self.response.given(
            [
                Normal(mean, np.tile(own, len(rows) // own.shape[-1]))
                for mean, own in zip(means, variances, strict=True)
            ]
        )

    def drawn(
        self, predictive: Predictive, uniforms: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Values of the column."""
        y = predictive.quantiles(uniforms.clip(1e-9, 1 - 1e-9))
        if not isinstance(predictive, Chances):
            return self.target.field.possible(y.clip(*self.target.reach))
        values = np.array([own[0] for own in self.target.members])[y.astype(int)]
        is_last = y == len(self.target.members) - 1
        values[is_last] = rng.choice(self.target.members[-1], np.count_nonzero(is_last))
        return values

    def likeliest(self, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Values and their probabilities, from those of the classes."""
        tallies = [np.unique(own, return_counts=True) for own in self.target.members]
        chances = (
            chances * np.array([counts.max() / counts.sum() for _, counts in tallies])[:, None]
        )
        values = np.array([levels[counts.argmax()] for levels, counts in tallies])
        return values[chances.argmax(axis=0)], chances.max(axis=0)
