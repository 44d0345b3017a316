"""The kernel tree: the interface, its leaves, sums and products."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from numbers import Real
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from jaxcure.errors import InputError
from jaxcure.kernels.parameters import Role, parameter, roles_of
from jaxcure.kernels.pytree import Pytree, static

AnyArray: TypeAlias = Any
"""A JAX array or, from a kernel on the host, a NumPy one."""
Points = Float[Array | np.ndarray, "..."] | Sequence[float]
"""Inputs of shape (n,) or (n, d)."""


class Parameter(NamedTuple):
    owner: "Node"
    name: str
    role: Role
    value: Any
    frozen: bool


def as_rows(x: Points) -> Any:
    """Inputs as (n, d). NumPy stays NumPy."""
    rows = x if isinstance(x, np.ndarray | jax.Array) else np.asarray(x)
    return rows if rows.ndim == 2 else rows.reshape(-1, 1)


class Kernel(Pytree):
    """A covariance function, and a pytree whose leaves are its parameters."""

    @abstractmethod
    def between(self, a: Any, b: Any, same: Any) -> Any:
        """Covariance of rows `a` and `b` (..., d); `same` marks a row paired with itself."""

    def __call__(self, xs: Points, zs: Points) -> Float[AnyArray, "n m"]:
        """The covariance between two separate sets of observations: they share no noise."""
        a, b = as_rows(xs), as_rows(zs)
        return self.between(a[:, None], b[None], np.zeros((1, 1), bool))

    def gram(self, xs: Points) -> Float[AnyArray, "n n"]:
        """The covariance of a set of observations, noise included."""
        a = as_rows(xs)
        return self.between(a[:, None], a[None], np.eye(len(a), dtype=bool))

    def diagonal(self, xs: Points) -> Float[AnyArray, "n"]:
        """The variance of each observation, noise included."""
        a = as_rows(xs)
        return self.between(a, a, np.ones(1, bool))

    def __add__(self, other: "Kernel") -> "Kernel":
        return Sum.of([self, other]) if isinstance(other, Kernel) else NotImplemented

    def __mul__(self, other: "Kernel | float") -> "Kernel":
        return Product.of([self, other]) if isinstance(other, Kernel) else self.__rmul__(other)

    def __rmul__(self, factor: float) -> "Kernel":
        """A number multiplies the covariance, so the scales grow by its square root."""
        if not isinstance(factor, Real | jax.Array):
            return NotImplemented
        if not isinstance(factor, jax.core.Tracer) and not (np.ndim(factor) == 0 and factor > 0):
            raise InputError(f"a kernel can only be multiplied by a positive number, not {factor}")
        return self._scaled(factor**0.5)

    def _scaled(self, by: float) -> "Kernel":
        if not self.children:
            raise InputError(f"{type(self).__name__} has no scale to multiply")
        return self.with_children([child._scaled(by) for child in self.children])

    @property
    def children(self) -> tuple["Kernel", ...]:
        return ()

    def with_children(self, children: Sequence["Kernel"]) -> "Kernel":
        return self

    def walk(self) -> Iterator["Kernel"]:
        """This kernel and every subexpression of it."""
        yield self
        for child in self.children:
            yield from child.walk()

    def parameters(self) -> list[Parameter]:
        """Every parameter, in the order of the pytree's leaves."""
        return [each for child in self.children for each in child.parameters()]

    def with_values(self, values: Any) -> Self:
        """The same structure with new parameters, in the order of `parameters()`."""
        return jax.tree.unflatten(jax.tree.structure(self), values)

    def freeze(self, *names: str) -> "Kernel":
        """Keep the named parameters (all, if none is named) as they are in every fit."""
        unknown = set(names) - {each.name for each in self.parameters()}
        if unknown:
            raise InputError(f"{self.structure} has no parameter {min(unknown)!r}")
        return self._freeze(names)

    def _freeze(self, names: tuple[str, ...]) -> "Kernel":
        return self.with_children([child._freeze(names) for child in self.children])

    @property
    def structure(self) -> str:
        """The expression without parameter values, such as `Lin + SE * Per`."""
        return self._text(None)

    def __str__(self) -> str:
        return self._text("")

    def __format__(self, number_format: str) -> str:
        return self._text(number_format)

    def _text(self, number_format: str | None) -> str:
        return repr(self)


