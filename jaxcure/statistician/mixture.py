"""The predictive distribution of several models: its mean, true quantiles and paths."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from jaxcure.gp.posterior import square_root
from jaxcure.statistician.member import Member
from jaxcure.statistician.transforms import TRANSFORMS


class Scenario(NamedTuple):
    """One model, perhaps with its level moved by `shift` from `shift_start` on."""

    member: Member
    weight: float
    widening: float
    """A factor on the predictive standard deviation."""
    shift: float = 0.0
    shift_start: float = 0.0

    def offset(self, x: np.ndarray) -> np.ndarray:
        return self.member.offset + self.shift * (x[:, 0] >= self.shift_start)


class Mixture:
    """At each point, a mixture of normal and log-normal distributions, cut off at `floor`."""

    def __init__(self, scenarios: Sequence[Scenario], x: np.ndarray, floor: float) -> None:
        moments = {member: member.marginals(x) for member in {each.member for each in scenarios}}
        self.floor = floor
        self.weights = np.array([each.weight for each in scenarios])
        self.is_log = np.array([[each.member.transform == "log"] for each in scenarios])
        self.centres = np.array([moments[each.member][0] + each.offset(x) for each in scenarios])
        self.spreads = np.array(
            [each.widening * np.sqrt(moments[each.member][1]) for each in scenarios]
        ).clip(min=1e-150)

    def cdf(self, y: np.ndarray) -> np.ndarray:
        z = np.where(self.is_log, np.log(np.maximum(y, 1e-300)), y)
        return self.weights @ ndtr((z - self.centres) / self.spreads)

    def quantile(self, probability: float) -> np.ndarray:
        own = self.centres + ndtri(probability) * self.spreads
        own = np.where(self.is_log, TRANSFORMS["log"].invert(own), own)
        low, high = own.min(axis=0), own.max(axis=0)
        for _ in range(64):
            middle = (low + high) / 2
            below = self.cdf(middle) < probability
            low, high = np.where(below, middle, low), np.where(below, high, middle)
        return np.maximum(high, self.floor)

    def mean(self) -> np.ndarray:
        plain = self.centres
        if self.floor == 0:
            ratio = (plain / self.spreads).clip(-1e9, 1e9)
            plain = plain * ndtr(ratio) + self.spreads * np.exp(-(ratio**2) / 2) / np.sqrt(
                2 * np.pi
            )
        logged = TRANSFORMS["log"].invert(self.centres + self.spreads**2 / 2)
        return np.maximum(self.weights @ np.where(self.is_log, logged, plain), self.floor)


def sample_paths(
    scenarios: Sequence[Scenario], x: np.ndarray, floor: float, count: int, rng: np.random.Generator
) -> np.ndarray:
    """(count, points): each path picks a model by its weight, and follows it throughout."""
    picks = rng.choice(len(scenarios), count, p=[each.weight for each in scenarios])
    paths = np.empty((count, len(x)))
    for index in np.unique(picks):
        scenario, rows = scenarios[index], np.flatnonzero(picks == index)
        for points, posterior in scenario.member.posteriors(x):
            mean, covariance = posterior.joint(x[points])
            z = (
                mean
                + rng.standard_normal((len(rows), len(points)))
                @ (scenario.widening * square_root(covariance)).T
            )
            invert = TRANSFORMS[scenario.member.transform].invert
            paths[np.ix_(rows, points)] = invert(z + scenario.offset(x[points]))
    return np.maximum(paths, floor)
