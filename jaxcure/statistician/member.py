"""One fitted kernel in the data's units, conditioned on its rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from jaxcure.gp.inference import Posterior, infer
from jaxcure.gp.outcomes import Link
from jaxcure.kernels import Kernel, parameter_count
from jaxcure.statistician.describe.terms import additive_terms
from jaxcure.statistician.inputs.observations import Observations


@dataclass(frozen=True, eq=False)
class Member:
    """link(y) − mean is a zero-mean Gaussian process with this kernel."""

    data: Observations
    kernel: Kernel
    link: Link
    mean: float | None
    """None where no mean was estimated."""
    weight: float = 1.0

    @property
    def transform(self) -> str:
        return self.link.name

    @cached_property
    def _transformed(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.link.forward(self.data.y, self.data.noise)

    @property
    def offset(self) -> float:
        return self.mean or 0.0

    @cached_property
    def z(self) -> np.ndarray:
        """What the kernel models."""
        return self.z_of(self.data.y)

    def z_of(self, y: np.ndarray) -> np.ndarray:
        return self.link.apply(y) - self.offset

    def y_of(self, z: np.ndarray) -> np.ndarray:
        return self.link.invert(z + self.offset)

    @property
    def noise(self) -> np.ndarray:
        """The known standard deviation of each z."""
        return self._transformed[1]

    @cached_property
    def posterior(self) -> Posterior:
        return infer(self.kernel, self.data.x, self.z, self.noise, self.data.is_series)

    @property
    def has_uneven_noise(self) -> bool:
        return any(term.kind == "noise" and term.inputs for term in additive_terms(self.kernel))

    @property
    def widening(self) -> float:
        """A factor on the predictive spread, as a fit flatters the rows that it was fitted to."""
        rows = len(self.data)
        share = min(0.5, (parameter_count(self.kernel) + 1) / rows)
        return math.sqrt((1 + share) / (1 - share))  # Akaike's final prediction error

    @property
    def row_nll(self) -> np.ndarray:
        """−log p(yᵢ | earlier rows), of y itself, so that links can be compared."""
        return self.posterior.innovations.nll - self._transformed[2]

    @cached_property
    def bic(self) -> float:
        count = parameter_count(self.kernel) + (self.mean is not None)
        return float(2 * self.row_nll.sum() + count * math.log(len(self.data)))


def scaled(members: Sequence[Member], total: float = 1.0) -> list[Member]:
    """The same members, with weights that add up to `total`."""
    current = sum(each.weight for each in members)
    return [replace(each, weight=each.weight * total / current) for each in members]


def given_rows(members: Sequence[Member], data: Observations) -> tuple[Member, ...]:
    """The members conditioned on other rows, without those whose link cannot take them."""
    usable = [each for each in members if each.link.admits(data.y).all()]
    return tuple(replace(each, data=data) for each in scaled(usable))
