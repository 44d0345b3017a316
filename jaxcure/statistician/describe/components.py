"""The additive parts of the best model, in order of how much they explain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from jaxcure.gp import OnHost
from jaxcure.gp.outcomes import Outcome
from jaxcure.kernels import Kernel, Sum
from jaxcure.statistician.changes.reading import Change, is_at
from jaxcure.statistician.describe.events import possible_change
from jaxcure.statistician.describe.narration import narrate
from jaxcure.statistician.describe.sentences import describe
from jaxcure.statistician.describe.story import Story
from jaxcure.statistician.describe.support import Support
from jaxcure.statistician.describe.terms import Part, Term, additive_terms
from jaxcure.statistician.inputs.axes import json_cell
from jaxcure.statistician.inputs.inputs import Inputs
from jaxcure.statistician.member import Member

_SHARPENING = 2.5
"""Members' weights are flattened, lest near copies take all. Two rivals need less of that."""


@dataclass(frozen=True, eq=False)
class Component:
    """Components add up to the transformed y: on the log scale, they multiply."""

    text: str
    kind: str
    """One of trend, cycle, variation, level and noise."""
    kernel: Kernel
    period: float | None
    """In x's units, or days for dates."""
    inputs: tuple[int, ...]
    changes: tuple[Any, ...]
    """The values of x at which it starts or stops applying."""
    explained: float
    """The share of variance that it explains beyond the components before it."""
    agreement: float
    """From 0 to 1: how sure it is that there is such a component."""
    _data: Inputs = field(repr=False)
    marginals: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]] = field(repr=False)
    """The mean and variance at encoded inputs."""
    change_intervals: tuple[tuple[Any, Any] | None, ...] = ()
    """The 95% interval of each of `changes`, where it has one."""

    def predict(self, x_new: Any) -> pd.DataFrame:
        """The posterior `mean` and `sd` of this component, on the scale of the transformed y."""
        new, labels = self._data.read(x_new)
        mean, variance = self.marginals(new.x)
        return pd.DataFrame({"mean": mean, "sd": np.sqrt(variance)}, labels)

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "kind": self.kind,
            "kernel": str(self.kernel),
            "period": self.period,
            "inputs": list(self.inputs),
            "changes": list(map(json_cell, self.changes)),
            "change_intervals": [
                own and list(map(json_cell, own)) for own in self.change_intervals
            ],
            "explained": self.explained,
            "agreement": self.agreement,
        }

    def __str__(self) -> str:
        return self.text


def decompose(
    members: Sequence[Member], outcome: Outcome, changes: Sequence[Change] | None, is_given: bool
) -> tuple[list[Component], list[str]]:
    """The components of the first member, on which the others vote, and notes on them.

    Without `changes`, each term is a component, in the talk's words.
    """
    best = members[0]
    posterior, span = best.posterior.overview, float(np.ptp(best.data.x[:, 0]))
    # A row shares its noise with itself, which a cross-covariance leaves out.
    fits = {
        term: OnHost(term.kernel).gram(posterior.x) @ posterior.alpha
        for term in additive_terms(best.kernel)
    }
    notes = []
    if changes is None:
        parts = [_in_the_talks_words(best, term, fit) for term, fit in fits.items()]
    else:
        parts = list(narrate(story := Story(best, fits, changes, outcome, is_given)))
        told = [place for part in parts if part.kind != "noise" for place in part.changes]
        untold = (c for c in changes if not any(is_at(c, place, span) for place in told))
        notes = [possible_change(story, change) for change in untold]
    rivals = [(member.weight, additive_terms(member.kernel)) for member in members]
    components, is_level_placed = [], False
    for part, explained in _ranked(parts, fits, best.z[best.posterior.overview_rows]):
        main, kernel = (
            max(part.terms, key=lambda t: fits[t].var()),
            Sum.of(t.kernel for t in part.terms),
        )
        axis = best.data.axes[main.inputs[0] if main.inputs else 0]
        # Only the best model on each side votes, so that near copies do not.
        votes = [
            max(
                [w for w, theirs in rivals if any(main.resembles(t, span) for t in theirs) == side],
                default=0,
            )
            for side in (True, False)
        ]
        offset = best.offset if _is_plain_level(part) and not is_level_placed else 0.0
        is_level_placed |= _is_plain_level(part)
        components.append(
            Component(
                part.text,
                part.kind,
                kernel,
                main.period if part.kind == "cycle" else None,
                tuple(
                    sorted(
                        {
                            c
                            for t in part.terms
                            if t.kind == "noise" or part.kind != "noise"
                            for c in t.inputs
                        }
                    )
                ),
                tuple(axis.decode(np.array(part.changes)).tolist()),
                explained,
                part.probability
                or votes[0] ** _SHARPENING / sum(each**_SHARPENING for each in votes),
                best.data,
                partial(_marginals, best, kernel, offset),
                tuple(
                    own and tuple(axis.decode(np.array(own)).tolist())
                    for own in part.intervals or [None] * len(part.changes)
                ),
            )
        )
    return components, notes


def _in_the_talks_words(member: Member, term: Term, fit: np.ndarray) -> Part:
    support = Support(member, term, fit + member.offset * (term.kind == "level" and not term.edges))
    return Part([term], term.kind, describe(support), tuple(support.changes))


def _is_plain_level(part: Part) -> bool:
    return part.kind == "level" and not any(term.edges for term in part.terms)


def _marginals(
    member: Member, kernel: Kernel, offset: float, x: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    mean, variance = member.posterior.marginals(x, kernel)
    return mean + offset, variance


def _ranked(
    parts: list[Part], fits: dict[Term, np.ndarray], z: np.ndarray
) -> list[tuple[Part, float]]:
    """Greedily, the part that shrinks the residual most; the plain level and noise come last."""

    def fit(part: Part) -> np.ndarray:
        return np.sum([fits[term] for term in part.terms], axis=0)

    def rank(part: Part) -> tuple[bool, bool, float]:
        return part.kind == "noise", _is_plain_level(part), float(np.var(residual - fit(part)))

    residual, left, ranked = z, list(parts), []
    while left:
        left.remove(part := min(left, key=rank))
        gain = np.var(residual) - np.var(residual := residual - fit(part))
        ranked.append((part, float(gain / (np.var(z) or 1))))
    return ranked
