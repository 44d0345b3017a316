"""The default verdict: a weighted vote of a few methods, and the rules for declining to answer."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from jaxcure.causal.checks import Checks, obstacle
from jaxcure.causal.settings import Settings
from jaxcure.causal.verdict import Evidence


class Vote(NamedTuple):
    """A score adds weight · tanh(score / scale) to the log odds, so none drowns the rest."""

    weight: float
    scale: float


# Printed by `python -m benchmarks.fit_auto`.
VOTES = {
    "learned": Vote(3.16, 12.0),
    "cure": Vote(0.05, 1.9),
    "location-scale": Vote(0.55, 0.17),
    "reci": Vote(0.36, 0.55),
}
SURE_ENOUGH = 0.63

CURE_SETTINGS = Settings(sweeps=1000, burn_in=500, draws=20, repetitions=2)

# A pair that fails a check keeps its lean, with a probability near one half.
DISCOUNT = 0.1


class Combined(NamedTuple):
    decided: bool
    log_odds: float
    reason: str
    evidence: tuple[Evidence, ...]


def combine(evidence: Sequence[Evidence], checks: Checks) -> Combined:
    """Add up the votes, and say whether they settle the question."""
    failed = obstacle(checks)
    votes = [(DISCOUNT if failed else 1) * vote(piece) for piece in evidence]
    counted = tuple(
        replace(piece, log_odds=own) for piece, own in zip(evidence, votes, strict=True)
    )
    total = math.fsum(votes)
    agreeing = sum(own * total > 0 for own in votes)
    decided = not failed and probability(abs(total)) >= SURE_ENOUGH
    if failed:
        reason = failed
    elif decided:
        reason = f"The columns are dependent, and {agreeing} of {len(votes)} methods lean this way."
    elif abs(total) < sum(map(abs, votes)) / 2:
        reason = "The evidence is split: the methods lean in opposite directions."
    else:
        reason = "The columns are dependent, but the evidence for either direction is weak."
    return Combined(decided, total, reason, counted)


def vote(piece: Evidence) -> float:
    weight, scale = VOTES[piece.method]
    return weight * math.tanh(piece.score / scale)


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
