"""Drawing each gap in turn given the rest of its row, so that doubt carries from cell to cell."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from jaxcure.statistician.completion.conditionals import Conditional
from jaxcure.statistician.completion.copula import Copula
from jaxcure.statistician.completion.fields import Sheet
from jaxcure.statistician.completion.relations import Relation
from jaxcure.statistician.tables.responses.classes import Chances

_CHAINS, _BURN_IN, _SWEEPS, _POINTS = 8, 1, 2, 12
_SAMPLE_SWEEPS = 3
_CELLS_AT_ONCE = 2**19


class Fills(NamedTuple):
    """Each is shaped like the table. A class has a probability, and a number an interval."""

    value: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    probability: np.ndarray


@dataclass(frozen=True, eq=False)
class Chains:
    sheet: Sheet
    gaps: np.ndarray
    """(rows, columns): the cells to draw."""
    start: np.ndarray
    conditionals: dict[int, Conditional]
    relations: list[Relation]
    copula: Copula

    def _blocks(self) -> Iterator[np.ndarray]:
        """Rows do not depend on each other, so they go a bounded number at a time."""
        rows = np.flatnonzero(self.gaps.any(axis=1))
        yield from np.array_split(rows, 1 + rows.size * self.gaps.shape[1] // _CELLS_AT_ONCE)

    def _starts(self, rows: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
        return np.where(self.gaps[rows], self.copula.draws(rows, count, rng), self.start[rows])

    def _columns(self, rows: np.ndarray) -> list[tuple[Conditional, np.ndarray]]:
        """With the positions among `rows` of each one's gaps."""
        found = [
            (own, np.flatnonzero(self.gaps[rows, column]))
            for column, own in self.conditionals.items()
        ]
        return [(own, places) for own, places in found if len(places)]

    @cached_property
    def _doubts(self) -> dict[int, list[np.ndarray]]:
        """At each gap. They change little with the other gaps of a row, and are dear to compute."""
        rows = np.arange(len(self.gaps))
        return {
            own.target.column: own.doubts(own.rows(self.start[at], at))
            for own, at in self._columns(rows)
        }

    def _doubts_at(self, column: int, rows: np.ndarray) -> list[np.ndarray]:
        places = np.flatnonzero(self.gaps[:, column]).searchsorted(rows)
        return [each[..., places] for each in self._doubts[column]]

    def fills(self, level: float, rng: np.random.Generator) -> Fills:
        found = Fills(self.start.copy(), *np.full((3, *self.start.shape), np.nan))
        for column, field in enumerate(self.sheet.fields):  # what a relation or a constant settles
            rows = (
                np.isnan(self.sheet.x[:, column])
                & ~self.gaps[:, column]
                & ~np.isnan(self.start[:, column])
            )
            if field.is_class:
                found.probability[rows, column] = 1
                continue
            settled = self.start[rows, column]
            ends = [
                field.possible(own.around(settled, own.columns.index(column), level))
                for own in self.relations
                if column in own.columns
            ]
            found.lower[rows, column] = np.vstack([settled, *ends]).min(axis=0)
            found.upper[rows, column] = np.vstack([settled, *ends]).max(axis=0)
        for rows in self._blocks():
            means, points = self._run(rows, rng)
            value = self.start[rows]
            for own, places in self._columns(rows):
                column = own.target.column
                if own.target.field.is_class:
                    value[places, column], found.probability[rows[places], column] = own.likeliest(
                        means[column]
                    )
                else:
                    value[places, column] = means[column]
            self._condition(rows, value, points)
            for column, cloud in points.items():
                at = rows[self.gaps[rows, column]], column
                found.lower[at], found.upper[at] = _interval(
                    self.sheet.fields[column].possible(cloud), level
                )
            found.value[rows] = self._possible(rows, value)
        return found._replace(
            lower=np.minimum(found.lower, found.value), upper=np.maximum(found.upper, found.value)
        )

    def _run(
        self, rows: np.ndarray, rng: np.random.Generator
    ) -> tuple[dict[int, np.ndarray], dict[int, np.ndarray]]:
        """By column: the mean or the classes' chances at each gap, and equally likely values."""
        state = self._starts(rows, _CHAINS, rng)
        means: dict[int, np.ndarray] = {}
        points: dict[int, list[np.ndarray]] = {}
        for sweep in range(_BURN_IN + _SWEEPS):
            for own, places in self._columns(rows):
                column, shape = own.target.column, (_CHAINS, len(places))
                variances = [each.sum(axis=0) for each in self._doubts_at(column, rows[places])]
                predictive = own.given(own.rows(state[:, places], rows[places]), variances)
                state[:, places, column] = own.drawn(
                    predictive, _strata(shape, rng).ravel(), rng
                ).reshape(shape)
                if sweep < _BURN_IN:
                    continue
                mean = predictive.table if isinstance(predictive, Chances) else predictive.mean()
                mean = mean.clip(*own.target.reach)
                means[column] = (
                    means.get(column, 0)
                    + mean.reshape(*mean.shape[:-1], *shape).mean(axis=-2) / _SWEEPS
                )
                if not isinstance(predictive, Chances):
                    uniforms = _strata((_POINTS * _CHAINS, len(places)), rng).reshape(_POINTS, -1)
                    points.setdefault(column, []).append(
                        predictive.quantiles(uniforms).reshape(-1, len(places))
                    )
        return means, {column: np.vstack(own) for column, own in points.items()}

    def _condition(
        self, rows: np.ndarray, value: np.ndarray, points: dict[int, np.ndarray]
    ) -> None:
        """In place, on the relations."""
        for relation in self.relations:
            gaps = self.gaps[rows][:, relation.columns]
            if not (is_open := gaps.any(axis=1)).any():
                continue
            own, gaps = np.ix_(np.flatnonzero(is_open), np.array(relation.columns)), gaps[is_open]
            cloud = np.tile(value[own], (_POINTS * _CHAINS * _SWEEPS, 1, 1))
            drawn = [(i, column) for i, column in enumerate(relation.columns) if column in points]
            for member, column in drawn:
                cloud[:, gaps[:, member], member] = points[column]
            variances = _doubt_in(relation, cloud, gaps)
            value[own], cloud = (
                relation.obeyed(value[own], variances),
                relation.obeyed(cloud, variances),
            )
            for member, column in drawn:
                points[column] = cloud[:, gaps[:, member], member].clip(*self._bounds(column))

    def _bounds(self, column: int) -> tuple[float, float]:
        field, outcome = self.sheet.fields[column], self.conditionals[column].target.outcome
        if field.is_class:
            return -np.inf, np.inf
        is_factor = any(own.is_product and column in own.columns for own in self.relations)
        return max(outcome.lower, field.grain) if is_factor else outcome.lower, outcome.upper

    def _possible(self, rows: np.ndarray, value: np.ndarray) -> np.ndarray:
        """Rounded, one cell of a relation at a time, with the rest taking up the difference."""
        is_free = self.gaps[rows].copy()

        def settle(column: int) -> None:
            own = value[is_free[:, column], column].clip(*self._bounds(column))
            value[is_free[:, column], column], is_free[:, column] = (
                self.sheet.fields[column].possible(own),
                False,
            )

        for relation in reversed(self.relations):  # parts come before the totals that use them
            was_free = is_free.copy()
            for column in [*relation.columns[:0:-1], relation.columns[0]]:
                cells, free = value[:, relation.columns], is_free[:, relation.columns]
                variances = free * np.where(np.arange(free.shape[1]), 1 / relation.weights**2, 1e12)
                value[:, relation.columns] = np.where(
                    free, relation.obeyed(cells, variances), cells
                )
                settle(column)
            for member, column in enumerate(relation.columns):  # where a bound stopped the last
                cells = value[:, relation.columns]
                is_off = was_free[:, column] & (np.abs(relation.excess(cells)) > relation.tolerance)
                value[is_off, column] = relation.implied(cells[is_off], member)
                is_free[:, column] = is_off
                settle(column)
        for column in self.conditionals:
            settle(column)
        return value

    def sample(self, rng: np.random.Generator) -> np.ndarray:
        """One completed table. Its rows share a draw of each model, whose doubt is thus kept."""
        functions = {
            column: [each.draws(1, rng) for each in own.response.regressions]
            for column, own in self.conditionals.items()
            if self.gaps[:, column].any()
        }
        table = self.start.copy()
        for rows in self._blocks():
            state, spreads = self._starts(rows, 1, rng)[0], np.zeros((2, len(rows), table.shape[1]))
            for own, places in self._columns(rows) * _SAMPLE_SWEEPS:
                column, at = own.target.column, rows[places]
                leftovers = [each[1] for each in self._doubts_at(column, at)]
                predictive = own.given(own.rows(state[places], at), leftovers, functions[column])
                state[places, column] = own.drawn(predictive, rng.random(len(at)), rng)
                if any(column in relation.columns for relation in self.relations):
                    spreads[:, places, column] = predictive.quantiles(np.array([[0.16], [0.84]]))
            for relation in self.relations:
                gaps = self.gaps[rows][:, relation.columns]
                variances = _doubt_in(relation, spreads[..., relation.columns], gaps)
                obeying = relation.obeyed(state[:, relation.columns], variances)
                state[:, relation.columns] = np.where(gaps, obeying, state[:, relation.columns])
            table[rows] = self._possible(rows, state)
        return table


def _interval(points: np.ndarray, level: float) -> np.ndarray:
    """Central. Where values repeat, it may give up an end to come closer to `level`."""
    low, high = np.quantile(
        points, [(1 - level) / 2, (1 + level) / 2], axis=0, method="inverted_cdf"
    )
    above = np.where(points > low, points, high).min(axis=0)
    below = np.where(points < high, points, low).max(axis=0)
    options = np.array([[low, high], [above, high], [low, below], [above, below]])
    held = np.array(
        [((lower <= points) & (points <= upper)).mean(axis=0) for lower, upper in options]
    )
    return np.take_along_axis(options, np.abs(held - level).argmin(axis=0)[None, None], 0)[0]


def _doubt_in(relation: Relation, cloud: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """A missing total is whatever its parts come to, so it takes all of the excess."""
    variances = (relation.f(cloud).var(axis=0) + 1e-12) * gaps
    variances[gaps[:, 0], 1:] = 0
    return variances


def _strata(shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """Uniforms of which each column has one in each equal slice."""
    slices = rng.permuted(np.broadcast_to(np.arange(shape[0])[:, None], shape), axis=0)
    return ((slices + rng.random(shape)) / shape[0]).clip(1e-9, 1 - 1e-9)
