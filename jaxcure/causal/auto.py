"""The default verdict: the odds of three outcomes, and the rules for declining to name one."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from jaxcure.causal.checks import GAUSSIAN_LEVEL, Findings
from jaxcure.causal.methods.learned.classifiers import shape_votes
from jaxcure.causal.pair import Pair
from jaxcure.causal.verdict import Evidence

REVISION = 2
"""Part of a stored run's key, so that verdicts of an earlier model are not reused."""

SURE_ENOUGH = 2 / 3
LIKELY_ENOUGH = 0.55
"""Suffices where a common cause is unlikely, so that the doubt is mostly about the direction."""
_UNLIKELY = 0.2

# The assumed chances that a pair runs from such a column, towards it, or neither way.
_AFTER_A_LEAD = np.array([0.8, 0.1, 0.1])
LOG_ODDS_OF_A_LEAD = math.log(_AFTER_A_LEAD[0] / _AFTER_A_LEAD[1])
_AFTER_BLOCKS = np.array([0.9, 0.07, 0.03])

_AFTER_EQUAL_GROUPS = np.array([0.9, 0.05, 0.05])
"""Most such groups are treatments, but some are cases and controls, or quantiles."""
_NEITHER_ONCE_EXPLAINED = 0.6
"""No more, because the column that explains a link may lie on the way from cause to effect."""
_LINK_IS_REAL = {False: 0.1, None: 0.4}
"""Assumed, for a pair that looks independent and for one on which row order casts doubt."""
_UNINFORMED = np.full(3, 1 / 3)

# A pair that fails a check keeps its lean, with a probability near one half.
DISCOUNT = 0.1
_MOST_DISCOUNTED = 4.0

Votes = Mapping[str, np.ndarray]
"""What each source of evidence adds to the logits of x->y, y->x and neither."""


class Combined(NamedTuple):
    decided: bool
    log_odds: float
    reason: str
    evidence: tuple[Evidence, ...]
    neither: float


def combine(findings: Findings, read_shape: Callable[[Pair], Votes] = shape_votes) -> Combined:
    """Add up the votes, and say whether they settle the question."""
    votes = votes_on(findings, read_shape)
    logits = sum(votes.values(), np.zeros(3))
    neither = float(softmax(logits)[2])
    cause = int(logits[1] > logits[0])
    is_explained = bool(findings.third_columns) and not findings.is_set(cause)
    failed = None if findings.lag else findings.obstacle(cause)
    if is_explained:
        failed, neither = str(findings.third_columns[0]), max(neither, _NEITHER_ONCE_EXPLAINED)
    elif not findings.dependent:
        neither = 1 - _LINK_IS_REAL[findings.dependent] * (1 - neither)
    bar = LIKELY_ENOUGH if neither < _UNLIKELY or findings.is_set(cause) else SURE_ENOUGH
    is_sure = (1 - neither) * probability(abs(logits[0] - logits[1])) >= bar
    if not (failed or is_sure or findings.is_coarse) and findings.gaussian_p > GAUSSIAN_LEVEL:
        failed = "The pair looks linear with Gaussian noise, which fits every account equally well."

    shrink = DISCOUNT / max(1.0, abs(logits[0] - logits[1]) / _MOST_DISCOUNTED) if failed else 1.0
    evidence = tuple(
        Evidence(name, lean, {"neither": float(own[2] - own[:2].mean())}, shrink * lean)
        for name, own in votes.items()
        if (lean := float(own[0] - own[1]))
    )
    total = math.fsum(piece.log_odds or 0.0 for piece in evidence)
    decided = is_sure and not failed
    reason = failed or _reason(findings, decided, total, neither, evidence)
    return Combined(decided, total, reason, evidence, neither)


def votes_on(findings: Findings, read_shape: Callable[[Pair], Votes] = shape_votes) -> Votes:
    """Order in time outranks shape. Flags and categories have none, but may show a plan."""
    if findings.lag:
        return {"lag": _logits(_AFTER_A_LEAD, findings.lag > 0)}
    if findings.is_coarse:
        for_x, for_y = findings.plans
        only_x, only_y = for_x * (1 - for_y), for_y * (1 - for_x)
        planned = only_x * _AFTER_EQUAL_GROUPS + only_y * _AFTER_EQUAL_GROUPS[[1, 0, 2]]
        chances = planned + (1 - (only_x + only_y)) * _UNINFORMED
        return {"design": np.log(chances.round(3))}
    votes = read_shape(findings.pair)
    if (for_x := findings.in_blocks(0)) == findings.in_blocks(1):
        return votes
    share = 1 / (len(votes) + 1)  # the layout counts as one more classifier
    votes = {name: (1 - share) * own for name, own in votes.items()}
    return votes | {"design": share * _logits(_AFTER_BLOCKS, for_x)}


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def _logits(chances: np.ndarray, is_forward: bool) -> np.ndarray:
    return np.log(chances if is_forward else chances[[1, 0, 2]])


def _reason(
    findings: Findings, decided: bool, total: float, neither: float, evidence: tuple[Evidence, ...]
) -> str:
    study = findings.source.study
    cause, effect = (own.name for own in (study.x, study.y)[:: 1 if total > 0 else -1])
    if lag := abs(findings.lag):
        return (
            f"{cause} leads {effect} by {lag} row{'s' * (lag > 1)}: its past predicts {effect} "
            "beyond that column's own past, trend and seasons."
        )
    if findings.is_coarse:
        if decided:
            return f"The groups of {cause} are as equal in size as an experimenter makes them."
        return "A column has too few distinct values, or only labels, to show a direction by shape."
    if decided:
        if findings.is_set(int(total < 0)):
            return f"{cause} is laid out like a clock or a plan, and {effect} varies with it."
        return "The scatter looks like those of pairs that are known to run this way."
    if neither >= 0.5:
        return "The scatter looks like one made by a common cause, selection or mixed groups."
    if (1 - neither) * probability(abs(total)) >= LIKELY_ENOUGH:
        return f"The scatter leans to {cause} as the cause, but a common cause fits it too well."
    if abs(total) < sum(abs(piece.log_odds or 0.0) for piece in evidence) / 2:
        return "The evidence is split: the classifiers lean in opposite directions."
    return "The evidence for either direction is weak."
