"""Running a GP-LVM's chains."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxcure.errors import InputError
from jaxcure.gp.latent.model import GPLVM, Latent
from jaxcure.mcmc import diagnose
from jaxcure.numerics.batching import map_batched
from jaxcure.numerics.precision import in_float64

MAX_VALUES = 100_000_000


class Draws(NamedTuple):
    x: np.ndarray
    """(chains, draws, N). Unless a prior tells them apart, x and 1 − x are equally probable."""
    parameters: dict[str, np.ndarray]
    """(chains, draws), by name."""
    diagnostics: dict[str, dict[str, float | None]]
    """Split R-hat and effective sample size, of each parameter and of the spread of x."""
    mismatch: float
    """Between the basis and the kernel: the largest error in a covariance, over the variance."""


@in_float64
def draw_chains(
    model: GPLVM,
    y: Any,
    draws: int = 200,
    *,
    chains: int = 4,
    burn_in: int = 500,
    thin: int = 5,
    seed: int = 0,
) -> Draws:
    """Draws from the posterior given y, which is (N,) or (N, outputs) and has a prior mean of zero.

    `burn_in` and `thin` count steps. Chains run one to a core on a CPU, and together on a GPU.
    """
    y = np.asarray(y, float)
    if y.ndim not in (1, 2) or len(y) < 2 or not np.isfinite(y).all():
        raise InputError("y must be a vector or a matrix of two or more rows, without gaps")
    if min(draws - 3, chains, burn_in + 1, thin) < 1 or draws * chains * len(y) > MAX_VALUES:
        raise InputError(
            f"give at least 4 draws, a chain and a step, and at most {MAX_VALUES:,} values in all"
        )
    seeds = [(each,) for each in np.random.SeedSequence(seed).generate_state(chains)]
    shared = model.start(y), y, np.array([burn_in, thin])
    found = list(map_batched(_chain_under(model, draws), seeds, shared=shared))
    x, theta = (
        np.stack([each.x for each in found]),
        np.stack([each.theta for each in found], axis=1),
    )
    parameters = dict(zip(model.names, theta, strict=True))
    traced = parameters | {"spread of x": x.std(axis=-1)}
    return Draws(
        x, parameters, {name: diagnose(own) for name, own in traced.items()}, model.curves.mismatch
    )


def _chain(model: GPLVM, draws: int, start: Latent, y: Array, steps: Array, seed: Array) -> Latent:
    def draw(state: Latent, number: Array) -> tuple[Latent, Latent]:
        key = jax.random.fold_in(jax.random.key(seed), number)
        count = steps[1] + steps[0] * (number == 0)
        state = jax.lax.fori_loop(
            0, count, lambda i, own: model.step(jax.random.fold_in(key, i), own, y), state
        )
        return state, state

    return jax.lax.scan(draw, start, jnp.arange(draws))[1]


@lru_cache(16)
def _chain_under(model: GPLVM, draws: int) -> Callable[..., Latent]:
    return partial(_chain, model, draws)
