"""Where to start new parameters, read from what a model leaves unexplained."""

from typing import NamedTuple

import numpy as np

from jaxcure.kernels import Cyclic, Kernel
from jaxcure.statistician.search.coordinates import LONGEST_PERIOD
from jaxcure.statistician.search.problem import Problem
from jaxcure.stats.periodogram import OVERSAMPLING, harmonic_strength, lomb_scargle

_MOST_CYCLES = 2**17
_EDGES = 100


class Period(NamedTuple):
    length: float
    is_exact: bool = False
    """A period of the calendar is not fitted."""


class Spell(NamedTuple):
    """A stretch in which a model's errors have another size, and what it would gain to say so."""

    start: float
    """Zero for one that runs from the beginning."""
    end: float
    outside: float
    inside: float
    """The root mean square of the standardised errors."""
    gain: float
    """In BIC's units, before any charge for parameters."""


class Hints(NamedTuple):
    """In search units, the most promising first."""

    noise: float
    periods: list[Period]
    changes: list[float]
    windows: list[tuple[float, float]]
    spells: tuple[Spell, ...] = ()


def first_hints(problem: Problem) -> Hints:
    """Before any model: from the data without its trend, and from its steps."""
    column = problem.data.time_column
    if column is None:
        return Hints(0.4, [], [], [])
    x, steps = problem.x[:, column], np.diff(problem.y, prepend=problem.y[0])
    trend = np.polynomial.Legendre.fit(x, problem.y, min(3, len(np.unique(x)) - 1))(x)
    peaks = [*_peaks(problem, steps)[:1], *_peaks(problem, problem.y - trend)[:1]]
    noise = max(float(steps.std()) / 2, 1e-3) if problem.strategy.reads_steps else 0.4
    return Hints(noise, _distinct([*_calendar(problem), *peaks]), [], [])


def residual_hints(problem: Problem, kernel: Kernel, first: Hints) -> Hints:
    errors, spread, _ = problem.innovations(kernel)
    errors = np.nan_to_num(errors)
    own = [
        Period(node.period, "period" in node.frozen)
        for node in kernel.walk()
        if isinstance(node, Cyclic)
    ]
    noise = float(np.median(np.nan_to_num(spread, nan=first.noise)))
    if problem.data.time_column is None:
        return first._replace(noise=noise)
    peaks = _peaks(problem, errors)
    periods = _distinct([*_calendar(problem), *peaks[:1], *own, *first.periods, *peaks[1:]])
    if not problem.strategy.reads_steps:
        return Hints(noise, periods, [], [])

    x = problem.x[:, 0]
    signals = [errors, np.diff(problem.y, prepend=problem.y[0]), problem.y]
    if problem.conventions.one_sided_changes:  # the errors before an envelope evened them out
        signals.insert(0, errors * np.nan_to_num(spread))
    changes, windows = zip(*(_scan(x, signal) for signal in signals), strict=True)
    second, first_jump = ((x[row] + x[row + 1]) / 2 for row in np.argsort(np.abs(errors[1:]))[-2:])
    between_jumps = min(first_jump, second), max(first_jump, second)
    stretches = [windows[0], between_jumps, *windows[1:]]
    return Hints(noise, periods, [first_jump, *changes], stretches, _spells(x, errors))


def _calendar(problem: Problem) -> list[Period]:
    """The strongest first: a week could otherwise stand in for its days."""
    column = problem.data.time_column or 0
    periods = [
        Period(float(cycle / problem.span[column]), is_exact=True)
        for cycle in problem.data.cycles(column)
    ]
    turns, y = 2j * np.pi * problem.x[:, column], problem.y - problem.y.mean()
    return sorted(periods, key=lambda period: -abs(y @ np.exp(turns / period.length)))


def _distinct(periods: list[Period]) -> list[Period]:
    """Drop a period that drifts under half a cycle from an earlier one over the whole span."""
    kept: list[Period] = []
    for period in periods:
        if all(abs(1 / period.length - 1 / other.length) > 0.5 for other in kept):
            kept.append(period)
    return kept


def _peaks(problem: Problem, signal: np.ndarray, count: int = 4) -> list[Period]:
    """The periods whose first few harmonics together stand out most."""
    column = problem.data.time_column or 0
    cycles = min(problem.most_cycles, 4 * len(signal), _MOST_CYCLES)
    # One jump or spike would spread over every frequency.
    tamed = signal.clip(*np.quantile(signal, [0.01, 0.99], method="inverted_cdf"))
    frequency, power = lomb_scargle(problem.x[:, column], tamed, cycles)
    strength = harmonic_strength(power)
    strength[frequency < 1 / LONGEST_PERIOD] = -np.inf
    peaks: list[Period] = []
    while len(peaks) < count and np.isfinite(strength.max()):
        best = int(strength.argmax())
        peaks.append(Period(float(1 / frequency[best])))
        strength[max(0, best - OVERSAMPLING) : best + OVERSAMPLING + 1] = -np.inf
    return peaks


def _scan(x: np.ndarray, signal: np.ndarray) -> tuple[float, tuple[float, float]]:
    """The point and the window that best split a signal into two means and variances."""
    standard = (signal - signal.mean()) / (signal.std() or 1)
    place, inside, outside = _stretches(x, standard)
    costs = _cost(inside) + _cost(outside)
    start, end = np.unravel_index(costs[1:, :-1].argmin(), costs[1:, :-1].shape)
    return float(place[costs[0].argmin()]), (float(place[start + 1]), float(place[end]))


def _spells(x: np.ndarray, errors: np.ndarray) -> tuple[Spell, ...]:
    """The best point and the best window at which the noise could change."""
    place, inside, outside = _stretches(x, errors)
    inside[1] = outside[1] = 0  # the mean stays at zero
    gains = len(x) * np.log((errors @ errors + 0.5) / len(x)) - _cost(inside) - _cost(outside)
    start, end = np.unravel_index(gains[1:, :-1].argmax(), gains[1:, :-1].shape)

    def spell(i: int, j: int) -> Spell:
        sizes = (((own[2, i, j] + 0.5) / own[0, i, j]) ** 0.5 for own in (outside, inside))
        return Spell(float(place[i]) if i else 0.0, *map(float, (place[j], *sizes, gains[i, j])))

    best = (0, int(gains[0].argmax())), (int(start) + 1, int(end))
    return tuple(spell(*own) for own in best if gains[own] > 0)


def _stretches(x: np.ndarray, signal: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Edges, and the count, sum and sum of squares inside and outside each pair of them."""
    n = len(signal)
    edges = np.unique(np.linspace(0, n, _EDGES).round().astype(int))
    moments = np.stack([np.ones(n), signal, signal**2]).cumsum(axis=1)
    moments = np.pad(moments, ((0, 0), (1, 0)))[:, edges]
    inside = moments[:, None, :] - moments[:, :, None]
    place = (x[np.maximum(edges - 1, 0)] + x[np.minimum(edges, n - 1)]) / 2
    return place, inside, moments[:, -1, None, None] - inside


def _cost(moments: np.ndarray) -> np.ndarray:
    count, total, squares = moments
    safe = np.maximum(count, 1)
    variance = (np.maximum(squares - total**2 / safe, 0) + 0.5) / safe
    return np.where(count >= 2, count * np.log(variance), np.inf)
