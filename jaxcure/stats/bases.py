"""Functions of columns, one to a row of the result, and least squares on them."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from jaxcure.data.scaling import standardise
from jaxcure.stats.smoothing import spline_basis

_HEAVY_TAILS = 10.0  # kurtosis
_ROWS_PER_FUNCTION = 4
_MOST_FUNCTIONS = 400


class Variable(NamedTuple):
    """A complete column: standardised numbers or, if `is_nominal`, codes without an order."""

    values: np.ndarray
    is_nominal: bool = False


def rank_waves(values: np.ndarray, count: int) -> np.ndarray:
    """Cosines of the rank, orthonormal but for ties, which share their average. The first rises."""
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    edges = np.concatenate([[0], counts.cumsum()]) / len(values)
    frequencies = np.pi * np.arange(1, count + 1)[:, None]
    integrals = -np.sqrt(2) * np.sin(frequencies * edges) / frequencies
    return (np.diff(integrals) / np.diff(edges))[:, level]


def normal_scores(values: np.ndarray) -> np.ndarray:
    """Standardised Gaussian quantiles of the rank. Ties share their middle one."""
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    return standardise(ndtri((counts.cumsum() - counts / 2) / len(values))[level])


def indicators(codes: np.ndarray, most: int = _MOST_FUNCTIONS) -> np.ndarray:
    """Standardised flags for the commonest levels. At least one level is left over."""
    levels, counts = np.unique(codes, return_counts=True)
    common = levels[np.argsort(-counts, kind="stable")[: min(most, max(1, len(levels) - 1))]]
    return np.array([standardise(1.0 * (codes == level)) for level in common])


def tamed(values: np.ndarray) -> np.ndarray:
    """A standardised column, with its tails drawn in if they would dominate a sum of squares."""
    if np.mean((values * values) ** 2) < _HEAVY_TAILS:
        return values
    centred = values - np.median(values)
    return standardise(np.arcsinh(centred / (np.median(np.abs(centred[centred != 0])) + 1e-12)))


def curves(variable: Variable, count: int) -> np.ndarray:
    """A line and then ever finer bends, or a flag for each category."""
    if variable.is_nominal:
        return indicators(variable.values)
    return spline_basis(variable.values)[: max(1, min(count, len(np.unique(variable.values)) - 1))]


def adjustment_basis(variables: Sequence[Variable], rows: int) -> np.ndarray:
    """Each variable's curves, then products of two, as many as `rows` rows can bear."""
    room = min(rows // _ROWS_PER_FUNCTION, _MOST_FUNCTIONS)
    count = min(round(rows**0.45), room // len(variables))
    blocks = [curves(variable, count) for variable in variables]
    room -= sum(map(len, blocks))
    for order in (5, 3, 2, 1):
        heads = [
            block[: 6 * order if variable.is_nominal else order]
            for variable, block in zip(variables, blocks, strict=True)
        ]
        if sum(len(a) * len(b) for a, b in combinations(heads, 2)) <= room / 2:
            blocks += [(a[:, None] * b).reshape(-1, a.shape[1]) for a, b in combinations(heads, 2)]
            break
    return np.vstack(blocks)


def span(basis: np.ndarray) -> np.ndarray:
    """Centred orthonormal functions with the same span. Each has a mean square of one."""
    centred = basis - basis.mean(axis=1, keepdims=True)
    sizes = np.sqrt(np.mean(centred**2, axis=1, keepdims=True))
    centred = (centred / np.maximum(sizes, 1e-9))[sizes[:, 0] > 1e-9]
    strengths, rotation = np.linalg.eigh(centred @ centred.T / basis.shape[1])
    kept = strengths > 1e-9
    return (rotation[:, kept] / np.sqrt(strengths[kept])).T @ centred


def without(targets: np.ndarray, orthonormal: np.ndarray) -> np.ndarray:
    """The residuals of least squares on a constant and a `span`."""
    centred = targets - targets.mean(axis=-1, keepdims=True)
    return centred - (centred @ orthonormal.T / targets.shape[-1]) @ orthonormal


def orthonormalised(functions: np.ndarray, least: float) -> np.ndarray:
    """Gram-Schmidt, in order. A later function is dropped if under `least` of it is new."""
    kept = functions[:0]
    for function in functions:
        new = without(function, kept)
        if (size := np.mean(new * new)) > (least if len(kept) else 1e-9):
            kept = np.vstack([kept, new / np.sqrt(size)])
    return kept


def group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The mean along the last axis for each group. Groups are numbered from 0, without gaps."""
    sizes = np.bincount(groups)
    means = [np.bincount(groups, row) / sizes for row in np.atleast_2d(values)]
    return np.reshape(means, (*values.shape[:-1], len(sizes)))
