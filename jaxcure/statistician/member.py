"""One fitted kernel in the data's units, conditioned on its rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from jaxcure.gp import OnHost, Posterior, condition
from jaxcure.gp.compiled.blocks import near_and_far
from jaxcure.gp.inference.vecchia import EXACT_ROWS, Innovations, innovations
from jaxcure.kernels import Kernel, parameter_count
from jaxcure.numerics.linalg import solve_lower
from jaxcure.statistician.describe.terms import additive_terms
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.transforms import TRANSFORMS

_POINTS_AT_ONCE = 2048
_LOCAL_ROWS = 512
CONTEXT_ROWS = 1536
_SHARE_ROWS = 2000
_MOST_SHARES = 10
_AMPLE_ROWS = 45
_USUAL_ERROR = 1.7
"""In standard deviations, as in Huber's estimator."""


@dataclass(frozen=True, eq=False)
class Member:
    """transform(y) − mean is a zero-mean Gaussian process with this kernel."""

    data: Observations
    kernel: Kernel
    transform: str
    mean: float | None
    """None where no mean was estimated."""
    weight: float = 1.0
    is_everyday: bool = False
    """Drawn from a prior and not fitted. It discounts rows that lie far from all the others."""

    @cached_property
    def _transformed(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return TRANSFORMS[self.transform].forward(self.data.y, self.data.noise)

    @property
    def offset(self) -> float:
        return self.mean or 0.0

    @cached_property
    def z(self) -> np.ndarray:
        """What the kernel models."""
        return self._transformed[0] - self.offset

    @property
    def noise(self) -> np.ndarray:
        """The known standard deviation of each z."""
        return self._transformed[1]

    @property
    def is_exact(self) -> bool:
        return len(self.data) <= EXACT_ROWS

    @property
    def has_uneven_noise(self) -> bool:
        return any(term.kind == "noise" and term.inputs for term in additive_terms(self.kernel))

    @property
    def widening(self) -> float:
        """A factor on the predictive spread, as a fit flatters the rows that it was fitted to."""
        rows = len(self.data)
        if self.is_everyday:  # only its overall variance is fitted, which takes a few dozen rows
            return 1 + 7 * max(0, 1 / rows - 1 / _AMPLE_ROWS)
        share = min(0.5, (parameter_count(self.kernel) + 1) / rows)
        return math.sqrt((1 + share) / (1 - share))  # Akaike's final prediction error

    @cached_property
    def innovations(self) -> Innovations:
        return innovations(self.kernel, self.data.x, self.z, self.noise)

    @property
    def row_surprises(self) -> np.ndarray:
        """−log p(yᵢ | earlier rows), of y itself, so that transforms can be compared."""
        return self.innovations.surprise - self._transformed[2]

    @cached_property
    def bic(self) -> float:
        count = parameter_count(self.kernel) + (self.mean is not None)
        return float(2 * self.row_surprises.sum() + count * math.log(len(self.data)))

    @cached_property
    def overview_rows(self) -> np.ndarray:
        """All rows or, of long data, a fixed sample in order."""
        count = len(self.data)
        if self.is_exact:
            return np.arange(count)
        return np.sort(np.random.default_rng(0).choice(count, _SHARE_ROWS, replace=False))

    @cached_property
    def overview(self) -> Posterior:
        """The posterior of z given `overview_rows`."""
        return self.given(self.overview_rows)

    def given(self, rows: np.ndarray) -> Posterior:
        z = self.z[rows]
        posterior = condition(OnHost(self.kernel), self.data.x[rows], z, self.noise[rows])
        if not self.is_everyday:
            return posterior
        errors, spread = posterior.left_out_errors()
        excess = errors - errors.clip(-_USUAL_ERROR * spread, _USUAL_ERROR * spread)
        return posterior.replace(whitened=solve_lower(posterior.factor, z - excess))

    def marginals(
        self, x_new: np.ndarray, part: Kernel | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance of z, or of one additive part of it, at encoded inputs."""
        moments, counts = np.zeros((2, len(x_new))), np.zeros(len(x_new))
        for points, posterior in self.posteriors(x_new):
            counts[points] += 1
            for start in range(0, len(points), _POINTS_AT_ONCE):
                chunk = points[start : start + _POINTS_AT_ONCE]
                moments[:, chunk] += posterior.marginals(x_new[chunk], part and OnHost(part))
        return moments[0] / counts, moments[1] / counts

    def posteriors(self, x_new: np.ndarray) -> Iterator[tuple[np.ndarray, Posterior]]:
        """Groups of new points, each with the posterior that predicts it.

        A long series conditions on every row around the points, and on ever fewer further away.
        A long table has several posteriors of every point, each given a share of the rows.
        """
        count, every_point = len(self.data), np.arange(len(x_new))
        if self.is_exact:
            yield every_point, self.overview
            return
        if not self.data.is_series:
            shares = np.array_split(self.data.order, math.ceil(count / _SHARE_ROWS))
            yield from ((every_point, self.given(rows)) for rows in shares[:_MOST_SHARES])
            return
        place = np.searchsorted(self.data.x[:, 0], x_new[:, 0])
        for block in np.unique(place // _LOCAL_ROWS):
            points = np.flatnonzero(place // _LOCAL_ROWS == block)
            first, last = place[points].min(), place[points].max()
            each_side = CONTEXT_ROWS // (1 if last == count or first == 0 else 3)
            before = first - near_and_far(each_side, first)[::-1]
            after = last - 1 + near_and_far(each_side, count - last)
            yield points, self.given(np.r_[before, first:last, after])


def scaled(members: Sequence[Member], total: float = 1.0) -> list[Member]:
    """The same members, with weights that add up to `total`."""
    current = sum(each.weight for each in members)
    return [replace(each, weight=each.weight * total / current) for each in members]


def given_rows(members: Sequence[Member], data: Observations) -> tuple[Member, ...]:
    """The members conditioned on other rows, without those whose transform cannot take them."""
    usable = [each for each in members if each.transform != "log" or data.y.min() > 0]
    return tuple(replace(each, data=data) for each in scaled(usable))
