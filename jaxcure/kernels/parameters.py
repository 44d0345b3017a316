"""What a kernel parameter means. Its role fixes its units, and how a fit moves it."""

import dataclasses
from enum import Enum, auto
from functools import cache
from typing import Any


class Role(Enum):
    SCALE = auto()
    """A standard deviation, in y's units."""
    LENGTH = auto()
    """A distance, in x's units."""
    PERIOD = auto()
    SHAPE = auto()
    """A positive number without units."""
    EXPONENT = auto()
    """A power in (0, 2]."""
    LOCATION = auto()
    """A point on the x axis, anywhere."""
    CHANGE = auto()
    """A point on the x axis, inside the data."""
    WIDTH = auto()
    STEEPNESS = auto()
    """An inverse distance."""

    @property
    def is_positive(self) -> bool:
        return self not in (Role.LOCATION, Role.CHANGE)


def parameter(role: Role, default: float = 1.0, *, kw_only: bool = False) -> Any:
    """Declare a fitted field of a kernel class."""
    return dataclasses.field(default=default, kw_only=kw_only, metadata={"role": role})


@cache
def roles_of(kind: type) -> dict[str, Role]:
    """The fitted fields of a kernel class, in the order of its pytree leaves."""
    return {f.name: f.metadata["role"] for f in dataclasses.fields(kind) if "role" in f.metadata}
