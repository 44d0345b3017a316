"""A long series: condition on every row around the new points, and on ever fewer further away."""

from collections.abc import Iterator

import numpy as np

from jaxcure.gp.compiled.blocks import near_and_far
from jaxcure.gp.dense import DensePosterior
from jaxcure.gp.inference.posterior import Posterior
from jaxcure.numerics.sizes import BLOCK_ROWS, CONTEXT_ROWS


class Vecchia(Posterior):
    name = "vecchia"
    caveat = "The series is long, so a near-linear approximation (block Vecchia) was used."

    @staticmethod
    def suits(rows: int, in_sequence: bool) -> bool:
        return in_sequence

    def local(self, x_new: np.ndarray) -> Iterator[tuple[np.ndarray, DensePosterior]]:
        count, place = len(self.z), np.searchsorted(self.x[:, 0], x_new[:, 0])
        for block in np.unique(place // BLOCK_ROWS):
            points = np.flatnonzero(place // BLOCK_ROWS == block)
            first, last = place[points].min(), place[points].max()
            each_side = CONTEXT_ROWS // (1 if last == count or first == 0 else 3)
            before = first - near_and_far(each_side, first)[::-1]
            after = last - 1 + near_and_far(each_side, count - last)
            yield points, self.given(np.r_[before, first:last, after])