class Node(Kernel):
    """A kernel with a name and parameters of its own, acting on one input column."""

    column: int = static(default=0, kw_only=True)
    frozen: frozenset[str] = static(default=frozenset(), kw_only=True)

    def parameters(self) -> list[Parameter]:
        own = [
            Parameter(self, name, role, getattr(self, name), name in self.frozen)
            for name, role in roles_of(type(self)).items()
        ]
        return super().parameters() + own

    def held(self) -> Self:
        """The same node, through whose own frozen parameters no gradient flows."""
        fixed = {name: jax.lax.stop_gradient(getattr(self, name)) for name in self.frozen}
        return self.replace(**fixed) if fixed else self

    def _freeze(self, names: tuple[str, ...]) -> Kernel:
        own = {name for name in roles_of(type(self)) if name in names or not names}
        return Kernel._freeze(self.replace(frozen=self.frozen | own), names)

    def _text(self, number_format: str | None) -> str:
        arguments = [child._text(number_format) for child in self.children]
        if number_format is not None:
            for name in sorted(roles_of(type(self)), key=lambda name: name == "scale"):
                value = float(getattr(self, name))
                if name in self.frozen:
                    arguments.append(f"{name}=fixed({value:{number_format}})")
                elif value != self.__dataclass_fields__[name].default:
                    arguments.append(f"{name}={value:{number_format}}")
        if self.column:
            arguments.append(f"column={self.column}")
        return type(self).__name__ + (f"({', '.join(arguments)})" if arguments else "")


class Atom(Node):
    """A base kernel: `scale`² times one elementwise formula on a pair of points."""

    scale: float = parameter(Role.SCALE, kw_only=True)

    x_degree: ClassVar[float] = 0
    """Stretching x by a factor stretches a draw from `formula` by this power of it."""
    noun: ClassVar[str] = "function"
    """What a draw is called in a description."""

    @abstractmethod
    def formula(self, a: Array, b: Array, same: Array) -> Array: ...

    def between(self, a: Any, b: Any, same: Any) -> Array:
        if self.column >= a.shape[-1]:
            raise InputError(f"{self.structure} needs more than the {a.shape[-1]} input column(s)")
        a, b = jnp.asarray(a[..., self.column]), jnp.asarray(b[..., self.column])
        dtype = jnp.result_type(a, b, float)
        atom = jax.tree.map(lambda value: jnp.asarray(value, dtype), self).held()
        values = atom.scale**2 * atom.formula(a.astype(dtype), b.astype(dtype), same)
        return jnp.broadcast_to(values, jnp.broadcast_shapes(a.shape, b.shape))

    def _scaled(self, by: float) -> Kernel:
        return self.replace(scale=self.scale * by)

    @classmethod
    def from_vector(cls, values: Any) -> Self:
        """The atom on column 0 whose parameters are the first entries of `values`."""
        return cls(**{name: values[i] for i, name in enumerate(roles_of(cls))})


class Stationary(Atom):
    """An atom that depends only on distance. Its correlation is 1 at distance 0."""

    @abstractmethod
    def correlation(self, distance: Array) -> Array: ...

    def formula(self, a: Array, b: Array, same: Array) -> Array:
        return self.correlation(jnp.abs(a - b))


class Separable(Atom):
    """An atom g(a)·g(b): multiplying by it multiplies the modelled function by g."""

    @abstractmethod
    def envelope(self, x: Array) -> Array: ...

    def formula(self, a: Array, b: Array, same: Array) -> Array:
        return self.envelope(a) * self.envelope(b)


class Combination(Kernel):
    """Two or more kernels under one associative operator, kept flat."""

    operands: tuple[Kernel, ...]

    @classmethod
    def of(cls, operands: Iterable[Kernel]) -> Kernel:
        """The flat combination, or the operand itself if there is only one."""
        flat = tuple(part for operand in operands for part in cls.split(operand))
        return flat[0] if len(flat) == 1 else cls(flat)

    @classmethod
    def split(cls, kernel: Kernel) -> tuple[Kernel, ...]:
        """The inverse of `of`."""
        return kernel.operands if isinstance(kernel, cls) else (kernel,)

    @property
    def children(self) -> tuple[Kernel, ...]:
        return self.operands

    def with_children(self, children: Sequence[Kernel]) -> Kernel:
        return self.of(children)


class Sum(Combination):
    """The kernel of a sum of independent functions."""

    def between(self, a: Any, b: Any, same: Any) -> Any:
        return sum(operand.between(a, b, same) for operand in self.operands)

    def _text(self, number_format: str | None) -> str:
        return " + ".join(operand._text(number_format) for operand in self.operands)


class Product(Combination):
    """Each factor modifies the others, as an adjective does a noun."""

    def between(self, a: Any, b: Any, same: Any) -> Any:
        return math.prod(operand.between(a, b, same) for operand in self.operands)

    def _scaled(self, by: float) -> Kernel:
        return self.of([self.operands[0]._scaled(by), *self.operands[1:]])

    def _text(self, number_format: str | None) -> str:
        return " * ".join(
            f"({each._text(number_format)})" if isinstance(each, Sum) else each._text(number_format)
            for each in self.operands
        )
