"""Which terms of a series' kernel a reader would take for one thing."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from jaxcure.kernels import IOU, RW, Local, Matern12
from jaxcure.statistician.describe.terms import Term

_MINOR = 0.3
"""Of a one-step error. A part that is smaller, and explains next to nothing, counts as noise."""
_NEXT_TO_NOTHING = 0.005
_UNSEEN = 0.0005
_SLOW = 1 / 20
"""Of the span."""


class Group(NamedTuple):
    role: str
    """One of cycle, event, trend, walk, swings, level and noise."""
    terms: list[Term]

    @property
    def edges(self) -> list[float]:
        return sorted({edge for term in self.terms for edge in term.edges})


def each_alone(terms: Iterable[Term], span: float) -> list[Group]:
    return [Group(_role(term, span), [term]) for term in terms]


def grouped(
    fits: dict[Term, np.ndarray],
    z: np.ndarray,
    span: float,
    error: float,
    has_shape: Callable[[list[Term]], bool],
) -> list[Group]:
    """`error` is a one-step error. `has_shape` says whether some terms surely rise or fall."""
    roles: dict[str, list[Term]] = {}
    for term, fit in fits.items():
        is_minor = fit.std() < _MINOR * error and fit.var() < _NEXT_TO_NOTHING * z.var()
        is_minor |= term.kind == "cycle" and fit.var() < _UNSEEN * z.var() and fit.std() < error
        roles.setdefault("noise" if is_minor and term.inputs else _role(term, span), []).append(
            term
        )
    if "trend" in roles and not has_shape(roles["trend"]):
        host = next((role for role in ("walk", "swings") if role in roles), "swings")
        roles.setdefault(host, []).extend(roles.pop("trend"))
    cycles = _clusters(
        roles.pop("cycle", []), lambda a, b: abs((a.period or 1) / (b.period or 1) - 1) < 0.03
    )
    events = _clusters(
        roles.pop("event", []),
        lambda a, b: np.abs(np.subtract.outer(a.edges, b.edges)).min() < 0.02 * span,
    )
    return [
        *(Group("event", own) for own in events),
        *(Group("cycle", own) for own in cycles),
        *(Group(*each) for each in roles.items()),
    ]


def _role(term: Term, span: float) -> str:
    if term.kind in ("noise", "cycle"):
        return term.kind
    if term.kind != "variation":
        return "event" if term.edges else term.kind
    memory = min((f.lengthscale for f in term.all(Local) if not isinstance(f, IOU)), default=np.inf)
    if any(isinstance(each, RW | Matern12) for each in term.factors):
        return "walk" if memory > 4 * _SLOW * span else "swings"
    return "trend" if memory > _SLOW * span else "swings"


def _clusters(terms: list[Term], are_alike: Callable[[Term, Term], bool]) -> Iterator[list[Term]]:
    left = list(terms)
    while left:
        cluster = [left.pop(0)]
        for member in cluster:
            cluster += (near := [each for each in left if are_alike(member, each)])
            left = [each for each in left if each not in near]
        yield cluster
