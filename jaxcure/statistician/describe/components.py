"""The additive parts of the best model, in order of how much they explain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from jaxcure.gp import OnHost
from jaxcure.kernels import Kernel
from jaxcure.statistician.describe.sentences import describe
from jaxcure.statistician.describe.support import Support
from jaxcure.statistician.describe.terms import Term, additive_terms
from jaxcure.statistician.inputs.axes import json_cell
from jaxcure.statistician.inputs.inputs import Inputs
from jaxcure.statistician.member import Member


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
    """The weight of the members that have such a component."""
    _data: Inputs = field(repr=False)
    marginals: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]] = field(repr=False)
    """The mean and variance at encoded inputs."""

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
            "explained": self.explained,
            "agreement": self.agreement,
        }

    def __str__(self) -> str:
        return self.text


def decompose(members: Sequence[Member]) -> list[Component]:
    """The components of the first member; the others only vote on them."""
    best = members[0]
    posterior, span = best.posterior.overview, float(np.ptp(best.data.x[:, 0]))
    # A row shares its noise with itself, which a cross-covariance leaves out.
    fits = {
        term: OnHost(term.kernel).gram(posterior.x) @ posterior.alpha
        for term in additive_terms(best.kernel)
    }
    rivals = [(member.weight, additive_terms(member.kernel)) for member in members]
    components = []
    for term, explained in _ranked(fits, best.z[best.posterior.overview_rows]):
        offset = best.offset if term.kind == "level" and not term.edges else 0.0
        support = Support(best, term, fits[term] + offset)
        axis = best.data.axes[term.inputs[0] if term.inputs else 0]
        votes = sum(w for w, theirs in rivals if any(term.resembles(t, span) for t in theirs))
        changes = tuple(axis.decode(np.array(support.changes)).tolist())
        components.append(
            Component(
                describe(support),
                term.kind,
                term.kernel,
                term.period,
                term.inputs,
                changes,
                explained,
                min(1.0, votes),
                best.data,
                partial(_marginals, best, term.kernel, offset),
            )
        )
    return components


def _marginals(
    member: Member, kernel: Kernel, offset: float, x: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    mean, variance = member.posterior.marginals(x, kernel)
    return mean + offset, variance


def _ranked(fits: dict[Term, np.ndarray], z: np.ndarray) -> list[tuple[Term, float]]:
    """Greedily, the term that shrinks the residual most; the plain level and noise come last."""

    def rank(term: Term) -> tuple[bool, bool, float]:
        is_plain_level = term.kind == "level" and not term.edges
        return term.kind == "noise", is_plain_level, float(np.var(residual - fits[term]))

    residual, left, ranked = z, list(fits), []
    while left:
        left.remove(term := min(left, key=rank))
        gain = np.var(residual) - np.var(residual := residual - fits[term])
        ranked.append((term, float(gain / (np.var(z) or 1))))
    return ranked
