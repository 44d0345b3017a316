"""Evaluating any kernel on any number of points without compiling for either."""

from functools import cache, partial, reduce
from itertools import product
from operator import mul
from typing import Any

import jax
import numpy as np
import pandas as pd
from jaxtyping import Array

from jaxcure.kernels.algebra import terms
from jaxcure.kernels.atoms import WN, C
from jaxcure.kernels.base import Atom, Kernel, Separable, Stationary
from jaxcure.numerics.devices import kept_on_cpu
from jaxcure.numerics.forks import refuse_if_forked
from jaxcure.numerics.precision import in_float64

_CHUNK = 4096
_TILE = 144


class OnHost(Kernel):
    """`kernel` on NumPy arrays in float64. One small program compiles for each class of atom.

    The GP functions follow their kernel's arrays, so `condition(OnHost(k), x, y)` is NumPy too.
    """

    kernel: Kernel

    @in_float64
    def between(self, a: Any, b: Any, same: Any) -> np.ndarray:
        refuse_if_forked()
        total = np.zeros(np.broadcast_shapes(a.shape[:-1], b.shape[:-1]))
        is_matrix = total.ndim == 2 and a.shape[1] == b.shape[0] == 1

        @cache
        def lags(column: int) -> tuple[np.ndarray, np.ndarray] | None:
            return _repeated_distances(a[..., column], b[..., column]) if is_matrix else None

        def evaluate(atom: Atom) -> Any:
            left, right = a[..., atom.column], b[..., atom.column]
            if isinstance(atom, C | WN):
                return atom.scale**2 * (same if isinstance(atom, WN) else 1.0)
            if isinstance(atom, Separable):
                return _in_chunks(_envelope, atom, left) * _in_chunks(_envelope, atom, right)
            if isinstance(atom, Stationary) and (table := lags(atom.column)):
                return _in_chunks(_formula, atom, table[0], 0.0, False)[table[1]]
            if is_matrix:
                return _in_tiles(atom, left[:, 0], right[0], np.broadcast_to(same, total.shape))
            return _in_chunks(_formula, atom, left, right, same)

        with kept_on_cpu():
            for term in terms(self.kernel):
                total += reduce(mul, map(evaluate, term))
        return total


def _repeated_distances(
    left: np.ndarray, right: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """The distinct distances and each pair's place among them, if a sample shows many repeats."""
    sample = np.abs(left[:16] - right)
    if 2 * len(pd.unique(sample.ravel())) > sample.size:
        return None
    index, distinct = pd.factorize(np.abs(left - right).ravel())
    return distinct, index.reshape(len(left), right.size)


def _in_tiles(atom: Atom, left: np.ndarray, right: np.ndarray, same: np.ndarray) -> np.ndarray:
    values, (rows, columns) = np.array(jax.tree.leaves(atom), float), same.shape
    left, right, same = (np.pad(v, [(0, -n % _TILE) for n in v.shape]) for v in (left, right, same))
    matrix = np.empty(same.shape)
    for i, j in product(range(0, rows, _TILE), range(0, columns, _TILE)):
        down, across = slice(i, i + _TILE), slice(j, j + _TILE)
        arrays = left[down, None], right[None, across], same[down, across]
        matrix[down, across] = _formula(type(atom), values, arrays)
    return matrix[:rows, :columns]


def _in_chunks(function: Any, atom: Atom, *arrays: Any) -> np.ndarray:
    broadcast = np.broadcast_arrays(*arrays)
    size = broadcast[0].size
    padded = np.zeros((len(arrays), size + -size % _CHUNK))
    for row, array in zip(padded, broadcast, strict=True):
        row[:size] = array.ravel()
    values = np.array(jax.tree.leaves(atom), float)
    chunks = [
        function(type(atom), values, padded[:, start : start + _CHUNK])
        for start in range(0, size, _CHUNK)
    ]
    return np.concatenate([np.empty(0), *chunks])[:size].reshape(broadcast[0].shape)


@partial(jax.jit, static_argnums=0)
def _formula(kind: type[Atom], values: Array, arrays: Any) -> Array:
    a, b, same = arrays
    return kind.from_vector(values).between(a[..., None], b[..., None], same > 0)


@partial(jax.jit, static_argnums=0)
def _envelope(kind: type[Separable], values: Array, arrays: Array) -> Array:
    atom = kind.from_vector(values)
    return atom.scale * atom.envelope(arrays[0])
