"""Blocks of basis functions at a table's rows, a bounded number of rows at a time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from jaxcure.gp.regression.blocks import Block, Levels, Rows
from jaxcure.gp.regression.curvature import Curvature
from jaxcure.numerics.batching import weighted_grams

_CELLS_KEPT = 2**25
_CELLS_AT_ONCE = 2**23


class Chunk(NamedTuple):
    place: slice
    rows: Rows
    features: np.ndarray
    """(rows, dense functions). The first is a constant."""
    levels: csr_array
    """(rows, levels): indicators, of which there may be none."""


class Design:
    """Weights are those of the constant, then of each block. `Levels`, if any, come last."""

    def __init__(
        self, blocks: Sequence[Block], rows: Rows, known: dict[Block, np.ndarray] | None = None
    ) -> None:
        self.blocks = sorted(blocks, key=lambda block: isinstance(block, Levels))
        self.rows, self._known = rows, known or {}
        self.ends = np.cumsum([1, *(block.size for block in self.blocks)])
        self.slices = {b: slice(*self.ends[i : i + 2]) for i, b in enumerate(self.blocks)}
        self._levels = next((each for each in self.blocks if isinstance(each, Levels)), None)
        self.size = int(self.ends[-1])
        self.dense = self.size - (self._levels.size if self._levels else 0)
        is_small = len(rows) * self.dense <= _CELLS_KEPT
        self._whole = self._chunk(slice(None), rows) if is_small else None
        self._known = {}
        self._even: Curvature | None = None

    def with_blocks(self, blocks: Sequence[Block]) -> "Design":
        """Other blocks at the same rows, reusing what is computed."""
        if self._whole is None:
            return Design(blocks, self.rows)
        known = {block: self._whole.features[:, own] for block, own in self.slices.items()}
        return Design(blocks, self.rows, known)

    def release(self) -> None:
        """Free the features. They are computed again whenever they are needed."""
        self._whole, self.rows = None, self.rows.at(self.rows.x)

    def chunks(self) -> Iterator[Chunk]:
        if self._whole:
            yield self._whole
            return
        for place, rows in self.rows.in_chunks(_CELLS_AT_ONCE // self.dense):
            yield self._chunk(place, rows)

    def _chunk(self, place: slice, rows: Rows) -> Chunk:
        features, count = np.ones((len(rows), self.dense)), len(rows)
        for block, own in self.slices.items():
            if block is not self._levels:
                known = self._known.get(block)
                features[:, own] = block.features(rows) if known is None else known
        if self._levels is None:
            return Chunk(place, rows, features, csr_array((count, 0)))
        entries = np.ones(count), self._levels.cells(rows), np.arange(count + 1)
        return Chunk(place, rows, features, csr_array(entries, (count, self._levels.size)))

    def apply(self, weights: np.ndarray) -> np.ndarray:
        """From (functions, weights) to (functions, rows)."""
        return np.hstack([self.applied(chunk, weights) for chunk in self.chunks()])

    def applied(self, chunk: Chunk, weights: np.ndarray) -> np.ndarray:
        values = weights[:, : self.dense] @ chunk.features.T
        return values + weights[:, self.dense :] @ chunk.levels.T if self._levels else values

    def project(self, values: np.ndarray) -> np.ndarray:
        """The transpose of `apply`."""
        return np.sum([self._projected(chunk, values) for chunk in self.chunks()], axis=0)

    def _projected(self, chunk: Chunk, values: np.ndarray) -> np.ndarray:
        own = values[:, chunk.place]
        return (
            np.hstack([own @ chunk.features, own @ chunk.levels])
            if self._levels
            else own @ chunk.features
        )

    def moments(
        self, weights: np.ndarray, values: np.ndarray
    ) -> tuple[list[Curvature], np.ndarray]:
        """ΦᵀWΦ for each row of `weights`, and `project(values)`, in one pass."""
        is_even = len(weights) == 1 and weights.min() == weights.max()
        if is_even and self._even:
            return [self._even.times(weights[0, 0])], self.project(values)
        grams, cross, counts, projection = (np.zeros(()),) * 4
        for chunk in self.chunks():
            own = weights[:, chunk.place]
            grams = grams + weighted_grams(chunk.features, own)
            cross = cross + np.stack([(chunk.levels.T * each) @ chunk.features for each in own])
            counts = counts + own @ chunk.levels
            projection = projection + self._projected(chunk, values)
        curvatures = list(map(Curvature, grams, cross, counts))
        if is_even:
            self._even = curvatures[0].times(1 / weights[0, 0])
        return curvatures, projection
