"""Yes or no, or one of several kinds."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from jaxcure.data.limits import MAX_CLASSES
from jaxcure.errors import InputError
from jaxcure.gp.outcomes.outcome import Outcome


@dataclass(frozen=True)
class Class(Outcome):
    count: int = 2

    name = "class"
    has_outliers = False

    @classmethod
    def recognise(cls, y: np.ndarray, y_name: str) -> Self | None:
        return cls(y.min(), y.max()) if len(np.unique(y)) == 2 else None

    @classmethod
    def declared(cls, name: str, y: np.ndarray, y_name: str) -> Self | None:
        if name != cls.name:
            return None
        if not 2 <= (count := len(np.unique(y))) <= MAX_CLASSES:
            raise InputError(
                f"a model takes 2 to {MAX_CLASSES} classes, but {y_name!r} has {count:,}"
            )
        return cls(y.min(), y.max(), count)

    def __str__(self) -> str:
        return f"one of {self.count} classes"
