"""Evaluating any kernel on any number of points without compiling for either."""

import math
from functools import partial
from typing import Any

import jax
import numpy as np
import pandas as pd
from jaxtyping import Array

from jaxcure.kernels.algebra import terms
from jaxcure.kernels.atoms import WN, C
from jaxcure.kernels.base import Atom, Kernel, Separable, Stationary
from jaxcure.numerics.precision import in_float64

_CHUNK = 4096


class OnHost(Kernel):
    """`kernel` on NumPy arrays in float64. One small program compiles for each class of atom.

    The GP functions follow their kernel's arrays, so `condition(OnHost(k), x, y)` is NumPy too.
    """

    kernel: Kernel

    @in_float64
    def between(self, a: Any, b: Any, same: Any) -> np.ndarray:
        total = np.zeros(np.broadcast_shapes(a.shape[:-1], b.shape[:-1]))
        lags: dict[int, tuple[np.ndarray, np.ndarray]] = {}

        def evaluate(atom: Atom) -> Any:
            left, right = a[..., atom.column], b[..., atom.column]
            if isinstance(atom, C | WN):
                return atom.scale**2 * (same if isinstance(atom, WN) else 1.0)
            if isinstance(atom, Separable):
                return _in_chunks(_envelope, atom, left) * _in_chunks(_envelope, atom, right)
            if isinstance(atom, Stationary):
                if atom.column not in lags:
                    lags[atom.column] = _distinct(np.abs(left - right))
                distances, index = lags[atom.column]
                return _in_chunks(_formula, atom, distances, 0.0, False)[index]
            return _in_chunks(_formula, atom, left, right, same)

        for term in terms(self.kernel):
            total += math.prod(map(evaluate, term))
        return total


def _distinct(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    index, distinct = pd.factorize(values.ravel())
    return distinct, index.reshape(values.shape)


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
def _formula(kind: type[Atom], values: Array, arrays: Array) -> Array:
    a, b, same = arrays
    return kind.from_vector(values).between(a[:, None], b[:, None], same > 0)


@partial(jax.jit, static_argnums=0)
def _envelope(kind: type[Separable], values: Array, arrays: Array) -> Array:
    atom = kind.from_vector(values)
    return atom.scale * atom.envelope(arrays[0])
