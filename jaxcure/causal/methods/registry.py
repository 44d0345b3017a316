"""The methods by name. Nothing here imports JAX until a method runs."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import NamedTuple

import numpy as np

from jaxcure.causal.pair import Pair
from jaxcure.causal.verdict import Evidence
from jaxcure.errors import InputError

Scorer = Callable[[np.ndarray, np.ndarray], float]
"""A user's own method: larger means more evidence that the first argument is the cause."""


class Score(NamedTuple):
    """A method that answers by the sign of one score."""

    function: str
    finding: str
    """What it finds in the direction that it picks."""
    uses_jax: bool = True


SCORES = {
    "learned": Score(
        "learned.scorer.weigh", "The pair looks like simulated pairs that run this way.", False
    ),
    "anm": Score(
        "rivals.anm.weigh", "Regression residuals depend less on the input this way round."
    ),
    "pnl": Score(
        "rivals.pnl.weigh", "Post-nonlinear noise depends less on the input this way round."
    ),
    "gpi": Score("rivals.gpi.weigh", "The data have a shorter description this way round."),
    "lingam": Score(
        "rivals.lingam.weigh", "A linear non-Gaussian model fits better this way round."
    ),
    "igci": Score("rivals.igci.weigh", "The cause is the column that is nearer to uniform."),
    "igci-gaussian": Score(
        "rivals.igci.weigh_gaussian", "The cause is the column nearer to Gaussian."
    ),
    "reci": Score(
        "rivals.reci.weigh", "The rescaled regression error is smaller this way round.", False
    ),
    "location-scale": Score(
        "rivals.location_scale.weigh",
        "A model of mean and spread has a higher likelihood this way round.",
        False,
    ),
}
METHODS = ("auto", "cure", *SCORES)


def uses_jax(method: str | Scorer) -> bool:
    return method == "cure" or (
        isinstance(method, str) and method in SCORES and SCORES[method].uses_jax
    )


def check_method(method: object) -> None:
    if not callable(method) and method not in METHODS:
        raise InputError(f"unknown method {method!r}; choose from {', '.join(METHODS)}")


def weigh(method: str | Scorer, pairs: Sequence[Pair]) -> list[Evidence]:
    """The evidence of one of `SCORES`, or of a user's function, on each pair."""
    if callable(method):
        return [_weigh_own(method, pair) for pair in pairs]
    module, _, function = SCORES[method].function.rpartition(".")
    return getattr(import_module(f"{__package__}.{module}"), function)(pairs)


def name_of(method: str | Scorer) -> str:
    return method if isinstance(method, str) else getattr(method, "__name__", type(method).__name__)


def _weigh_own(scorer: Scorer, pair: Pair) -> Evidence:
    """Half the difference between both orders, which leaves an antisymmetric score as it is."""
    x, y = pair.original.to_numpy().T
    scores = []
    for first, second in ((x, y), (y, x)):
        returned = scorer(first.copy(), second.copy())
        value = np.asarray(returned)
        if value.shape or value.dtype.kind not in "biuf" or not np.isfinite(value):
            raise InputError(f"{name_of(scorer)} must return one finite number, not {returned!r}")
        scores.append(float(value))
    return Evidence(name_of(scorer), scores[0] / 2 - scores[1] / 2)
