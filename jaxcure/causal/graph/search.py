"""The posterior over a table's graphs, refined in a few passes.

Each pass picks candidate parents for every column, weighs every set of them, and samples orders of
the columns. Later passes know the last one's links, and add the verdicts on those pairs.
"""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import log_expit

from jaxcure.causal.graph.layout import Layout
from jaxcure.causal.graph.orders import Family, parent_chances
from jaxcure.causal.graph.parent_sets import membership
from jaxcure.causal.graph.regression import MOST_PARENTS, trusted
from jaxcure.causal.graph.terms import Offer, Terms
from jaxcure.causal.study import Column
from jaxcure.progress import Progress
from jaxcure.stats.lags import lag_shares

_PASSES, _PASSES_WITH_GAPS = 3, 6
_SHORTLIST, _LAGGED_SHORTLIST = 24, 6
_WORTH_A_LOOK = 0.1
_LEAK = 0.13
"""A cause is measured with error, so its effects keep this share of their evidence for a link."""
_ROWS_FOR_DIRECTION = 120
"""Directions suffer more from a wrong model than links do, so fewer rows count towards them."""
# Limits on log odds. In real tables, the better-fitting curve has its cause right 6 times in 10.
_MOST_FOR_FIT, _MOST_LEAN, _MOST_NEITHER = 0.7, 4.0, 3.0

Votes = Callable[[Column, Column], np.ndarray]
"""The logits of x->y, y->x and neither for one pair."""


class Graph(NamedTuple):
    """In each matrix, [i, j] is about column i as a parent of column j."""

    now: np.ndarray
    """The probability that it acts within a row."""
    later: np.ndarray
    """That it acts after a lag."""
    leans: np.ndarray
    """As `now`, but with fewer rows trusted."""


