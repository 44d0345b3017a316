"""From the posterior over graphs to a table's direct links, each with its direction and size."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from jaxcure.causal import auto
from jaxcure.causal.effects import Effect, effects_of, stretches
from jaxcure.causal.graph.paths import Acyclic
from jaxcure.causal.graph.search import Search
from jaxcure.causal.graph.terms import Offer
from jaxcure.data.reading.cells import counted
from jaxcure.stats.bases import span
from jaxcure.stats.clusters import numbered

_MISLEADING = 0.3
"""The share of links whose direction the model cannot see, as under a hidden cause."""
_SURE_ENOUGH = 0.7
_CERTAIN = 1 - 1e-6


@dataclass(frozen=True)
class Link:
    """A direct link. `cause` is the likelier cause, whether or not that is `named`."""

    cause: int
    effect: int
    probability: float
    score: float
    """The log odds of that direction, or a single method's score."""
    named: bool
    reason: str
    lag: int = 0


def link_chances(search: Search) -> np.ndarray:
    now, later, _ = search.graph
    return 1 - (1 - now - now.T).clip(0, 1) * ((1 - later) * (1 - later.T)).clip(0, 1)


def link_of(search: Search, i: int, j: int, probability: float) -> Link:
    """Order in time outranks the model. A lag beside a link within the row is only its echo."""
    now, later, leans = search.graph
    if search.tiers[i] != search.tiers[j]:
        i, j = sorted((i, j), key=search.tiers.__getitem__)
    elif now[i, j] + now[j, i] < 0.5 and max(later[i, j], later[j, i]) > 0.25:
        i, j = (i, j) if later[i, j] >= later[j, i] else (j, i)
    elif leans[j, i] > leans[i, j]:
        i, j = j, i
    cause, effect = (search.layout.columns[own].name for own in (i, j))
    is_lagged = now[i, j] + now[j, i] < 0.5 and later[i, j] > 0.25
    lag = int(search.layout.leads[0][i, j]) if is_lagged else 0

    if search.stages[i] != search.stages[j]:
        return Link(i, j, probability, logit(_CERTAIN), True, f"{cause} came first.", lag)
    if search.tiers[i] != search.tiers[j]:
        reason = f"{cause} is laid out like a clock or a plan, and {effect} varies with it."
        return Link(i, j, probability, logit(1 - _MISLEADING / 2), True, reason)
    if is_lagged and later[j, i] > 0.5:
        reason = "Each column's past predicts the other, so influence may run both ways."
        return Link(i, j, probability, 0.0, False, reason)
    if is_lagged:
        reason = f"{cause} leads {effect} by {counted(lag, 'row')}, given the other columns."
        return Link(i, j, probability, auto.LOG_ODDS_OF_A_LEAD, True, reason, lag)
    share = (leans[i, j] + 1e-12) / (leans[i, j] + leans[j, i] + 2e-12)
    if now[i, j] + now[j, i] < 0.5:  # the regressions miss it, so only its shape can speak
        forward, backward, _ = search.logits(i, j, ())
        i, j = (i, j) if forward >= backward else (j, i)
        share = expit(abs(forward - backward))
    chance = (1 - _MISLEADING) * share + _MISLEADING / 2
    is_sure = chance >= _SURE_ENOUGH and chance * probability >= 0.5
    reason = "No other column explains the link, " + (
        "and the table fits best with it this way round."
        if is_sure
        else "but it could run either way."
    )
    return Link(i, j, probability, float(logit(chance)), bool(is_sure), reason)


def without_cycles(links: Iterable[Link], count: int) -> list[Link]:
    """The surest first. An arrow that would close a cycle is not named."""
    taken = Acyclic(count)
    reason = "No other column explains the link, but its likelier direction would close a cycle."
    return [
        link
        if not link.named or taken.add(link.cause, link.effect)
        else replace(link, named=False, reason=reason)
        for link in sorted(links, key=lambda own: (-own.score, -own.probability))
    ]


def other_parents(search: Search, link: Link) -> tuple[Offer, ...]:
    return tuple(own for own in search.parents(link.effect) if own.column != link.cause)


def size_of(search: Search, link: Link) -> Effect | None:
    """The clearest contrast, with the effect's other parents, and any past of its own, fixed."""
    layout = search.layout
    cause = layout.columns[link.cause].at(layout.rows - link.lag)
    outcome = layout.columns[link.effect].at(layout.rows)
    if link.lag:
        outcome = outcome._replace(name=f"{outcome.name} {counted(link.lag, 'row')} later")
    rows = cause.known & outcome.known
    held = [own for own in search.parents(link.effect) if own != Offer(link.cause, link.lag)]
    held = [own for own in held if own.column != link.cause or not link.lag]
    given = np.vstack([search.terms.past(link.effect), *map(search.terms.block, held)])[
        :, rows
    ].astype(float)
    if rows.sum() < 4 or outcome.is_dates or not np.ptp(cause.values[rows] / 2):
        return None
    clusters = None if layout.clusters is None else numbered(layout.clusters[rows])
    if layout.timeline:
        clusters = stretches(int(rows.sum()))
    return next(iter(effects_of(cause.at(rows), outcome.at(rows), span(given), clusters)), None)
