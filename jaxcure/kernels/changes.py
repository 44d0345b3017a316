"""Changepoints and change windows, and the sigmoid gates that they multiply by."""

from collections.abc import Sequence
from typing import Any, ClassVar

import jax.numpy as jnp
from jaxtyping import Array

from jaxcure.kernels.base import Kernel, Node, Separable
from jaxcure.kernels.parameters import Role, parameter, roles_of


def _rise(x: Array, location: float, steepness: float) -> Array:
    return (1 + jnp.tanh(steepness * (x - location))) / 2


class Gate(Separable):
    """An envelope between 0 and 1 that says where a component applies."""

    location: float = parameter(Role.CHANGE, 0.0)
    steepness: float = parameter(Role.STEEPNESS)

    @property
    def edges(self) -> tuple[float, ...]:
        """Where the gate is half open."""
        return (self.location,)


class After(Gate):
    def envelope(self, x: Array) -> Array:
        return _rise(x, self.location, self.steepness)


class Before(Gate):
    def envelope(self, x: Array) -> Array:
        return _rise(x, self.location, -self.steepness)


class Inside(Gate):
    width: float = parameter(Role.WIDTH)

    @property
    def edges(self) -> tuple[float, ...]:
        return self.location - self.width / 2, self.location + self.width / 2

    def envelope(self, x: Array) -> Array:
        start, end = self.edges
        return _rise(x, start, self.steepness) * _rise(x, end, -self.steepness)


class Outside(Inside):
    def envelope(self, x: Array) -> Array:
        return 1 - super().envelope(x)


class Change(Node):
    """Two kernels, each switched on where the other is switched off."""

    first: Kernel
    second: Kernel
    location: float = parameter(Role.CHANGE, 0.0)
    steepness: float = parameter(Role.STEEPNESS)

    gate_kinds: ClassVar[tuple[type[Gate], type[Gate]]]

    @property
    def gates(self) -> tuple[Gate, ...]:
        """The factors that multiply `first` and `second`."""
        shared = {name: getattr(self, name) for name in roles_of(type(self))}
        return tuple(kind(column=self.column, **shared) for kind in self.gate_kinds)

    @property
    def children(self) -> tuple[Kernel, ...]:
        return self.first, self.second

    def with_children(self, children: Sequence[Kernel]) -> Kernel:
        return self.replace(first=children[0], second=children[1])

    def between(self, a: Any, b: Any, same: Any) -> Any:
        return sum(
            gate.between(a, b, same) * child.between(a, b, same)
            for gate, child in zip(self.held().gates, self.children, strict=True)
        )


class CP(Change):
    """`CP(before, after)`: a changepoint at `location`."""

    gate_kinds: ClassVar = (Before, After)


class CW(Change):
    """`CW(outside, inside)`: a window of `width`, centred on `location`."""

    width: float = parameter(Role.WIDTH)
    gate_kinds: ClassVar = (Outside, Inside)
