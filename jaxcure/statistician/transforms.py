"""Scales on which y may be modelled."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

Elementwise = Callable[[np.ndarray], np.ndarray]


class Transform(NamedTuple):
    apply: Elementwise
    invert: Elementwise
    slope: Elementwise

    def forward(
        self, y: np.ndarray, noise: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The transformed values, their known noise, and each row's log Jacobian."""
        slope = self.slope(y)
        return self.apply(y), noise * slope, np.log(slope)


TRANSFORMS = {
    "identity": Transform(np.asarray, np.asarray, np.ones_like),
    "log": Transform(np.log, lambda z: np.exp(np.minimum(z, 700)), np.reciprocal),
}
