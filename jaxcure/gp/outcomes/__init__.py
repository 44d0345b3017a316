"""What y is: its likelihood, links and support. Nothing here imports JAX."""

import math
from dataclasses import replace

import numpy as np

from jaxcure.errors import InputError
from jaxcure.gp.outcomes.amount import Amount
from jaxcure.gp.outcomes.classes import Class
from jaxcure.gp.outcomes.count import Count
from jaxcure.gp.outcomes.cumulative import Cumulative
from jaxcure.gp.outcomes.intermittent import Intermittent
from jaxcure.gp.outcomes.links import IDENTITY, LINKS, LOG, Link
from jaxcure.gp.outcomes.outcome import Outcome
from jaxcure.gp.outcomes.share import Share

OUTCOMES: tuple[type[Outcome], ...] = (Share, Cumulative, Intermittent, Count, Amount)
"""The first that recognises a series' values is chosen."""
TABLE_OUTCOMES: tuple[type[Outcome], ...] = (Class, Share, Count, Amount)
NAMES = ("amount", "count", "share", "cumulative", "class")


def choose_outcome(
    y: np.ndarray,
    y_name: str,
    name: str = "auto",
    bounds: tuple[float, float] | None = None,
    kinds: tuple[type[Outcome], ...] = OUTCOMES,
) -> Outcome:
    """From the values, a series' in order of time, and what the user has declared."""
    if bounds and not bounds[0] <= y.min() <= y.max() <= bounds[1]:
        beyond = y.min() if y.min() < bounds[0] else y.max()
        raise InputError(
            f"{y_name!r} has {beyond:g}, outside its bounds {bounds[0]:g} to {bounds[1]:g}"
        )
    if bounds and name in ("auto", "share") and all(map(math.isfinite, bounds)):
        return Share(*bounds)
    if name == "auto" and bounds and bounds[0] < 0:  # the other kinds start at zero
        name = "amount"
    for kind in kinds:
        found = kind.recognise(y, y_name) if name == "auto" else kind.declared(name, y, y_name)
        if found:
            return replace(found, lower=bounds[0], upper=bounds[1]) if bounds else found
    raise InputError(
        f"only a {'table' if kinds is OUTCOMES else 'series'} can have the outcome {name!r}"
    )


__all__ = [
    "IDENTITY",
    "LINKS",
    "LOG",
    "NAMES",
    "OUTCOMES",
    "TABLE_OUTCOMES",
    "Link",
    "Outcome",
    "choose_outcome",
]
