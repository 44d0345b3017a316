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


class Latent(NamedTuple):
    """A state of the chain."""

    x: Array
    theta: Theta


def cycle(key: Array, prior: Prior, state: Latent, y: Array, mask: Array) -> Latent:
    """One update of ℓ and σf, then `SWEEPS_PER_CYCLE` sweeps. `mask` is 0 for padding."""
    keys = jax.random.split(key, 1 + SWEEPS_PER_CYCLE)
    theta = update_kernel(keys[0], prior, state.theta, moments(prior, state.x, y, mask))

    def step(state: Latent, key: Array) -> tuple[Latent, None]:
        return sweep(key, prior, state, y, mask), None

    return jax.lax.scan(step, Latent(state.x, theta), keys[1:])[0]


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
        return -data.count * jnp.log(noise) - misfit / (2 * noise**2)

    return slice_independent(key, log_density, noise, *prior.noise, shrinks=20)[0]


def update_inputs(key: Array, x: Array, coefficients: Array, noise: Array, y: Array) -> Array:
    """Every xᵢ given f and σn."""

    def log_density(x: Array) -> Array:
        return (y - curve(coefficients, x)) ** 2 * (-0.5 / noise**2)

    return slice_independent(key, log_density, x, 0.0, 1.0)[0]
