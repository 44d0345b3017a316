"""Small pieces of English that descriptions share."""

import math
from collections.abc import Sequence

from jaxcure.statistician.describe.support import Evidence
from jaxcure.statistician.inputs.axes import significant


def amount(evidence: Evidence, change: float) -> str:
    """The size of a change in the transformed y: in y's units or, on the log scale, relative."""
    if evidence.member.transform != "log":
        return significant(abs(change))
    return f"{significant(100 * abs(math.expm1(min(change, 700))), 2)}%"


def spread(evidence: Evidence, deviation: float) -> str:
    return amount(evidence, float(f"{deviation:.2g}"))


def article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
