"""How a study's rows hang together, and whether its two columns are related once that is known."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from jaxcure.causal.study import Column, Study
from jaxcure.errors import InputError
from jaxcure.stats.bases import Variable, adjustment_basis, group_means, span, without
from jaxcure.stats.clusters import find_clusters, is_constant_within, numbered
from jaxcure.stats.dependence import Dependence, dependence
from jaxcure.stats.row_order import Order, blocks, drifts, order_of

LEVEL = 0.01
FEW_VALUES = 5
_FEWEST_UNITS = 4
_FEWEST_FAMILIES = 20
_MOST_LEVELS_GIVEN = 400


@dataclass(frozen=True, eq=False)
class Observations:
    """What counts as one observation: a row, or the mean of a cluster's rows."""

    study: Study
    """Its complete rows, as they were given."""
    merged: np.ndarray | None = None
    """For each row, the unit that it was averaged into."""
    clusters: np.ndarray | None = None
    """For each row, its cluster, where both columns vary within clusters."""
    cluster_name: str | None = None

    @cached_property
    def columns(self) -> tuple[Column, Column]:
        x, y = (self._averaged(own) for own in (self.study.x, self.study.y))
        return x, y

    @cached_property
    def variables(self) -> tuple[Variable, Variable]:
        return self.columns[0].variable(), self.columns[1].variable()

    @property
    def count(self) -> int:
        return len(self.columns[0].values)

    @cached_property
    def given(self) -> np.ndarray | None:
        """An orthonormal basis for the effects of the given columns."""
        if not self.study.given:
            return None
        for column in self.study.given:
            if len(column.labels) > _MOST_LEVELS_GIVEN:
                raise InputError(
                    f"given column {column.name!r} has over {_MOST_LEVELS_GIVEN} labels; "
                    "if they name families or patients, pass it as cluster"
                )
        basis = adjustment_basis([own.variable() for own in self.study.given], self.count)
        basis = span(basis if self.merged is None else group_means(basis, self.merged))
        if len(basis) > 0.6 * self.count:
            raise InputError(
                f"{self.count:,} rows are too few to adjust for the given columns, "
                f"which need {len(basis)} terms"
            )
        return basis

    @cached_property
    def order(self) -> Order:
        if self.study.rows != "auto":
            return self.study.rows
        found = order_of(*self.variables)
        if found != "series":
            return found
        if any(_is_clock(own) for own in self.columns):
            return "design"
        left = (Variable(self._unexplained(own.values)) for own in self.variables)
        return found if self.given is None or all(map(drifts, left)) else "independent"

    @cached_property
    def test(self) -> Dependence:
        serial = self.order == "series"
        clusters = self.clusters
        if clusters is None and self.order == "design":  # blocks may differ more than settings do
            clusters = next(
                (own for key in self.variables if (own := blocks(key)) is not None), None
            )
        return dependence(*self.variables, self.given, serial=serial, clusters=clusters)

    @property
    def trait(self) -> int | None:
        """Which of x (0) and y (1) describes whole clusters, while the other varies within them."""
        if self.merged is None:
            return None
        x, y = (is_constant_within(own.values, self.merged) for own in (self.study.x, self.study.y))
        return None if x == y else int(y)

    def at(self, rows: np.ndarray) -> "Observations":
        merged, clusters = (
            None if own is None else numbered(own[rows]) for own in (self.merged, self.clusters)
        )
        return Observations(self.study.at(rows), merged, clusters, self.cluster_name)

    def adjusted(self) -> tuple[Column, Column]:
        """The columns less the effects of the given ones, where those are beyond doubt.

        A column that they do not explain keeps its exact values, which may show a design.
        """
        x, y = map(self._adjusted, self.columns, self.variables)
        return x, y

    def _adjusted(self, column: Column, variable: Variable) -> Column:
        if self.given is None or is_coarse(column):
            return column
        left = self._unexplained(variable.values)
        terms = len(self.given)
        if -self.count * np.log(left.var() + 1e-12) < terms + 3 * (2 * terms) ** 0.5:
            return column
        slope = np.ptp(column.values / 2) / np.ptp(variable.values / 2)
        return column._replace(values=column.values + slope * (left - variable.values))

    def _unexplained(self, values: np.ndarray) -> np.ndarray:
        return values if self.given is None else without(values, self.given)

    def _averaged(self, column: Column) -> Column:
        if self.merged is None:
            return column
        if is_constant_within(column.values, self.merged):
            return column.at(np.unique(self.merged, return_index=True)[1])
        return column._replace(values=group_means(column.values, self.merged))


def observations_of(study: Study) -> Observations:
    """Count a cluster once if it has one value of a column, or if no link is seen inside it."""
    clusters, name = _clusters(study)
    if clusters is None or clusters.max() + 1 == len(clusters):
        return Observations(study)
    pair = study.x, study.y
    constant = [is_constant_within(own.values, clusters) for own in pair]
    kept = Observations(study, None, clusters, name)
    if any(own.is_nominal and not flat for own, flat in zip(pair, constant, strict=True)):
        return kept
    if not any(constant) and (kept.test.within_p_value < LEVEL or study.rows == "series"):
        return kept
    merged = replace(kept, merged=clusters, clusters=None)
    is_usable = merged.count >= _FEWEST_UNITS and all(np.ptp(c.values) for c in merged.columns)
    return merged if is_usable else kept


def is_coarse(column: Column) -> bool:
    """Whether it is a flag, a category or a few levels, which have no shape to read."""
    return column.is_nominal or len(np.unique(column.values)) < FEW_VALUES


def in_turn(cluster: Column) -> tuple[np.ndarray, np.ndarray]:
    """A panel's rows, one series after another, and the series that each belongs to."""
    rows = np.flatnonzero(cluster.known)
    series = numbered(cluster.values[rows])
    order = series.argsort(kind="stable")
    return rows[order], series[order]


def _clusters(study: Study) -> tuple[np.ndarray | None, str | None]:
    if study.cluster is not None:
        return numbered(study.cluster.values), study.cluster.name
    if study.rows != "auto":
        return None, None
    for column in sorted(study.others, key=lambda own: not own.labels):
        if (families := _families_in(column, study)) is not None:
            return families, column.name
    return find_clusters(study.x.variable(), study.y.variable()), None


def _families_in(column: Column, study: Study) -> np.ndarray | None:
    """The groups of a further column, if x or y describes them and is no mere renaming of it."""
    if not column.known.all() or (column.values % 1).any():
        return None
    groups = numbered(column.values)
    if not _FEWEST_FAMILIES <= (count := groups.max() + 1) <= len(groups) / 1.5:
        return None
    traits = [own.values for own in (study.x, study.y) if is_constant_within(own.values, groups)]
    is_renaming = len(traits) == 1 and len(np.unique(traits[0])) == count and not column.labels
    return groups if traits and not is_renaming else None


def _is_clock(column: Column) -> bool:
    steps = np.diff(column.values)
    return column.is_dates and bool((steps >= 0).all() or (steps <= 0).all())
