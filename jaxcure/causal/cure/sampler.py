"""A blocked slice sampler for the posterior of Eq. 3.

Given the curve f, the latent inputs are independent, so all N of them move in one vector step.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.scipy.linalg import solve_triangular

from jaxcure.causal.cure.model import (
    Moments,
    Theta,
    curve,
    curve_posterior,
    log_likelihood,
    moments,
)
from jaxcure.causal.settings import SWEEPS_PER_CYCLE, Prior
from jaxcure.mcmc import slice_independent, slice_joint

_WARP_REACH = 6.0


class Latent(NamedTuple):
    """A state of the chain."""

    x: Array
    theta: Theta


def cycle(key: Array, prior: Prior, state: Latent, y: Array, mask: Array) -> Latent:
    """Update ℓ and σf, warp x, then run `SWEEPS_PER_CYCLE` sweeps. `mask` is 0 for padding."""
    keys = jax.random.split(key, 2 + SWEEPS_PER_CYCLE)
    data = moments(prior, state.x, y, mask)
    theta = update_kernel(keys[0], prior, state.theta, data)
    x = update_warp(keys[1], prior, Latent(state.x, theta), data, y, mask)

    def step(state: Latent, key: Array) -> tuple[Latent, None]:
        return sweep(key, prior, state, y, mask), None

    return jax.lax.scan(step, Latent(x, theta), keys[2:])[0]


def sweep(key: Array, prior: Prior, state: Latent, y: Array, mask: Array) -> Latent:
    """Draw f, then σn given f, then every input given both."""
    curve_key, noise_key, input_key = jax.random.split(key, 3)
    data = moments(prior, state.x, y, mask)
    coefficients = draw_curve(curve_key, prior, state.theta, data)
    noise = update_noise(noise_key, prior, state.theta.noise, coefficients, data)
    x = update_inputs(input_key, state.x, coefficients, noise, y)
    return Latent(x, state.theta._replace(noise=noise))


def update_kernel(key: Array, prior: Prior, theta: Theta, data: Moments) -> Theta:
    """ℓ and σf given x and σn, with f integrated out."""

    def log_density(kernel: Array) -> Array:
        return log_likelihood(prior, Theta(kernel[0], kernel[1], theta.noise), data)

    lower, upper = np.transpose([prior.lengthscale, prior.scale])
    kernel, _ = slice_joint(key, log_density, jnp.stack(theta[:2]), lower, upper)
    return Theta(kernel[0], kernel[1], theta.noise)


def update_warp(
    key: Array, prior: Prior, state: Latent, data: Moments, y: Array, mask: Array
) -> Array:
    """A Metropolis move of all inputs at once, with f integrated out so that it follows them.

    Without it, x and f pin each other down, and at low noise the chain barely moves.
    """
    pivot, size, threshold = jax.random.uniform(key, (3,), state.x.dtype)
    stretch = jnp.exp(_WARP_REACH * (2 * size - 1) / jnp.sqrt(data.rows))
    x, slopes = warp(state.x, pivot, stretch)
    before = log_likelihood(prior, state.theta, data)
    after = log_likelihood(prior, state.theta, moments(prior, x, y, mask)) + jnp.log(slopes) @ mask
    return jnp.where(jnp.log(threshold) < after - before, x, state.x)


def warp(x: Array, pivot: Array, stretch: Array) -> tuple[Array, Array]:
    """Stretch [0, 1] about `pivot`, keeping its ends. Also returns the derivative.

    Each side is a Möbius map, so 1 / stretch undoes it, which makes the move reversible.
    """
    end = jnp.where(x < pivot, 0, 1)
    damping = 1 + (stretch - 1) * (x - pivot) / (end - pivot)
    return pivot + stretch * (x - pivot) / damping, stretch / damping**2


def draw_curve(key: Array, prior: Prior, theta: Theta, data: Moments) -> Array:
    """The coefficients of f given x and θ."""
    factor, cholesky, centre = curve_posterior(prior, theta, data)
    normal = jax.random.normal(key, centre.shape, jnp.float32).astype(centre.dtype)
    return factor @ solve_triangular(cholesky, centre + normal, lower=True, trans="T")


def update_noise(
    key: Array, prior: Prior, noise: Array, coefficients: Array, data: Moments
) -> Array:
    """σn given f and x."""
    misfit = data.energy + coefficients @ (data.gram @ coefficients - 2 * data.projection)

    def log_density(noise: Array) -> Array:
        return -data.rows * jnp.log(noise) - misfit / (2 * noise**2)

    return slice_independent(key, log_density, noise, *prior.noise, shrinks=20)[0]


def update_inputs(key: Array, x: Array, coefficients: Array, noise: Array, y: Array) -> Array:
    """Every xᵢ given f and σn."""

    def log_density(x: Array) -> Array:
        return (y - curve(coefficients, x)) ** 2 * (-0.5 / noise**2)

    return slice_independent(key, log_density, x, 0.0, 1.0, shrinks=8)[0]
