"""Information-geometric causal inference (Janzing et al. 2012), with the entropy estimator.

The cause is the column that lies nearer to a reference measure. Ties are spread first: otherwise
the estimate would mostly count distinct values.
"""

from collections.abc import Sequence

import jax.numpy as jnp
from jax import Array

from jaxcure.causal.methods.rivals.directions import average, compare_directions
from jaxcure.causal.pair import Pair
from jaxcure.causal.verdict import Evidence


def weigh(pairs: Sequence[Pair]) -> list[Evidence]:
    return compare_directions("igci", price_uniform, pairs)


def weigh_gaussian(pairs: Sequence[Pair]) -> list[Evidence]:
    return compare_directions("igci-gaussian", price_gaussian, pairs)


def price_gaussian(x: Array, y: Array, mask: Array) -> dict[str, Array]:
    """The divergence from the nearest Gaussian, up to a constant: minus the entropy."""
    gaps = jnp.diff(jnp.sort(jnp.where(mask > 0, x, x.max())))
    return {"cost": -average(jnp.log(gaps.clip(1e-12)), mask[1:])}


def price_uniform(x: Array, y: Array, mask: Array) -> dict[str, Array]:
    return price_gaussian(x / jnp.maximum(jnp.ptp(x), 1e-12), y, mask)
