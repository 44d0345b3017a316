"""The distribution of new observations, and paths of them."""

import numpy as np
from scipy.special import ndtr

from jaxcure.gp.dense import square_root
from jaxcure.gp.inference.increments import covariances, joint_covariance
from jaxcure.gp.outcomes.mixture import Mixture, student
from jaxcure.gp.outcomes.outcome import Distribution
from jaxcure.statistician.forecasting.components import Ahead, Components, components_of
from jaxcure.statistician.forecasting.population.variograms import kernel_covariances, lag_table
from jaxcure.statistician.forecasting.running_totals import Sampled, steps_up_to
from jaxcure.statistician.forecasting.upsets import Scenario, scenarios

NOISE_FREEDOM, _WANDER_FREEDOM = 50, 9
"""Degrees of freedom at a known scale: of the next error, and of what builds up after it."""
_PATHS = 2000
_LEVELS = 500
_SHOCKED = 3
"""A shock dwarfs the differences between components, so only this many meet it."""


def distribution_of(ahead: Ahead, found: Components) -> Distribution:
    if ahead.forecaster.total:
        return Sampled(sample(ahead, _PATHS, np.random.default_rng(0)))
    return ahead.forecaster.outcome.distribution(_mixture(ahead, found))


def sample(ahead: Ahead, count: int, rng: np.random.Generator) -> np.ndarray:
    """(count, points)."""
    forecaster, new, _ = ahead
    if forecaster.total is None:
        return _paths(ahead, count, rng)
    step, last = forecaster.timeline.step, forecaster.data.times[-1]
    grid = steps_up_to(forecaster.data, new, step)
    lengths = np.diff(forecaster.timeline.places(np.r_[last, grid.times]))
    totals = (_paths(ahead._replace(new=grid), count, rng) * lengths).cumsum(axis=1)
    return forecaster.total.outcome.confine(
        forecaster.total.last + totals[:, grid.times.searchsorted(new.times)]
    )


def _scenarios(ahead: Ahead, found: Components) -> list[Scenario]:
    forecaster, history = ahead.forecaster, ahead.forecaster.history
    steps = forecaster.timeline.places(ahead.new.times) - history.places[-1]
    return scenarios(forecaster.upsets, found.links, history.recency(len(history.y)), steps)


def _freedom(ahead: Ahead, found: Components) -> np.ndarray:
    """Tails are heavier further ahead, and where few rows set the scale."""
    rows = ahead.forecaster.history.volatility_weights(found.errors.shape[1]).sum()
    wander = found.weights @ (
        1 - (found.step_spreads[:, None] / (found.spreads + 1e-300)).clip(max=1) ** 2
    )
    return 1 / (1 / NOISE_FREEDOM + wander / _WANDER_FREEDOM + 1 / max(rows, 3))


def _mixture(ahead: Ahead, found: Components) -> Mixture:
    points, few = len(ahead.new), slice(_SHOCKED)
    layers, calm, links = [], np.ones(points), found.link_of[few, None]
    for chance, shift, spread, _ in _scenarios(ahead, found):
        shares = found.weights[few, None] / found.weights[few].sum()
        spreads = np.hypot(found.spreads[few], spread[links])
        layers.append((links, shares * calm * chance, found.centres[few] + shift[links], spreads))
        calm = calm * (1 - chance)
    layers.append(
        (found.link_of[:, None], found.weights[:, None] * calm, found.centres, found.spreads)
    )
    link_of, weights, centres, spreads = (np.vstack(each) for each in zip(*layers, strict=True))
    return Mixture(
        ahead.forecaster.outcome,
        found.links,
        link_of.repeat(points, axis=1),
        weights,
        centres,
        np.maximum(spreads, 1e-14),
        _freedom(ahead, found),
        np.full(points, ahead.forecaster.unit),
    )


def _paths(ahead: Ahead, count: int, rng: np.random.Generator) -> np.ndarray:
    """Each follows one component, whose kernel gives the correlations between its points."""
    forecaster, points = ahead.forecaster, len(ahead.new)
    [found] = components_of([ahead])
    picks, scores = (
        rng.choice(len(found.weights), count, p=found.weights),
        np.empty((count, points)),
    )
    for kernel in np.unique(found.kernel_of[picks]):
        rows = found.kernel_of[picks] == kernel
        scores[rows] = (
            rng.standard_normal((rows.sum(), points)) @ _correlation_root(ahead, kernel).T
        )
    distribution = forecaster.outcome.distribution(_mixture(ahead, found))
    if not isinstance(distribution, Mixture):
        quantiles = distribution.quantiles((np.arange(_LEVELS) + 0.5) / _LEVELS)
        ranks = (ndtr(scores) * _LEVELS).astype(int).clip(max=_LEVELS - 1)
        return np.take_along_axis(quantiles, ranks, axis=0)

    links, centres, spreads = found.link_of[picks], found.centres[picks], found.spreads[picks]
    is_calm = np.ones((count, points), bool)
    for chance, shift, spread, persists in _scenarios(ahead, found):
        shape = count, 1 if persists else points
        is_hit = is_calm & (rng.random(shape) < chance)
        extra = is_hit * spread[links, None]
        wider = np.hypot(spreads, extra) + 1e-300
        scores = (spreads * scores + extra * rng.standard_normal(shape)) / wider
        centres, spreads, is_calm = centres + is_hit * shift[links, None], wider, is_calm & ~is_hit
    z = centres + spreads * student(scores, _freedom(ahead, found))
    y = np.choose(links[:, None], [link.invert(z) for link in found.links])
    return forecaster.outcome.confine(forecaster.unit * y)


def _correlation_root(ahead: Ahead, kernel: int) -> np.ndarray:
    forecaster, history = ahead.forecaster, ahead.forecaster.history
    past, population = forecaster.data.times[history.context], forecaster.population.variances
    times = np.r_[past, ahead.new.times]
    if kernel < len(population):
        table, lags = lag_table(history.prior, forecaster.timeline.places(times), len(times))
        covariance, _ = covariances(population[kernel] @ table, lags)
    else:
        rival = forecaster.rivals[kernel - len(population)]
        covariance, _ = kernel_covariances(rival.kernel, times, len(times))
    root = square_root(joint_covariance(covariance, len(past)))
    return root / (np.linalg.norm(root, axis=1, keepdims=True) + 1e-300)
