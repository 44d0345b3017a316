"""Additive noise (Hoyer et al. 2009): in the causal direction, residuals ignore the input."""

from collections.abc import Sequence

import jax.numpy as jnp
from jax import Array

from jaxcure.causal.methods.rivals.directions import compare_directions
from jaxcure.causal.methods.rivals.regression import fit_regression
from jaxcure.causal.pair import Pair
from jaxcure.causal.verdict import Evidence
from jaxcure.stats.hsic import hsic


def weigh(pairs: Sequence[Pair]) -> list[Evidence]:
    return compare_directions("anm", price, pairs)


def price(x: Array, y: Array, mask: Array) -> dict[str, Array]:
    return price_dependence(x, fit_regression(x, y, mask).residuals(y), mask)


def price_dependence(x: Array, noise: Array, mask: Array) -> dict[str, Array]:
    """The log of HSIC over its mean under independence. Unlike the p-value, it cannot underflow."""
    test = hsic(x, noise, mask)
    cost = jnp.log((test.statistic + 1e-9) / (test.null_mean + 1e-9))
    return {"cost": cost, "hsic": test.statistic, "p_value": test.p_value}
