"""The terms that one variable may contribute, from the atoms of the kernel language."""

from collections.abc import Iterator
from functools import cache, lru_cache

import numpy as np

from jaxcure.gp.expansion import expand
from jaxcure.gp.host import OnHost
from jaxcure.gp.regression.blocks import Factor
from jaxcure.gp.regression.columns import Column
from jaxcure.kernels import SE, Cat, Kernel, Lin, Matern12, Matern32, Per

SMOOTH, CURVED, ROUGH, CYCLE = SE(0.35), Matern32(0.2), Matern12(0.5), Per(1.0, 0.7)
SHARP_CYCLE = Per(1.0, 0.15)
MOST_LEVELS = 200
"""Categories that get functions of their own."""
_MOST_REMEMBERED = 512
_NEGLIGIBLE = 1e-7
_DISTANCES = np.linspace(0, 1.5, 31)


def own_factors(variable: int, column: Column, rows: int) -> tuple[tuple[str, Factor], ...]:
    """Each with the name of its family."""
    return _remembered(variable, column, _rank(rows))


@lru_cache(_MOST_REMEMBERED)
def _remembered(variable: int, column: Column, rank: int) -> tuple[tuple[str, Factor], ...]:
    """Many regressions share a table's columns."""
    return tuple(_own_factors(variable, column, rank))


def _own_factors(variable: int, column: Column, rank: int) -> Iterator[tuple[str, Factor]]:
    if column.is_categorical:
        yield "line" if column.occupied <= 2 else "levels", levels(variable, column)
        return
    if column.period:
        yield "cycle", curve(variable, column, CYCLE, 12, column.positions)
        yield "rough", curve(variable, column, SHARP_CYCLE, 24, column.positions)
        return
    if column.shares[-1]:
        yield "gaps", _indicators(variable, column, np.array([len(column.shares) - 1]))
    yield "line", line(variable, column, column.knots)
    if column.occupied > 2:
        if (
            np.corrcoef(*np.c_[column.knots, column.positions][column.shares[:-1] > 0].T)[0, 1]
            < 0.995
        ):
            yield "line", line(variable, column, column.positions)
        yield "smooth", curve(variable, column, SMOOTH, 6, column.positions)
        yield "rough", curve(variable, column, ROUGH, rank, column.ranks)
    if column.occupied > 6:
        yield "curved", curve(variable, column, CURVED, 14, column.positions)


@lru_cache(_MOST_REMEMBERED)
def pairing_factors(variable: int, column: Column) -> list[Factor]:
    """What a variable brings to a straight, a smooth and a rough interaction."""
    if column.is_categorical:
        return [levels(variable, column, 24)] * 3
    if column.period:
        return [curve(variable, column, CYCLE, 12, column.positions)] * 3
    straight = line(variable, column, column.positions)
    if column.occupied <= 2:
        return [straight] * 3
    smooth = curve(variable, column, SMOOTH, 7, column.positions)
    return [straight, smooth, curve(variable, column, ROUGH, 20, column.ranks)]


def line(variable: int, column: Column, scale: np.ndarray) -> Factor:
    table = column.centred(scale[:, None])
    table /= np.sqrt(column.shares @ table**2) or 1
    return _factor(variable, column, Lin(), table, np.zeros(len(table)))


def curve(variable: int, column: Column, kernel: Kernel, rank: int, scale: np.ndarray) -> Factor:
    expansion = expand(kernel, rank)
    beyond = np.abs(column.positions - column.positions.clip(0, 1))
    forgotten = np.interp(beyond, _DISTANCES, _forgetting(kernel)) * expansion.scale**2
    table = column.centred(expansion(scale))
    return _factor(variable, column, kernel, table, np.r_[forgotten, 0])


def levels(variable: int, column: Column, most: int = MOST_LEVELS) -> Factor:
    commonest = np.argsort(-column.shares, kind="stable")[:most]
    return _indicators(variable, column, commonest[column.shares[commonest] > 0])


def _indicators(variable: int, column: Column, cells: np.ndarray) -> Factor:
    table = np.zeros((len(column.shares), len(cells)))
    table[cells, np.arange(len(cells))] = 2**0.5 if len(cells) <= 2 else 1
    has_none = column.is_categorical & ~table.any(axis=1)
    table = _reduced(column, table - column.shares @ table)[0]
    return Factor(variable, str(Cat()), table, np.asarray(has_none, float))


def _factor(
    variable: int, column: Column, kernel: Kernel, table: np.ndarray, leftover: np.ndarray
) -> Factor:
    table, dropped = _reduced(column, table)
    return Factor(variable, str(kernel), table, leftover + dropped)


def _reduced(column: Column, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Without the combinations that vanish at every row, and the variance that those had."""
    variances, turn = np.linalg.eigh(table.T @ (column.shares[:, None] * table))
    turned, is_kept = table @ turn[:, ::-1], variances[::-1] > _NEGLIGIBLE * variances[-1]
    is_kept[0] = True
    return turned[:, is_kept], (turned[:, ~is_kept] ** 2).sum(axis=1)


def _rank(rows: int) -> int:
    return int(np.clip(8 * round(rows ** (1 / 3) / 4), 16, 48))


@cache
def _forgetting(kernel: Kernel) -> np.ndarray:
    """The variance of a draw's change over each of `_DISTANCES`."""
    return 2 - 2 * OnHost(kernel)(np.zeros(1), _DISTANCES)[0]
