"""A prior over curves on [0, 1] in a fixed basis, which makes the likelihood linear in N."""

from typing import NamedTuple, Protocol

import numpy as np
from jax import Array


class Moments(NamedTuple):
    """All that the likelihood needs of the data, with B the basis at x: BᵀB, Bᵀy, yᵀy and N."""

    gram: Array
    projection: Array
    energy: Array
    rows: Array


class Curves(Protocol):
    """f(x) = basis(x) · factor(parameters) · z, with z standard normal."""

    @property
    def names(self) -> tuple[str, ...]:
        """Of the kernel's free parameters."""

    @property
    def lengths(self) -> tuple[bool, ...]:
        """Which of them are distances along x."""

    @property
    def bounds(self) -> np.ndarray:
        """(2, parameters)."""

    @property
    def mismatch(self) -> float:
        """The largest error in the kernel's covariances, over its largest variance."""

    def factor(self, parameters: Array) -> Array: ...

    def basis(self, x: Array) -> Array:
        """Along a new first axis."""

    def curve(self, coefficients: Array, x: Array) -> Array:
        """The same as coefficients · basis(x), but quicker."""

    def moments(self, x: Array, y: Array, mask: Array) -> Moments:
        """Rows where `mask` is 0 are padding."""
