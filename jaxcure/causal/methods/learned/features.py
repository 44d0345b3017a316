"""What the learned scorer sees of each direction: profiles along the cause, and summaries."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from jaxcure.stats.entropy import entropy, log_spacings, spread_ties
from jaxcure.stats.smoothing import Smoother, fit_location_scale, residuals, spline_basis

WINDOWS = 24
_QUANTILES = np.array([0, 0.01, 0.04, 0.12, 0.3, 0.5, 0.7, 0.88, 0.96, 0.99, 1])


class Features(NamedTuple):
    """The first axis is the direction: x->y, then y->x."""

    profiles: np.ndarray
    summaries: np.ndarray


class _Column(NamedTuple):
    values: np.ndarray
    spread: np.ndarray
    order: np.ndarray
    rank: np.ndarray
    sparsity: np.ndarray
    summary: list[float]


def pair_features(x: np.ndarray, y: np.ndarray, seed: int) -> Features:
    """Describe two standardised columns in both directions."""
    first, second = _describe_column(x, seed), _describe_column(y, seed)
    both = _describe_direction(first, second), _describe_direction(second, first)
    return Features(*(np.array(part, np.float32) for part in zip(*both, strict=True)))


def _describe_column(values: np.ndarray, seed: int) -> _Column:
    rows, spread = len(values), spread_ties(values, seed)
    order, rank = _ranked(spread)
    ordered = spread[order]
    sparsity = log_spacings(ordered, max(1, round(rows**0.5 / 2)))
    counts = np.unique(values, return_counts=True)[1]
    summary = [
        sparsity.mean(),
        sparsity.std(),
        log_spacings(ordered, 1).mean() - sparsity.mean(),
        log_spacings(ordered, max(1, rows // 8)).mean() - sparsity.mean(),
        np.log(len(counts) / rows),
        np.log(min(len(counts), 50)),
        np.log(counts.max() / counts.mean()),
        np.log(np.ptp(ordered) + 1e-3),
        *_shape(ordered),
    ]
    return _Column(values, spread, order, rank, sparsity[rank], summary)


def _describe_direction(cause: _Column, effect: _Column) -> tuple[np.ndarray, np.ndarray]:
    order, rows = cause.order, len(cause.order)
    x, y, y_rank = cause.values[order], effect.spread[order], effect.rank[order]
    windows, waves, scores = _tables(rows)
    basis = spline_basis(x)
    smoother = Smoother(basis)
    additive, warped = smoother(y), smoother(scores[y_rank])
    fit = fit_location_scale(basis, smoother, y)
    noises = [
        residuals(y, additive),
        fit.noise,
        residuals(scores[y_rank], warped),
        y - x * (x @ y) / rows,
    ]

    log_scale = fit.log_scale.fitted
    summary = [np.log(rows), *cause.summary, log_scale.mean(), log_scale.std()]
    for smooth in (additive, warped, fit.log_scale):
        summary += [smooth.evidence, np.log(smooth.leverage.sum())]
    pointwise = [x, y, cause.sparsity[order], effect.sparsity[order], log_scale - log_scale.mean()]
    pointwise += [waves[0], *waves[:4, y_rank]]
    for position, noise in enumerate(noises):
        size = np.sqrt(noise @ noise / rows) + 1e-6
        noise_order, noise_rank = _ranked(noise)
        ordered, noise_waves = noise[noise_order] / size, waves[:4, noise_rank]
        noise_entropy = entropy(ordered)
        cost = cause.summary[0] + noise_entropy + np.log(size) + (position == 1) * log_scale.mean()
        summary += [np.log(size), noise_entropy, cost, *_dependence(waves, noise_waves)]
        if position < 2:
            summary += _shape(ordered)
            pointwise += [*noise_waves]
    pointwise += [np.tanh(fit.noise / 4) ** 3]

    profiles = np.array(pointwise) @ windows
    slope = np.gradient(fit.mean.fitted @ windows) / (np.gradient(profiles[0]) + 1e-3)
    profiles[:2] = np.arcsinh(profiles[:2])
    slopes = [np.arcsinh(slope), np.log(np.abs(slope) + 0.02), np.gradient(np.arcsinh(slope))]
    return np.vstack([profiles, *slopes]).T, np.array(summary)


def _dependence(cause_waves: np.ndarray, noise_waves: np.ndarray) -> np.ndarray:
    """Log chi-squares of how the noise's location, scale, skew and tails vary with the cause."""
    squares = (noise_waves @ cause_waves.T) ** 2 / cause_waves.shape[1]
    smooth, rough = squares[:, :3].mean(axis=1), squares[:, 3:].mean(axis=1)
    return np.log(0.5 + np.concatenate([smooth, rough]))


def _shape(ordered: np.ndarray) -> list[float]:
    squares = ordered * ordered
    quantiles = ordered[np.round(_QUANTILES * (len(ordered) - 1)).astype(int)]
    skew, kurtosis = squares @ ordered / len(ordered), squares @ squares / len(ordered)
    return list(np.arcsinh([skew, kurtosis, *quantiles]))


def _ranked(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = values.argsort()
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    return order, rank


@lru_cache(maxsize=64)
def _tables(rows: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By rank: overlapping averaging windows, orthonormal cosines, and near-normal scores."""
    level = (np.arange(rows) + 0.5) / rows
    distance = np.abs(level[:, None] - (np.arange(WINDOWS) + 0.5) / WINDOWS)
    windows = np.maximum(1 - distance * min(WINDOWS, rows / 2), 0)
    waves = np.sqrt(2) * np.cos(np.pi * np.outer(np.arange(1, 11), level))
    tukey_lambda = 4.91 * (level**0.14 - (1 - level) ** 0.14)
    return windows / windows.sum(axis=0), waves, tukey_lambda
