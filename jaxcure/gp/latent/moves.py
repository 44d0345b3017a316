"""Proposals that move all the latent inputs at once. Each is undone by a draw as probable."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

_WARP_REACH = 6.0


class Proposal(NamedTuple):
    x: Array
    log_slopes: Array
    """Each input's share of the log Jacobian."""
    stretch: Array
    """Of the curves along x, on the whole."""


def warp(key: Array, x: Array, rows: Array) -> Proposal:
    """Stretch [0, 1] about a random pivot, keeping its ends.

    Each side is a Möbius map, which the inverse slope undoes.
    """
    pivot, size = jax.random.uniform(key, (2,), x.dtype)
    slope = jnp.exp(_WARP_REACH * (2 * size - 1) / jnp.sqrt(rows))
    end = jnp.where(x < pivot, 0, 1)
    damping = 1 + (slope - 1) * (x - pivot) / (end - pivot)
    return Proposal(
        pivot + slope * (x - pivot) / damping, jnp.log(slope / damping**2), jnp.ones_like(pivot)
    )


def fold(key: Array, x: Array) -> Proposal:
    """Fold [0, 1] at a random crease, or open it out by sending each input to a random side.

    A U-shaped curve and one arm of it give y the same distribution, and small steps take
    thousands of sweeps between the two. The map keeps uniform inputs uniform, so has no Jacobian.
    """
    uniforms = jax.random.uniform(key, (len(x) + 3,), jnp.float32).astype(x.dtype)
    crease, opens, from_top = (0.5 + uniforms[0]) / 2, uniforms[1] < 0.5, uniforms[2] < 0.5

    def turned(values: Array) -> Array:
        return jnp.where(from_top, 1 - values, values)

    arms = jnp.where(jnp.where(opens, uniforms[3:], x) < crease, -crease, 1 - crease)
    moved = jnp.where(opens, crease + arms * turned(x), turned((x - crease) / arms))
    return Proposal(moved, jnp.zeros_like(x), jnp.where(opens, 0.5, 2.0).astype(x.dtype))
