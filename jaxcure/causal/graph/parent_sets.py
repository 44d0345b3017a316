"""The evidence for every small set of a column's parents, from one Gram matrix.

Each parent is a block of basis functions with standard normal weights, as `gp.expansion` gives.
Eliminating the blocks one by one shares the work among all the sets that start alike.
"""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

MOST_PARENTS = 6


def eliminate(sizes: Iterable[int], most: int, gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of `subsets`, the targets' residual Gram matrix and half the log determinant.

    `gram` has the blocks' functions first and the targets last.
    """
    left, costs, counts = gram[None], np.zeros(1), np.zeros(1, int)
    for size in sizes:
        grows = np.flatnonzero(counts < most)
        factor = np.linalg.cholesky(left[grows, :size, :size] + np.eye(size))
        taken = np.linalg.solve(factor, left[grows, :size, size:])
        left = np.vstack([left[:, size:, size:], left[grows, size:, size:] - taken.mT @ taken])
        costs = np.r_[costs, costs[grows] + np.log(np.linalg.diagonal(factor)).sum(axis=-1)]
        counts = np.r_[counts, counts[grows] + 1]
    return left, costs


@lru_cache
def subsets(blocks: int, most: int) -> np.ndarray:
    """The sets of at most `most` blocks, as bits, in the order that `eliminate` meets them."""
    every = np.arange(1 << blocks)
    return every[np.bitwise_count(every) <= most]


@lru_cache
def membership(blocks: int) -> np.ndarray:
    """[set, block] is whether the set has the block."""
    return np.arange(1 << blocks)[:, None] >> np.arange(blocks) & 1


def summed_over_subsets(table: np.ndarray) -> np.ndarray:
    """For each set, the log of the total weight of its subsets."""
    total = table.copy()
    for bit in range(len(table).bit_length() - 1):
        halves = total.reshape(-1, 2, 1 << bit)
        np.logaddexp(halves[:, 0], halves[:, 1], out=halves[:, 1])
    return total
