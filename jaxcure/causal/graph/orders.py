"""Sampling orders of a table's columns, in which causes come before their effects.

Each column has a place in (0, 1). A Gibbs step redraws one place given the rest, in all chains at
once (after Friedman and Koller 2003).
"""

from typing import NamedTuple

import numpy as np

CHAINS = 32
_COOLING_SWEEPS = 30
_KEPT_SWEEPS = 20
_HOTTEST = 30.0


class Landscape(NamedTuple):
    """An order's log weight: a table entry for each column, and a bonus for each pair."""

    candidates: list[np.ndarray]
    """For each column, those that its table knows. The k-th is bit k of an index."""
    tables: list[np.ndarray]
    """By the set of candidates that come earlier."""
    bonus: np.ndarray
    """[i, j] counts if i comes before j."""
    tiers: np.ndarray
    """A column of a lower tier always comes first. NaN is free."""


def sample_orders(landscape: Landscape, rng: np.random.Generator) -> np.ndarray:
    """Places of shape (samples, columns), from chains that were cooled slowly."""
    chains = _Chains(landscape, rng)
    samples = []
    for heat in np.r_[np.geomspace(_HOTTEST, 1, _COOLING_SWEEPS), np.ones(_KEPT_SWEEPS)]:
        for column in rng.permutation(chains.movable):
            chains.move(column, heat)
        samples.append(chains.places.copy())
    return np.concatenate(samples[_COOLING_SWEEPS:])


def earlier_sets(places: np.ndarray, column: int, candidates: np.ndarray) -> np.ndarray:
    """For each sample, the index of the candidates that come before the column."""
    return (places[:, candidates] < places[:, [column]]) @ (1 << np.arange(len(candidates)))


class _Chains:
    def __init__(self, landscape: Landscape, rng: np.random.Generator) -> None:
        candidates, tables, bonus, self.tiers = landscape
        count, self.rng = len(tables), rng
        self.bits = np.zeros((count, count), int)  # [i, j] is the bit of i in j's table
        for column, own in enumerate(candidates):
            self.bits[own, column] = 1 << np.arange(len(own))
        self.table, self.starts = np.concatenate(tables), np.cumsum([0, *map(len, tables)])
        self.pull = bonus - bonus.T
        touching = (self.bits != 0) | (self.bits.T != 0) | (self.pull != 0)
        self.neighbours = list(map(np.flatnonzero, touching))
        self.movable = np.flatnonzero(touching.any(axis=1) | ~np.isnan(self.tiers))

        self.places = rng.random((CHAINS, count))
        if (fixed := ~np.isnan(self.tiers)).any():
            levels, level = np.unique(self.tiers[fixed], return_inverse=True)
            self.places[:, fixed] = (level + self.places[:, fixed]) / len(levels)
        self.sets = np.column_stack(
            [earlier_sets(self.places, *own) for own in enumerate(candidates)]
        )

    def move(self, column: int, heat: float) -> None:
        others, chain = self.neighbours[column], np.arange(CHAINS)[:, None]
        others = others[self.places[:, others].argsort(axis=1)]
        bits = self.bits[column, others]
        without = self.sets[chain, others] & ~bits
        entries = self.starts[others] + without
        gains = self.table[entries + bits] - self.table[entries] + self.pull[column, others]

        # Slot s lies just after the s earliest neighbours.
        count = len(self.neighbours[column])
        own_sets, lost = (np.zeros((CHAINS, count + 1), kind) for kind in (int, float))
        self.bits[others, column].cumsum(axis=1, out=own_sets[:, 1:])
        gains.cumsum(axis=1, out=lost[:, 1:])
        low, high = self._bounds(column)
        edges = np.hstack([low, self.places[chain, others].clip(low, high), high])
        widths = np.diff(edges)
        with np.errstate(divide="ignore"):
            merits = (self.table[self.starts[column] + own_sets] - lost) / heat + np.log(widths)
        slot = (merits + self.rng.gumbel(size=merits.shape)).argmax(axis=1, keepdims=True)

        place = edges[chain, slot] + widths[chain, slot] * self.rng.uniform(0.01, 0.99, slot.shape)
        self.places[:, [column]], self.sets[:, [column]] = place, own_sets[chain, slot]
        self.sets[chain, others] = without | bits * (np.arange(count) >= slot)

    def _bounds(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        tier = self.tiers[column]
        return (
            self.places[:, self.tiers < tier].max(axis=1, keepdims=True, initial=0.0),
            self.places[:, self.tiers > tier].min(axis=1, keepdims=True, initial=1.0),
        )
