"""Small pieces of English that descriptions share."""

from jaxcure.statistician.describe.support import Support
from jaxcure.statistician.inputs.axes import significant


def amount(support: Support, change: float) -> str:
    """The size of a change in the transformed y: in y's units or, on the log scale, relative."""
    link = support.member.link
    size = abs(float(link.change(change)))
    return f"{significant(size, 2)}%" if link.is_multiplicative else significant(size)


def spread(support: Support, deviation: float) -> str:
    return amount(support, float(f"{deviation:.2g}"))


def article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
