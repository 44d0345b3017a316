"""Exact laws: polynomials, exponentials and sinusoids, which no structural kernel carries on."""

import math
from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from jaxcure.gp.outcomes import IDENTITY, LOG, Link
from jaxcure.kernels import WN, Cos, Kernel, Lin, Per, Product, Sum
from jaxcure.stats.periodogram import lomb_scargle

_EXACT = 3e-3
"""The errors of a law, over the steps from row to row, are at most this."""
_HIGHEST_DEGREE = 3
_MOST_SINUSOIDS = 3
_SPARE_ROWS = 3


class Rival(NamedTuple):
    """A kernel from outside the population, with distances in the units of x."""

    kernel: Kernel
    link: Link
    log_prior: float


def find_law(times: np.ndarray, y: np.ndarray, periods: list[float]) -> Rival | None:
    """The simplest law that the rows obey, if there is one. `periods` are cycles already known."""
    centre, reach = (times[0] + times[-1]) / 2, np.ptp(times) / 2
    x, is_even = (times - centre) / reach, np.ptp(np.diff(times)) < 1e-6 * reach / len(times)
    links = (IDENTITY, LOG) if np.ptp(y) and y.min() > 0 else (IDENTITY,) * bool(np.ptp(y))

    def attempts(link: Link) -> Iterator[Rival | None]:
        z = link.apply(y)
        tolerance = _EXACT * math.sqrt(np.mean(np.diff(z) ** 2))
        steps = [period / (times[1] - times[0]) for period in periods] if is_even else []
        if is_even and not _is_predictable(z, tolerance, steps):
            return
        for degree, cycles, waves, error in _fits(x, z, [period / reach for period in periods]):
            if not error < tolerance:
                yield None
                continue
            line, size = Lin(location=centre, scale=1 / reach), float(z.std())
            terms = [Product.of([line] * power) for power in range(1, degree + 1)]
            terms += [Per(period * reach, 0.3) for period in cycles]
            terms += [Cos(2 * math.pi * reach / frequency) for frequency in waves]
            yield Rival(Sum.of([*terms, WN(scale=max(error / size, 1e-6))]), link, 0.0)

    # The links take turns, or three slow sinusoids would pass for an exponential.
    in_turn = chain.from_iterable(zip_longest(*map(attempts, links)))
    return next(filter(None, in_turn), None)


def _is_predictable(z: np.ndarray, tolerance: float, periods: list[float]) -> bool:
    """On a grid every such law obeys a short linear recurrence, which is quick to look for."""
    for period in periods:
        z = z[round(period) :] - z[: -round(period)] if len(z) > period + 2 else z
    order = min(2 * _MOST_SINUSOIDS + 2, (len(z) - _SPARE_ROWS) // 2)
    if order < 2:
        return True
    windows = sliding_window_view(np.diff(z), order)
    least = np.linalg.eigvalsh(windows.T @ windows)[0]
    return least < 4 * tolerance**2 * (len(windows) - order + 1)


def _fits(
    x: np.ndarray, z: np.ndarray, periods: list[float]
) -> Iterator[tuple[int, list[float], list[float], float]]:
    """Ever richer least-squares fits: a degree, cycles, angular frequencies and the error."""
    from scipy.optimize import least_squares

    def residuals(frequencies: np.ndarray | list[float], degree: int) -> np.ndarray:
        angles = np.outer(x, frequencies)
        design = np.hstack([np.vander(x, degree + 1), np.cos(angles), np.sin(angles)])
        return z - design @ np.linalg.lstsq(design, z)[0]

    def error(frequencies: list[float], degree: int, cost: int) -> float:
        spare = len(x) - degree - 1 - cost * len(frequencies)
        total = np.sum(residuals(frequencies, degree) ** 2)
        return math.sqrt(total / spare) if spare >= _SPARE_ROWS else math.inf

    for degree in range(1, _HIGHEST_DEGREE + 1):
        yield degree, [], [], error([], degree, 0)
    step = 2 / (len(x) - 1)
    harmonics = [
        2 * math.pi * k / p for p in periods for k in range(1, min(12, round(p / step) // 2) + 1)
    ]
    for degree in (1, 2) if periods else ():
        yield degree, periods, [], error(harmonics, degree, 2)
    waves: list[float] = []
    for _ in range(_MOST_SINUSOIDS):
        frequency, power = lomb_scargle(x, residuals(waves, 1), len(x) / 2)
        start = [*waves, 2 * math.pi * frequency[2 + power[2:].argmax()]]
        fit = least_squares(residuals, start, args=(1,), method="lm", xtol=1e-14, max_nfev=60)
        waves = np.abs(fit.x).tolist()
        yield 1, [], waves, error(waves, 1, 3)
