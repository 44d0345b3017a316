"""Sampling orders of a table's columns, in which causes come before their effects.

Each column has a place within its tier. A Gibbs step redraws one place given the rest, in all
chains at once (after Friedman and Koller 2003).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jaxcure.causal.graph.parent_sets import membership, summed_over_subsets

CHAINS = 32
_COOLING_SWEEPS = 30
_KEPT_SWEEPS = 20
_HOTTEST = 30.0
_NEGLIGIBLE = 25.0
_FAR_BEHIND = 2.0


class Family(NamedTuple):
    """A column's possible parents. The k-th is bit k of an index."""

    candidates: np.ndarray
    """Those that must come earlier to be parents. Any further bits always do."""
    table: np.ndarray
    """The log weight of each set."""


def parent_chances(
    families: Sequence[Family], tiers: np.ndarray, rng: np.random.Generator
) -> list[np.ndarray]:
    """For each column, each bit's posterior probability. A lower tier always comes first."""
    totals = [summed_over_subsets(table)[-(1 << len(own)) :] for own, table in families]
    places, found = _sample([own.candidates for own in families], totals, tiers, rng), []
    for column, ((candidates, table), total) in enumerate(zip(families, totals, strict=True)):
        earlier, counts = np.unique(earlier_sets(places, column, candidates), return_counts=True)
        # A set that is far behind even under the least kind order never counts.
        sets = np.flatnonzero(table > total[earlier].min() - _NEGLIGIBLE)
        is_allowed = sets & (len(total) - 1) & ~earlier[:, None] == 0
        shares = np.exp(np.where(is_allowed, table[sets] - total[earlier, None], -np.inf))
        found.append(counts @ shares @ membership(len(table).bit_length() - 1)[sets] / len(places))
    return found


def _sample(
    candidates: list[np.ndarray],
    tables: list[np.ndarray],
    tiers: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Places of shape (samples, columns), from chains that were cooled slowly."""
    chains, samples = _Chains(candidates, tables, tiers, rng), []
    for heat in np.r_[np.geomspace(_HOTTEST, 1, _COOLING_SWEEPS), np.ones(_KEPT_SWEEPS)]:
        for column in rng.permutation(len(tables)):
            chains.move(column, heat)
        samples.append(chains.places.copy())
        if heat > 1:
            chains.cull(heat)
    return np.concatenate(samples[_COOLING_SWEEPS:])


def earlier_sets(places: np.ndarray, column: int, candidates: np.ndarray) -> np.ndarray:
    """For each sample, the index of the candidates that come before the column."""
    return (places[:, candidates] < places[:, [column]]) @ (1 << np.arange(len(candidates)))


class _Chains:
    def __init__(
        self,
        candidates: list[np.ndarray],
        tables: list[np.ndarray],
        tiers: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        count, self.rng = len(tables), rng
        self.bits = np.zeros((count, count), int)  # [i, j] is the bit of i in j's table
        for column, own in enumerate(candidates):
            self.bits[own, column] = 1 << np.arange(len(own))
        self.table, self.starts = np.concatenate(tables), np.cumsum([0, *map(len, tables)])
        self.neighbours = list(map(np.flatnonzero, (self.bits != 0) | (self.bits.T != 0)))
        self.floors = np.unique(tiers, return_inverse=True)[1]
        self.places = self.floors + rng.random((CHAINS, count))
        self.sets = np.column_stack(
            [earlier_sets(self.places, *own) for own in enumerate(candidates)]
        )

    def move(self, column: int, heat: float) -> None:
        others, chain = self.neighbours[column], np.arange(CHAINS)[:, None]
        others = others[self.places[:, others].argsort(axis=1)]
        bits = self.bits[column, others]
        without = self.sets[chain, others] & ~bits
        entries = self.starts[others] + without
        gains = self.table[entries + bits] - self.table[entries]

        # Slot s lies just after the s earliest neighbours.
        count = len(self.neighbours[column])
        own_sets, lost = (np.zeros((CHAINS, count + 1), kind) for kind in (int, float))
        self.bits[others, column].cumsum(axis=1, out=own_sets[:, 1:])
        gains.cumsum(axis=1, out=lost[:, 1:])
        low = np.full((CHAINS, 1), self.floors[column], float)
        high = low + 1
        edges = np.hstack([low, self.places[chain, others].clip(low, high), high])
        widths = np.diff(edges)
        with np.errstate(divide="ignore"):
            merits = (self.table[self.starts[column] + own_sets] - lost) / heat + np.log(widths)
        slot = (merits + self.rng.gumbel(size=merits.shape)).argmax(axis=1, keepdims=True)

        place = edges[chain, slot] + widths[chain, slot] * self.rng.uniform(0.01, 0.99, slot.shape)
        self.places[:, [column]], self.sets[:, [column]] = place, own_sets[chain, slot]
        self.sets[chain, others] = without | bits * (np.arange(count) >= slot)

    def cull(self, heat: float) -> None:
        """A chain that has fallen far behind is stuck, and starts again from a better one."""
        totals = self.table[self.starts[:-1] + self.sets].sum(axis=1) / heat
        is_stuck = totals < totals.max() - _FAR_BEHIND * len(self.starts) ** 0.5
        better = self.rng.choice(np.flatnonzero(~is_stuck), is_stuck.sum())
        self.places[is_stuck], self.sets[is_stuck] = self.places[better], self.sets[better]
