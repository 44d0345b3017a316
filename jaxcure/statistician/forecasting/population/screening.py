"""Scoring the whole prior on each series, by the cheapest route that its rows allow."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from jaxcure.gp.inference.toeplitz import STRETCH, weighted_sums
from jaxcure.numerics.batching import map_arrays
from jaxcure.numerics.sizes import SHARED_ROWS
from jaxcure.statistician.forecasting.population.conditioning import condition_all
from jaxcure.statistician.forecasting.population.history import History, log_evidence
from jaxcure.statistician.forecasting.population.prior import Prior
from jaxcure.statistician.forecasting.population.sample import Population, log_sum, resample
from jaxcure.statistician.forecasting.population.spectral import climb
from jaxcure.statistician.forecasting.population.variograms import step_autocovariances

_DRAWS = 1024
_UNSHARED_DRAWS = 256
_KEPT = 16
_LEAST_FILLED = 0.9
_SERIES_AT_ONCE = 64


def screen(histories: Sequence[History], seed: int) -> list[Population]:
    """Each series gets the population that it would get alone."""
    found: dict[History, Population] = {}
    on_grid: dict[Prior, list[History]] = defaultdict(list)
    for history in histories:
        if history.is_short and _is_on_grid(history.places[-SHARED_ROWS:]):
            on_grid[history.prior].append(history)
        elif history.is_short:
            found[history] = _unshared(history, seed)
    for prior, group in on_grid.items():
        found.update(_shared(prior, group, seed))
    long = [history for history in histories if not history.is_short]
    found.update(zip(long, climb(long, seed), strict=True))
    return [found[history] for history in histories]


def exact_evidence(history: History, population: Population) -> float:
    """A long series' own score is from its spectrum, which gaps and irregular times blur."""
    if history.is_short:
        return population.log_evidence
    places, z = history.places[history.context], history.z[:, history.context]
    [found] = condition_all([(history.prior, population.variances, places, z)])
    return float(log_sum(history.scores(found.errors, found.spreads).ravel()))


def _is_on_grid(places: np.ndarray) -> bool:
    gaps = np.diff(places)
    return bool((gaps >= 1).all() and (places % 1 == 0).all() and gaps.mean() * _LEAST_FILLED <= 1)


def _shared(prior: Prior, group: list[History], seed: int) -> Iterator[tuple[History, Population]]:
    bank = prior.draws(_DRAWS, seed)
    autocovariance = step_autocovariances(prior, 2 * SHARED_ROWS).T @ bank.T
    # In order of how far a slope is carried, so that resampling spreads evenly over that.
    order = np.argsort(autocovariance[13:25].sum(axis=0) / autocovariance[0], kind="stable")
    bank, autocovariance = bank[order], np.ascontiguousarray(autocovariance[:, order])
    group.sort(key=lambda history: len(history.y))
    batches = [group[i : i + _SERIES_AT_ONCE] for i in range(0, len(group), _SERIES_AT_ONCE)]
    stacks = [_stacked(batch) for batch in batches]
    items = [(autocovariance[: len(steps) + 2], steps, weights) for steps, weights, _ in stacks]
    sums = map_arrays(weighted_sums, items)
    for batch, (_, weights, jacobians), found in zip(batches, stacks, sums, strict=True):
        scores = log_evidence(*found, weights.sum(axis=0)) + jacobians
        ends = np.cumsum([len(history.links) for history in batch])
        for history, own in zip(batch, np.split(scores, ends[:-1], axis=1), strict=True):
            yield history, _posterior(bank, own / history.temperature)


def _stacked(batch: Sequence[History]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The steps of each series under each link, their weights, and their log Jacobians."""
    columns = []
    for history in batch:
        places = history.places[-SHARED_ROWS:]
        grid = np.arange(places[0], places[-1] + 1)
        weights = history.recency(len(grid) - 1)
        # A gap is bridged by a line, whose own errors do not count.
        weights[np.isin(grid[1:], places, invert=True) if len(grid) > len(places) else []] = 0
        for both in zip(history.z, history.log_jacobians, strict=True):
            z, jacobian = (np.interp(grid, places, each[-SHARED_ROWS:]) for each in both)
            columns.append((np.diff(z), weights, jacobian[1:] @ weights))
    rows = -(-max(len(steps) for steps, *_ in columns) // STRETCH) * STRETCH
    stack = np.zeros((2, rows, len(columns)))
    for column, (steps, weights, _) in enumerate(columns):
        stack[:, : len(steps), column] = steps, weights
    return stack[0], stack[1], np.array([jacobian for *_, jacobian in columns])


def _unshared(history: History, seed: int) -> Population:
    bank, rows = history.prior.draws(_UNSHARED_DRAWS, seed), slice(-SHARED_ROWS, None)
    [found] = condition_all([(history.prior, bank, history.places[rows], history.z[:, rows])])
    return _posterior(bank, history.scores(found.errors, found.spreads))


def _posterior(bank: np.ndarray, scores: np.ndarray) -> Population:
    """Importance resampling from the prior. `scores` are (kernels, links)."""
    scores = np.nan_to_num(scores, nan=-1e300)
    own, total = log_sum(scores), float(log_sum(scores.ravel()) - np.log(len(bank)))
    picks, counts = np.unique(resample(own, _KEPT), return_counts=True)
    order = np.argsort(-own[picks], kind="stable")
    log_weights = np.log(counts / _KEPT) + total - own[picks]
    return Population(
        bank[picks[order]], log_weights[order], total, int(log_sum(scores, 0).argmax())
    )
