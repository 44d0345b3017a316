"""The predictive distribution of several models: its mean, true quantiles and paths."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from jaxcure.gp.posterior import square_root
from jaxcure.numerics.batching import in_threads
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.member import Member
from jaxcure.statistician.outliers import Jump
from jaxcure.statistician.predict.missing import marginals_with_gaps
from jaxcure.statistician.transforms import TRANSFORMS

_NEWTON_STEPS = 12
_MOST_STEPS = 140


class Scenario(NamedTuple):
    """One model, perhaps with its level moved by `shift` from `shift_start` on."""

    member: Member
    weight: float
    spread_from: Member
    """The model whose predictive variance is used. It has `member`'s transform."""
    widening: float
    """A factor on the predictive standard deviation."""
    shift: float = 0.0
    shift_start: float = 0.0

    def offset(self, x: np.ndarray) -> np.ndarray:
        return self.member.offset + self.shift * (x[:, 0] >= self.shift_start)


def after_jump(scenario: Scenario, jump: Jump, data: Observations) -> Iterator[Scenario]:
    """A late jump passes or lasts, and even a lasting one is not sure to keep its size."""
    member, late, lasts = scenario.member, data.take(data.x[:, 0] >= jump.start), jump.probability
    z = TRANSFORMS[member.transform].apply(late.y) - member.offset
    shift = float(np.mean(z - member.marginals(late.x)[0]))
    for size, share in {0.0: 1 - lasts, 0.7: lasts / 4, 1.0: lasts / 2, 1.3: lasts / 4}.items():
        weight = scenario.weight * share
        yield scenario._replace(weight=weight, shift=size * shift, shift_start=jump.start)


class Mixture:
    """At each point, a mixture of normal and log-normal distributions, cut off at `floor`."""

    def __init__(
        self, groups: Sequence[tuple[np.ndarray, Sequence[Scenario]]], x: np.ndarray, floor: float
    ) -> None:
        """Each group is a mask of the points, and the scenarios that hold at them."""
        shape = max((len(scenarios) for _, scenarios in groups), default=1), len(x)
        self.floor, self.is_log = floor, np.zeros(shape, bool)
        self.weights, self.centres, self.spreads = np.zeros((3, *shape))
        logged = [s.member for _, some in groups for s in some if s.member.transform == "log"]
        self.widest_log_spread = 1 + 2 * max((member.z.std() for member in logged), default=0)
        """Far ahead a log spread grows without bound. Past this it would make the mean absurd."""
        for points, scenarios in groups:
            members = list({m for each in scenarios for m in (each.member, each.spread_from)})
            found = in_threads(partial(marginals_with_gaps, x=x[points]), members)
            moments = dict(zip(members, found, strict=True))
            for row in range(shape[0]):  # a short list repeats, without weight
                each = scenarios[row % len(scenarios)]
                mean, variance = moments[each.member][0], moments[each.spread_from][1]
                self.weights[row, points] = each.weight * (row < len(scenarios))
                self.is_log[row, points] = each.member.transform == "log"
                self.centres[row, points] = mean + each.offset(x[points])
                self.spreads[row, points] = np.maximum(each.widening * np.sqrt(variance), 1e-150)

    def quantile(self, probability: float) -> np.ndarray:
        """By Newton's method, which bisects instead where it would leave its bracket or crawl."""
        own = self.centres + ndtri(probability) * self.spreads
        own = np.where(self.is_log, TRANSFORMS["log"].invert(own), own)
        low, high = own.min(axis=0), own.max(axis=0)
        y, points = own[self.weights.argmax(axis=0), np.arange(len(low))], np.arange(len(low))
        for step in range(_MOST_STEPS):
            below, density = self._cdf_and_density(y[points], points)
            is_open = (np.abs(below - probability) > 1e-12) & (
                high[points] > np.nextafter(low[points], np.inf)
            )
            if not len(points := points[is_open]):
                break
            now, excess = y[points], below[is_open] - probability
            low[points] = np.where(excess < 0, now, low[points])
            high[points] = np.where(excess < 0, high[points], now)
            guess = now - excess / np.maximum(density[is_open], 1e-300)
            is_sound = (
                (low[points] < guess)
                & (guess < high[points])
                & (step < _NEWTON_STEPS or step % 2 > 0)
            )
            y[points] = np.where(is_sound, guess, _middle(low[points], high[points]))
        return np.maximum(y, self.floor)

    def _cdf_and_density(self, y: np.ndarray, points: np.ndarray) -> np.ndarray:
        is_log, spreads, positive = self.is_log[:, points], self.spreads[:, points], y.clip(1e-300)
        errors = (np.where(is_log, np.log(positive), y) - self.centres[:, points]) / spreads
        densities = _normal_density(errors) / np.maximum(
            spreads * np.where(is_log, positive, 1), 1e-300
        )
        return np.sum(self.weights[:, points] * [ndtr(errors), densities], axis=1)

    def mean(self) -> np.ndarray:
        plain = self.centres
        if self.floor == 0:
            ratio = plain / self.spreads
            plain = plain * ndtr(ratio) + self.spreads * _normal_density(ratio)
        logged = TRANSFORMS["log"].invert(
            self.centres + np.minimum(self.spreads, self.widest_log_spread) ** 2 / 2
        )
        means = np.where(self.is_log, logged, plain)
        return np.maximum(np.sum(self.weights * means, axis=0), self.floor)


def _middle(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Halfway in the order of floats, so that 64 halvings close a bracket of any width."""
    ends = np.array([low, high])
    ranks = np.sign(ends).astype(np.int64) * np.abs(ends).view(np.int64)
    middle = (ranks // 2).sum(axis=0)
    return np.sign(middle) * np.abs(middle).view(float)


def _normal_density(z: np.ndarray) -> np.ndarray:
    return np.exp(-(z.clip(-1e9, 1e9) ** 2) / 2) / np.sqrt(2 * np.pi)


def sample_paths(
    scenarios: Sequence[Scenario], x: np.ndarray, floor: float, count: int, rng: np.random.Generator
) -> np.ndarray:
    """(count, points): each path picks a model by its weight, and follows it throughout."""
    picks = rng.choice(len(scenarios), count, p=[each.weight for each in scenarios])
    paths = np.empty((count, len(x)))
    for index in np.unique(picks):
        scenario, rows = scenarios[index], np.flatnonzero(picks == index)
        z = marginals_with_gaps(scenario.member, x)[0] + scenario.offset(x)
        _, variance = marginals_with_gaps(scenario.spread_from, x)
        errors = np.empty((len(rows), len(x)))
        for points, posterior in scenario.spread_from.posteriors(x):
            covariance = posterior.joint(x[points])[1]
            from_gaps = np.maximum(variance[points] - covariance.diagonal(), 0)
            root = square_root(covariance + np.diag(from_gaps))
            errors[:, points] = rng.standard_normal((len(rows), len(points))) @ root.T
        paths[rows] = TRANSFORMS[scenario.member.transform].invert(z + scenario.widening * errors)
    return np.maximum(paths, floor)
