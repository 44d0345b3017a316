"""What the posterior of one term supports. A description claims nothing else."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jaxcure.gp import OnHost
from jaxcure.kernels import Gate, Lin, Product
from jaxcure.statistician.describe.terms import Term
from jaxcure.statistician.inputs.axes import AnyAxis, Dates
from jaxcure.statistician.member import Member

SIGNIFICANT = 2.0
"""In posterior standard deviations."""
_MARKED_RATIO = 1.25


@dataclass(frozen=True, eq=False)
class Support:
    member: Member
    term: Term
    fit: np.ndarray
    """The term's posterior mean at the member's overview rows."""

    @property
    def column(self) -> int:
        return self.term.inputs[0] if self.term.inputs else 0

    @property
    def axis(self) -> AnyAxis:
        return self.member.data.axes[self.column]

    @property
    def is_in_time(self) -> bool:
        is_dated = len(self.term.inputs) == 1 and isinstance(self.axis, Dates)
        return is_dated or self.member.data.is_series

    @cached_property
    def active(self) -> np.ndarray:
        """The rows where the term's gates are more open than shut, or nearest to it."""
        gates = [gate.replace(scale=1.0) for gate in self.term.all(Gate)]
        x = self.member.posterior.overview.x
        openness = np.sqrt(OnHost(Product.of(gates)).diagonal(x)) if gates else np.ones(len(x))
        return openness >= openness.max() / 2

    @property
    def x(self) -> np.ndarray:
        return self.member.posterior.overview.x[self.active]

    @property
    def values(self) -> np.ndarray:
        return self.fit[self.active]

    @cached_property
    def stretches(self) -> list[tuple[float | None, float | None]]:
        """Where the term applies. None is the start or the end of the data."""
        x = self.member.posterior.overview.x[:, self.column]
        order = np.argsort(x, kind="stable")
        x, active = x[order], self.active[order]
        flips = np.flatnonzero(np.diff(active))
        edges: list[float | None] = [self._edge_between(x[i], x[i + 1]) for i in flips]
        bounds = [None] * int(active[0]) + edges + [None] * int(active[-1])
        return list(zip(bounds[::2], bounds[1::2], strict=True))

    def _edge_between(self, left: float, right: float) -> float:
        return float(next((e for e in self.term.edges if left <= e <= right), (left + right) / 2))

    @property
    def changes(self) -> list[float]:
        return [edge for stretch in self.stretches for edge in stretch if edge is not None]

    def contrast(self, first: np.ndarray, last: np.ndarray) -> float:
        """The term at `last` minus at `first`, or 0 if the posterior cannot tell its sign.

        Each is a point, or as many points as the other to average over.
        """
        points = np.vstack([first, last])
        mean, covariance = self.member.posterior.overview.joint(points, OnHost(self.term.kernel))
        signs = np.repeat([-2, 2], len(points) // 2) / len(points)
        difference, variance = signs @ mean, signs @ covariance @ signs
        return float(difference) if difference**2 > SIGNIFICANT**2 * variance else 0.0

    @cached_property
    def rise(self) -> float:
        """The change from start to end, if it is certain and is most of what the term does."""
        inner = slice(None)
        if self.term.edges and len(self.x) > 20:  # stay clear of the gates' own slopes
            inner = slice(len(self.x) // 10, -len(self.x) // 10)
        x, values = self.x[inner], self.values[inner]
        change = self.contrast(x[0], x[-1]) if len(x) > 2 and np.ptp(values) > 0 else 0.0
        if not change or np.corrcoef(x[:, self.column], values)[0, 1] * np.sign(change) < 0.75:
            return 0.0
        return change * float(np.ptp(self.x[:, self.column]) / np.ptp(x[:, self.column]))

    @cached_property
    def growth(self) -> int:
        """1 if the term's swings are markedly larger late than early, −1 if smaller, else 0."""
        if len(self.values) < 9:
            return 0
        early, _, late = (np.std(third) for third in np.array_split(self.values, 3))
        return int(late > _MARKED_RATIO * early) - int(early > _MARKED_RATIO * late)

    @cached_property
    def envelope(self) -> np.ndarray:
        """The size of the term's linear factors, in order of x."""
        lines = [np.abs(np.sort(self.x[:, f.column]) - f.location) for f in self.term.all(Lin)]
        return math.prod(lines, start=np.ones(len(self.x)))

    @property
    def prior_spread(self) -> np.ndarray:
        return np.sqrt(OnHost(self.term.kernel).diagonal(self.x))
