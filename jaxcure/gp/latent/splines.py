"""Curves from any kernel: cubic splines through their values at even steps."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxcure.errors import InputError
from jaxcure.gp.host import OnHost
from jaxcure.gp.latent.curves import Moments
from jaxcure.kernels import WN, Atom, Kernel, Product, Role
from jaxcure.kernels.algebra import parameter_labels
from jaxcure.numerics.linalg import cholesky

Bounds = tuple[float, float]

USUAL_BOUNDS: dict[Role, Bounds] = {
    Role.SCALE: (0.05, 2.0),
    Role.LENGTH: (0.2, 2.0),
    Role.PERIOD: (0.3, 1.0),
    Role.SHAPE: (0.8, 3.0),
    Role.EXPONENT: (1.0, 2.0),
    Role.LOCATION: (0.0, 1.0),
    Role.CHANGE: (0.1, 0.9),
    Role.WIDTH: (0.2, 0.8),
    Role.STEEPNESS: (3.0, 15.0),
}
_SIZES = 12, 16, 20, 24, 28, 32, 36, 40, 48, 64
_CLOSE_ENOUGH = 0.01
_JITTER = 1e-9
_TRIED = 12
"""Draws of the parameters on which the basis is compared with the kernel."""


@dataclass(frozen=True)
class Splines:
    kernel: Kernel
    limits: tuple[Bounds, ...]
    """Of each free parameter."""
    size: int

    @classmethod
    def of(
        cls, kernel: Kernel, bounds: Mapping[str | Role, Bounds], size: int | None = None
    ) -> Self:
        """Without a `size`, it is the smallest that matches the kernel to 1%, or else 64."""
        if any(isinstance(each, WN) or getattr(each, "column", 0) for each in kernel.walk()):
            raise InputError(
                "the kernel of a GP-LVM has one input and no WN: its noise is separate"
            )
        kernel = _with_one_scale(kernel)
        free = [
            (name, p.role)
            for name, p in zip(parameter_labels(kernel), kernel.parameters(), strict=True)
            if not p.frozen
        ]
        if unknown := [key for key in bounds if isinstance(key, str) and key not in dict(free)]:
            raise InputError(
                f"the kernel has no free parameter {unknown[0]!r}; it has {', '.join(dict(free))}"
            )
        limits = tuple(
            bounds.get(name) or bounds.get(role) or USUAL_BOUNDS[role] for name, role in free
        )
        for (name, role), (low, high) in zip(free, limits, strict=True):
            if not low < high or (role.is_positive and low <= 0):
                raise InputError(f"{name} cannot have the bounds {low:g} to {high:g}")
        options = [
            cls(kernel, tuple((float(a), float(b)) for a, b in limits), each)
            for each in ([size] if size else _SIZES)
        ]
        return next((each for each in options[:-1] if each.mismatch < _CLOSE_ENOUGH), options[-1])

    @property
    def names(self) -> tuple[str, ...]:
        both = zip(parameter_labels(self.kernel), self.kernel.parameters(), strict=True)
        return tuple(name for name, each in both if not each.frozen)

    @property
    def lengths(self) -> tuple[bool, ...]:
        return tuple(p.role is Role.LENGTH for p in self.kernel.parameters() if not p.frozen)

    @property
    def bounds(self) -> np.ndarray:
        return np.reshape(self.limits, (-1, 2)).T

    def kernel_at(self, parameters: Array) -> Kernel:
        free = iter(parameters)
        return self.kernel.with_values(
            [p.value if p.frozen else next(free) for p in self.kernel.parameters()]
        )

    @cached_property
    def _knots(self) -> np.ndarray:
        """One lies beyond each end."""
        return (np.arange(self.size) - 1) / (self.size - 3)

    @cached_property
    def _nodes(self) -> np.ndarray:
        """Where the spline equals the process: at the inner knots, and once more near each end."""
        near = 0.4 * self._knots[2]
        return np.sort(np.r_[self._knots[1:-1], near, 1 - near])

    @cached_property
    def _interpolation(self) -> np.ndarray:
        """From values at the nodes to coefficients."""
        return np.linalg.inv(self.basis(self._nodes).T)  # type: ignore[arg-type]

    def factor(self, parameters: Array) -> Array:
        gram = jnp.asarray(self.kernel_at(parameters).gram(self._nodes))
        return self._interpolation @ cholesky(gram + _JITTER * gram.trace() * np.eye(self.size))

    def basis(self, x: Array) -> Array:
        xp = x.__array_namespace__()
        away = xp.abs(x - self._knots.reshape(-1, *[1] * x.ndim)) * (self.size - 3)
        return (xp.maximum(2 - away, 0) ** 3 - 4 * xp.maximum(1 - away, 0) ** 3) / 6

    def curve(self, coefficients: Array, x: Array) -> Array:
        a, b, c, d = (coefficients[i : self.size - 3 + i] for i in range(4))
        cubics = (
            jnp.stack([a + 4 * b + c, 3 * (c - a), 3 * (a - 2 * b + c), d - a + 3 * (b - c)]) / 6
        )
        place = x * (self.size - 3)
        piece = place.astype(jnp.int32).clip(0, self.size - 4)
        t = (place - piece).reshape(*x.shape, *[1] * (coefficients.ndim - 1))
        terms = [each.at[piece].get(mode="promise_in_bounds") for each in cubics]
        return terms[0] + t * (terms[1] + t * (terms[2] + t * terms[3]))

    def moments(self, x: Array, y: Array, mask: Array) -> Moments:
        basis = self.basis(jnp.asarray(x)) * mask
        return Moments(basis @ basis.T, basis @ y, jnp.sum(mask @ y**2), jnp.sum(mask * 1.0))

    @cached_property
    def mismatch(self) -> float:
        x, rng = np.linspace(0, 1, 101), np.random.default_rng(0)
        weights, errors = self.basis(x).T @ self._interpolation, []  # type: ignore[arg-type]
        lower, upper = self.bounds
        for parameters in [lower, *rng.uniform(lower, upper, (_TRIED, len(lower)))]:
            kernel = OnHost(self.kernel_at(parameters.tolist()))
            exact = kernel.gram(x)
            errors.append(
                np.abs(weights @ kernel.gram(self._nodes) @ weights.T - exact).max() / exact.max()
            )
        return float(max(errors))


def _with_one_scale(kernel: Kernel) -> Kernel:
    """A product's further scales would say nothing that its first does not."""
    children = [_with_one_scale(child) for child in kernel.children]
    if isinstance(kernel, Product):
        children[1:] = [
            each.freeze("scale") if isinstance(each, Atom) else each for each in children[1:]
        ]
    return kernel.with_children(children)
