"""A series' posterior, in the terms in which a reader would ask of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jaxcure.gp import OnHost
from jaxcure.gp.dense import square_root
from jaxcure.gp.outcomes import Outcome
from jaxcure.kernels import Sum
from jaxcure.statistician.changes.reading import Change
from jaxcure.statistician.describe.curves import Curve
from jaxcure.statistician.describe.terms import Term
from jaxcure.statistician.describe.voice import Voice
from jaxcure.statistician.inputs.axes import AnyAxis, Dates, significant
from jaxcure.statistician.member import Member

_DRAWS = 400
_GRID = 41
_TIMES = 2.5
"""Beyond this ratio, "3 times" is easier than "200% more"."""


@dataclass(frozen=True, eq=False)
class Story:
    member: Member
    fits: dict[Term, np.ndarray]
    """Each term's posterior mean at the member's overview rows."""
    changes: Sequence[Change]
    outcome: Outcome
    is_given: bool
    """Whether the user wrote the kernel, and so wants to hear of each term."""

    @property
    def axis(self) -> AnyAxis:
        return self.member.data.axes[0]

    @cached_property
    def x(self) -> np.ndarray:
        return np.asarray(self.member.posterior.overview.x)[:, 0]

    @cached_property
    def span(self) -> float:
        return float(np.ptp(self.member.data.times))

    @cached_property
    def step(self) -> float:
        return self.member.data.resolution(share=0.5)

    @cached_property
    def error(self) -> float:
        """A typical one-step error, in z."""
        return float(np.median(self.member.posterior.innovations.spread))

    @cached_property
    def grid(self) -> np.ndarray:
        return np.unique(
            np.quantile(self.member.data.times, np.linspace(0, 1, _GRID), method="nearest")
        )

    @property
    def underlying(self) -> list[Term]:
        """All but cycles and noise."""
        return [term for term in self.fits if term.kind not in ("cycle", "noise")]

    def fit(self, terms: Sequence[Term]) -> np.ndarray:
        return np.sum([0 * self.x, *(self.fits[term] for term in terms)], axis=0)

    def curve(self, terms: Sequence[Term], x: np.ndarray) -> Curve:
        """In z."""
        mean, covariance = self.member.posterior.overview.joint(
            x[:, None], OnHost(Sum.of(t.kernel for t in terms))
        )
        normals = np.random.default_rng(0).standard_normal((_DRAWS, len(x)))
        return Curve(mean, mean + normals @ square_root(covariance).T)

    def levels(self, *z: float) -> list[str]:
        y = self.member.y_of(np.array(z)).clip(self.outcome.lower, self.outcome.upper)
        if self.member.link.is_multiplicative and y.max() > _TIMES * y.min():
            return [significant(each) for each in y]
        return Voice("").levels(*y)

    def size(self, change: float) -> str:
        """Of a change in z."""
        size = abs(float(self.member.link.change(change)))
        return significant(size, 2) + "%" * self.member.link.is_multiplicative

    def moved(self, change: float, up: str = "rose", down: str = "fell") -> str:
        """Such as "fell by about 30%"."""
        verb = up if change > 0 else down
        if self.member.link.is_multiplicative and change > np.log(_TIMES):
            return f"{verb} to about {significant(np.exp(min(change, 300)), 2)} times its level"
        return f"{verb} by about {self.size(change)}"

    def gap(self, change: float) -> str:
        """Such as "30% above", or "20 times"."""
        if self.member.link.is_multiplicative and change > np.log(_TIMES):
            return f"{significant(np.exp(min(change, 300)), 2)} times"
        return f"{self.size(change)} above"

    def rate(self, slope: float) -> str:
        """Such as "3% per year"."""
        length, name = self.axis.rate_unit(self.span)
        return f"{self.size(slope * length)} {name}"

    @property
    def _is_time(self) -> bool:
        return isinstance(self.axis, Dates) or getattr(self.axis, "unit", None) == "years"

    def when(self, place: float, is_edge: bool = False) -> str:
        """An edge between two dates goes by the later one."""
        is_later = is_edge and isinstance(self.axis, Dates)
        words = self.axis.point(place + is_later * self.step / 2, self.member.data.resolution())
        return words if self._is_time else f"{self.axis.name} {words}"

    def at(self, place: float) -> str:
        """With its preposition."""
        is_day = isinstance(self.axis, Dates) and self.member.data.resolution() <= 25
        return f"{'on' if is_day else 'in' if self._is_time else 'at'} {self.when(place)}"
