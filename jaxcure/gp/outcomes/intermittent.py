"""Counts and amounts with many zeros, such as the demand for spare parts, or rain."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from jaxcure.gp.outcomes.links import IDENTITY, Link
from jaxcure.gp.outcomes.outcome import Distribution, Outcome, is_whole

if TYPE_CHECKING:
    from jaxcure.gp.outcomes.mixture import Mixture

_MANY_ZEROS = 0.2
_RECENT_ROWS = 60


@dataclass(frozen=True)
class Intermittent(Outcome):
    """The process gives y's mean and variance, and the likelihood is negative binomial."""

    grain: float = 1.0
    """The amount that counts as one."""
    level: float = 1.0
    """The usual y, at which the process's variance holds."""

    has_outliers = False

    @property
    def name(self) -> str:  # type: ignore[override]
        return "count" if self.grain == 1 else "amount"

    @classmethod
    def recognise(cls, y: np.ndarray, y_name: str) -> Self | None:
        recent = y[-max(_RECENT_ROWS, len(y) // 4) :]
        if y.min() < 0 or not y.any() or np.mean(recent == 0) < _MANY_ZEROS:
            return None
        grain = 1.0 if is_whole(y) else float(np.median(y[y > 0])) / 8
        return cls(0.0, grain=grain, level=float(max(recent.mean(), y.mean() / 2)))

    @classmethod
    def declared(cls, name: str, y: np.ndarray, y_name: str) -> Self | None:
        return cls.recognise(y, y_name) if name == "count" and is_whole(y) else None

    def __str__(self) -> str:
        return f"{'a count' if self.grain == 1 else 'an amount'} with many zeros"

    def links(self, y: np.ndarray) -> list[Link]:
        return [IDENTITY]

    def confine(self, y: np.ndarray) -> np.ndarray:
        return super().confine(np.round(y) + 0 if self.grain == 1 else y)

    def distribution(self, mixture: "Mixture") -> Distribution:
        mean, variance = mixture.moments()
        mean = np.maximum(mean, 0.02 * self.level)
        dispersion = np.maximum(variance / self.level / self.grain, 1 + 1e-6)
        return NegativeBinomial(mean / self.grain, dispersion, self)


class NegativeBinomial(NamedTuple):
    rate: np.ndarray
    """In grains."""
    dispersion: np.ndarray
    """The variance over the mean."""
    outcome: Intermittent

    def mean(self) -> np.ndarray:
        return np.minimum(self.outcome.grain * self.rate, self.outcome.upper)

    def quantiles(self, probabilities: np.ndarray) -> np.ndarray:
        from scipy.special import nbdtrik

        grains = nbdtrik(
            probabilities[:, None], self.rate / (self.dispersion - 1), 1 / self.dispersion
        )
        return self.outcome.confine(self.outcome.grain * np.ceil(grains))
