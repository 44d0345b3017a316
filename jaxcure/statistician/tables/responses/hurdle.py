"""Counts and amounts with many zeros: whether there is any, and then how much."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jaxcure.gp.outcomes import Link
from jaxcure.gp.outcomes.intermittent import Intermittent
from jaxcure.gp.regression.laplace import Normal
from jaxcure.gp.regression.search import Budget
from jaxcure.gp.regression.stack import Regression
from jaxcure.statistician.tables.responses.amounts import Amounts
from jaxcure.statistician.tables.responses.classes import Classes
from jaxcure.statistician.tables.responses.counts import Counts
from jaxcure.statistician.tables.responses.response import Predictive, Response


class Hurdle(Response, frozen=True, eq=False, tag="hurdle"):
    has_any: Classes
    positive: Amounts | Counts

    @property
    def regressions(self) -> tuple[Regression, ...]:
        return self.has_any.odds, *self.positive.regressions

    @property
    def locations(self) -> tuple[Regression, ...]:
        return self.has_any.odds, *self.positive.locations

    @property
    def outcome(self) -> Intermittent:
        own = self.positive.outcome
        return Intermittent(0.0, own.upper, grain=float(own.name == "count"))

    @property
    def link(self) -> Link:
        return self.positive.link

    @property
    def bic(self) -> float:
        return self.has_any.bic + self.positive.bic

    def given(self, latents: Sequence[Normal]) -> "ZeroOr":
        return ZeroOr(self.has_any.given(latents[:1]).table[0], self.positive.given(latents[1:]))

    def expected(self, latents: Sequence[np.ndarray]) -> np.ndarray:
        return self.has_any.expected(latents[:1]) * self.positive.expected(latents[1:])

    def transformed(self, latent: np.ndarray, is_change: bool) -> np.ndarray:
        return self.positive.transformed(latent, is_change)

    def deepened(self, budget: Budget) -> "Hurdle":
        return Hurdle(self.has_any.deepened(budget), self.positive.deepened(budget))

    def opened(self) -> tuple[Regression, ...]:
        return *self.has_any.opened(), *self.positive.opened()


class ZeroOr(NamedTuple):
    zero: np.ndarray
    """Its chance."""
    positive: Predictive

    def mean(self) -> np.ndarray:
        return (1 - self.zero) * self.positive.mean()

    def quantiles(self, probabilities: np.ndarray) -> np.ndarray:
        beyond = (probabilities - self.zero) / np.maximum(1 - self.zero, 1e-300)
        return np.where(beyond > 0, self.positive.quantiles(beyond.clip(1e-12, 1 - 1e-12)), 0.0)

    def span(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        below, at_most = self.zero + (1 - self.zero) * np.array(self.positive.span(y))
        return np.where(y > 0, below, 0), np.where(y > 0, at_most, self.zero)
