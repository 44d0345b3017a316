"""Scales on which y may be modelled."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

_SOFTENING = 0.03
"""Of the largest y, which is 1 where the square root is used. It keeps the slope at 0 finite."""


@dataclass(frozen=True)
class Link(ABC):
    """An increasing map from y to the z that a Gaussian process models."""

    name: ClassVar[str]
    is_multiplicative: ClassVar[bool] = False
    """Whether a difference in z is a ratio in y."""

    @abstractmethod
    def apply(self, y: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def invert(self, z: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def slope(self, y: np.ndarray) -> np.ndarray:
        """dz/dy."""

    def admits(self, y: np.ndarray) -> np.ndarray:
        """Which values have a z."""
        return np.ones(np.shape(y), bool)

    def change(self, difference: np.ndarray | float) -> np.ndarray:
        """A difference in z as a reader is told it: in y's units, or else in per cent."""
        if self.is_multiplicative:
            return 100 * np.expm1(np.minimum(difference, 300))
        return np.asarray(difference)

    def label(self, y_name: str) -> str:
        """What z is called."""
        return f"{self.name} {y_name}"

    def forward(
        self, y: np.ndarray, noise: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The transformed values, their known noise, and each row's log Jacobian."""
        slope = self.slope(y)
        return self.apply(y), noise * slope, np.log(slope)


class Identity(Link):
    name = "identity"

    def apply(self, y: np.ndarray) -> np.ndarray:
        return y

    def invert(self, z: np.ndarray) -> np.ndarray:
        return z

    def slope(self, y: np.ndarray) -> np.ndarray:
        return np.ones_like(y)

    def label(self, y_name: str) -> str:
        return y_name


@dataclass(frozen=True)
class Log(Link):
    knee: float = math.inf
    """Above this y it carries on as a straight line, so that growth and tails are not explosive."""

    name = "log"
    is_multiplicative = True

    def apply(self, y: np.ndarray) -> np.ndarray:
        return np.log(np.clip(y, 1e-300, self.knee)) + np.maximum(y / self.knee - 1, 0)

    def invert(self, z: np.ndarray) -> np.ndarray:
        bend = min(math.log(self.knee), 600)
        return np.exp(np.minimum(z, bend)) * (1 + np.maximum(z - bend, 0))

    def slope(self, y: np.ndarray) -> np.ndarray:
        return 1 / np.minimum(y, self.knee)

    def admits(self, y: np.ndarray) -> np.ndarray:
        return y > 0


class SquareRoot(Link):
    """For amounts that reach zero. It is odd, so that a negative z is a y below the support."""

    name = "sqrt"

    def apply(self, y: np.ndarray) -> np.ndarray:
        return np.sign(y) * (np.sqrt(np.abs(y) + _SOFTENING) - math.sqrt(_SOFTENING))

    def invert(self, z: np.ndarray) -> np.ndarray:
        return z * (np.abs(z) + 2 * math.sqrt(_SOFTENING))

    def slope(self, y: np.ndarray) -> np.ndarray:
        return 0.5 / np.sqrt(np.abs(y) + _SOFTENING)


@dataclass(frozen=True)
class Arcsinh(Link):
    """Linear within `width` of `centre` and logarithmic beyond, for spikes in either direction."""

    centre: float
    width: float

    name = "asinh"

    def apply(self, y: np.ndarray) -> np.ndarray:
        return np.arcsinh((y - self.centre) / self.width)

    def invert(self, z: np.ndarray) -> np.ndarray:
        return self.centre + self.width * np.sinh(np.clip(z, -600, 600))

    def slope(self, y: np.ndarray) -> np.ndarray:
        return 1 / np.hypot(y - self.centre, self.width)


@dataclass(frozen=True)
class Logit(Link):
    lower: float
    upper: float

    name = "logit"

    def apply(self, y: np.ndarray) -> np.ndarray:
        return LOG.apply(y - self.lower) - LOG.apply(self.upper - y)

    def invert(self, z: np.ndarray) -> np.ndarray:
        return self.lower + (self.upper - self.lower) * (1 + np.tanh(z / 2)) / 2

    def slope(self, y: np.ndarray) -> np.ndarray:
        return 1 / (y - self.lower) + 1 / (self.upper - y)

    def admits(self, y: np.ndarray) -> np.ndarray:
        return (self.lower < y) & (y < self.upper)


IDENTITY, LOG = Identity(), Log()
LINKS = {link.name: link for link in (IDENTITY, LOG)}
"""Those that a search can fit, by the name that `transform` gives."""
