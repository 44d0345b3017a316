"""A broad simulator of cause-effect pairs: the only data that the learned scorer sees.

A pair is a cause, a mechanism and a way of recording both. Textbook pairs are continuous and often
strongly nonlinear. Everyday pairs are skewed, weakly and mostly monotonically related, and rounded.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from jaxcure.data.scaling import standardise

_WAVES = 24


def simulate_pair(rng: Generator, rows: int, everyday: bool) -> tuple[np.ndarray, np.ndarray]:
    """Draw `(cause, effect)`. Each has at least three distinct values."""
    while True:
        pair = _everyday_pair(rng, rows) if everyday else _textbook_pair(rng, rows)
        if all(np.isfinite(column).all() and len(np.unique(column)) > 2 for column in pair):
            return pair


def _textbook_pair(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    if rng.random() < 0.55:
        return _latent_pair(rng, rows)
    cause = _choose(rng, {_gaussian: 4, _flat: 3, _warped: 1, _mixture: 1, _skewed: 1})(rng, rows)
    curve = _choose(rng, {_wiggly: 4, _sigmoid: 3, _monotone: 1, _power: 1, _line: 1})
    mechanism = _choose(rng, {_additive: 4, _location_scale: 3, _product: 2, _post_nonlinear: 1})
    noise = _choose(rng, {_gaussian: 5, _flat: 2, _heavy: 1, _skewed: 1})(rng, rows)
    level = _log_uniform(rng, 0.04, 1.5)
    return cause, mechanism(rng, cause, standardise(curve(rng, cause)), level * noise)


def _latent_pair(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Both variables are smooth functions of hidden inputs, so that noise need not be additive."""
    source = _choose(rng, {_warped: 3, _gaussian: 1})
    shared = [_warped(rng, rows)] if rng.random() < 0.25 else []
    cause = source(rng, rows)
    if shared or (source is _warped and rng.random() < 0.7):
        lengths = [_log_uniform(rng, 0.8, 8), _log_uniform(rng, 4, 80)]
        cause = standardise(_surface(rng, [cause, *shared], lengths))
    lengths = [_log_uniform(rng, 0.6, 8), _log_uniform(rng, 3, 400), _log_uniform(rng, 4, 80)]
    effect = standardise(_surface(rng, [cause, source(rng, rows), *shared], lengths))
    error = _log_uniform(rng, 0.008, 0.08) if rng.random() < 0.35 else rng.uniform(0.08, 0.3)
    return _blurred(rng, cause, error), _blurred(rng, effect, error)


