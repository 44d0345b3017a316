"""What differs between kinds of y, so that one fitting routine serves them all."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from jaxcure.gp.outcomes.links import Link


@dataclass(frozen=True)
class Outcome(ABC):
    """y is a link's inverse of a Gaussian z, brought into the support."""

    lower: float = -math.inf
    upper: float = math.inf

    name: ClassVar[str]

    @abstractmethod
    def links(self, y: np.ndarray) -> list[Link]:
        """The scales worth trying for these values."""

    def confine(self, y: np.ndarray) -> np.ndarray:
        """The nearest possible values."""
        return np.clip(y, self.lower, self.upper)
