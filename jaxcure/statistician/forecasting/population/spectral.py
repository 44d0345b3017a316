"""A long series' posterior is too sharp for draws from the prior, so the best are moved to it.

Each climbs a randomly reweighted Whittle likelihood, loosely tied to where it began: the weighted
likelihood bootstrap of Newton and Raftery (1994).
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from jaxcure.gp.inference import whittle
from jaxcure.numerics.batching import map_arrays
from jaxcure.numerics.sizes import SPECTRUM_ROWS
from jaxcure.statistician.forecasting.population.history import History, log_evidence
from jaxcure.statistician.forecasting.population.sample import Population
from jaxcure.statistician.forecasting.population.variograms import step_autocovariances

_DRAWS = 256
_KEPT = 5
_STEPS = 40
_TIE = 0.15
"""How many frequencies a start is worth."""
_SEED_SHARE = 0.3
"""Every form starts with this share of its usual variance, so that it can grow."""


class _Spectrum(NamedTuple):
    expected: Any
    """(forms, frequencies)."""
    observed: Any
    """(links, frequencies)."""
    log_jacobians: Any
    """The mean for each link."""


def climb(histories: Sequence[History], seed: int) -> list[Population]:
    items = []
    for history in histories:
        spectrum, prior = _spectrum(history), history.prior
        weights = np.random.default_rng(seed).exponential(size=(_KEPT, spectrum.expected.shape[1]))
        items.append((spectrum, prior.draws(_DRAWS, seed), prior.typical_variances, weights))
    populations = []
    for history, (variances, scores) in zip(histories, map_arrays(_climb, items), strict=True):
        link, rows = int(scores.mean(axis=1).argmax()), min(len(history.y), SPECTRUM_ROWS)
        best_first = variances[link, np.argsort(-scores[link], kind="stable")]
        total = float(scores[link].mean() * rows / history.temperature)
        populations.append(Population(best_first, np.full(_KEPT, -np.log(_KEPT)), total, link))
    return populations


def _spectrum(history: History) -> _Spectrum:
    """Of the steps between rows in neighbouring cells of the grid."""
    cells, rows = np.unique(np.round(history.places), return_index=True)
    count = int(min(cells[-1] - cells[0], SPECTRUM_ROWS))
    # Over whole turns a steady cycle is sharp lines, which do not leak into the rest.
    whole = (count // period * period for period in sorted(history.prior.cycles, reverse=True))
    count = round(next((each for each in whole if each > 0.75 * count), count))
    is_recent = cells >= cells[-1] - count
    cells, rows = (cells[is_recent] - cells[-1] + count).astype(int), rows[is_recent]
    is_step = np.diff(cells) == 1
    steps, present = np.zeros((len(history.links), count)), np.zeros(count)
    at = cells[:-1][is_step]
    steps[:, at], present[at] = np.diff(history.z[:, rows])[:, is_step], 1
    return _Spectrum(
        whittle.expected_periodograms(step_autocovariances(history.prior, count), present),
        whittle.periodograms(steps, present),
        history.log_jacobians[:, rows[1:][is_step]].mean(axis=1),
    )


def _climb(spectrum: _Spectrum, draws: Any, typical: Any, weights: Any) -> tuple[Any, Any]:
    """Variances as (links, kernels, forms), and their mean log likelihoods a row."""
    xp, (expected, observed, log_jacobians) = draws.__array_namespace__(), spectrum
    squares, log_variances = whittle.mean_sums(draws, expected, observed)
    best = xp.argsort(-log_evidence(squares, log_variances, 1), axis=-1)[:, : len(weights)]
    starts = (draws[best] + _SEED_SHARE * typical) * xp.take_along_axis(squares, best, 1)[..., None]
    found = whittle.fit_variances(starts, expected, observed[:, None], weights, _TIE, _STEPS)
    squares, log_variances = whittle.mean_sums(found, expected, observed[:, None])
    scores = log_evidence(squares, log_variances, 1)[:, 0] + log_jacobians[:, None]
    shares = found / found.sum(axis=-1, keepdims=True)
    return shares + 1e-10 * (xp.arange(len(typical)) == 0), scores
