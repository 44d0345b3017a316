"""Maximum-likelihood parameters for one kernel."""

import math
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike

from jaxcure.gp.evidence import log_evidence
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
    positive = np.array([each.role.is_positive for each in parameters])
    frozen = np.array([each.frozen for each in parameters])
    values = jnp.array([each.value for each in parameters], jnp.result_type(x, float))
    upper = [math.log(2) if each.role is Role.EXPONENT else math.inf for each in parameters]

    def at(position: Array) -> Kernel:
        moved = jnp.where(positive, jnp.exp(jnp.where(positive, position, 0)), position)
        return kernel.with_values(list(jnp.where(frozen, values, moved)))

    found = minimise(
        lambda position: -log_evidence(at(position), x, y, noise),
        jnp.where(positive, jnp.log(jnp.where(positive, values, 1)), values),
        evaluations,
        upper=jnp.array(upper, values.dtype),
    )
    return Fit(at(found.position), -found.value, found.converged & jnp.isfinite(found.value))
