"""Percentages, proportions and other amounts between two bounds."""

import re
from typing import Self

import numpy as np

from jaxcure.errors import InputError
from jaxcure.gp.outcomes.links import IDENTITY, Link, Logit
from jaxcure.gp.outcomes.outcome import Outcome

_NAMED = re.compile(
    r"%|per ?cent|(?<![a-z])(pct|share|proportion|fraction|occupancy|utili[sz]ation)(?![a-z])"
)
_NO_SHARE = re.compile("price|per.share|change|growth|return|index|inflation|gdp")
_MARGIN = 0.01
"""The logit's asymptotes lie this far outside the bounds, which y may then reach."""


class Share(Outcome):
    name = "share"

    @classmethod
    def recognise(cls, y: np.ndarray, y_name: str) -> Self | None:
        """By its name, or because it climbs to 1 or 100 and stays just short."""
        if y.min() < 0 or y.max() > 100 or _NO_SHARE.search(y_name.lower()):
            return None
        top = _top(y)
        if _NAMED.search(y_name.lower()):
            is_per_cent = re.search("%|cent|pct", y_name.lower()) and y.max() < 0.8
            return cls(0.0, 100.0 if is_per_cent else top)
        is_near = y > 0.9 * top
        is_held = y.max() > 0.95 * top and is_near.sum() >= max(8, len(y) / 8)
        has_room = y.min() < 0.6 * top or (y == top).sum() > 2
        return cls(0.0, top) if is_held and has_room and len(np.unique(y)) > 2 else None

    @classmethod
    def declared(cls, name: str, y: np.ndarray, y_name: str) -> Self | None:
        if name != cls.name:
            return None
        if y.min() < 0 or y.max() > 100:
            raise InputError(f"{y_name!r} is not within 0 to 1 or 0 to 100, so give its bounds")
        return cls(0.0, _top(y))

    def __str__(self) -> str:
        return f"a share between {self.lower:g} and {self.upper:g}"

    def unit(self, y: np.ndarray) -> float:
        return self.upper - self.lower

    def links(self, y: np.ndarray) -> list[Link]:
        start = self.lower / (self.upper - self.lower)
        # Far below the upper bound, a fixed margin would hide the floor.
        margin = _MARGIN * min(1.0, max(float(y.max()) - start, 1e-9))
        logit = Logit(start - margin, start + 1 + _MARGIN)
        return [IDENTITY, logit] if logit.admits(y).all() else [IDENTITY]


def _top(y: np.ndarray) -> float:
    return 1.0 if y.max() <= 1 else 100.0
