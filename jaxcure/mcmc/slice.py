"""Slice sampling inside a box, by shrinkage from the whole box (Neal 2003, sections 4.2 and 5.1).

A step that finds no point of the slice within its budget stays put, which keeps it reversible.
"""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

LogDensity = Callable[[Array], Array]

_BITS = 21


class SliceInfo(NamedTuple):
    """Whether the step found a new point: one flag, or one for each independent coordinate."""

    moved: Array


def slice_independent(
    key: Array,
    log_density: LogDensity,
    position: Array,
    lower: ArrayLike,
    upper: ArrayLike,
    shrinks: int = 12,
) -> tuple[Array, SliceInfo]:
    """Update every element of `position`, each under its own density.

    `log_density` maps `position` to an array of the same shape, element by element. Where a trial
    lands depends only on where the rejected ones did, so all are laid out before any is evaluated.
    """
    uniforms = _uniforms(key, shrinks + 1, position)
    level = log_density(position) + jnp.log(uniforms[0])

    def propose(box: tuple[Array, Array], uniform: Array) -> tuple[tuple[Array, Array], Array]:
        trial = box[0] + uniform * (box[1] - box[0])
        return _shrink(box, trial, position), trial

    _, trials = jax.lax.scan(propose, _box(lower, upper, position), uniforms[1:])

    def keep_earliest(found: Array, trial: Array) -> tuple[Array, None]:
        return jnp.where(log_density(trial) > level, trial, found), None

    found, _ = jax.lax.scan(keep_earliest, position, trials, reverse=True)
    return found, SliceInfo(found != position)


def slice_joint(
    key: Array,
    log_density: LogDensity,
    position: Array,
    lower: ArrayLike,
    upper: ArrayLike,
    shrinks: int = 24,
) -> tuple[Array, SliceInfo]:
    """Update all of `position` together under one scalar `log_density`, evaluating it as needed."""
    uniforms = _uniforms(key, shrinks + 1, position)
    level = log_density(position) + jnp.log(uniforms.ravel()[0])

    def attempt(state: tuple) -> tuple:
        count, box, _, _ = state
        trial = box[0] + uniforms[count + 1] * (box[1] - box[0])
        return count + 1, _shrink(box, trial, position), trial, log_density(trial) > level

    def searching(state: tuple) -> Array:
        return (state[0] < shrinks) & ~state[3]

    start = (0, _box(lower, upper, position), position, jnp.array(False))
    _, _, trial, inside = jax.lax.while_loop(searching, attempt, start)
    return jnp.where(inside, trial, position), SliceInfo(inside)


def _shrink(box: tuple[Array, Array], rejected: Array, position: Array) -> tuple[Array, Array]:
    below = rejected < position
    return jnp.where(below, rejected, box[0]), jnp.where(below, box[1], rejected)


def _box(lower: ArrayLike, upper: ArrayLike, like: Array) -> tuple[Array, Array]:
    return jnp.full_like(like, lower), jnp.full_like(like, upper)


def _uniforms(key: Array, count: int, like: Array) -> Array:
    """`count` arrays of uniforms in (0, 1), shaped as `like`.

    Random bits are most of a step's cost, so a 64-bit word is cut into three numbers of 21 bits.
    """
    word = jax.dtypes.canonicalize_dtype(jnp.uint64)
    shifts = range(0, 8 * word.itemsize - _BITS, _BITS)
    keys = jax.random.split(key, -(-count // len(shifts)))
    # Row by row, or XLA would spend longer sharing the job between threads than doing it.
    words = jax.lax.map(lambda key: jax.random.bits(key, like.shape, word), keys)
    cuts = jnp.concatenate([words >> shift for shift in shifts])[:count] & (2**_BITS - 1)
    return (cuts.astype(jnp.int32).astype(like.dtype) + 0.5) / 2**_BITS
