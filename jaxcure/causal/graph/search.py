"""The posterior over a table's graphs, refined in a few passes.

Each pass picks candidate parents for every column, weighs every set of them, and samples orders of
the columns. Later passes know the last one's links, and add the verdicts on those pairs.
"""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import log_expit

from jaxcure.causal.graph.gaps import first_donors, refill
from jaxcure.causal.graph.layout import Layout
from jaxcure.causal.graph.nodes import node_of
from jaxcure.causal.graph.orders import Family, parent_chances
from jaxcure.causal.graph.parent_sets import MOST_PARENTS, membership
from jaxcure.causal.graph.regression import Regression, mean_products, trusted
from jaxcure.causal.relation import is_coarse
from jaxcure.causal.study import Column
from jaxcure.progress import Progress
from jaxcure.stats.bases import span, without
from jaxcure.stats.lags import lag_shares

_PASSES, _PASSES_WITH_GAPS = 3, 6
_SHORTLIST, _LAGGED_SHORTLIST = 24, 6
_WORTH_A_LOOK = 0.1
_LEAK = 0.12
"""A cause is measured with error, so its effects keep this share of their evidence for a link."""
_ROWS_FOR_DIRECTION = 80
"""Directions suffer more from a wrong model than links do, so fewer rows count towards them."""
# Limits on log odds. In real tables, the better-fitting curve has its cause right 6 times in 10.
_MOST_FOR_FIT, _MOST_LEAN, _MOST_NEITHER = 0.7, 4.0, 3.0

Votes = Callable[[Column, Column], np.ndarray]
"""The logits of x->y, y->x and neither for one pair."""


