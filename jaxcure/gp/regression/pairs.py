"""Which pairs of variables act together: the evidence that each would gain, without a refit."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from jaxcure.gp.regression.blocks import Effect, Factor
from jaxcure.gp.regression.laplace import Fit

_RANK = 40
_MUCH = 0.7
_SCREENED_FUNCTIONS = 4
_SIZES = np.geomspace(0.1, 1e5, 19)
"""Variances to try, over the one at which the best determined weight is half determined."""


class Candidate(NamedTuple):
    block: Effect
    gain: float
    """In log evidence."""
    variance: float

    @classmethod
    def of(cls, block: Effect, fit: Fit) -> "Candidate":
        """From the scores of a fit without the block."""
        (gradient, curvature), features = fit.scores, block.features(fit.design.rows)
        strengths, modes = np.linalg.eigh([(features.T * own) @ features for own in curvature])
        pulls = np.einsum("lk,lkm->lm", gradient @ features, modes).ravel()
        strengths = strengths.ravel().clip(0)
        variances = _SIZES[:, None] / (strengths.max() + 1e-12)
        gains = _gains(pulls, strengths, variances).sum(axis=1)
        return cls(block, float(gains.max()), float(variances[gains.argmax(), 0]))


def likely_pairs(fit: Fit, forms: Sequence[Sequence[Factor]], count: int) -> list[Candidate]:
    """The best new pairs first. `forms` holds the factors of each variable that may be paired."""
    taken = {block.factors for block in fit.design.blocks if isinstance(block, Effect)}
    pairs = list(combinations(range(len(forms)), 2))
    if len(pairs) > count:
        rough = _rough_gains(fit, [own[-1] for own in forms])
        pairs = sorted(pairs, key=lambda pair: -rough[pair])[:count]
    found = []
    for a, b in pairs:
        ways = [
            way for way in dict.fromkeys(zip(forms[a], forms[b], strict=True)) if way not in taken
        ]
        options = [Candidate.of(_paired(way), fit) for way in ways]
        best = max(options, key=lambda each: each.gain, default=None)
        # A product of lines that does much of the work goes first. A later round may add curves.
        found += [
            each
            for each in options
            if best
            and each.gain >= min(_MUCH * best.gain, best.gain)
            and (each is best or each.block.family == "twist")
        ][:1]
    return sorted(found, key=lambda each: -each.gain)


def _paired(factors: tuple[Factor, Factor]) -> Effect:
    is_straight = all(each.table.shape[1] == 1 for each in factors)
    return Effect("twist" if is_straight else "pair", factors, _RANK)


def _gains(pulls: np.ndarray, strengths: np.ndarray, variance: np.ndarray) -> np.ndarray:
    return (pulls**2 * variance / (1 + variance * strengths) - np.log1p(variance * strengths)) / 2


def _rough_gains(fit: Fit, factors: Sequence[Factor]) -> np.ndarray:
    """Of all pairs by two matrix products, as if their leading functions were orthogonal."""
    parts = [
        fit.design.rows.look_up(each.variable, each.table[:, :_SCREENED_FUNCTIONS])
        for each in factors
    ]
    starts, features = np.cumsum([0, *(part.shape[1] for part in parts[:-1])]), np.hstack(parts)
    gains = np.zeros((4, len(factors), len(factors)))
    for gradient, curvature in zip(*fit.scores, strict=True):
        pulls = (features.T * gradient) @ features
        strengths = (features.T**2 * curvature) @ features**2
        variances = np.geomspace(2, 2000, 4)[:, None, None] / curvature.sum()
        each = _gains(pulls, strengths, variances)
        gains += np.add.reduceat(np.add.reduceat(each, starts, axis=1), starts, axis=2)
    return gains.max(axis=0)
