"""The least that a fit could cost: LAPACK's time for the matrices that it factorised."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pkgutil import resolve_name
from typing import Any
from unittest.mock import patch

import numpy as np


@contextmanager
def counting(function: str) -> Iterator[list[int]]:
    """List the size of each matrix that `function` factorises. JAX must compile inside this."""
    original, sizes = resolve_name(function), []

    def counted(matrix: Any, *arguments: Any, **options: Any) -> Any:
        size = len(matrix)
        if isinstance(matrix, np.ndarray):
            sizes.append(size)
        else:
            resolve_name("jax.debug.callback")(lambda: sizes.append(size))
        return original(matrix, *arguments, **options)

    with patch(function, counted):
        yield sizes


def floor_seconds(sizes: list[int]) -> float:
    return sum(count * _factor_and_invert(size) for size, count in Counter(sizes).items())


@cache
def _factor_and_invert(size: int) -> float:
    """The best of a few tries, on one core. A gradient of the evidence needs no less."""
    from scipy.linalg import lapack
    from threadpoolctl import threadpool_limits

    matrix, times = np.asfortranarray(np.eye(size) + 0.5), []
    with threadpool_limits(1):
        for _ in range(20):
            start = time.perf_counter()
            lapack.dpotri(lapack.dpotrf(matrix, lower=True)[0], lower=True, overwrite_c=True)
            times.append(time.perf_counter() - start)
    return min(times)
