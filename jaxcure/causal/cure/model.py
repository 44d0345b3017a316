"""CURE's GP-LVM, and its maximum-likelihood θ. Everything here needs float64."""

from functools import lru_cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxcure.causal.settings import SWEEPS_PER_CYCLE, Prior
from jaxcure.gp.latent import GPLVM, Latent
from jaxcure.gp.latent.polynomials import Polynomials
from jaxcure.kernels import Role
from jaxcure.numerics.precision import in_float64

_ROUNDS, _TRIALS = 8, 128


class Theta(NamedTuple):
    """θ = (ℓ, σf, σn), under the paper's kernel."""

    lengthscale: Array
    scale: Array
    noise: Array


@lru_cache(32)
def model_of(prior: Prior, kernel: str | None = None) -> GPLVM:
    """Without a kernel, it is the paper's squared exponential."""
    if kernel is None:
        return GPLVM(
            Polynomials(prior.lengthscale, prior.scale), prior.noise, sweeps=SWEEPS_PER_CYCLE
        )
    return GPLVM.of(kernel, {Role.LENGTH: prior.lengthscale, Role.SCALE: prior.scale}, prior.noise)


def log_posterior(prior: Prior, x: Array, theta: Theta, y: Array) -> Array:
    """Eq. 3: log p(x, θ | y) up to a constant, under uniform priors on x and θ."""
    return model_of(prior).log_posterior(Latent(x, theta), y)


def cycle(key: Array, prior: Prior, state: Latent, y: Array, mask: Array) -> Latent:
    """One step of the paper's model."""
    return model_of(prior).step(key, state, y, mask)


def best_theta(model: GPLVM, x: np.ndarray, y: np.ndarray) -> tuple[Any, ...]:
    if isinstance(curves := model.curves, Polynomials):
        return fit_theta(Prior(curves.lengthscale, curves.scale, model.noise), x, y)
    data = in_float64(_moments)(model, x, y)
    return tuple(np.asarray(in_float64(_searched)(model, data)))


@partial(jax.jit, static_argnums=0)
def _moments(model: GPLVM, x: Array, y: Array) -> Any:
    return model.curves.moments(x, y, jnp.ones_like(y))


@partial(jax.jit, static_argnums=0)
def _searched(model: GPLVM, data: Any) -> Array:
    """Fixed random trials in a box that closes in on the best."""
    lower, upper = model.bounds
    offsets = np.random.default_rng(0).uniform(-1, 1, (_ROUNDS, _TRIALS, len(lower)))
    offsets *= (upper - lower) / 2 * 0.55 ** np.arange(_ROUNDS)[:, None, None]
    offsets[:, 0] = 0

    def score(theta: Array) -> Array:
        return model.log_likelihood(model.curves.factor(theta[:-1]), theta[-1], data)

    def close_in(best: Array, own: Array) -> tuple[Array, None]:
        trials = jnp.clip(best + own, lower, upper)
        return trials[jnp.nanargmax(jax.lax.map(score, trials))], None

    return jax.lax.scan(close_in, jnp.asarray((lower + upper) / 2), jnp.asarray(offsets))[0]


def fit_theta(prior: Prior, x: np.ndarray, y: np.ndarray) -> Theta:
    """θ* = argmax p(y | x, θ) inside the prior's bounds.

    The search is exhaustive over ℓ and σf/σn, with σn in closed form, so it has no local optima.
    """
    lengthscales, factors = (table[::3] for table in model_of(prior).curves.table)  # type: ignore[attr-defined]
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
