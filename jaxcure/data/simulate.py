"""A broad simulator of cause-effect pairs.

A pair is a cause, a mechanism and a way of recording both. Textbook pairs are continuous and often
strongly nonlinear. Everyday pairs are skewed, weakly and mostly monotonically related, and rounded.
"""

import numpy as np
from numpy.random import Generator

from jaxcure.data import simulate_parts as parts
from jaxcure.data.scaling import standardise


def simulate_pair(rng: Generator, rows: int, everyday: bool) -> tuple[np.ndarray, np.ndarray]:
    """Draw `(cause, effect)`. Each has at least three distinct values."""
    while True:
        pair = _everyday_pair(rng, rows) if everyday else _textbook_pair(rng, rows)
        if all(np.isfinite(column).all() and len(np.unique(column)) > 2 for column in pair):
            return pair


def simulate_design(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Draw `(setting, response)`: doses or times that someone chose, and what was then read."""
    count = rows if rng.random() < 0.3 else min(rows, int(parts.log_uniform(rng, 5, 40)))
    level = np.arange(rows) % count
    planned = np.linspace(0, 1, count)
    if count < rows and rng.random() < 0.5:  # closer together at the start
        planned = np.exp(planned * rng.uniform(1, 5)) - rng.choice([0.0, 1.0])
    setting = planned[level]
    if count < rows and rng.random() < 0.3:  # readings come a little early or late
        setting = setting + np.gradient(planned)[level] * rng.normal(0, rng.uniform(0, 0.1), rows)
    along = standardise(setting if rng.random() < 0.5 else level * 1.0)
    curve = parts.choose(rng, {parts.straight: 2, parts.sigmoid: 2, parts.wiggly: 2})(rng, along)
    if count == rows and rng.random() < 0.5:
        curve = rng.normal(size=rows).cumsum()
    noise = _everyday_noise(rng, rows) * parts.log_uniform(rng, 0.05, 2)
    mechanism = parts.choose(rng, {parts.additive: 3, parts.product: 1, parts.post_nonlinear: 1})
    response = standardise(mechanism(rng, along, standardise(curve), noise))
    return setting, parts.recorded(rng, response) if rng.random() < 0.6 else response


def _textbook_pair(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    if rng.random() < 0.55:
        return _latent_pair(rng, rows)
    cause = parts.choose(
        rng, {parts.gaussian: 4, parts.flat: 3, parts.warped: 1, parts.mixture: 1, parts.skewed: 1}
    )(rng, rows)
    curve = parts.choose(
        rng,
        {
            parts.wiggly: 4,
            parts.sigmoid: 3,
            parts.monotone: 1,
            parts.power_law: 1,
            parts.straight: 1,
        },
    )
    mechanism = parts.choose(
        rng, {parts.additive: 4, parts.location_scale: 3, parts.product: 2, parts.post_nonlinear: 1}
    )
    noise = parts.choose(
        rng, {parts.gaussian: 5, parts.flat: 2, parts.heavy_tailed: 1, parts.skewed: 1}
    )(rng, rows)
    level = parts.log_uniform(rng, 0.04, 1.5)
    return cause, mechanism(rng, cause, standardise(curve(rng, cause)), level * noise)


def _latent_pair(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Both variables are smooth functions of hidden inputs, so that noise need not be additive."""
    source = parts.choose(rng, {parts.warped: 3, parts.gaussian: 1})
    shared = [parts.warped(rng, rows)] if rng.random() < 0.25 else []
    cause = source(rng, rows)
    if shared or (source is parts.warped and rng.random() < 0.7):
        lengths = [parts.log_uniform(rng, 0.8, 8), parts.log_uniform(rng, 4, 80)]
        cause = standardise(parts.surface(rng, [cause, *shared], lengths))
    lengths = [
        parts.log_uniform(rng, 0.6, 8),
        parts.log_uniform(rng, 3, 400),
        parts.log_uniform(rng, 4, 80),
    ]
    effect = standardise(parts.surface(rng, [cause, source(rng, rows), *shared], lengths))
    error = parts.log_uniform(rng, 0.008, 0.08) if rng.random() < 0.35 else rng.uniform(0.08, 0.3)
    return parts.blurred(rng, cause, error), parts.blurred(rng, effect, error)


def _everyday_pair(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    cause, effect = parts.choose(rng, {_response_pair: 5, _amounts_pair: 1})(rng, rows)
    return parts.recorded(rng, standardise(cause)), parts.recorded(rng, standardise(effect))


def _response_pair(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    shapes = {
        parts.flat: 3.5,
        parts.tapered: 3,
        parts.skewed: 4,
        parts.gaussian: 1.5,
        parts.mixture: 2,
        parts.settings: 2,
    }
    cause = parts.choose(rng, shapes | {parts.warped: 1, parts.heavy_tailed: 0.7})(rng, rows)
    curve = parts.choose(
        rng,
        {
            parts.straight: 3,
            parts.power_law: 3,
            parts.monotone: 2,
            parts.sigmoid: 1.5,
            parts.wiggly: 2,
        },
    )
    signal = standardise(curve(rng, cause))
    noise = _everyday_noise(rng, rows) * parts.log_uniform(rng, 0.12, 4)
    if rng.random() < 0.3:  # groups that differ in both variables
        groups = rng.integers(0, rng.integers(2, 7), rows)
        cause_shift, effect_shift, gain = rng.normal(size=(3, 6))[:, groups]
        cause = standardise(cause + rng.uniform(-0.3, 0.5, 1).clip(0) * cause_shift)
        signal = signal * np.exp(rng.uniform(0, 0.5) * gain) + rng.uniform(0, 0.7) * effect_shift
    mechanisms = {
        parts.additive: 3,
        parts.location_scale: 2,
        parts.product: 1,
        parts.post_nonlinear: 4,
        parts.poisson: 0.8,
    }
    effect = parts.choose(rng, mechanisms)(rng, cause, signal, noise)
    if rng.random() < 0.25:
        cause = parts.blurred(rng, cause, parts.log_uniform(rng, 0.02, 0.4))
    if rng.random() < 0.15:  # recorded on another scale than the one it acts on
        cause = parts.linked(rng, cause)
    return cause, effect


def _amounts_pair(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Sizes, sums of money and the like: a power law, or a share of the cause."""
    shape = parts.choose(
        rng, {parts.gaussian: 3, parts.tapered: 2, parts.mixture: 1, parts.heavy_tailed: 1}
    )(rng, rows)
    log_cause = parts.log_uniform(rng, 0.2, 1.6) * shape.clip(-5, 5)
    if rng.random() < 0.15:
        share = rng.beta(parts.log_uniform(rng, 0.7, 8), parts.log_uniform(rng, 0.7, 5), rows)
        return np.exp(log_cause), np.exp(log_cause) * share
    exponent = parts.log_uniform(rng, 0.25, 2) * rng.choice([1, -1], p=[0.85, 0.15])
    log_noise = _everyday_noise(rng, rows).clip(-5, 5) * parts.log_uniform(rng, 0.05, 0.9)
    return np.exp(log_cause), np.exp(exponent * log_cause + log_noise)


def _everyday_noise(rng: Generator, rows: int) -> np.ndarray:
    shapes = {
        parts.gaussian: 5,
        parts.heavy_tailed: 2,
        parts.skewed: 2,
        parts.mixture: 1.5,
        parts.warped: 0.5,
        parts.tapered: 0.7,
    }
    return parts.choose(rng, shapes)(rng, rows) * rng.choice([-1, 1])
