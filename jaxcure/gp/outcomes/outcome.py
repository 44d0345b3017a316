"""What differs between kinds of y, so that one fitting routine serves them all."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Protocol, Self

import numpy as np

from jaxcure.gp.outcomes.links import IDENTITY, Link, Log, SquareRoot

if TYPE_CHECKING:
    from jaxcure.gp.outcomes.mixture import Mixture


DAMPED_LOG = Log(knee=1.0)
"""For y over its largest value: ratios within the range seen, and straight lines beyond it."""
_NARROW_RANGE = 1.1
"""Over less than this ratio, any link is all but linear."""


class Distribution(Protocol):
    """Of y at each of some points."""

    def mean(self) -> np.ndarray: ...

    def quantiles(self, probabilities: np.ndarray) -> np.ndarray:
        """(probabilities, points)."""


@dataclass(frozen=True)
class Outcome(ABC):
    """Unless a kind says otherwise, y is a link's inverse of z, brought into the support."""

    lower: float = -math.inf
    upper: float = math.inf

    name: ClassVar[str]
    has_outliers: ClassVar[bool] = True
    """Whether a value far from the rest may be set aside, or is just what such data is like."""

    @classmethod
    @abstractmethod
    def recognise(cls, y: np.ndarray, y_name: str) -> Self | None:
        """The outcome of these values, if they are plainly of this kind."""

    @classmethod
    @abstractmethod
    def declared(cls, name: str, y: np.ndarray, y_name: str) -> Self | None:
        """The outcome that `name` means, if it is this kind. Refuses impossible values."""

    @abstractmethod
    def __str__(self) -> str:
        """Such as "a count"."""

    def unit(self, y: np.ndarray) -> float:
        """What y is divided by before a link is applied."""
        return float(np.abs(y).max()) or 1.0

    def is_skewed(self, y: np.ndarray) -> bool:
        """Whether a floor at zero is near enough for ratios to differ from differences."""
        return self.lower >= 0 and y.min() >= 0 and y.max() > _NARROW_RANGE * y.min()

    def links(self, y: np.ndarray) -> list[Link]:
        """The scales worth trying for these values, which are in `unit`s."""
        if not self.is_skewed(y):
            return [IDENTITY]
        return [IDENTITY, DAMPED_LOG if y.min() > 0 else SquareRoot()]

    def confine(self, y: np.ndarray) -> np.ndarray:
        """The nearest possible values."""
        return np.clip(y, self.lower, self.upper)

    def distribution(self, mixture: "Mixture") -> Distribution:
        """Of y, given that of z."""
        return mixture


def is_whole(y: np.ndarray) -> bool:
    return bool((y == np.round(y)).all())
