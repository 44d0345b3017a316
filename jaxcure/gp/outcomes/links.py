"""Scales on which y may be modelled."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np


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


class Log(Link):
    name = "log"
    is_multiplicative = True

    def apply(self, y: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(y, 1e-300))

    def invert(self, z: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(z, 700))

    def slope(self, y: np.ndarray) -> np.ndarray:
        return 1 / y

    def admits(self, y: np.ndarray) -> np.ndarray:
        return y > 0


IDENTITY, LOG = Identity(), Log()
LINKS = {link.name: link for link in (IDENTITY, LOG)}
"""Those that a search can fit, by the name that `transform` gives."""
