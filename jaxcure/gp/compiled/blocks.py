"""Data cut into equal blocks for the compiled likelihood.

One block that holds every row gives the exact likelihood. Several give a block Vecchia
approximation: each scores a run of rows given some earlier ones, near and far.
"""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from jaxcure.numerics.batching import bucket

_LAG_TOLERANCE = 4e-9
"""Distances on the unit interval that differ by less are one lag."""


class Blocks(NamedTuple):
    """Padding rows have `present` 0 and unit noise, so they change nothing."""

    x: Float[np.ndarray, "blocks rows d"]
    y: Float[np.ndarray, "blocks rows"]
    noise_variance: Float[np.ndarray, "blocks rows"]
    present: Float[np.ndarray, "blocks rows"]
    scored: Float[np.ndarray, "blocks rows"]
    lag_index: Int[np.ndarray, "blocks rows rows"]
    """Each pair's place in `lags`. Place 0 is a row with itself."""
    lags: Float[np.ndarray, "lags"]
    """The distinct distances in column 0, or two zeros if there are too many to be worth it."""
    used: Int[np.ndarray, ""]
    """How many blocks are not padding."""

    @property
    def has_lags(self) -> bool:
        return len(self.lags) > 2


class Run(NamedTuple):
    """Row numbers of one block: `scored` rows are conditioned on the `given` ones."""

    given: np.ndarray
    scored: np.ndarray


def vecchia_runs(rows: int, size: int) -> list[Run]:
    """Cover rows that are in order of x with blocks of at most `size`."""
    runs = [Run(np.arange(0), np.arange(min(rows, size)))]
    for start in range(size, rows, size // 2):
        given = start - near_and_far(size // 2, start)[::-1]
        runs.append(Run(given, np.arange(start, min(rows, start + size // 2))))
    return runs


def near_and_far(count: int, reach: int) -> np.ndarray:
    """`count` distinct steps from 1 to `reach`: all the shortest, then ever sparser.

    The near ones carry short cycles and the far ones long cycles.
    """
    if reach <= count:
        return np.arange(1, reach + 1)
    near = count // 3
    # Jitter keeps the far steps out of step with any cycle.
    jitter = np.random.default_rng(reach).random(count - near)
    spread = ((np.arange(count - near) + jitter) / (count - near)) ** 2.5
    extra = np.r_[np.zeros(near), (reach - count) * spread]
    return np.arange(1, count + 1) + extra.astype(int)


def pack(x: np.ndarray, y: np.ndarray, noise: np.ndarray, runs: list[Run]) -> Blocks:
    """Lay out `runs` of the rows, whose inputs lie on the unit interval, in padded arrays."""
    size = bucket(max(len(run.given) + len(run.scored) for run in runs), smallest=64)
    shape = (1 if len(runs) == 1 else max(8, 2 ** (len(runs) - 1).bit_length()), size)
    row, present, scored = np.zeros(shape, int), np.zeros(shape), np.zeros(shape)
    for block, run in enumerate(runs):
        members = np.r_[run.given, run.scored]
        row[block] = np.pad(members, (0, size - len(members)), mode="edge")
        present[block, : len(members)] = 1
        scored[block, len(run.given) : len(members)] = 1
    if x.shape[1] > 1:  # so that tables of similar width share a compiled program
        x = np.pad(x, ((0, 0), (0, -x.shape[1] % 12)))
    variance = np.where(present, noise[row] ** 2, 1.0)
    lag_index, lags = _lag_table(x[row], len(runs))
    return Blocks(
        x[row],
        y[row] * present,
        variance,
        present,
        scored,
        lag_index,
        lags,
        np.array(len(runs), np.int32),
    )


def _lag_table(x: np.ndarray, blocks: int) -> tuple[np.ndarray, np.ndarray]:
    size = x.shape[1]
    index, lags = np.ones((len(x), size, size), np.int32), np.zeros(2)
    if x.shape[2] == 1:
        distances = np.abs(x[:blocks] - x[:blocks].transpose(0, 2, 1))
        ordered = np.unique(distances)
        distinct = ordered[np.r_[True, np.diff(ordered) > _LAG_TOLERANCE]]
        if len(distinct) < distances.size // 4:
            index[:blocks] = np.searchsorted(distinct, distances, side="right")
            capacity = size + 1
            while capacity <= len(distinct):
                capacity *= 3
            lags = np.pad(distinct, (1, capacity - len(distinct) - 1))
    index[:, np.arange(size), np.arange(size)] = 0
    return index, lags
