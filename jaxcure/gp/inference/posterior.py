"""What every inference engine returns. Prediction, description and criticism use only this."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from jaxcure.gp.dense import DensePosterior
from jaxcure.gp.host import OnHost
from jaxcure.gp.inference.innovations import Innovations, innovations
from jaxcure.kernels import Kernel
from jaxcure.numerics.sizes import SAMPLE_ROWS

_POINTS_AT_ONCE = 2048
_MEANS_AT_ONCE = 288


@dataclass(frozen=True, eq=False)
class Posterior(ABC):
    """A zero-mean Gaussian process given z at x, in NumPy."""

    kernel: Kernel
    x: np.ndarray
    z: np.ndarray
    noise: np.ndarray
    """The known standard deviation of each z."""

    name: ClassVar[str]
    caveat: ClassVar[str | None] = None
    """What a reader should know of the approximation."""

    @staticmethod
    @abstractmethod
    def suits(rows: int, in_sequence: bool) -> bool: ...

    @abstractmethod
    def local(self, x_new: np.ndarray) -> Iterator[tuple[np.ndarray, DensePosterior]]:
        """Groups of new points, each with a posterior for it. A point in several gets the mean."""

    @cached_property
    def innovations(self) -> Innovations:
        return innovations(self.kernel, self.x, self.z, self.noise)

    @cached_property
    def overview_rows(self) -> np.ndarray:
        """All rows or, of long data, a fixed sample in order."""
        return np.sort(np.random.default_rng(0).choice(len(self.z), SAMPLE_ROWS, replace=False))

    @cached_property
    def overview(self) -> DensePosterior:
        """The posterior given `overview_rows`."""
        return self.given(self.overview_rows)

    def overall_mean(self, x_new: np.ndarray, part: Kernel) -> np.ndarray:
        """Of one additive part, given `overview_rows`, at any number of points."""
        pieces = np.array_split(x_new, 1 + len(x_new) // _MEANS_AT_ONCE)
        return np.concatenate([self.overview.mean(piece, OnHost(part)) for piece in pieces])

    def given(self, rows: np.ndarray) -> DensePosterior:
        return DensePosterior.of(OnHost(self.kernel), self.x[rows], self.z[rows], self.noise[rows])

    def marginals(
        self, x_new: np.ndarray, part: Kernel | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance of z, or of one additive part of it."""
        moments, counts = np.zeros((2, len(x_new))), np.zeros(len(x_new))
        for points, dense in self.local(x_new):
            counts[points] += 1
            for start in range(0, len(points), _POINTS_AT_ONCE):
                chunk = points[start : start + _POINTS_AT_ONCE]
                moments[:, chunk] += dense.marginals(x_new[chunk], part and OnHost(part))
        return moments[0] / counts, moments[1] / counts
