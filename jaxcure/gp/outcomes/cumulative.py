"""Running totals, which cannot fall. A forecast models what each step adds."""

import re
from typing import Self

import numpy as np

from jaxcure.errors import InputError
from jaxcure.gp.outcomes.outcome import Outcome

_NAMED = re.compile("cumul|running|to.date|odometer|meter.reading")
_CHANCE = 1e-3


class Cumulative(Outcome):
    name = "cumulative"

    @classmethod
    def recognise(cls, y: np.ndarray, y_name: str) -> Self | None:
        """By its name, or because steps so uneven would sometimes be falls if they could be."""
        from scipy.special import log_ndtr

        steps = np.diff(y)
        if y[0] < 0 or steps.min() < 0 or np.count_nonzero(steps) < 3:
            return None
        never_falling = len(steps) * log_ndtr(steps.mean() / (steps.std() + 1e-9 * steps.max()))
        is_plain = _NAMED.search(y_name.lower()) or never_falling < np.log(_CHANCE)
        return cls(0.0) if is_plain else None

    @classmethod
    def declared(cls, name: str, y: np.ndarray, y_name: str) -> Self | None:
        if name != cls.name:
            return None
        if len(falls := np.flatnonzero(np.diff(y) < 0)):
            before, after = y[falls[0] : falls[0] + 2]
            raise InputError(
                f"{y_name!r} is declared cumulative, but falls from {before:g} to {after:g}"
            )
        return cls(min(0.0, float(y[0])))

    def __str__(self) -> str:
        return "a running total that cannot fall"