class Offer(NamedTuple):
    """A possible parent: a column in the same row, or `lag` rows before."""

    column: int
    lag: int = 0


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
        self.known = np.array([own.known for own in layout.columns])
        self.nodes = [
            node_of(own.at(first_donors(own.known, layout.timeline is not None, self.rng)))
            for own in layout.columns
        ]
        if layout.timeline:
            self.nodes = [own.plain() for own in self.nodes]
        self.coarse = np.array([is_coarse(own.at(own.known)) for own in layout.columns])
        self.graph = Graph(*np.zeros((3, self.count, self.count)))
        self.logits = cache(self._logits)
        self.past = cache(self._past)

    def run(self, progress: Progress) -> Graph:
        has_gaps = not self.known.all() and not self.layout.timeline
        passes = _PASSES_WITH_GAPS if has_gaps else _PASSES
        for number in range(passes):
            if has_gaps and number:
                self._refill()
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

    def block(self, offer: Offer) -> np.ndarray:
        """A lagged parent brings the row before too, since it may act by its changes."""
        block, rows = self.nodes[offer.column].block, self.layout.rows
        if not (timeline := self.layout.timeline):
            return block
        before = [block[:1, rows - offer.lag - 1]] if 0 < offer.lag < timeline.lags else []
        return np.vstack([block[:, rows - offer.lag], *before])

    def adjusted(self, cause: int, effect: int, others: Sequence[Offer]) -> tuple[Column, Column]:
        """The pair without gaps, less their own pasts and what the effect's other parents do."""
        rows = self.layout.rows
        pair = [self.layout.columns[own].at(rows) for own in (cause, effect)]
        kept = pair[0].known & pair[1].known
        for side, column in enumerate((cause, effect)):
            if not self.coarse[column] and (self.layout.timeline or (side and others)):
                left = self.nodes[column].targets[0, rows].astype(float)
                if side and others:
                    fit = self._regression(effect, [*others, Offer(cause)])
                    weights = fit.fit(range(len(others) + 1), is_plain=True).weights
                    left -= np.hstack(weights[:-1])[0] @ np.vstack(list(map(self.block, others)))
                pair[side] = Column(
                    pair[side].name, np.where(kept, without(left, self.past(column)), np.nan)
                )
        return pair[0], pair[1]

    def _arrows(self) -> np.ndarray:
        now = self.graph.now
        return (now + now.T > 0.5) & (now > now.T)

    def _lagged(self, column: int, child: int) -> Offer:
        return Offer(column, int(self.layout.leads[0][column, child]))

    def _past(self, column: int) -> np.ndarray:
        """An orthonormal basis for what predicts a series whatever its parents are."""
        if not (timeline := self.layout.timeline):
            return np.zeros((0, len(self.layout.rows)))
        targets = self.nodes[column].targets.astype(float)
        basis = timeline.explanation(targets[0])
        return span(np.vstack([basis, targets[:, timeline.rows - 1]])).astype(np.float32)

    def _regression(self, child: int, offers: Sequence[Offer]) -> Regression:
        node = self.nodes[child]
        node = node.at(self.layout.rows) if self.layout.timeline else node
        return Regression(node, list(map(self.block, offers)), self.past(child))

    def _shortlists(self) -> list[list[Offer]]:
        """A wide table's columns are screened, both alone and against what the parents leave."""
        merits = self.graph.now + self.graph.now.T
        merits = 1e6 * merits * (merits > _WORTH_A_LOOK)
        if self.count > _SHORTLIST + 1:
            found = list(map(self.parents, range(self.count)))
            for parents in ([own[:0] for own in found], found):
                ranks = (-self._screened(parents)).argsort(axis=0).argsort(axis=0)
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

    def _screened(self, parents: Sequence[Sequence[Offer]]) -> np.ndarray:
        """[i, j] is the strongest correlation of one of i's functions with what is left of j."""
        rows, left = self.layout.rows, []
        for child, own in enumerate(parents):
            basis = np.vstack([self.past(child), *map(self.block, own)]).astype(float)
            targets = self.nodes[child].targets[:4, rows]
            left.append(without(targets, span(basis)).astype(np.float32))
        blocks = [self.block(Offer(column))[:4] for column in range(self.count)]
        first, second = (np.vstack(own) for own in (blocks, left))
        sizes = (np.sqrt((own**2).mean(axis=1)) + 1e-6 for own in (first, second))
        found = np.abs(mean_products(first, second)) / np.outer(*sizes)
        for axis, parts in enumerate((blocks, left)):
            found = np.maximum.reduceat(found, np.cumsum([0, *map(len, parts[:-1])]), axis)
        return found

    def _weighed(self, child: int, offers: list[Offer]) -> "_Weighed":
        if not offers:
            return _Weighed([], np.zeros(1), np.full(self.count, np.nan))
        regression, parents = self._regression(child, offers), self.parents(child)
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
        has_shape = ~(self.coarse | self.coarse[:, None])
        merits -= excess * ~has_shape
        verdicts = self._verdicts(not passes_left) if passes_left < 2 else np.zeros_like(merits)
        now, later = leans, _ = self._chances(weighed, merits + verdicts, 1.0)
        if not passes_left and (now > 0.25).any():
            rows = trusted(len(self.layout.rows))
            heat = rows / _ROWS_FOR_DIRECTION + rows / np.median(self._worth[now > 0.25])
            merits -= has_shape * (excess - heat * _MOST_FOR_FIT).clip(0)
            verdicts += np.log(
                now + now.T + _WORTH_A_LOOK / 5
            )  # keeps to the links that were found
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
        known = self.known[:, self.layout.rows].astype(np.float32)
        return np.maximum(known @ known.T / self.layout.design_effects, 1)

    @cached_property
    def _costs(self) -> np.ndarray:
        """Minus a link's log prior odds, and more where gaps or clusters improve chance fits."""
        rows = trusted(len(self.layout.rows))
        terms = np.array([len(own.targets) if own.is_nominal else 2 for own in self.nodes])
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
        if not self.votes or self.coarse[cause] or self.coarse[effect]:
            return np.zeros(3)
        return self.votes(*self.adjusted(cause, effect, others))

    def _refill(self) -> None:
        parents = list(map(self.parents, range(self.count)))
        for _ in range(3):
            fits = [
                self._regression(child, own).fit(range(len(own)))
                for child, own in enumerate(parents)
            ]
            columns = [[offer.column for offer in own] for own in parents]
            refill(self.nodes, self.known, columns, fits, self.rng)


class _Weighed(NamedTuple):
    offers: list[Offer]
    """The candidates, with the lagged ones last."""
    evidence: np.ndarray
    alone: np.ndarray
    """For each column of the shortlist, its log evidence as the only parent. NaN for the rest."""
