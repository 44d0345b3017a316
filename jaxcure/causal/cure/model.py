"""The single-output GP-LVM (Eqs. 1 and 3), in a low-rank form whose cost is linear in N.

On [0, 1], with a lengthscale bounded below, a draw from the squared-exponential prior is a
polynomial to rounding error: f(x) = powers(x) · σf · factor(ℓ) · z with z standard normal.
Everything here needs float64.
"""

from functools import cache
from math import ceil
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxcure.causal.settings import Prior
from jaxcure.gp.inference.basis import Weights

_LENGTHSCALES = 96
_STRIDE = 8


class Theta(NamedTuple):
    """θ = (ℓ, σf, σn)."""

    lengthscale: Array
    scale: Array
    noise: Array


class Moments(NamedTuple):
    """All that the likelihood needs of the data, with P = powers(x): PᵀP, Pᵀy, yᵀy and N."""

    gram: Array
    projection: Array
    energy: Array
    rows: Array


class CurvePosterior(NamedTuple):
    """f's coefficients are factor · cholesky⁻ᵀ · (centre + standard normal)."""

    factor: Array
    cholesky: Array
    centre: Array


@cache
def kernel_factors(prior: Prior) -> tuple[np.ndarray, np.ndarray]:
    """A geometric grid of lengthscales, and factor(ℓ) for each: (lengthscale, power, mode)."""
    shortest = prior.lengthscale[0]
    degree, rank = ceil(16 + 1.6 / shortest), ceil(8 + 1.6 / shortest)
    lengthscales = np.geomspace(*prior.lengthscale, _LENGTHSCALES)
    nodes = np.cos(np.pi * (np.arange(degree) + 0.5) / degree)
    distances = (nodes[:, None] - nodes) / 2
    variances, modes = np.linalg.eigh(np.exp(-((distances / lengthscales[:, None, None]) ** 2) / 2))
    at_nodes = (modes * np.sqrt(variances.clip(0))[:, None])[..., -rank:]
    return lengthscales, np.linalg.solve(np.vander(nodes, increasing=True), at_nodes)


def powers(x: Array, count: int, stride: int = 1) -> Array:
    """(2x - 1)^(stride · k) for k below `count`, along a new first axis, by repeated squaring."""
    exponents = np.arange(count).reshape(-1, *[1] * x.ndim)
    square, product = (2 * x - 1) ** stride, jnp.ones((), x.dtype)
    for bit in range((count - 1).bit_length()):
        product *= jnp.where(exponents >> bit & 1 == 1, square, 1)
        square = square * square  # not in place: JAX may still be reading a NumPy array
    return product


def curve(coefficients: Array, x: Array) -> Array:
    """f(x) by Estrin's scheme, whose short dependency chains keep a processor busy."""
    terms, power = list(coefficients), 2 * x - 1
    while len(terms) > 1:
        paired = [low + power * high for low, high in zip(terms[::2], terms[1::2], strict=False)]
        terms, power = paired + terms[2 * len(paired) :], power * power
    return terms[0]


def moments(prior: Prior, x: Array, y: Array, mask: Array | None = None) -> Moments:
    """PᵀP depends only on sums of powers. Rows where `mask` is 0 are padding."""
    mask = jnp.ones_like(y) if mask is None else mask
    count = kernel_factors(prior)[1].shape[1]
    # Every power is a low one times a power of the stride, so one small product gives all sums.
    strides = powers(x, ceil(2 * count / _STRIDE), _STRIDE) * mask
    both = jnp.concatenate([strides, strides * y]) @ powers(x, _STRIDE).T
    sums, projection = both.reshape(2, -1)
    gram = sums[np.add.outer(np.arange(count), np.arange(count))]
    return Moments(gram, projection[:count], (mask * y) @ y, sums[0])


def curve_posterior(prior: Prior, theta: Theta, data: Moments) -> CurvePosterior:
    """The Gaussian posterior of f given x, y and θ. ℓ is rounded to the nearest of the grid."""
    lengthscales, factors = kernel_factors(prior)
    steps = jnp.log(theta.lengthscale / lengthscales[0]) / np.log(lengthscales[1] / lengthscales[0])
    factor = theta.scale * jnp.asarray(factors)[jnp.round(steps).astype(jnp.uint32)]
    weights = Weights.of(factor.T @ data.gram @ factor, data.projection @ factor, theta.noise)
    return CurvePosterior(factor, *weights)


def log_likelihood(prior: Prior, theta: Theta, data: Moments) -> Array:
    """Eq. 1: log N(y; 0, K + σn² I)."""
    _, cholesky, centre = curve_posterior(prior, theta, data)
    return Weights(cholesky, centre).log_evidence(data.energy, data.rows, theta.noise)


def log_posterior(prior: Prior, x: Array, theta: Theta, y: Array) -> Array:
    """Eq. 3: log p(x, θ | y) up to a constant, under uniform priors on x and θ."""
    inside = ((x >= 0) & (x <= 1)).all()
    for value, (low, high) in zip(
        theta, (prior.lengthscale, prior.scale, prior.noise), strict=True
    ):
        inside &= (value >= low) & (value <= high)
    return jnp.where(inside, log_likelihood(prior, theta, moments(prior, x, y)), -jnp.inf)


def fit_theta(prior: Prior, x: np.ndarray, y: np.ndarray) -> Theta:
    """θ* = argmax p(y | x, θ) inside the prior's bounds.

    The search is exhaustive over ℓ and σf/σn, with σn in closed form, so it has no local optima.
    """
    lengthscales, factors = (table[::3] for table in kernel_factors(prior))
    basis = np.vander(2 * x - 1, factors.shape[1], increasing=True)
    strengths, modes = np.linalg.eigh(factors.mT @ (basis.T @ basis) @ factors)
    loadings = y @ basis @ (factors @ modes)

    (scale_low, scale_high), (noise_low, noise_high) = prior.scale, prior.noise
    ratios = np.geomspace(scale_low / noise_high, scale_high / noise_low, 64)[:, None]
    dampings = 1 + ratios[..., None] ** 2 * strengths.clip(0)
    misfits = (y @ y - ratios**2 * (loadings**2 / dampings).sum(axis=-1)).clip(0)
    noises = np.sqrt(misfits / len(y)).clip(scale_low / ratios, scale_high / ratios)
    noises = noises.clip(*prior.noise)
    costs = misfits / noises**2 + 2 * len(y) * np.log(noises) + np.log(dampings).sum(axis=-1)
    ratio, length = np.unravel_index(costs.argmin(), costs.shape)
    noise = noises[ratio, length]
    return Theta(lengthscales[length], np.clip(ratios[ratio, 0] * noise, *prior.scale), noise)
