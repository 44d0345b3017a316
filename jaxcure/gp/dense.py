"""A Gaussian process given data: predictions, additive components and draws."""

from typing import Any, Self

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from jaxcure.gp.evidence import covariance
from jaxcure.gp.shapes import check_shapes
from jaxcure.kernels.base import AnyArray, Kernel, Points, as_rows
from jaxcure.kernels.pytree import Pytree
from jaxcure.numerics.linalg import cholesky, matmul, solve_lower


class DensePosterior(Pytree):
    """Made by `condition`. Methods describe new observations, so they include the kernel's noise.

    Pass `part`, some of the kernel's additive terms, for the posterior of that component alone.
    """

    kernel: Kernel
    x: Float[AnyArray, "n d"]
    factor: Float[AnyArray, "n n"]
    """The Cholesky factor L of the observations' covariance."""
    whitened: Float[AnyArray, "n"]
    """L⁻¹y: independent standard normals if the model is right."""

    @classmethod
    def of(cls, kernel: Kernel, x: Points, y: ArrayLike, noise: ArrayLike = 0.0) -> Self:
        factor = cholesky(covariance(kernel, x, noise))
        y = factor.__array_namespace__().asarray(y, factor.dtype)
        return cls(kernel, as_rows(x), factor, solve_lower(factor, y))

    @property
    def alpha(self) -> Float[AnyArray, "n"]:
        """K⁻¹y."""
        return solve_lower(self.factor, self.whitened, transpose=True)

    def left_out_errors(self) -> tuple[Any, Any]:
        """Each row's error given all the others, and its standard deviation."""
        xp = self.factor.__array_namespace__()
        inverse = solve_lower(self.factor, xp.eye(len(self.x), dtype=self.factor.dtype))
        precision = (inverse**2).sum(axis=0)
        return self.alpha / precision, precision**-0.5

    def mean(self, x_new: Points, part: Kernel | None = None) -> Float[AnyArray, "m"]:
        return matmul((self.kernel if part is None else part)(x_new, self.x), self.alpha)

    def marginals(self, x_new: Points, part: Kernel | None = None) -> tuple[Any, Any]:
        """The mean and variance at each point."""
        kernel = self.kernel if part is None else part
        explained = solve_lower(self.factor, kernel(x_new, self.x).T)
        variance = kernel.diagonal(x_new) - (explained**2).sum(axis=0)
        return matmul(self.whitened, explained), variance.clip(min=0)

    def joint(self, x_new: Points, part: Kernel | None = None) -> tuple[Any, Any]:
        """The mean and the full covariance."""
        kernel = self.kernel if part is None else part
        explained = solve_lower(self.factor, kernel(x_new, self.x).T)
        return matmul(self.whitened, explained), kernel.gram(x_new) - matmul(explained.T, explained)

    def sample(
        self, key: PRNGKeyArray, x_new: Points, count: int = 1, part: Kernel | None = None
    ) -> Float[AnyArray, "count m"]:
        return _draw(key, *self.joint(x_new, part), count)


def condition(kernel: Kernel, x: Points, y: ArrayLike, noise: ArrayLike = 0.0) -> DensePosterior:
    """The posterior given `y` at `x`. `noise` is a known standard deviation for each row."""
    check_shapes(x, y, noise)
    return DensePosterior.of(kernel, x, y, noise)


def sample_prior(
    key: PRNGKeyArray, kernel: Kernel, x: Points, count: int = 1
) -> Float[AnyArray, "count n"]:
    """Draws from the process at `x`."""
    gram = kernel.gram(x)
    return _draw(key, jnp.zeros_like(gram[0]), gram, count)


def square_root(matrix: Any) -> Any:
    """R with R·Rᵀ = `matrix`. Unlike Cholesky's, it exists for a smooth kernel without noise."""
    xp = matrix.__array_namespace__()
    values, vectors = xp.linalg.eigh(matrix)
    return vectors * xp.sqrt(values.clip(min=0))


def _draw(key: PRNGKeyArray, mean: Array, matrix: Array, count: int) -> Array:
    normals = jax.random.normal(key, (count, len(mean)), matrix.dtype)
    return mean[None] + matmul(normals, square_root(matrix).T)
