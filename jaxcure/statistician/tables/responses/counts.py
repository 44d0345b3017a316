"""Counts, which may vary more than Poisson's law allows."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from msgspec.structs import replace
from scipy.special import betainc

from jaxcure.gp.likelihoods import NegativeBinomial
from jaxcure.gp.outcomes import LOG, Link
from jaxcure.gp.outcomes.count import Count
from jaxcure.gp.outcomes.outcome import DAMPED_LOG
from jaxcure.gp.regression.laplace import Normal
from jaxcure.gp.regression.search import Budget
from jaxcure.gp.regression.stack import Regression, Sample
from jaxcure.statistician.tables.responses.response import Response

_MOST_ADDED = 300
_LARGEST_DOUBT = 3.0
"""In the log of the rate. A moment-matched law with more would put nearly all its mass at zero."""


class Counts(Response, frozen=True, eq=False, tag="counts"):
    rate: Regression
    least: float
    """The count at which they start."""
    largest: float
    """Of those seen, less `least`. Beyond it, the rate grows in a straight line."""
    upper: float

    @classmethod
    def start(
        cls,
        sample: Sample,
        y: np.ndarray,
        budget: Budget,
        least: float = 0.0,
        upper: float = np.inf,
    ) -> Self:
        own = y[sample.own] - least
        rate = Regression.additive(sample, own, NegativeBinomial(), budget)
        return cls(rate, least, max(float(own.max()), 1.0), upper)

    @property
    def locations(self) -> tuple[Regression, ...]:
        return (self.rate,)

    @property
    def dispersion(self) -> float:
        assert isinstance(self.rate.likelihood, NegativeBinomial)
        return self.rate.likelihood.dispersion

    @property
    def outcome(self) -> Count:
        return Count(0.0, self.upper)

    @property
    def link(self) -> Link:
        return LOG

    def given(self, latents: Sequence[Normal]) -> "Dispersed":
        """The doubt in the rate adds to the dispersion."""
        doubt = np.exp(np.minimum(latents[0].variance[0], _LARGEST_DOUBT))
        rate = self.expected([latents[0].mean])[0] - self.least
        return Dispersed(rate + 1e-12, (1 + self.dispersion) * doubt - 1, self.least, self.upper)

    def expected(self, latents: Sequence[np.ndarray]) -> np.ndarray:
        rate = self.largest * DAMPED_LOG.invert(latents[0] - np.log(self.largest))
        return np.minimum(self.least + rate, self.upper)

    def deepened(self, budget: Budget) -> Self:
        return replace(self, rate=self.rate.deepened(budget))


class Dispersed(NamedTuple):
    """`least` plus a negative binomial."""

    rate: np.ndarray
    dispersion: np.ndarray
    least: float
    upper: float

    def mean(self) -> np.ndarray:
        return self.least + self.rate

    def quantiles(self, probabilities: np.ndarray) -> np.ndarray:
        """By adding up the masses, each from the one before. Large counts are left to SciPy."""
        wanted, rate, dispersion = np.broadcast_arrays(probabilities, self.rate, self.dispersion)
        size, odds, left = 1 / dispersion.ravel(), (dispersion * rate).ravel(), wanted.ravel()
        counts, is_small = np.full(left.size, np.nan), rate.ravel() < _MOST_ADDED / 3
        open_, mass = np.flatnonzero(is_small), np.exp(-size * np.log1p(odds))[is_small]
        left = left[is_small]
        for count in range(_MOST_ADDED):
            is_beyond = left > mass
            counts[open_[~is_beyond]] = count
            open_, left = open_[is_beyond], (left - mass)[is_beyond]
            mass = mass[is_beyond] * (count + size[open_]) / (count + 1) / (1 + 1 / odds[open_])
            if not len(open_):
                break
        if (rest := np.isnan(counts)).any():
            from scipy.stats import nbinom  # slow to load

            counts[rest] = nbinom.ppf(wanted.ravel()[rest], size[rest], 1 / (1 + odds[rest]))
        return np.clip(self.least + counts.reshape(wanted.shape), self.least, self.upper)

    def span(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        size, chance = 1 / self.dispersion, 1 / (1 + self.dispersion * self.rate)
        below, at_most = (
            np.where(count < 0, 0, betainc(size, count.clip(0) + 1, chance))
            for count in (y - self.least - 1, y - self.least)
        )
        return below, np.where(y < self.upper, at_most, 1)
