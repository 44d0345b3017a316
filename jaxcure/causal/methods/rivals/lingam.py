"""Linear models with non-Gaussian noise, by the likelihood ratio of Hyvärinen and Smith (2013)."""

from collections.abc import Sequence

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxcure.causal.methods.rivals.directions import average, compare_directions
from jaxcure.causal.pair import Pair
from jaxcure.causal.verdict import Evidence


def weigh(pairs: Sequence[Pair]) -> list[Evidence]:
    return compare_directions("lingam", price, pairs)


def price(x: Array, y: Array, mask: Array) -> dict[str, Array]:
    residuals = y - average(x * y, mask) * x
    residuals /= jnp.sqrt(average(residuals**2, mask) + 1e-18)
    return {"cost": -negentropy(x, mask) - negentropy(residuals, mask)}


def negentropy(values: Array, mask: Array) -> Array:
    """The maximum-entropy approximation for a standardised sample, from its tails and its skew."""
    tails = average(jnp.logaddexp(values, -values) - np.log(2), mask) - 0.37457
    skew = average(values * jnp.exp(-(values**2) / 2), mask)
    return 79.047 * tails**2 + 7.4129 * skew**2
