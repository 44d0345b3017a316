"""One column on a shortlist of possible parents: a Gaussian process in basis functions."""

from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np

from jaxcure.causal.graph.nodes import Node
from jaxcure.causal.graph.parent_sets import eliminate
from jaxcure.numerics.batching import bucket
from jaxcure.numerics.devices import on_cpu

CANDIDATES, MOST_PARENTS = 10, 14
_PLAIN_GAIN = 12.0
TRUSTED_ROWS = 1500
"""No model is exact, so no number of rows counts for more than this (Miller and Dunson 2019)."""
_LEAST_NOISE = 0.005  # of the variance


class Fit(NamedTuple):
    scales: np.ndarray
    """Which of the node's targets are predicted."""
    weights: list[np.ndarray]
    """For each parent, (targets, functions)."""
    precision: np.ndarray


def trusted(rows: np.ndarray | float) -> np.ndarray:
    return np.multiply(rows, TRUSTED_ROWS) / np.add(rows, TRUSTED_ROWS)


def mean_products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Of each two functions. This is the heavy arithmetic, so an accelerator takes it."""
    if on_cpu():
        return (first @ second.T).astype(float) / first.shape[1]
    padded = [np.pad(own, [(0, bucket(n) - n) for n in own.shape]) for own in (first, second)]
    products = np.asarray(jnp.matmul(padded[0], padded[1].T, precision="highest"), float)
    return products[: len(first), : len(second)] / first.shape[1]


class Regression:
    """A parent is its place in `blocks`. `known` is an orthonormal basis to remove first."""

    def __init__(self, child: Node, blocks: Sequence[np.ndarray], known: np.ndarray) -> None:
        self.child, self.sizes = child, np.array([len(own) for own in blocks])
        functions = np.vstack([*blocks, child.targets])
        means = functions.mean(axis=1, dtype=float, keepdims=True)
        shared = np.hstack([means, mean_products(functions, known.astype(np.float32))])
        gram = mean_products(functions, functions) - shared @ shared.T
        *self.places, self.targets = np.split(np.arange(len(gram)), self.sizes.cumsum())
        self.spread = np.ones(len(gram))
        self.spread[self.targets] = np.sqrt(gram.diagonal()[self.targets].clip(0) + 1e-4)
        self.rows = float(trusted(max(functions.shape[1] - shared.shape[1], 1)))
        self.gram = self.rows * gram / np.outer(self.spread, self.spread)

    def log_evidence(self, chosen: Sequence[int]) -> np.ndarray:
        """For each set of the chosen parents, as bits, over that of the empty set."""
        table = self._evidence(*eliminate(self.sizes[list(chosen)], self._part(chosen)))
        return table - table[0]

    def gains(self, given: Sequence[int]) -> np.ndarray:
        """What each parent would add to the log evidence of the `given` ones."""
        index = self._index(given)
        across = self.gram[index]
        gram = self.gram - across.T @ np.linalg.solve(across[:, index] + np.eye(len(index)), across)
        gains, own = np.zeros(len(self.sizes)), gram[np.ix_(self.targets, self.targets)]
        for size in set(self.sizes):
            alike = np.flatnonzero(self.sizes == size)
            rows = np.array([self.places[parent] for parent in alike])
            factor = np.linalg.cholesky(gram[rows[..., None], rows[:, None]] + np.eye(size))
            taken = np.linalg.solve(factor, gram[rows[..., None], self.targets])
            costs = np.log(np.linalg.diagonal(factor)).sum(axis=-1)
            gains[alike] = self._evidence(own - taken.mT @ taken, costs)
        return gains - self._evidence(own, 0.0)

    def candidates(self, parents: Sequence[int], linked: Sequence[int]) -> list[int]:
        """Those known so far, and then in turn the one that adds most and the best one alone.

        The list grows beyond `CANDIDATES` only while a further one plainly adds something.
        """
        chosen = list(dict.fromkeys([*parents, *linked]))[: max(CANDIDATES - 2, len(parents))]
        alone, given = np.argsort(-self.gains([])).tolist(), list(parents)
        while len(chosen) < min(MOST_PARENTS, len(self.sizes)):
            gains = self.gains(given)
            gains[chosen] = -np.inf
            is_full = len(chosen) >= CANDIDATES
            if gains.max() > (_PLAIN_GAIN if is_full or len(chosen) % 3 == 2 else 0):
                given.append(int(gains.argmax()))
                chosen.append(given[-1])
            elif is_full:
                break
            else:
                chosen.append(next(own for own in alone if own not in chosen))
        return chosen

    def fit(self, parents: Sequence[int], *, is_plain: bool = False) -> Fit:
        """The posterior mean, on the likeliest scale or else on the column's own."""
        gram, count = self._part(parents), len(self.targets)
        inner, across = gram[:-count, :-count], gram[:-count, -count:]
        weights = np.linalg.solve(inner + np.eye(len(inner)), across)
        left = (gram[-count:, -count:] - across.T @ weights) / self.rows
        scales = np.arange(count)
        if not self.child.is_nominal:
            scales = np.array([0 if is_plain else self._merits(left).argmax()])
        spread = self.spread[self.targets][scales]
        noise = (left + _LEAST_NOISE * np.eye(count))[np.ix_(scales, scales)]
        each = np.split((weights[:, scales] * spread).T, self.sizes[list(parents)].cumsum(), axis=1)
        return Fit(scales, each[:-1], np.linalg.inv(noise * np.outer(spread, spread)))

    def _evidence(self, left: np.ndarray, costs: np.ndarray | float) -> np.ndarray:
        """With the weights and the noise integrated out."""
        shares, count = left / self.rows, len(self.targets)
        if not self.child.is_nominal:
            return self.rows * self._merits(shares).max(axis=-1) - costs
        volume = np.linalg.slogdet(shares + _LEAST_NOISE * np.eye(count))[1]
        return -self.rows * volume / 2 - count * costs

    def _merits(self, shares: np.ndarray) -> np.ndarray:
        return self.child.offsets - np.log(np.linalg.diagonal(shares).clip(0) + _LEAST_NOISE) / 2

    def _index(self, parents: Sequence[int]) -> np.ndarray:
        return np.concatenate([self.targets[:0], *(self.places[own] for own in parents)])

    def _part(self, parents: Sequence[int]) -> np.ndarray:
        index = np.r_[self._index(parents), self.targets]
        return self.gram[np.ix_(index, index)]
