"""The literal sampler's own Markov chain, computed fast enough to measure how it mixes.

It takes the same slice step in each coordinate, on the same density. Only the arithmetic differs:
given the other rows, an input's density is the predictive one, which rank-one updates keep current.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxcure.causal.cure import Prior, fit_theta
from jaxcure.causal.cure.inverse import mirror_aligned
from jaxcure.causal.cure.model import model_of
from jaxcure.gp.latent import GPLVM
from jaxcure.mcmc import slice_joint
from jaxcure.numerics.batching import map_batched

THIN = 50


def sweep(model: GPLVM, key: Array, x: Array, theta: Array, y: Array) -> tuple[Array, Array]:
    keys, mask, noise = jax.random.split(key, len(x) + 3), jnp.ones_like(x), theta[-1]
    factor = model.curves.factor(theta[:-1])
    features = factor.T @ model.curves.basis(x)
    covariance = jnp.linalg.inv(jnp.eye(len(features)) + features @ features.T / noise**2)

    def conditioned(belief: tuple, x: Array, y: Array, variance: Array) -> tuple:
        """A negative variance takes the row out again."""
        (mean, covariance), row = belief, model.curves.basis(x) @ factor
        link = covariance @ row
        gain = link / (variance + row @ link)
        return mean + gain * (y - row @ mean), covariance - jnp.outer(gain, link)

    def move_input(belief: tuple, own: tuple) -> tuple[tuple, Array]:
        key, x, y = own
        mean, covariance = belief = conditioned(belief, x, y, -(noise**2))

        def log_density(x: Array) -> Array:
            row = model.curves.basis(x) @ factor
            variance = noise**2 + row @ covariance @ row
            return -((y - row @ mean) ** 2 / variance + jnp.log(variance)) / 2

        x = slice_joint(key, log_density, x, 0.0, 1.0, shrinks=20)[0]
        return conditioned(belief, x, y, noise**2), x

    belief = covariance @ features @ y / noise**2, covariance
    x = jax.lax.scan(move_input, belief, (keys[3:], x, y))[1]
    data = model.curves.moments(x, y, mask)
    for i in range(3):

        def log_density(value: Array, i: int = i, theta: Array = theta) -> Array:
            trial = theta.at[i].set(value)
            return model.log_likelihood(model.curves.factor(trial[:-1]), trial[-1], data)

        theta = theta.at[i].set(slice_joint(keys[i], log_density, theta[i], *model.bounds[:, i])[0])
    return x, theta


def distances(prior: Prior, x: np.ndarray, y: np.ndarray, sweeps: int, chains: int) -> np.ndarray:
    """The mirror-aligned RMS(x - x*) at every `THIN` sweeps of each chain."""
    model, start = model_of(prior), (x, np.array(fit_theta(prior, x, y)))

    def chain(seed: Array) -> Array:
        def draw(state: tuple, key: Array) -> tuple[tuple, Array]:
            state = jax.lax.fori_loop(
                0, THIN, lambda i, own: sweep(model, jax.random.fold_in(key, i), *own, y), state
            )
            return state, jnp.sqrt(jnp.mean((mirror_aligned(state[0], x, 1) - x) ** 2))

        keys = jax.random.split(jax.random.key(seed, impl="philox2x32"), sweeps // THIN)
        return jax.lax.scan(draw, start, keys)[1]

    return np.stack(list(map_batched(chain, [(seed,) for seed in range(chains)])))
