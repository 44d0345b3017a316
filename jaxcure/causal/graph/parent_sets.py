"""The evidence for every set of a column's parents, from one Gram matrix.

Each parent is a block of basis functions with standard normal weights, as `gp.expansion` gives.
Eliminating the blocks one by one shares the work among all the sets that start alike.
"""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np


def eliminate(sizes: Iterable[int], gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each set of blocks, the targets' residual Gram matrix and half the log determinant.

    `gram` has the blocks' functions first and the targets last. Block k is bit k of a set.
    """
    left, costs = gram[None], np.zeros(1)
    for size in sizes:
        factor = np.linalg.cholesky(left[:, :size, :size] + np.eye(size))
        taken, rest = np.linalg.solve(factor, left[:, :size, size:]), left[:, size:, size:]
        left = np.vstack([rest, rest - taken.mT @ taken])
        costs = np.r_[costs, costs + np.log(np.linalg.diagonal(factor)).sum(axis=-1)]
    return left, costs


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
