"""Measurements and sums of money: any number, perhaps with a bound."""

import numpy as np

from jaxcure.gp.outcomes.links import IDENTITY, LOG, Link
from jaxcure.gp.outcomes.outcome import Outcome

_NARROW_RANGE = 1.1
"""Over less than this ratio, the logarithm is all but linear."""


class Amount(Outcome):
    name = "amount"

    def links(self, y: np.ndarray) -> list[Link]:
        is_wide = self.lower >= 0 and y.max() > _NARROW_RANGE * y.min() > 0
        return [IDENTITY, LOG] if is_wide else [IDENTITY]
