"""The test of dependence for every pair of a table's columns, each pair taken alone."""

from typing import NamedTuple

import numpy as np

from jaxcure.causal.graph.layout import Layout
from jaxcure.causal.pair import FEWEST_ROWS
from jaxcure.causal.study import Column
from jaxcure.stats.dependence import Dependence, Waves, compare

UNTESTED = Dependence(1.0, 1.0, 0.0, 0)


class _Spread(NamedTuple):
    """A column's waves on all rows, with zeros in its gaps."""

    waves: Waves
    known: np.ndarray

    @classmethod
    def of(cls, column: Column) -> "_Spread":
        own = Waves.of(column.at(column.known).variable())
        functions = np.zeros((len(own.functions), len(column.values)), np.float32)
        functions[:, column.known] = own.functions
        return cls(own._replace(functions=functions), column.known)

    def on(self, rows: np.ndarray) -> Waves:
        if rows.all():
            return self.waves
        if rows.sum() < 0.75 * self.known.sum():  # they may no longer be nearly orthonormal
            return self.waves.at(rows)
        functions = self.waves.functions.compress(rows, axis=1)
        return self.waves._replace(functions=functions - functions.mean(axis=1, keepdims=True))


class Marginals:
    """Series are compared by their surprises, in the same row and at their best lags."""

    def __init__(self, layout: Layout) -> None:
        self.layout, columns = layout, layout.columns
        if layout.timeline:
            left = np.where(layout.surprises == 0, np.nan, layout.surprises)
            columns = [
                Column(own.name, values) if np.isfinite(values).any() else own
                for own, values in zip(columns, left.astype(float), strict=True)
            ]
        self.spreads = list(map(_Spread.of, columns))

    def test(self, i: int, j: int) -> Dependence:
        x, y = self.spreads[i], self.spreads[j]
        if (count := (rows := x.known & y.known).sum()) < FEWEST_ROWS:
            return UNTESTED
        waves = x.on(rows), y.on(rows)
        if not self.layout.timeline:
            return compare(*waves, int(count), self.layout.design_effects[i, j])
        found, lagged = compare(*waves, int(count)), self.layout.leads[1]
        return found._replace(p_value=min(1.0, 3 * min(found.p_value, lagged[i, j], lagged[j, i])))
