"""Measurements and sums of money: any number, or any that is not negative."""

from typing import Self

import numpy as np

from jaxcure.gp.outcomes.links import Arcsinh, Link
from jaxcure.gp.outcomes.outcome import Outcome
from jaxcure.numerics.sizes import SHARED_ROWS

_USUAL_ROWS = 1000


class Amount(Outcome):
    name = "amount"

    @classmethod
    def recognise(cls, y: np.ndarray, y_name: str) -> Self:
        return cls(0.0) if y.min() >= 0 else cls()

    @classmethod
    def declared(cls, name: str, y: np.ndarray, y_name: str) -> Self | None:
        return cls.recognise(y, y_name) if name == cls.name else None

    def links(self, y: np.ndarray) -> list[Link]:
        """Long series with spikes, such as prices, may also be tamed from both sides."""
        if len(y) <= SHARED_ROWS:
            return super().links(y)
        centre = float(np.median(y[-_USUAL_ROWS:]))
        width = 2 * float(np.median(np.abs(y[-_USUAL_ROWS:] - centre)))
        is_spiky = np.abs(y - centre).max() > 3 * width > 0
        return super().links(y) + [Arcsinh(centre, width)] * bool(is_spiky)

    def __str__(self) -> str:
        ends = ("least", self.lower), ("most", self.upper)
        limits = " and ".join(f"at {side} {end:g}" for side, end in ends if np.isfinite(end))
        return f"an amount of {limits}" if limits else "an amount that may be negative"
