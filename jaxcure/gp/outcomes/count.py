"""Whole numbers that are seldom zero."""

from typing import Self

import numpy as np

from jaxcure.errors import InputError
from jaxcure.gp.outcomes.outcome import Outcome, is_whole

_SMALL = 100
"""Above this, whole numbers are as likely to be rounded amounts, and rounding hardly matters."""


class Count(Outcome):
    name = "count"

    @classmethod
    def recognise(cls, y: np.ndarray, y_name: str) -> Self | None:
        return cls(0.0) if y.min() >= 0 and is_whole(y) and np.median(y) < _SMALL else None

    @classmethod
    def declared(cls, name: str, y: np.ndarray, y_name: str) -> Self | None:
        if name != cls.name:
            return None
        if len(wrong := y[(y < 0) | (y != np.round(y))]):
            raise InputError(f"{y_name!r} is declared a count, but has {wrong[0]:g}")
        return cls(0.0)

    def __str__(self) -> str:
        return "a count"

    def confine(self, y: np.ndarray) -> np.ndarray:
        return super().confine(np.round(y)) + 0  # not −0
