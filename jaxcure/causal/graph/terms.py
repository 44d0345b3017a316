"""The terms of a table's regressions: each column's functions, at any lag, and its own past."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from jaxcure.causal.graph.gaps import first_donors, refill
from jaxcure.causal.graph.layout import Layout
from jaxcure.causal.graph.nodes import node_of
from jaxcure.causal.graph.regression import Regression, mean_products
from jaxcure.causal.relation import is_coarse
from jaxcure.causal.study import Column
from jaxcure.stats.bases import span, without


class Offer(NamedTuple):
    """A possible parent: a column in the same row, or `lag` rows before."""

    column: int
    lag: int = 0


class Terms:
    def __init__(self, layout: Layout, rng: np.random.Generator) -> None:
        self.layout, self.rng = layout, rng
        self.known = np.array([own.known for own in layout.columns])
        self.nodes = [
            node_of(own.at(first_donors(own.known, layout.timeline is not None, self.rng)))
            for own in layout.columns
        ]
        if layout.timeline:
            self.nodes = [own.plain() for own in self.nodes]
        self.coarse = np.array([is_coarse(own.at(own.known)) for own in layout.columns])
        self.past = cache(self._past)

    def block(self, offer: Offer) -> np.ndarray:
        """A lagged parent brings the row before too, since it may act by its changes."""
        block, rows = self.nodes[offer.column].block, self.layout.rows
        if not (timeline := self.layout.timeline):
            return block
        before = [block[:1, rows - offer.lag - 1]] if 0 < offer.lag < timeline.lags else []
        return np.vstack([block[:, rows - offer.lag], *before])

    def adjusted(self, cause: int, effect: int, others: Sequence[Offer]) -> tuple[Column, Column]:
        """The pair, less their own pasts and what the effect's other parents do."""
        rows = self.layout.rows
        pair = [self.layout.columns[own].at(rows) for own in (cause, effect)]
        kept = pair[0].known & pair[1].known
        for side, column in enumerate((cause, effect)):
            if not self.coarse[column] and (self.layout.timeline or (side and others)):
                left = self.nodes[column].targets[0, rows].astype(float)
                if side and others:
                    fit = self.regression(effect, [*others, Offer(cause)])
                    weights = fit.fit(range(len(others) + 1), is_plain=True).weights
                    left -= np.hstack(weights[:-1])[0] @ np.vstack(list(map(self.block, others)))
                pair[side] = Column(
                    pair[side].name, np.where(kept, without(left, self.past(column)), np.nan)
                )
        return pair[0], pair[1]

    def _past(self, column: int) -> np.ndarray:
        """An orthonormal basis for what predicts a series whatever its parents are."""
        if not (timeline := self.layout.timeline):
            return np.zeros((0, len(self.layout.rows)))
        targets = self.nodes[column].targets.astype(float)
        basis = timeline.explanation(targets[0])
        return span(np.vstack([basis, targets[:, timeline.rows - 1]])).astype(np.float32)

    def regression(self, child: int, offers: Sequence[Offer]) -> Regression:
        node = self.nodes[child]
        node = node.at(self.layout.rows) if self.layout.timeline else node
        return Regression(node, list(map(self.block, offers)), self.past(child))

    def screened(self, parents: Sequence[Sequence[Offer]]) -> np.ndarray:
        """[i, j] is the strongest correlation of one of i's functions with what is left of j."""
        rows, left = self.layout.rows, []
        for child, own in enumerate(parents):
            basis = np.vstack([self.past(child), *map(self.block, own)]).astype(float)
            targets = self.nodes[child].targets[:4, rows]
            left.append(without(targets, span(basis)).astype(np.float32))
        blocks = [self.block(Offer(column))[:4] for column in range(len(self.nodes))]
        first, second = (np.vstack(own) for own in (blocks, left))
        sizes = (np.sqrt((own**2).mean(axis=1)) + 1e-6 for own in (first, second))
        found = np.abs(mean_products(first, second)) / np.outer(*sizes)
        for axis, parts in enumerate((blocks, left)):
            found = np.maximum.reduceat(found, np.cumsum([0, *map(len, parts[:-1])]), axis)
        return found

    def refill(self, parents: Sequence[Sequence[Offer]]) -> None:
        """Draw the missing cells again, given these parents."""
        for _ in range(3):
            fits = [
                self.regression(child, own).fit(range(len(own)))
                for child, own in enumerate(parents)
            ]
            columns = [[offer.column for offer in own] for own in parents]
            refill(self.nodes, self.known, columns, fits, self.rng)
