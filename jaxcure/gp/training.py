"""A kernel's parameters as any optimiser wants them: without constraints."""

import math
from typing import Any

import jax.numpy as jnp

from jaxcure.kernels.base import Kernel, Parameter
from jaxcure.kernels.parameters import Role

LARGEST_LOG_EXPONENT = math.log(2)


def unconstrain(kernel: Kernel) -> Kernel:
    """The same pytree, with each free positive parameter replaced by its logarithm."""
    return kernel.with_values(
        [jnp.log(each.value) if _is_logged(each) else each.value for each in kernel.parameters()]
    )


def constrain(raw: Kernel) -> Kernel:
    """The inverse of `unconstrain`. Any finite values give a valid kernel."""
    return raw.with_values([_constrained(each) for each in raw.parameters()])


def trainable(kernel: Kernel) -> Kernel:
    """The same pytree, with False for each frozen parameter and True for the others."""
    return kernel.with_values([not each.frozen for each in kernel.parameters()])


def _is_logged(parameter: Parameter) -> bool:
    return parameter.role.is_positive and not parameter.frozen


def _constrained(parameter: Parameter) -> Any:
    value = parameter.value
    if not _is_logged(parameter):
        return value
    if parameter.role is Role.EXPONENT:  # reflected at its bound, where a clip would have no slope
        value = jnp.where(value <= LARGEST_LOG_EXPONENT, value, 2 * LARGEST_LOG_EXPONENT - value)
    return jnp.exp(value)
