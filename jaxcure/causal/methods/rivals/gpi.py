"""Gaussian process inference (Mooij et al. 2010): the direction with the shorter description.

The cause is a Gaussian mixture, priced by minimum message length. The effect is f(x, e) with e
standard normal and a GP prior on f. Here f is expanded in Hermite polynomials of e, so that each eᵢ
follows from f by Newton's method and only f's weights are optimised.
"""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.scipy.special import logsumexp
from jax.scipy.stats import norm

from jaxcure.causal.methods.rivals.directions import compare_directions
from jaxcure.causal.methods.rivals.regression import fit_regression
from jaxcure.causal.pair import Pair
from jaxcure.causal.verdict import Evidence
from jaxcure.numerics.optimise import minimise

_MOST_COMPONENTS = 6
_MODES = 32
_ORDERS = np.arange(4)[:, None]


def weigh(pairs: Sequence[Pair]) -> list[Evidence]:
    return compare_directions("gpi", price, pairs)


def price(x: Array, y: Array, mask: Array) -> dict[str, Array]:
    counts = jnp.arange(1, _MOST_COMPONENTS + 1)
    cause = jax.lax.map(lambda count: mixture_length(x, mask, count), counts).min() / mask.sum()
    mechanism = mechanism_length(x, y, mask) / mask.sum()
    return {"cost": cause + mechanism, "cause": cause, "mechanism": mechanism}


def mixture_length(x: Array, mask: Array, count: Array) -> Array:
    """The message length of x under `count` Gaussians fitted by EM (Figueiredo and Jain 2002)."""
    rows = mask.sum()
    rank = jnp.where(mask > 0, x, jnp.inf).argsort().argsort()
    start = jax.nn.one_hot(
        rank * count // rows.astype(int), _MOST_COMPONENTS, axis=0, dtype=x.dtype
    )

    def joint(shares: Array) -> Array:
        sizes = shares.sum(axis=1, keepdims=True) + 1e-300
        means = (shares @ x)[:, None] / sizes
        variances = (shares * (x - means) ** 2).sum(axis=1, keepdims=True) / sizes
        return jnp.log(sizes / rows) + norm.logpdf(x, means, jnp.sqrt(variances + 1e-4))

    shares = jax.lax.fori_loop(0, 60, lambda _, s: jax.nn.softmax(joint(s), axis=0) * mask, start)
    parameters = jnp.log(jnp.maximum(shares.sum(axis=1) / 12, 1)).sum()
    return (
        parameters + count * (jnp.log(rows / 12) + 3) / 2 - logsumexp(joint(shares), axis=0) @ mask
    )


def mechanism_length(x: Array, y: Array, mask: Array) -> Array:
    """-log p(y | x) by Laplace's method, starting from the additive-noise fit."""
    additive = fit_regression(x, y, mask)
    features, strengths = additive.features[-_MODES:], additive.strengths[-_MODES:]
    information = strengths / additive.noise**2
    constant = features @ mask / (strengths + 1e-3)
    start = jnp.zeros((len(_ORDERS), _MODES))
    start = start.at[:2].set([additive.weights(y)[-_MODES:], additive.noise * constant])
    typical = additive.noise / jnp.sqrt(strengths.sum() / mask.sum())

    def length(parameters: Array) -> Array:
        # The decay from one order to the next stands for the lengthscale in e. Steps are measured
        # in posterior deviations, which makes the problem well conditioned.
        variances = (typical * jnp.exp(parameters[0] / 10)) ** (2 * _ORDERS)
        steps = parameters[1:].reshape(start.shape)
        weights = start + steps / jnp.sqrt(information + 1 / variances)
        noise, slope = _invert(weights @ features + (_ORDERS == 1) * (1 - mask), y)
        fit = (norm.logpdf(noise) - jnp.log(slope + 0.02 * additive.noise)) @ mask
        return jnp.sum(weights**2 / variances + jnp.log1p(information * variances)) / 2 - fit

    return minimise(length, jnp.zeros(1 + start.size), 120, tolerance=0.01).value


def _invert(coefficients: Array, y: Array) -> tuple[Array, Array]:
    """The e with f(e) = y, and f'(e). NaN unless f rises through every such point."""

    def value_and_slope(c: Array, e: Array) -> tuple[Array, Array]:
        second, third = (e**2 - 1) / np.sqrt(2), (e**3 - 3 * e) / np.sqrt(6)
        value = c[0] + c[1] * e + c[2] * second + c[3] * third
        return value, c[1] + np.sqrt(2) * c[2] * e + np.sqrt(3) * c[3] * second

    def newton(c: Array, e: Array) -> Array:
        value, slope = value_and_slope(c, e)
        return e - (value - y) / slope

    fixed = jax.lax.stop_gradient(coefficients)
    root = jax.lax.fori_loop(0, 10, lambda _, e: newton(fixed, e), (y - fixed[0]) / fixed[1])
    noise = newton(coefficients, root)  # one differentiable step carries the implicit gradient
    slope = value_and_slope(coefficients, noise)[1]
    return jnp.where((jnp.abs(noise - root) < 1e-4) & (slope > 0), noise, jnp.nan), slope
