"""Damped Newton steps, as an optax transformation."""

from typing import Any

import jax.numpy as jnp
import optax
from jaxtyping import Array

from jaxcure.numerics.linalg import cholesky, solve_lower


def scale_by_curvature(reach: float, ridge: float) -> optax.GradientTransformationExtraArgs:
    """Solve with the positive semi-definite matrix that `update` gets as `curvature`.

    Each coordinate is damped by its own gradient, so that alone it would move at most `reach`.
    That damping vanishes at an optimum, which leaves `ridge`.
    """

    def update(gradient: Any, state: Any, params: Any = None, **extra: Array) -> tuple[Array, Any]:
        curvature = extra["curvature"]
        damping = jnp.abs(gradient) / reach + ridge + 1e-12 * curvature.diagonal()
        factor = cholesky(curvature + jnp.diag(damping))
        return solve_lower(factor, solve_lower(factor, gradient), transpose=True), state

    return optax.GradientTransformationExtraArgs(optax.init_empty_state, update)
