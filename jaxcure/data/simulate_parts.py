"""What simulated pairs are made of: distributions, curves, mechanisms and ways of recording."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from jaxcure.data.scaling import standardise

_WAVES = 24


# Distributions, each with zero mean and unit variance.


def gaussian(rng: Generator, rows: int) -> np.ndarray:
    return rng.normal(size=rows)


def flat(rng: Generator, rows: int) -> np.ndarray:
    return standardise(rng.random(rows) if rng.random() < 0.7 else np.arange(rows, dtype=float))


def tapered(rng: Generator, rows: int) -> np.ndarray:
    return standardise(rng.beta(log_uniform(rng, 0.7, 3), log_uniform(rng, 0.9, 5), rows))


def heavy_tailed(rng: Generator, rows: int) -> np.ndarray:
    return standardise(rng.standard_t(log_uniform(rng, 2.5, 12), rows))


def skewed(rng: Generator, rows: int) -> np.ndarray:
    if rng.random() < 0.5:
        return standardise(rng.gamma(log_uniform(rng, 0.7, 15), size=rows))
    return standardise(rng.lognormal(0, log_uniform(rng, 0.15, 1.6), rows))


def mixture(rng: Generator, rows: int) -> np.ndarray:
    count = rng.integers(2, 6)
    member = rng.choice(count, rows, p=rng.dirichlet(np.full(count, 2.0)))
    centres = rng.normal(size=count) * rng.uniform(0.5, 3)
    return standardise(rng.normal(centres[member], rng.lognormal(0, 0.4, count)[member]))


def warped(rng: Generator, rows: int) -> np.ndarray:
    return standardise(monotone(rng, rng.normal(size=rows), log_uniform(rng, 0.25, 1.5), 1.0))


def settings(rng: Generator, rows: int) -> np.ndarray:
    """The settings of an experiment, evenly or geometrically spaced."""
    count = int(log_uniform(rng, 4, 40))
    level = np.arange(rows) % count / count
    return standardise(level if rng.random() < 0.7 else np.exp(level * rng.uniform(1, 5)))


# Curves.


def straight(rng: Generator, x: np.ndarray) -> np.ndarray:
    return x


def wiggly(rng: Generator, x: np.ndarray) -> np.ndarray:
    return surface(rng, [x], [log_uniform(rng, 0.4, 3)])


def sigmoid(rng: Generator, x: np.ndarray) -> np.ndarray:
    shifted = log_uniform(rng, 0.4, 4) * (x - rng.uniform(-2, 2))
    return np.tanh(shifted / 2) if rng.random() < 0.4 else shifted / (1 + np.abs(shifted))


def power_law(rng: Generator, x: np.ndarray) -> np.ndarray:
    positive = x - x.min() + log_uniform(rng, 0.05, 2)
    return positive ** rng.uniform(-1, 3)


def monotone(
    rng: Generator, x: np.ndarray, length: float = 1.5, bend: float | None = None
) -> np.ndarray:
    grid = np.linspace(x.min(), x.max(), 200)
    slope = np.exp((bend or rng.uniform(0.3, 1.5)) * surface(rng, [grid], [length]))
    return np.interp(x, grid, slope.cumsum())


def surface(rng: Generator, inputs: list[np.ndarray], lengths: list[float]) -> np.ndarray:
    """A draw from a squared-exponential Gaussian process, by random Fourier features."""
    frequencies = rng.normal(size=(_WAVES, len(inputs))) / lengths[: len(inputs)]
    phases = frequencies @ np.stack(inputs) + rng.uniform(0, 2 * np.pi, (_WAVES, 1))
    return rng.normal(size=_WAVES) @ np.cos(phases.astype(np.float32)) * np.sqrt(2 / _WAVES)


def linked(rng: Generator, x: np.ndarray) -> np.ndarray:
    """What turns an unbounded quantity into an amount, a share or a floored reading."""
    x = standardise(x).clip(-6, 6) * rng.choice([-1, 1])
    kind = rng.random()
    if kind < 0.55:
        return np.exp(log_uniform(rng, 0.15, 1.4) * x)
    if kind < 0.7:
        return np.tanh(log_uniform(rng, 0.3, 1.2) * (x - rng.normal()))
    if kind < 0.8:
        return np.maximum(x, rng.uniform(-1.5, 0.3)) ** rng.choice([1, 3])
    return monotone(rng, x)


# Mechanisms: how the signal and the noise make the effect.


def additive(rng: Generator, x: np.ndarray, signal: np.ndarray, noise: np.ndarray) -> np.ndarray:
    return signal + noise


def location_scale(
    rng: Generator, x: np.ndarray, signal: np.ndarray, noise: np.ndarray
) -> np.ndarray:
    driver = standardise(choose(rng, {straight: 1, wiggly: 1})(rng, x)).clip(-3, 3)
    return signal + noise * np.exp(rng.uniform(-0.7, 0.7) * driver)


def product(rng: Generator, x: np.ndarray, signal: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Noise in proportion to the signal's distance from a zero that may lie inside its range."""
    signal = signal * rng.choice([-1, 1])
    zero = rng.normal() if rng.random() < 0.3 else signal.min() - log_uniform(rng, 0.02, 2)
    size = signal - zero
    return signal + noise * size / np.abs(size).mean()


def post_nonlinear(
    rng: Generator, x: np.ndarray, signal: np.ndarray, noise: np.ndarray
) -> np.ndarray:
    return linked(rng, signal + noise)


def poisson(rng: Generator, x: np.ndarray, signal: np.ndarray, noise: np.ndarray) -> np.ndarray:
    log_rate = standardise(signal * rng.choice([-1, 1]) + noise / 2).clip(-4, 4)
    return rng.poisson(log_uniform(rng, 1, 100) * np.exp(rng.uniform(0.2, 1.2) * log_rate)) * 1.0


# Recording.


def blurred(rng: Generator, values: np.ndarray, error: float) -> np.ndarray:
    return values + error * rng.lognormal(-0.2, 0.6) * rng.normal(size=len(values))


def recorded(rng: Generator, values: np.ndarray) -> np.ndarray:
    """Stray readings, a top code, heaping on round numbers, and rounding."""
    if rng.random() < 0.12:
        stray = rng.random(len(values)) < log_uniform(rng, 0.002, 0.03)
        values = values + stray * rng.normal(size=len(values)) * log_uniform(rng, 1, 10)
    if rng.random() < 0.07:
        values = values * rng.choice([-1, 1])
        values = np.minimum(values, np.quantile(values, 1 - log_uniform(rng, 0.01, 0.2)))
    if rng.random() < 0.75:
        step = log_uniform(rng, 0.003, 0.45) * np.abs(values - np.median(values)).mean() + 1e-9
        values = values / step + rng.random()
        if rng.random() < 0.15:
            heaped = rng.random(len(values)) < rng.uniform(0.1, 0.6)
            values = np.where(heaped, 5 * np.round(values / 5), values)
        values = np.round(values)
    return values


def choose(rng: Generator, odds: dict[Any, Any]) -> Callable[..., np.ndarray]:
    edges = np.cumsum(list(odds.values()))
    return list(odds)[edges.searchsorted(rng.random() * edges[-1])]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()
