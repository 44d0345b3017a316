"""Whether one of a table's further columns explains a link away, or turns it round."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from jaxcure.causal.relation import LEVEL, Observations
from jaxcure.causal.study import Column
from jaxcure.errors import InputError
from jaxcure.stats.bases import without
from jaxcure.stats.clusters import is_constant_within, numbered
from jaxcure.stats.dependence import Waves, compare

_MOST_TRIED = 12
_MOST_TOLD = 3
_SCREENING_ROWS = 1000
_MOST_LEFT = 0.5  # of the strength
_NEGLIGIBLE = 0.1
_RESTATES = 0.98  # of the variance


@dataclass(frozen=True)
class ThirdColumn:
    """With this column held fixed, the link has this strength and p-value."""

    name: str
    finding: Literal["explains", "reverses"]
    strength: float
    p_value: float

    def __str__(self) -> str:
        if self.finding == "reverses":
            return (
                f"{self.name} explains the link and reverses its sign: with {self.name} held "
                "fixed, the columns move the other way."
            )
        return (
            f"{self.name} explains the link away: it may be a common cause, or lie between the two."
        )


def third_columns(seen: Observations) -> tuple[ThirdColumn, ...]:
    """Of the columns most related to both, those that change the picture, the plainest first."""
    if not seen.study.others or seen.test.naive_p_value > LEVEL:
        return ()
    likeliest = sorted(seen.study.others, key=lambda own: -_relatedness(seen, own))[:_MOST_TRIED]
    found = [own for column in likeliest if (own := _held_fixed(seen, column))]
    found.sort(key=lambda own: own.strength * (1 if own.finding == "explains" else -1))
    return tuple(found[:_MOST_TOLD])


def _relatedness(seen: Observations, column: Column) -> float:
    rows = np.flatnonzero(column.known)
    rows = rows[:: -(-len(rows) // _SCREENING_ROWS) or 1]
    if len(rows) < 20 or len(column.labels) > len(rows) / 4:
        return -1.0
    own, x, y = (Waves.of(c.at(rows).variable()) for c in (column, seen.study.x, seen.study.y))
    return compare(own, x, len(rows)).strength * compare(own, y, len(rows)).strength


def _held_fixed(seen: Observations, column: Column) -> ThirdColumn | None:
    known = column.known
    if known.mean() < 0.5 or len(column.labels) > seen.count / 4:
        return None
    before = seen if known.all() else seen.at(known)
    groups = numbered(column.values[known])
    fixes = (is_constant_within(own.values, groups) for own in (before.study.x, before.study.y))
    if groups.max() < len(groups) / 1.5 and any(fixes):
        return None
    after = replace(
        before, study=replace(before.study, given=(*before.study.given, column.at(known)))
    )
    try:
        given, plain = after.given, before.test
    except InputError:  # too many terms for the rows
        return None
    assert given is not None
    left = (without(own.values, given).var() for own in after.variables if not own.is_nominal)
    # A column that restates x or y leaves nothing to test, and so would explain any link.
    if min(left, default=1) < 1 - _RESTATES or plain.naive_p_value > LEVEL:
        return None
    test = after.test
    if test.p_value < LEVEL and test.sign * plain.sign < 0:
        return ThirdColumn(column.name, "reverses", test.strength, test.p_value)
    is_gone = test.naive_p_value > LEVEL or test.strength < _NEGLIGIBLE
    if is_gone and test.strength < _MOST_LEFT * plain.strength:
        return ThirdColumn(column.name, "explains", test.strength, test.p_value)
    return None
