"""What y is: its likelihood, links and support. Nothing here imports JAX."""

import math
from dataclasses import replace

import numpy as np

from jaxcure.errors import InputError
from jaxcure.gp.outcomes.amount import Amount
from jaxcure.gp.outcomes.count import Count
from jaxcure.gp.outcomes.cumulative import Cumulative
from jaxcure.gp.outcomes.intermittent import Intermittent
from jaxcure.gp.outcomes.links import IDENTITY, LINKS, LOG, Link
from jaxcure.gp.outcomes.outcome import Outcome
from jaxcure.gp.outcomes.share import Share

OUTCOMES: tuple[type[Outcome], ...] = (Share, Cumulative, Intermittent, Count, Amount)
"""The first that recognises the values is chosen."""
NAMES = ("amount", "count", "share", "cumulative")


def choose_outcome(
    y: np.ndarray, y_name: str, name: str = "auto", bounds: tuple[float, float] | None = None
) -> Outcome:
    """From a series' values, in order of time, and what the user has declared."""
    if bounds and not bounds[0] <= y.min() <= y.max() <= bounds[1]:
        beyond = y.min() if y.min() < bounds[0] else y.max()
        raise InputError(
            f"{y_name!r} has {beyond:g}, outside its bounds {bounds[0]:g} to {bounds[1]:g}"
        )
    if bounds and name in ("auto", "share") and all(map(math.isfinite, bounds)):
        return Share(*bounds)
    if name == "auto" and bounds and bounds[0] < 0:  # the other kinds start at zero
        name = "amount"
    for kind in OUTCOMES:
        found = kind.recognise(y, y_name) if name == "auto" else kind.declared(name, y, y_name)
        if found:
            return replace(found, lower=bounds[0], upper=bounds[1]) if bounds else found
    raise InputError(f"outcome must be one of auto, {', '.join(NAMES)}, not {name!r}")


__all__ = ["IDENTITY", "LINKS", "LOG", "NAMES", "OUTCOMES", "Link", "Outcome", "choose_outcome"]
