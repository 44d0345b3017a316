"""One Cholesky factor of all the rows."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from jaxcure.gp.dense import DensePosterior
from jaxcure.gp.inference.innovations import Innovations
from jaxcure.gp.inference.posterior import Posterior
from jaxcure.numerics.sizes import EXACT_ROWS


class Exact(Posterior):
    name = "exact"

    @staticmethod
    def suits(rows: int, in_sequence: bool) -> bool:
        return rows <= EXACT_ROWS

    def local(self, x_new: np.ndarray) -> Iterator[tuple[np.ndarray, DensePosterior]]:
        yield np.arange(len(x_new)), self.overview

    @cached_property
    def overview_rows(self) -> np.ndarray:
        return np.arange(len(self.z))

    @cached_property
    def innovations(self) -> Innovations:
        return Innovations.of(self.overview)
