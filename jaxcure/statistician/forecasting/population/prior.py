"""The prior over kernels: a sum of optional parts, each of unknown size and shape.

Distances are in steps. Only proportions matter, as the overall scale is estimated.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from jaxcure.data.calendars.horizon import MONTH
from jaxcure.kernels import IOU, RW, WN, Cos, Kernel, Lin, Matern12, Matern32, Per

_LEAST_NOISE = 1e-7
"""Of the largest variance in a kernel. It keeps covariance matrices sound."""
_STEADY_CHANCE = 0.06
"""That nothing wanders, and a series of short steps is a line, steady cycles and noise."""
_STEADY_SLOPES = (0.003, 2.0)
"""The range of its slope, in the noise's standard deviations a step."""


class Part(NamedTuple):
    """With probability `chance`, one of `forms` at a size that is log-logistic."""

    forms: Sequence[Kernel]
    chance: float
    size: float
    """The median."""
    spread: float
    """The scale of the size's logarithm."""


def _parts(months: float, cycles: Sequence[float]) -> Iterator[Part]:
    """`months` is the length of a step. docs/forecast.md says where the figures come from."""
    coarse = max(months, 1)  # a longer step averages noise away and lets a trend go further
    fine = min(months, 1) ** 0.5
    yield Part([WN()], 0.88, 0.27 * coarse**-0.25, 0.82)
    yield Part([RW()], 0.68, 0.074 * coarse**0.4, 0.52)
    swings = [Matern12(steps) for steps in _around(14 * coarse**-0.6, 0.51, 7)]
    yield Part(swings, 0.54, 0.25, 0.53)
    yield Part([Lin()], 0.95, 0.016 * coarse**0.9 * fine, 0.59)
    bends = [
        Matern32(lengthscale=steps, scale=steps) for steps in _around(3.6 * coarse**-0.4, 0.33, 7)
    ]
    yield Part(bends, 0.42, 0.046 * coarse**0.8 * fine, 0.39)
    damped_trends = [IOU(steps) for steps in _around(21 * coarse**-0.5, 0.63, 5)]
    yield Part(damped_trends, 0.68, 0.039 * coarse**0.8 * fine, 0.39)
    if months < 0.5:  # readings that are close in time often run smoothly into each other
        yield Part([Matern32(steps) for steps in _around(4, 0.7, 7)], 0.5, 0.7, 0.9)
    for period in cycles:
        yield from _cycle_parts(period)
    if months == 1 and 12 in cycles:  # months differ in how many of each weekday they hold
        yield Part([Cos(7 / MONTH)], 0.43, 0.11, 0.54)


def _cycle_parts(period: float) -> Iterator[Part]:
    """A steady shape and a drifting one. A cycle of many steps has room for more detail."""
    length = max(period / 12, 1)
    sharper, larger, vaguer = length**-0.5, length**0.3, 1 + 0.4 * math.log(length)
    steady = [Per(period, shape) for shape in _around(0.41 * sharper, 0.54 * vaguer, 5)]
    drifting = [
        Per(period, shape) * Matern12(turns * period)
        for turns in _around(28 * sharper, 0.66 * vaguer, 5)
        for shape in _around(0.98 * sharper, 0.44 * vaguer, 5)
    ]
    if length > 1:
        steady.append(Per(period, 1.5 / period))  # every step has a level of its own
    yield Part(steady, 0.57, 0.6 * larger, 0.61 * vaguer)
    yield from [Part(drifting, 0.64, 0.55 * larger, 0.72 * vaguer)] * (1 + (length > 1))


def _sparse_parts(cycles: Sequence[float]) -> Iterator[Part]:
    """A rate that is often near zero cannot keep a drift, so it wanders about a mean."""
    yield Part([WN()], 1, 1, 0.01)
    yield Part([Matern12(steps) for steps in _around(20, 0.7, 7)], 0.9, 0.4, 0.4)
    yield Part([Matern12(steps) for steps in _around(1.5, 0.5, 3)], 0.3, 0.5, 0.5)
    for period in cycles:
        shapes = _around(0.6 * min(1, (12 / period) ** 0.5), 0.6, 5)
        yield Part([Per(period, shape) for shape in shapes], 0.2, 0.4, 0.7)
        yield Part([Per(period, shape) * Matern12(8 * period) for shape in shapes], 0.2, 0.4, 0.7)


def _around(median: float, spread: float, count: int) -> list[float]:
    """Equally likely values of a log-logistic distribution."""
    shares = (np.arange(count) + 0.5) / count
    return (median * (shares / (1 - shares)) ** spread).tolist()


@dataclass(frozen=True, eq=False)
class Prior:
    parts: tuple[Part, ...]
    cycles: tuple[float, ...]
    steady_chance: float = 0.0

    @cached_property
    def forms(self) -> list[Kernel]:
        """The first is white noise."""
        return [form for part in self.parts for form in part.forms]

    @cached_property
    def typical_variances(self) -> np.ndarray:
        shares = [part.chance * part.size**2 / len(part.forms) for part in self.parts]
        return np.repeat(shares, [len(part.forms) for part in self.parts])

    def draws(self, count: int, seed: int) -> np.ndarray:
        """(count, forms): each form's variance in each kernel."""
        return _draws(self, count, seed)


@lru_cache(16)
def _draws(prior: Prior, count: int, seed: int) -> np.ndarray:
    """By a Latin hypercube."""
    rng, columns = np.random.default_rng(seed), []
    for forms, chance, size, spread in prior.parts:
        presence, rank, form = ((rng.permutation(count) + 0.5) / count for _ in range(3))
        sizes = size * (rank / (1 - rank)) ** spread * (presence < chance)
        columns.append(sizes[:, None] ** 2 * np.eye(len(forms))[(form * len(forms)).astype(int)])
    variances = np.hstack(columns)
    if prior.steady_chance:
        steady, kinds = variances[: round(prior.steady_chance * count)], [*map(type, prior.forms)]
        steady *= [kind is Per for kind in kinds]
        steady[:, 0] = prior.parts[0].size ** 2
        steady[:, kinds.index(Lin)] = steady[:, 0] * np.geomspace(*_STEADY_SLOPES, len(steady)) ** 2
    variances[:, 0] += _LEAST_NOISE * variances.max(axis=1).clip(min=1)
    return variances


@lru_cache(64)
def prior_for(months: float, cycles: tuple[float, ...], is_sparse: bool) -> Prior:
    """One object for each calendar, so that its series share their work."""
    if is_sparse:
        return Prior(tuple(_sparse_parts(cycles)), cycles)
    return Prior(tuple(_parts(months, cycles)), cycles, _STEADY_CHANCE * (months < 1))
