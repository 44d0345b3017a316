"""Blocks of basis functions. Each is a low-rank form of one term of the kernel language."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.sparse import csr_array

from jaxcure.gp.regression.columns import Column


class Variable(NamedTuple):
    """An input as blocks see it. A date may be seen several ways: as it is, and in each cycle."""

    input: int
    column: Column


class Rows:
    """Rows of inputs, with NaN for a missing cell, located among the cells of each variable."""

    def __init__(self, x: np.ndarray, variables: Sequence[Variable]) -> None:
        self.x, self.variables = x, variables
        self._located: dict[int, csr_array] = {}

    def __len__(self) -> int:
        return len(self.x)

    def take(self, rows: np.ndarray | slice) -> "Rows":
        return Rows(self.x[rows], self.variables)

    def at(self, x: np.ndarray) -> "Rows":
        return Rows(x, self.variables)

    def in_chunks(self, size: int) -> Iterator[tuple[slice, "Rows"]]:
        for start in range(0, len(self), size):
            place = slice(start, start + size)
            yield place, self.take(place) if len(self) > size else self

    def inputs(self, variables: Iterable[int]) -> tuple[int, ...]:
        return tuple(sorted({self.variables[each].input for each in variables}))

    def values(self, variable: int) -> np.ndarray:
        return self.x[:, self.variables[variable].input]

    def look_up(self, variable: int, table: np.ndarray) -> np.ndarray:
        """A function of a variable's cells, at each row."""
        if variable not in self._located:
            self._located[variable] = self.variables[variable].column.locate(self.values(variable))
        return self._located[variable] @ table


class Factor(msgspec.Struct, frozen=True, eq=False):
    """A kernel on one variable, as functions of its cells with a mean of zero over the rows."""

    variable: int
    kernel: str
    table: np.ndarray
    """(cells, functions)."""
    leftover: np.ndarray
    """The variance that the functions miss in each cell: beyond the rows, or unseen."""


class Block(msgspec.Struct, frozen=True, eq=False, tag_field="kind", dict=True):
    family: str
    """Blocks of a family are expected to be of like size."""

    @property
    def variables(self) -> tuple[int, ...]:
        raise NotImplementedError

    @property
    def size(self) -> int:
        raise NotImplementedError

    def features(self, rows: Rows) -> np.ndarray:
        """(rows, size), whose weights are independent with one variance."""
        raise NotImplementedError

    def leftover(self, rows: Rows, features: np.ndarray) -> np.ndarray:
        """The variance that `features` miss, for weights of variance 1."""
        return np.zeros(len(rows))

    def values(self, rows: Rows, weights: np.ndarray) -> np.ndarray:
        """From (..., size) to (..., rows)."""
        return weights @ self.features(rows).T


class Effect(Block, frozen=True, eq=False, tag="effect", dict=True):
    """One variable's own effect or, of two, what they do together beyond their own effects."""

    factors: tuple[Factor, ...]
    rank: int = 0
    """How many of a pair's products are kept."""

    @property
    def variables(self) -> tuple[int, ...]:
        return tuple(factor.variable for factor in self.factors)

    @property
    def size(self) -> int:
        sizes = [factor.table.shape[1] for factor in self.factors]
        return min(math.prod(sizes), self.rank) if self.rank else sizes[0]

    @cached_property
    def _products(self) -> tuple[np.ndarray, ...]:
        """The smoothest, where each factor's functions come smoothest first."""
        first, second = (np.arange(1, factor.table.shape[1] + 1) for factor in self.factors)
        order = np.argsort(np.outer(first, second), axis=None, kind="stable")[: self.rank]
        return np.unravel_index(order, (len(first), len(second)))

    def features(self, rows: Rows) -> np.ndarray:
        if not self.rank:
            return rows.look_up(self.factors[0].variable, self.factors[0].table)
        first, second = (
            rows.look_up(factor.variable, factor.table[:, own])
            for factor, own in zip(self.factors, self._products, strict=True)
        )
        return first * second

    def leftover(self, rows: Rows, features: np.ndarray) -> np.ndarray:
        return np.sum([rows.look_up(each.variable, each.leftover) for each in self.factors], axis=0)


class Levels(Block, frozen=True, eq=False, tag="levels", dict=True):
    """`Cat` for very many categories. Its functions are indicators, which are never written out."""

    variable: int
    count: int

    @property
    def variables(self) -> tuple[int, ...]:
        return (self.variable,)

    @property
    def size(self) -> int:
        return self.count

    def cells(self, rows: Rows) -> np.ndarray:
        return rows.variables[self.variable].column.cells(rows.values(self.variable))
