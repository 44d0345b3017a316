"""Curves from the squared exponential, for one output. They are quicker than splines, and exact.

On [0, 1], with a lengthscale bounded below, a draw is a polynomial to rounding error.
"""

from dataclasses import dataclass
from functools import cached_property
from math import ceil

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxcure.gp.latent.curves import Moments

_LENGTHSCALES = 96
_STRIDE = 8


@dataclass(frozen=True)
class Polynomials:
    lengthscale: tuple[float, float]
    scale: tuple[float, float]

    names = "lengthscale", "scale"
    lengths = True, False
    mismatch = 0.0

    @property
    def bounds(self) -> np.ndarray:
        return np.transpose([self.lengthscale, self.scale])

    @cached_property
    def table(self) -> tuple[np.ndarray, np.ndarray]:
        """A geometric grid of lengthscales, and the factor of each: (lengthscale, power, mode)."""
        shortest = self.lengthscale[0]
        degree, rank = ceil(16 + 1.6 / shortest), ceil(8 + 1.6 / shortest)
        lengthscales = np.geomspace(*self.lengthscale, _LENGTHSCALES)
        nodes = np.cos(np.pi * (np.arange(degree) + 0.5) / degree)
        distances = (nodes[:, None] - nodes) / 2
        variances, modes = np.linalg.eigh(
            np.exp(-((distances / lengthscales[:, None, None]) ** 2) / 2)
        )
        at_nodes = (modes * np.sqrt(variances.clip(0))[:, None])[..., -rank:]
        return lengthscales, np.linalg.solve(np.vander(nodes, increasing=True), at_nodes)

    def factor(self, parameters: Array) -> Array:
        """The lengthscale is rounded to the nearest of the grid."""
        lengthscales, factors = self.table
        steps = jnp.log(parameters[0] / lengthscales[0]) / np.log(lengthscales[1] / lengthscales[0])
        return parameters[1] * jnp.asarray(factors)[jnp.round(steps).astype(jnp.uint32)]

    def basis(self, x: Array) -> Array:
        return powers(x, self.table[1].shape[1])

    def curve(self, coefficients: Array, x: Array) -> Array:
        return curve(coefficients, x)

    def moments(self, x: Array, y: Array, mask: Array) -> Moments:
        """The Gram matrix depends only on sums of powers."""
        count = self.table[1].shape[1]
        # Every power is a low one times a power of the stride, so one small product gives all sums.
        strides = powers(x, ceil(2 * count / _STRIDE), _STRIDE) * mask
        both = jnp.concatenate([strides, strides * y]) @ powers(x, _STRIDE).T
        sums, projection = both.reshape(2, -1)
        gram = sums[np.add.outer(np.arange(count), np.arange(count))]
        return Moments(gram, projection[:count], (mask * y) @ y, sums[0])


def powers(x: Array, count: int, stride: int = 1) -> Array:
    """(2x - 1)^(stride · k) for k below `count`, along a new first axis, by repeated squaring."""
    exponents = np.arange(count).reshape(-1, *[1] * x.ndim)
    square, product = (2 * x - 1) ** stride, jnp.ones((), x.dtype)
    for bit in range((count - 1).bit_length()):
        product *= jnp.where(exponents >> bit & 1 == 1, square, 1)
        square = square * square  # not in place: JAX may still be reading a NumPy array
    return product


def curve(coefficients: Array, x: Array) -> Array:
    """f(x) by Estrin's scheme, whose short dependency chains keep a processor busy."""
    terms, power = list(coefficients), 2 * x - 1
    while len(terms) > 1:
        paired = [low + power * high for low, high in zip(terms[::2], terms[1::2], strict=False)]
        terms, power = paired + terms[2 * len(paired) :], power * power
    return terms[0]
