"""Loops in array code that runs on NumPy as well as under `jit`."""

from collections.abc import Callable
from typing import Any, TypeVar

import jax
import numpy as np

State = TypeVar("State")


def fold(step: Callable[..., State], state: State, *sequences: Any) -> State:
    """`state = step(state, *row)` for each row of the sequences."""
    if not all(isinstance(leaf, np.ndarray | np.generic) for leaf in jax.tree.leaves(state)):
        return jax.lax.scan(lambda state, row: (step(state, *row), None), state, sequences)[0]
    for row in zip(*sequences, strict=True):
        state = step(state, *row)
    return state
