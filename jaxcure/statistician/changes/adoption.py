"""Making a search's best kernel agree with the changes that were read."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from jaxcure.kernels import RW, WN, Gate, Kernel, Lin, Matern12, Sum
from jaxcure.kernels.changes import After
from jaxcure.statistician.changes.reading import SURE, Change, is_at
from jaxcure.statistician.describe.terms import Term, additive_terms
from jaxcure.statistician.search.greedy import Search
from jaxcure.statistician.search.race import Candidate, race

_SLACK = 15.0
"""In BIC. A kernel that is better by more has found something that the reading cannot express."""
_PARENTS = 3
_ABRUPT = 6.0
"""A gate's steepness, over the gap between rows."""


def adopt(search: Search, changes: Sequence[Change]) -> None:
    """BIC's one best place and size for a change is a poor judge beside the average over all."""
    sure, best = [each for each in changes if each.probability >= SURE], search.ranking[0]
    problem, times = best.problem, np.unique(best.problem.data.times)

    def terms_of(candidate: Candidate) -> list[Term]:
        return additive_terms(problem.in_data_units(candidate.kernel))

    def agrees(candidate: Candidate) -> bool:
        terms, span = (
            [t for t in terms_of(candidate) if t.kind not in ("noise", "cycle")],
            np.ptp(times),
        )
        plain = [edge for term in terms if term.kind in ("level", "trend") for edge in term.edges]
        edges = [edge for term in terms for edge in term.edges]
        return all(any(is_at(c, e, span) for e in edges) for c in sure) and all(
            any(is_at(c, e, span) for c in sure) for e in plain
        )

    if agrees(best) and not sure:
        return
    parents = [each for each in search.ranking if each.problem is problem]
    events = [_as_kernel(change, times) for change in sure]
    spread = float(np.diff(best.as_member().z).std())
    wanders = (
        Lin(location=float(times.mean()), scale=spread / times.std()),
        Matern12(lengthscale=5 * np.ptp(times) / len(times), scale=spread),
        RW(origin=float(times.mean()), scale=spread / np.ptp(times) ** 0.5),
    )
    bases = [
        [
            t.kernel
            for t in terms_of(each)
            if t.kind in ("noise", "cycle") or (t.inputs and not t.edges)
        ]
        for each in parents[:_PARENTS]
    ]
    plain = [t.kernel for t in terms_of(best) if t.kind == "cycle"] + [WN(scale=spread)]
    uneven = [t.kernel for t in terms_of(best) if t.kind in ("noise", "cycle")]
    bases += [plain, uneven, *([*uneven, each] for each in wanders)]
    kernels = (problem.in_search_units(Sum.of([*base, *events])) for base in bases if base)
    field = {each.identity: each for each in (best.child(search.tidy(k, problem)) for k in kernels)}
    fitted = [
        each for each in race(list(field.values()), search.effort, search.deadline) if each.is_final
    ]
    chosen = min(filter(agrees, [*fitted, *parents]), key=lambda each: each.score, default=None)
    if chosen and chosen is not best and chosen.score < best.score + _SLACK:
        lead = replace(chosen, penalty=min(chosen.penalty, best.score - chosen.bic - 1e-6))
        search.rounds.append([lead, *(each for each in fitted if each is not chosen)])


def _as_kernel(change: Change, times: np.ndarray) -> Kernel:
    gap = float(np.diff(times)[times.searchsorted(change.place) - 1])
    gate: Gate = After(location=change.place, steepness=_ABRUPT / gap)
    if change.kind == "step":
        return gate.replace(scale=abs(change.size)).freeze("steepness")
    return Lin(location=change.place, scale=abs(change.size)).freeze("location") * gate.freeze(
        "steepness", "scale"
    )
