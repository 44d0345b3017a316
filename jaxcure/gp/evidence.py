"""The marginal likelihood of a zero-mean Gaussian process."""

import math
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float

from jaxcure.gp.shapes import check_shapes
from jaxcure.kernels.base import Kernel, Points
from jaxcure.numerics.linalg import cholesky, gram_of_lower, invert_lower, matmul, solve_lower

Matrix = Float[Array, "n n"]
Vector = Float[Array, "n"]


def log_evidence(kernel: Kernel, x: Points, y: ArrayLike, noise: ArrayLike = 0.0) -> Array:
    """log p(y | x). `noise` is a known standard deviation, for all rows or for each.

    NaN if the covariance is not positive definite in the precision of `x`.
    """
    check_shapes(x, y, noise)
    matrix = covariance(kernel, x, noise)
    return -_nll(matrix, jnp.asarray(y, matrix.dtype))


def covariance(kernel: Kernel, x: Points, noise: Any = 0.0) -> Any:
    """The covariance of the observations at `x`."""
    gram = kernel.gram(x)
    xp = gram.__array_namespace__()
    return gram + xp.diag(xp.broadcast_to(xp.asarray(noise, gram.dtype) ** 2, gram.shape[:1]))


def row_nll(spread: Any, whitened: Any) -> Any:
    """−log p(yᵢ | earlier rows), from the diagonal of the Cholesky factor L, and L⁻¹y."""
    return spread.__array_namespace__().log(spread) + (whitened**2 + math.log(2 * math.pi)) / 2


class Sensitivity(NamedTuple):
    """How the evidence of the scored rows, given those before them, depends on the covariance K."""

    value: Array
    """Its negative logarithm."""
    gradient: Matrix
    """Of `value` in K. With every row scored, it is (K⁻¹ − ααᵀ)/2."""
    whitener: Matrix
    """The scored rows of L⁻¹."""
    probe: Vector
    """|whitener · dK · probe|² / 2 is the average information along dK."""


def sensitivity(factor: Matrix, y: Vector, scored: Vector) -> Sensitivity:
    """`scored` is 0 for leading rows that are only conditioned on, then 1."""
    inverse = invert_lower(factor)
    whitened, whitener = matmul(inverse, y), scored[:, None] * inverse
    alpha, given = matmul(whitened, inverse), matmul(whitened * (1 - scored), inverse)
    gradient = (gram_of_lower(whitener) - jnp.outer(alpha, alpha) + jnp.outer(given, given)) / 2
    value = jnp.sum(scored * row_nll(factor.diagonal(), whitened))
    # A covariance between a given row and a scored one stands twice in K.
    return Sensitivity(value, gradient, whitener, alpha + (math.sqrt(2) - 1) * given)


@jax.custom_jvp
def _nll(matrix: Matrix, y: Vector) -> Array:
    factor = cholesky(matrix)
    return row_nll(factor.diagonal(), solve_lower(factor, y)).sum()


@_nll.defjvp
def _nll_tangent(primals: tuple[Matrix, Vector], tangents: tuple[Matrix, Vector]) -> Any:
    """The closed form is several times cheaper than differentiating the factorisation."""
    (matrix, y), (matrix_dot, y_dot) = primals, tangents
    value, gradient, _, alpha = sensitivity(jnp.linalg.cholesky(matrix), y, jnp.ones_like(y))
    return value, jnp.sum(gradient * matrix_dot) + jnp.sum(alpha * y_dot)