def _everyday_pair(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    cause, effect = _choose(rng, {_response_pair: 5, _amounts_pair: 1})(rng, rows)
    return _recorded(rng, standardise(cause)), _recorded(rng, standardise(effect))


def _response_pair(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    shapes = {_flat: 3.5, _tapered: 3, _skewed: 4, _gaussian: 1.5, _mixture: 2, _levels: 2}
    cause = _choose(rng, shapes | {_warped: 1, _heavy: 0.7})(rng, rows)
    curve = _choose(rng, {_line: 3, _power: 3, _monotone: 2, _sigmoid: 1.5, _wiggly: 2})
    signal = standardise(curve(rng, cause))
    noise = _everyday_noise(rng, rows) * _log_uniform(rng, 0.12, 4)
    if rng.random() < 0.3:  # groups that differ in both variables
        groups = rng.integers(0, rng.integers(2, 7), rows)
        cause_shift, effect_shift, gain = rng.normal(size=(3, 6))[:, groups]
        cause = standardise(cause + rng.uniform(-0.3, 0.5, 1).clip(0) * cause_shift)
        signal = signal * np.exp(rng.uniform(0, 0.5) * gain) + rng.uniform(0, 0.7) * effect_shift
    mechanisms = {_additive: 3, _location_scale: 2, _product: 1, _post_nonlinear: 4, _counts: 0.8}
    effect = _choose(rng, mechanisms)(rng, cause, signal, noise)
    if rng.random() < 0.25:
        cause = _blurred(rng, cause, _log_uniform(rng, 0.02, 0.4))
    if rng.random() < 0.15:  # recorded on another scale than the one it acts on
        cause = _link(rng, cause)
    return cause, effect


def _amounts_pair(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Sizes, sums of money and the like: a power law, or a share of the cause."""
    shape = _choose(rng, {_gaussian: 3, _tapered: 2, _mixture: 1, _heavy: 1})(rng, rows)
    log_cause = _log_uniform(rng, 0.2, 1.6) * shape.clip(-5, 5)
    if rng.random() < 0.15:
        share = rng.beta(_log_uniform(rng, 0.7, 8), _log_uniform(rng, 0.7, 5), rows)
        return np.exp(log_cause), np.exp(log_cause) * share
    exponent = _log_uniform(rng, 0.25, 2) * rng.choice([1, -1], p=[0.85, 0.15])
    log_noise = _everyday_noise(rng, rows).clip(-5, 5) * _log_uniform(rng, 0.05, 0.9)
    return np.exp(log_cause), np.exp(exponent * log_cause + log_noise)


def _everyday_noise(rng: Generator, rows: int) -> np.ndarray:
    shapes = {_gaussian: 5, _heavy: 2, _skewed: 2, _mixture: 1.5, _warped: 0.5, _tapered: 0.7}
    return _choose(rng, shapes)(rng, rows) * rng.choice([-1, 1])


# Distributions, each with zero mean and unit variance.


def _gaussian(rng: Generator, rows: int) -> np.ndarray:
    return rng.normal(size=rows)


def _flat(rng: Generator, rows: int) -> np.ndarray:
    return standardise(rng.random(rows) if rng.random() < 0.7 else np.arange(rows, dtype=float))


def _tapered(rng: Generator, rows: int) -> np.ndarray:
    return standardise(rng.beta(_log_uniform(rng, 0.7, 3), _log_uniform(rng, 0.9, 5), rows))


def _heavy(rng: Generator, rows: int) -> np.ndarray:
    return standardise(rng.standard_t(_log_uniform(rng, 2.5, 12), rows))


def _skewed(rng: Generator, rows: int) -> np.ndarray:
    if rng.random() < 0.5:
        return standardise(rng.gamma(_log_uniform(rng, 0.7, 15), size=rows))
    return standardise(rng.lognormal(0, _log_uniform(rng, 0.15, 1.6), rows))


def _mixture(rng: Generator, rows: int) -> np.ndarray:
    count = rng.integers(2, 6)
    member = rng.choice(count, rows, p=rng.dirichlet(np.full(count, 2.0)))
    centres = rng.normal(size=count) * rng.uniform(0.5, 3)
    return standardise(rng.normal(centres[member], rng.lognormal(0, 0.4, count)[member]))


def _warped(rng: Generator, rows: int) -> np.ndarray:
    return standardise(_monotone(rng, rng.normal(size=rows), _log_uniform(rng, 0.25, 1.5), 1.0))


def _levels(rng: Generator, rows: int) -> np.ndarray:
    """The settings of an experiment, evenly or geometrically spaced."""
    count = int(_log_uniform(rng, 4, 40))
    level = np.arange(rows) % count / count
    return standardise(level if rng.random() < 0.7 else np.exp(level * rng.uniform(1, 5)))


# Curves.


def _line(rng: Generator, x: np.ndarray) -> np.ndarray:
    return x


def _wiggly(rng: Generator, x: np.ndarray) -> np.ndarray:
    return _surface(rng, [x], [_log_uniform(rng, 0.4, 3)])


def _sigmoid(rng: Generator, x: np.ndarray) -> np.ndarray:
    shifted = _log_uniform(rng, 0.4, 4) * (x - rng.uniform(-2, 2))
    return np.tanh(shifted / 2) if rng.random() < 0.4 else shifted / (1 + np.abs(shifted))


def _power(rng: Generator, x: np.ndarray) -> np.ndarray:
    positive = x - x.min() + _log_uniform(rng, 0.05, 2)
    return positive ** rng.uniform(-1, 3)


def _monotone(
    rng: Generator, x: np.ndarray, length: float = 1.5, bend: float | None = None
) -> np.ndarray:
    grid = np.linspace(x.min(), x.max(), 200)
    slope = np.exp((bend or rng.uniform(0.3, 1.5)) * _surface(rng, [grid], [length]))
    return np.interp(x, grid, slope.cumsum())


def _surface(rng: Generator, inputs: list[np.ndarray], lengths: list[float]) -> np.ndarray:
    """A draw from a squared-exponential Gaussian process, by random Fourier features."""
    frequencies = rng.normal(size=(_WAVES, len(inputs))) / lengths[: len(inputs)]
    phases = frequencies @ np.stack(inputs) + rng.uniform(0, 2 * np.pi, (_WAVES, 1))
    return rng.normal(size=_WAVES) @ np.cos(phases.astype(np.float32)) * np.sqrt(2 / _WAVES)


def _link(rng: Generator, x: np.ndarray) -> np.ndarray:
    """What turns an unbounded quantity into an amount, a share or a floored reading."""
    x = standardise(x).clip(-6, 6) * rng.choice([-1, 1])
    kind = rng.random()
    if kind < 0.55:
        return np.exp(_log_uniform(rng, 0.15, 1.4) * x)
    if kind < 0.7:
        return np.tanh(_log_uniform(rng, 0.3, 1.2) * (x - rng.normal()))
    if kind < 0.8:
        return np.maximum(x, rng.uniform(-1.5, 0.3)) ** rng.choice([1, 3])
    return _monotone(rng, x)


# Mechanisms: how the signal and the noise make the effect.


def _additive(rng: Generator, x: np.ndarray, signal: np.ndarray, noise: np.ndarray) -> np.ndarray:
    return signal + noise


def _location_scale(
    rng: Generator, x: np.ndarray, signal: np.ndarray, noise: np.ndarray
) -> np.ndarray:
    driver = standardise(_choose(rng, {_line: 1, _wiggly: 1})(rng, x)).clip(-3, 3)
    return signal + noise * np.exp(rng.uniform(-0.7, 0.7) * driver)


def _product(rng: Generator, x: np.ndarray, signal: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Noise in proportion to the signal's distance from a zero that may lie inside its range."""
    signal = signal * rng.choice([-1, 1])
    zero = rng.normal() if rng.random() < 0.3 else signal.min() - _log_uniform(rng, 0.02, 2)
    size = signal - zero
    return signal + noise * size / np.abs(size).mean()


def _post_nonlinear(
    rng: Generator, x: np.ndarray, signal: np.ndarray, noise: np.ndarray
) -> np.ndarray:
    return _link(rng, signal + noise)


def _counts(rng: Generator, x: np.ndarray, signal: np.ndarray, noise: np.ndarray) -> np.ndarray:
    log_rate = standardise(signal * rng.choice([-1, 1]) + noise / 2).clip(-4, 4)
    return rng.poisson(_log_uniform(rng, 1, 100) * np.exp(rng.uniform(0.2, 1.2) * log_rate)) * 1.0


# Recording.


def _blurred(rng: Generator, values: np.ndarray, error: float) -> np.ndarray:
    return values + error * rng.lognormal(-0.2, 0.6) * rng.normal(size=len(values))


def _recorded(rng: Generator, values: np.ndarray) -> np.ndarray:
    """Stray readings, a top code, heaping on round numbers, and rounding."""
    if rng.random() < 0.12:
        stray = rng.random(len(values)) < _log_uniform(rng, 0.002, 0.03)
        values = values + stray * rng.normal(size=len(values)) * _log_uniform(rng, 1, 10)
    if rng.random() < 0.07:
        values = values * rng.choice([-1, 1])
        values = np.minimum(values, np.quantile(values, 1 - _log_uniform(rng, 0.01, 0.2)))
    if rng.random() < 0.75:
        step = _log_uniform(rng, 0.003, 0.45) * np.abs(values - np.median(values)).mean() + 1e-9
        values = values / step + rng.random()
        if rng.random() < 0.15:
            heaped = rng.random(len(values)) < rng.uniform(0.1, 0.6)
            values = np.where(heaped, 5 * np.round(values / 5), values)
        values = np.round(values)
    return values


def _choose(rng: Generator, odds: dict[Any, Any]) -> Callable[..., np.ndarray]:
    edges = np.cumsum(list(odds.values()))
    return list(odds)[edges.searchsorted(rng.random() * edges[-1])]


def _log_uniform(rng: Generator, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()
