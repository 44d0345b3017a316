"""Everyday models of a short series: a drift, a wander, its seasons and noise, in any proportions.

A search fits its parameters and drops whatever BIC does not pay for. A few years of rows cannot
rule those parts out, so forecasts also average over proportions drawn from a prior.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from jaxcure.data.calendars.horizon import MONTH
from jaxcure.gp import OnHost
from jaxcure.gp.outcomes import Link
from jaxcure.kernels import RW, WN, C, Cos, Cyclic, Kernel, Lin, Matern12, Matern32, Per, Sum
from jaxcure.kernels.units import amplify
from jaxcure.numerics.batching import in_threads
from jaxcure.numerics.linalg import cholesky, solve_lower
from jaxcure.statistician.inputs.axes import Dates
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.member import Member

_MOST_ROWS = 600
_RECENT_ROWS = 256
_DRAWS = 320
_KEPT = 16
_DISCOUNT = 0.985
"""Each row counts this much less than the next: the recent past says most about what comes."""
_TEMPERATURE = 1.3
_OPTIONAL = 0.7
_DRAWS_AT_ONCE = 32


class Part(NamedTuple):
    """With probability `chance`, one of `forms` at a size that is log-uniform in a range."""

    forms: Sequence[Kernel]
    smallest: float
    largest: float
    chance: float = _OPTIONAL


class Everyday(NamedTuple):
    members: list[Member]
    recent_surprise: float
    """Of the whole family, comparable with that of one model."""


def everyday_models(best: Member, transforms: Sequence[Link], seed: int) -> Everyday | None:
    """A few draws from the posterior over proportions and transforms, with `best`'s cycles.

    None where they do not suit: the series is long, a cycle is, or the noise is known.
    """
    data = best.data.take(np.arange(len(best.data))[-_RECENT_ROWS:])
    is_varied = np.ptp(data.x) > 0 and np.ptp(data.y) > 0
    if len(best.data) > _MOST_ROWS or data.noise.any() or not is_varied:
        return None
    step = float(np.median(np.diff(np.unique(data.x))))
    found = [node.period for node in best.kernel.walk() if isinstance(node, Cyclic)]
    if any(period > step * _RECENT_ROWS / 3 for period in found):
        return None
    calendar = [cycle for cycle in data.cycles() if cycle < step * _RECENT_ROWS / 3]
    periods = [*calendar, *(p for p in found if all(abs(p / c - 1) > 0.05 for c in calendar))]
    return _posterior_draws(data, list(_parts(data, step, periods[:3])), transforms, seed)


def recent_surprise(member: Member) -> float:
    """−log p(y), with old rows discounted."""
    surprises = member.row_nll[-_RECENT_ROWS:]
    return float(_recency(len(surprises)) @ surprises)


def _posterior_draws(
    data: Observations, parts: Sequence[Part], transforms: Sequence[Link], seed: int
) -> Everyday:
    rng = np.random.default_rng(seed)
    forms = [form for part in parts for form in part.forms]
    sizes = np.hstack([_draw_sizes(part, rng) for part in parts])
    z, _, jacobians = np.stack([t.forward(data.y, data.noise) for t in transforms], 2)
    means, recency = z.mean(axis=0), _recency(len(data))

    grams = np.stack([OnHost(form).gram(data.x).ravel() for form in forms])

    def assess(some: np.ndarray) -> np.ndarray:
        """Only proportions are drawn: the overall variance has a closed-form estimate."""
        factors = map(cholesky, (some**2 @ grams).reshape(-1, len(data), len(data)))
        rows = [
            np.hstack([np.log(f.diagonal())[:, None], solve_lower(f, z - means) ** 2])
            for f in factors
        ]
        return recency @ np.stack(rows)

    sums = np.vstack(list(in_threads(assess, np.split(sizes, _DRAWS // _DRAWS_AT_ONCE))))
    variances = sums[:, 1:] / recency.sum()
    surprises = recency.sum() * (1 + np.log(2 * math.pi * variances)) / 2
    surprises += sums[:, :1] - recency @ jacobians

    members = []
    for place, weight in _resampled(-surprises.ravel() / _TEMPERATURE):
        draw, which = divmod(place, len(transforms))
        scales = (sizes[draw] * math.sqrt(variances[draw, which])).tolist()
        kernel = Sum.of([amplify(form, s) for form, s in zip(forms, scales, strict=True) if s])
        mean = float(means[which])
        members.append(Member(data, kernel, transforms[which], mean, weight, is_everyday=True))
    return Everyday(members, math.log(surprises.size) - float(logsumexp(-surprises)))


def _parts(data: Observations, step: float, periods: Sequence[float]) -> Iterator[Part]:
    """Sizes are per step. Their bounds were chosen inside the training rows of M3."""
    axis, start = data.axes[0], float(data.x[0, 0])
    yield Part([Lin(location=start, scale=1 / step)], 0.004, 0.4, chance=1)
    yield Part([RW(origin=start, scale=step**-0.5)], 0.01, 1)
    yield Part([Matern12(lengthscale=steps * step) for steps in (5, 15, 45, 135)], 0.03, 2)
    bends = [
        Matern32(lengthscale=steps * step, scale=steps / math.sqrt(3)) for steps in (6, 14, 32, 72)
    ]
    yield Part(bends, 0.002, 0.3)
    for period in periods:
        seasons = [Per(period=period, lengthscale=shape) for shape in (0.22, 0.5, 1.1)]
        yield Part(seasons, 0.02, 6, chance=0.6)
        drifting = [
            each * Matern12(lengthscale=turns * period)
            for each in seasons
            for turns in (2.5, 8, 25)
        ]
        yield Part(drifting, 0.02, 4, chance=0.6)
    if isinstance(axis, Dates) and math.isclose(step, MONTH):
        yield Part(
            [Cos(period=7.0)], 0.02, 0.5
        )  # months differ in how many of each weekday they hold
    yield Part([C()], 300, 300, chance=1)
    yield Part([WN()], 0.1, 1, chance=1)


def _draw_sizes(part: Part, rng: np.random.Generator) -> np.ndarray:
    """(draws, forms), with at most one size in a row that is not zero."""
    spread, presence, form = (rng.permutation(_DRAWS) / _DRAWS for _ in range(3))
    size = part.smallest * (part.largest / part.smallest) ** spread * (presence < part.chance)
    return size[:, None] * np.eye(len(part.forms))[(form * len(part.forms)).astype(int)]


def _recency(rows: int) -> np.ndarray:
    """The first row only sets the level."""
    return np.r_[0, _DISCOUNT ** np.arange(rows - 1)[::-1]]


def _resampled(log_weights: np.ndarray) -> Iterator[tuple[int, float]]:
    """Systematic resampling: a few places, each with its share."""
    order = np.argsort(log_weights, kind="stable")
    totals = np.exp(log_weights[order] - logsumexp(log_weights)).cumsum()
    picks = order[np.searchsorted(totals, (np.arange(_KEPT) + 0.5) / _KEPT)]
    places, counts = np.unique(picks, return_counts=True)
    return zip(places.tolist(), (counts / _KEPT).tolist(), strict=True)
