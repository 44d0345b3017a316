"""Cholesky algebra that follows its input: NumPy in, NumPy out, with nothing to compile."""

from typing import Any

import jax.numpy as jnp
import jax.scipy.linalg
import numpy as np
import scipy.linalg
from jaxtyping import Array, Float

_SMALLEST_SPLIT = 96


def cholesky(matrix: Any, overwrite: bool = False) -> Any:
    """The lower factor of a matrix or of each of a stack; NaN where not positive definite."""
    if not isinstance(matrix, np.ndarray):
        return jax.lax.linalg.cholesky(matrix, symmetrize_input=False)
    factor = matrix if overwrite else np.array(matrix, order="C")
    (factorise,) = scipy.linalg.get_lapack_funcs(["potrf"], [factor])
    for each in factor if factor.ndim > 2 else [factor]:
        # LAPACK reads by columns, so its upper factor of the transpose is made in place.
        upper, failed = factorise(each.T, overwrite_a=True)
        each[...] = np.nan if failed else upper.T
    return factor


def solve_lower(factor: Any, right: Any, transpose: bool = False) -> Any:
    """L⁻¹·right, or L⁻ᵀ·right."""
    on_host = isinstance(factor, np.ndarray) and isinstance(right, np.ndarray)
    library: Any = scipy.linalg if on_host else jax.scipy.linalg
    return library.solve_triangular(factor, right, int(transpose), lower=True, check_finite=False)


def whiten(factor: Any, rows: Any) -> Any:
    """L⁻¹ applied to each row, for a factor or a stack of them."""
    if not isinstance(factor, np.ndarray):
        return solve_lower(factor, rows.mT).mT
    if factor.ndim > 2:
        return np.stack([whiten(*pair) for pair in zip(factor, rows, strict=True)])
    return scipy.linalg.blas.dtrsm(1.0, factor.T, rows.T, trans_a=True).T


def matmul(left: Any, right: Any) -> Any:
    """A product at full precision: a GPU would round float32 to ten bits."""
    if isinstance(left, np.ndarray) and isinstance(right, np.ndarray):
        return left @ right
    return jnp.matmul(left, right, precision="highest")


def invert_lower(factor: Float[Array, "n n"]) -> Float[Array, "n n"]:
    """L⁻¹ by halves, which turns most of the work into matrix products and skips the zeros."""
    size = len(factor)
    if size <= _SMALLEST_SPLIT:
        return solve_lower(factor, jnp.eye(size, dtype=factor.dtype))
    half = size // 2
    top, bottom = invert_lower(factor[:half, :half]), invert_lower(factor[half:, half:])
    corner = -matmul(bottom, matmul(factor[half:, :half], top))
    return jnp.block([[top, jnp.zeros_like(corner.T)], [corner, bottom]])


def gram_of_lower(lower: Float[Array, "n n"]) -> Float[Array, "n n"]:
    """MᵀM for a lower triangular M, skipping its zeros."""
    # On a CPU, a product with a transpose folded into it takes twice as long.
    upper = jax.lax.optimization_barrier(lower.T)

    def product(start: int, end: int) -> Array:
        if end - start <= 2 * _SMALLEST_SPLIT:
            return matmul(upper[start:end, start:], lower[start:, start:end])
        half = (start + end) // 2
        corner = matmul(upper[half:end, half:], lower[half:, start:half])
        return jnp.block([[product(start, half), corner.T], [corner, product(half, end)]])

    return product(0, len(lower))