class Search:
    """`stages` says which columns came first. Without `votes`, no pair is judged alone."""

    def __init__(self, layout: Layout, stages: np.ndarray, votes: Votes | None, seed: int) -> None:
        self.layout, self.stages, self.votes = layout, stages, votes
        self.tiers = 2 * stages + ~layout.planned
        self.rng, self.count = np.random.default_rng(seed), len(layout.columns)
        self.terms = Terms(layout, self.rng)
        self.graph = Graph(*np.zeros((3, self.count, self.count)))
        self.logits = cache(self._logits)

    def run(self, progress: Progress) -> Graph:
        has_gaps = not self.terms.known.all() and not self.layout.timeline
        passes = _PASSES_WITH_GAPS if has_gaps else _PASSES
        for number in range(passes):
            if has_gaps and number:
                self.terms.refill(list(map(self.parents, range(self.count))))
            weighed = []
            for child, offers in enumerate(self._shortlists()):
                weighed.append(self._weighed(child, offers))
                progress((number + 0.8 * child / self.count) / passes, "weighing parents")
            self._sample(weighed, passes - 1 - number)
        return self.graph

    def parents(self, child: int) -> list[Offer]:
        """The likeliest so far."""
        now, later, _ = self.graph
        found = {Offer(int(i)): now[i, child] for i in np.flatnonzero(self._arrows()[:, child])}
        for i in np.flatnonzero(later[:, child] > 0.5):
            found[self._lagged(int(i), child)] = later[i, child]
        return sorted(found, key=lambda own: -found[own])[:MOST_PARENTS]

    def _arrows(self) -> np.ndarray:
        now = self.graph.now
        return (now + now.T > 0.5) & (now > now.T)

    def _lagged(self, column: int, child: int) -> Offer:
        return Offer(column, int(self.layout.leads[0][column, child]))

    def _shortlists(self) -> list[list[Offer]]:
        """A wide table's columns are screened, both alone and against what the parents leave."""
        merits = self.graph.now + self.graph.now.T
        merits = 1e6 * merits * (merits > _WORTH_A_LOOK)
        if self.count > _SHORTLIST + 1:
            found = list(map(self.parents, range(self.count)))
            for parents in ([own[:0] for own in found], found):
                ranks = (-self.terms.screened(parents)).argsort(axis=0).argsort(axis=0)
                merits += 1 / (1 + ranks)
        shortlists = []
        for child, order in enumerate(np.argsort(-merits, axis=0, kind="stable").T):
            allowed = [int(i) for i in order if i != child and self.tiers[i] <= self.tiers[child]]
            offers = list(map(Offer, allowed[:_SHORTLIST]))
            if self.layout.timeline:
                p_values = self.layout.leads[1][:, child]
                early = sorted((i for i in allowed if p_values[i] < 0.2), key=p_values.__getitem__)
                offers += [self._lagged(i, child) for i in early[:_LAGGED_SHORTLIST]]
            shortlists.append(offers)
        return shortlists

    def _weighed(self, child: int, offers: list[Offer]) -> "_Weighed":
        if not offers:
            return _Weighed([], np.zeros(1), np.full(self.count, np.nan))
        regression, parents = self.terms.regression(child, offers), self.parents(child)
        now, later, _ = self.graph
        odds = [later[i, child] if lag else now[i, child] + now[child, i] for i, lag in offers]
        linked = [int(k) for k in np.argsort(odds)[::-1] if odds[k] > _WORTH_A_LOOK]
        chosen = regression.candidates(
            [offers.index(own) for own in parents if own in offers], linked
        )
        chosen.sort(key=lambda place: offers[place].lag > 0)
        alone = np.full(self.count, np.nan)
        for (column, lag), gain in zip(offers, regression.gains([]), strict=True):
            if not lag:
                alone[column] = gain
        return _Weighed([offers[place] for place in chosen], regression.log_evidence(chosen), alone)

    def _sample(self, weighed: Sequence["_Weighed"], passes_left: int) -> None:
        alone = np.array([own.alone for own in weighed]).T
        alone = np.nan_to_num(np.where(np.isnan(alone), alone.T, alone))
        merits = -self._costs - _LEAK * np.maximum(alone + alone.T, 0) / 2
        # Which way round a monotone link fits better is mostly a matter of its scale, and a curve
        # fits a flag better than a flag fits a number. A link that fits one way only does tell.
        excess = (alone - alone.T).clip(0, alone.T.clip(0)) * (self._arrows() | self._arrows().T)
        has_shape = ~(self.terms.coarse | self.terms.coarse[:, None])
        merits -= excess * ~has_shape
        verdicts = self._verdicts(not passes_left) if passes_left < 2 else np.zeros_like(merits)
        now, later = leans, _ = self._chances(weighed, merits + verdicts, 1.0)
        if not passes_left and (now > 0.25).any():
            rows = trusted(len(self.layout.rows))
            heat = rows / _ROWS_FOR_DIRECTION + rows / np.median(self._worth[now > 0.25])
            merits -= has_shape * (excess - heat * _MOST_FOR_FIT).clip(0)
            verdicts += np.log(now + now.T + _WORTH_A_LOOK / 5)  # keep to the links found
            leans, _ = self._chances(weighed, merits + heat * verdicts, max(heat, 1.0))
        self.graph = Graph(now, later, leans)

    def _chances(
        self, weighed: Sequence["_Weighed"], merits: np.ndarray, heat: float
    ) -> np.ndarray:
        """The matrices `now` and `later`, where a parent in the same row adds its merit."""
        families = []
        for child, (offers, evidence, _) in enumerate(weighed):
            each = [
                self._lag_merit(own, child) if own.lag else merits[own.column, child]
                for own in offers
            ]
            table = (evidence + membership(len(offers)) @ np.array(each, float)) / heat
            families.append(Family(np.array([i for i, lag in offers if not lag], int), table))
        found = np.zeros((2, self.count, self.count))
        for child, own in enumerate(parent_chances(families, self.tiers, self.rng)):
            for (column, lag), chance in zip(weighed[child].offers, own, strict=True):
                found[int(lag > 0), column, child] = chance
        return found

    @cached_property
    def _worth(self) -> np.ndarray:
        """For each pair, how many independent rows its complete ones are worth."""
        known = self.terms.known[:, self.layout.rows].astype(np.float32)
        return np.maximum(known @ known.T / self.layout.design_effects, 1)

    @cached_property
    def _costs(self) -> np.ndarray:
        """Minus a link's log prior odds, and more where gaps or clusters improve chance fits."""
        rows = trusted(len(self.layout.rows))
        terms = np.array([len(own.targets) if own.is_nominal else 2 for own in self.terms.nodes])
        bar = np.log(self.count) + np.log(rows) / 2 + np.outer(terms, terms) / 2
        return np.log(self.count) + (rows / trusted(self._worth) - 1) * bar

    def _lag_merit(self, offer: Offer, child: int) -> float:
        assert self.layout.timeline is not None
        share = lag_shares(self.layout.timeline.lags)[offer.lag - 1]
        return float(np.log(share) - self._costs[offer.column, child])

    def _verdicts(self, is_adjusted: bool) -> np.ndarray:
        """What the shape of each likely pair adds to the log odds of its link, each way round."""
        now, added = self.graph.now, np.zeros((self.count, self.count))
        is_likely = (now + now.T > _WORTH_A_LOOK) & (now + 1e-9 * np.tri(self.count) > now.T)
        for i, j in np.argwhere(is_likely).tolist() if self.votes else ():
            others = tuple(own for own in self.parents(j) if own != Offer(i) and is_adjusted)
            forward, backward, neither = self.logits(i, j, others)
            lean = np.clip(forward - backward, -_MOST_LEAN, _MOST_LEAN)
            arrow = np.logaddexp(forward, backward) - neither - np.log(2)
            either = np.log(2) + np.clip(arrow, -_MOST_NEITHER, _MOST_NEITHER)
            added[i, j], added[j, i] = either + log_expit(lean), either + log_expit(-lean)
        return added

    def _logits(self, cause: int, effect: int, others: tuple[Offer, ...]) -> np.ndarray:
        if not self.votes or self.terms.coarse[cause] or self.terms.coarse[effect]:
            return np.zeros(3)
        return self.votes(*self.terms.adjusted(cause, effect, others))


class _Weighed(NamedTuple):
    offers: list[Offer]
    """The candidates, with the lagged ones last."""
    evidence: np.ndarray
    alone: np.ndarray
    """For each column of the shortlist, its log evidence as the only parent. NaN for the rest."""
