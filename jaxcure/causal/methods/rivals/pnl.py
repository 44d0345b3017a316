"""The post-nonlinear model (Zhang and Hyvärinen 2009): g(y) = f(x) + noise, with g increasing.

Minimising the mutual information of x and the noise is maximum likelihood with a free noise
density, here a Gaussian mixture. HSIC then judges the noise, as it does for additive models.
"""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.scipy.special import logsumexp
from jax.scipy.stats import norm

from jaxcure.causal.methods.rivals.anm import price_dependence
from jaxcure.causal.methods.rivals.directions import average, compare_directions
from jaxcure.causal.methods.rivals.regression import fit_regression
from jaxcure.causal.pair import Pair
from jaxcure.causal.verdict import Evidence
from jaxcure.numerics.optimise import minimise

_KNOTS = np.array([0.0, 0.01, 0.04, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.96, 0.99, 1.0])
_MIXTURE_START = np.array([[0.0, 0.0, 0.0], [-0.5, 0.0, 0.5], [-0.1, -0.1, -0.1]])


def weigh(pairs: Sequence[Pair]) -> list[Evidence]:
    return compare_directions("pnl", price, pairs)


def price(x: Array, y: Array, mask: Array) -> dict[str, Array]:
    # Fitting twice lets the smoothness of f suit g(y) rather than y.
    warped = jax.lax.fori_loop(0, 2, lambda _, guess: _fit_warp(x, y, guess, mask), y)
    return price_dependence(x, fit_regression(x, warped, mask).residuals(warped), mask)


def _fit_warp(x: Array, y: Array, guess: Array, mask: Array) -> Array:
    """g(y), standardised. g' is positive and linear between knots at quantiles of y."""
    knots = jnp.nanquantile(jnp.where(mask > 0, y, jnp.nan), _KNOTS) + 1e-9 * _KNOTS
    widths = jnp.diff(knots)[:, None]
    along = ((y - knots[:-1, None]) / widths).clip(0, 1)
    ramps = jnp.vstack([jnp.ones_like(y), along, jnp.zeros_like(y)])
    hats = ramps[:-1] - ramps[1:]
    rising = widths * along**2 / 2
    areas = jnp.pad(rising, ((1, 0), (0, 0))) + jnp.pad(widths * along - rising, ((0, 1), (0, 0)))
    areas = (areas - average(areas, mask)[:, None]) * mask
    unexplained = jax.vmap(fit_regression(x, guess, mask).residuals)(areas)

    def surprise(parameters: Array) -> Array:
        log_slopes, mixture = jnp.split(parameters, [len(_KNOTS)])
        logits, means, log_widths = mixture.reshape(3, -1, 1)
        noise = jnp.exp(log_slopes) @ unexplained
        size = jnp.sqrt(average(noise**2, mask) + 1e-12)
        parts = norm.logpdf(noise / size, means, jnp.exp(log_widths)) + logits - logsumexp(logits)
        log_density = logsumexp(parts, axis=0) + jnp.log(jnp.exp(log_slopes) @ hats / size)
        roughness = jnp.sum(jnp.diff(log_slopes) ** 2) + jnp.sum(mixture**2) / 2
        return roughness - log_density @ mask

    start = jnp.concatenate([jnp.zeros(len(_KNOTS)), _MIXTURE_START.ravel()])
    warped = jnp.exp(minimise(surprise, start, 80, -8, 8, 0.01).position[: len(_KNOTS)]) @ areas
    return warped / jnp.sqrt(average(warped**2, mask) + 1e-24)
