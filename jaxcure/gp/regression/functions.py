"""Latent functions that can be evaluated anywhere: a posterior's mean, or draws from it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from jaxcure.gp.regression.blocks import Block, Effect, Levels, Rows
from jaxcure.gp.regression.columns import Column
from jaxcure.gp.regression.design import Design

_CELLS_AT_ONCE = 2**22
_END = 0.25
"""The share of an input's range over which the slope at an end is measured."""


class Functions(NamedTuple):
    """A level, each variable's own curve, and interactions. Arrays are (latents, draws, ...)."""

    level: np.ndarray
    curves: dict[int, np.ndarray]
    """By variable, at its cells."""
    interactions: dict[Block, np.ndarray]
    """The weights of each."""

    @classmethod
    def of(cls, parts: Iterable[tuple[Design, np.ndarray]]) -> "Functions":
        """The sum of some designs, each with its weights."""
        level = np.zeros(())
        curves: dict[int, Any] = defaultdict(float)
        interactions: dict[Block, Any] = defaultdict(float)
        for design, weights in parts:
            level = level + weights[..., :1]
            for block, own in design.slices.items():
                if isinstance(block, Levels):
                    curves[block.variable] += weights[..., own]
                elif isinstance(block, Effect) and not block.rank:
                    curves[block.variables[0]] += weights[..., own] @ block.factors[0].table.T
                else:
                    interactions[block] += weights[..., own]
        return cls(level, dict(curves), dict(interactions))

    def at(self, rows: Rows) -> np.ndarray:
        return self.level + self.part(rows, lambda variables: True)

    def part(self, rows: Rows, is_wanted: Callable[[tuple[int, ...]], bool]) -> np.ndarray:
        """The sum of the terms that are wanted, each being known by its variables."""
        shape = self.level.shape[:2]
        total = np.zeros((*shape, len(rows)))
        for variable, curve in self.curves.items():
            if is_wanted((variable,)):
                flat = rows.look_up(variable, curve.reshape(-1, curve.shape[-1]).T)
                total += flat.T.reshape(total.shape)
        for block, weights in self.interactions.items():
            if is_wanted(block.variables):
                for place, some in rows.in_chunks(_CELLS_AT_ONCE // block.size):
                    total[..., place] += block.values(some, weights)
        return total

    def shaped(self, rows: Rows, signs: Mapping[int, int]) -> "Functions":
        """With calm ends, and monotone in the inputs that have a sign."""
        curves = dict(self.curves)
        for variable, curve in self.curves.items():
            column, sign = (
                rows.variables[variable].column,
                signs.get(rows.variables[variable].input),
            )
            if not (column.is_categorical or column.period):
                curve = _calmed(column, curve)
                curves[variable] = _monotone(column, curve, sign) if sign else curve
        return self._replace(curves=curves)


def _calmed(column: Column, curve: np.ndarray) -> np.ndarray:
    """Beyond the rows, a curve goes on no more steeply than it ended, and never turns round."""
    inside, curve = np.flatnonzero(column.shares[:-1] > 1e-9), curve.copy()
    first, last = inside[[0, -1]]
    sides = (first, slice(first), _END), (last, slice(last + 1, len(column.knots)), 1 - _END)
    for end, outside, share in sides:
        inner = first + np.abs(column.positions[first : last + 1] - share).argmin()
        if inner != end:
            slope = (curve[..., [end]] - curve[..., [inner]]) / (
                column.knots[end] - column.knots[inner]
            )
            onwards = slope * (column.knots[outside] - column.knots[end])
            change = curve[..., outside] - curve[..., [end]]
            curve[..., outside] += change.clip(onwards.clip(max=0), onwards.clip(min=0)) - change
    return curve


def _monotone(column: Column, curve: np.ndarray, sign: int) -> np.ndarray:
    """The nearest monotone curves. What lies beyond the rows has no say over them."""
    inside = np.flatnonzero(column.shares[:-1] > 1e-9)
    first, end = inside[0], inside[-1] + 1
    weights, rising = column.shares[first:end] + 1e-6, sign * curve
    for each in rising.reshape(-1, curve.shape[-1]):
        ends = each[[first, end - 1]]
        each[first:end] = isotonic_regression(each[first:end], weights=weights).x
        each[:first] = (
            np.minimum.accumulate((each[:first] - ends[0]).clip(max=0)[::-1])[::-1] + each[first]
        )
        each[end:-1] = np.maximum.accumulate((each[end:-1] - ends[1]).clip(min=0)) + each[end - 1]
    return sign * rising
