"""Two or more classes."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logsumexp, ndtri

from jaxcure.gp.likelihoods import Binary, Softmax
from jaxcure.gp.outcomes.classes import Class
from jaxcure.gp.outcomes.links import Link, Logit
from jaxcure.gp.regression.laplace import Normal
from jaxcure.gp.regression.search import Budget
from jaxcure.gp.regression.stack import Regression, Sample
from jaxcure.statistician.tables.responses.response import Response

_ROWS_AT_ONCE = 4096


class Classes(Response, frozen=True, eq=False, tag="classes"):
    odds: Regression

    @classmethod
    def start(cls, sample: Sample, y: np.ndarray, budget: Budget) -> Self:
        """`y` numbers the classes from 0, for every row of the table."""
        count = int(y.max()) + 1
        likelihood = Binary() if count == 2 else Softmax(count)
        return cls(Regression.additive(sample, y[sample.own], likelihood, budget))

    @property
    def locations(self) -> tuple[Regression, ...]:
        return (self.odds,)

    @property
    def likelihood(self) -> Binary | Softmax:
        assert isinstance(self.odds.likelihood, Binary | Softmax)
        return self.odds.likelihood

    @property
    def outcome(self) -> Class:
        return Class(count=max(2, self.likelihood.latents))

    @property
    def link(self) -> Link:
        return Logit(0.0, 1.0)

    def given(self, latents: Sequence[Normal]) -> "Chances":
        return Chances.of(latents[0], self.likelihood)

    def expected(self, latents: Sequence[np.ndarray]) -> np.ndarray:
        return self.likelihood.chances(latents[0])[-self.likelihood.latents :]

    def deepened(self, budget: Budget) -> "Classes":
        return Classes(self.odds.deepened(budget))


class Chances(NamedTuple):
    table: np.ndarray
    """(classes, rows)."""
    latents: Normal

    @classmethod
    def of(cls, latents: Normal, likelihood: Binary | Softmax) -> "Chances":
        table = np.empty((max(2, likelihood.latents), latents.mean.shape[1]))
        for start in range(0, table.shape[1], _ROWS_AT_ONCE):
            place = slice(start, start + _ROWS_AT_ONCE)
            f, weights = likelihood.nodes(latents.mean[:, place], latents.variance[:, place])
            table[:, place] = weights @ likelihood.chances(f)
        return cls(table, latents)

    @property
    def named(self) -> np.ndarray:
        """The class that a prediction speaks of: the second of two, or else the likeliest."""
        return (
            self.table.argmax(axis=0) if len(self.table) > 2 else np.ones(self.table.shape[1], int)
        )

    def mean(self) -> np.ndarray:
        """The chance of the `named` class."""
        return np.take_along_axis(self.table, self.named[None], 0)[0]

    def chance_quantiles(self, probabilities: np.ndarray) -> np.ndarray:
        """Of the chance of the `named` class, from its log odds against the others."""
        centre, variance = self.latents
        if len(centre) > 1:
            is_own = self.named == np.arange(len(centre))[:, None]
            others = logsumexp(centre, axis=0, b=~is_own)
            slopes = np.where(is_own, 1, np.exp(np.minimum(centre - others, 0)))
            centre, variance = (
                (centre * is_own).sum(axis=0) - others,
                (slopes**2 * variance).sum(axis=0),
            )
        return expit(centre + ndtri(probabilities) * np.sqrt(variance))

    def quantiles(self, probabilities: np.ndarray) -> np.ndarray:
        return sum((probabilities > each) * 1.0 for each in self.table.cumsum(axis=0)[:-1])  # type: ignore[return-value]

    def span(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        own = y.astype(int), np.arange(len(y))
        at_most = self.table.cumsum(axis=0)[own]
        return at_most - self.table[own], at_most
