"""Frozen dataclasses that are pytrees.

A search builds thousands of kernels a second, and with Equinox modules that took most of its time.
`jax.tree_util.register_dataclass` will not do either: in JAX 0.10, two classes with equal fields
can run each other's compiled code.
"""

import dataclasses
from abc import ABCMeta
from typing import Any, Self, dataclass_transform

import jax


def static(default: Any, *, kw_only: bool) -> Any:
    """Declare a field that is part of the structure, not a leaf."""
    return dataclasses.field(default=default, kw_only=kw_only, metadata={"static": True})


class _Abstract(ABCMeta):
    __instancecheck__ = type.__instancecheck__  # no virtual subclasses, so several times faster


@dataclass_transform(frozen_default=True, field_specifiers=(static,))
class Pytree(metaclass=_Abstract):
    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(cls, frozen=True)  # type: ignore[call-overload]
        fields = dataclasses.fields(cls)  # type: ignore[arg-type]
        leaves = [field.name for field in fields if "static" not in field.metadata]
        fixed = [field.name for field in fields if "static" in field.metadata]

        def flatten(node: Any) -> tuple[list[Any], tuple[Any, ...]]:
            values = vars(node)
            return [values[name] for name in leaves], tuple(values[name] for name in fixed)

        def unflatten(structure: tuple[Any, ...], children: Any) -> Any:
            node = object.__new__(cls)
            vars(node).update(zip([*fixed, *leaves], [*structure, *children], strict=True))
            return node

        jax.tree_util.register_pytree_node(cls, flatten, unflatten)

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        return type(self)(**vars(self) | changes)
