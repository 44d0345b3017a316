"""Maximum-likelihood parameters for one kernel."""

import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike

from jaxcure.gp.evidence import log_evidence
from jaxcure.gp.training import LARGEST_LOG_EXPONENT, constrain, trainable, unconstrain
from jaxcure.kernels.base import Kernel, Points
from jaxcure.kernels.parameters import Role
from jaxcure.numerics.optimise import minimise


class Fit(NamedTuple):
    kernel: Kernel
    log_evidence: Array
    converged: Array


def fit(
    kernel: Kernel, x: Points, y: ArrayLike, noise: ArrayLike = 0.0, evaluations: int = 200
) -> Fit:
    """Climb the evidence from `kernel`'s values, keeping frozen ones. Works under `jit`."""
    x = jnp.asarray(x)
    parameters = kernel.parameters()
    is_free = np.array(jax.tree.leaves(trainable(kernel)))
    dtype = jnp.result_type(x, float)
    kernel = jax.tree.map(lambda value: jnp.asarray(value, dtype), kernel)
    start = jnp.array(jax.tree.leaves(unconstrain(kernel)))
    upper = [
        LARGEST_LOG_EXPONENT if each.role is Role.EXPONENT else math.inf for each in parameters
    ]

    def at(position: Array) -> Kernel:
        return constrain(kernel.with_values(list(jnp.where(is_free, position, start))))

    found = minimise(
        lambda position: -log_evidence(at(position), x, y, noise),
        start,
        evaluations,
        upper=jnp.array(upper, dtype),
    )
    return Fit(at(found.position), -found.value, found.converged & jnp.isfinite(found.value))
