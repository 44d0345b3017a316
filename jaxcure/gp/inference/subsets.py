"""A long table: average the posteriors of several disjoint samples of its rows."""

import math
from collections.abc import Iterator

import numpy as np

from jaxcure.gp.dense import DensePosterior
from jaxcure.gp.inference.posterior import Posterior
from jaxcure.numerics.sizes import SAMPLE_ROWS

_MOST_SAMPLES = 10


class Subsets(Posterior):
    name = "subsets"
    caveat = "The table is long, so the model was found on a random sample of its rows."

    @staticmethod
    def suits(rows: int, in_sequence: bool) -> bool:
        return True

    def local(self, x_new: np.ndarray) -> Iterator[tuple[np.ndarray, DensePosterior]]:
        shuffled = np.random.default_rng(0).permutation(len(self.z))
        samples = np.array_split(shuffled, math.ceil(len(shuffled) / SAMPLE_ROWS))
        return ((np.arange(len(x_new)), self.given(rows)) for rows in samples[:_MOST_SAMPLES])
