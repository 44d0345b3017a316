"""Measuring a method on pairs whose direction is known.

`scores` are positive for x->y. `truth` is 1 where x is the cause and -1 where y is. Pairs that
share a label in `sources` come from one data set, and are resampled together.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from jaxcure.errors import InputError

_RESAMPLES = 4000


class Estimate(NamedTuple):
    """A weighted mean and its 95% bootstrap interval."""

    value: float
    low: float
    high: float


def accuracy(scores: Any, truth: Any, weights: Any = None, sources: Any = None) -> Estimate:
    """The weighted share of right signs. A score of zero counts one half."""
    scores, truth, weights = _checked(scores, truth, weights)
    return _bootstrap(_credit(scores, truth), weights, sources)


def compare(
    first: Any, second: Any, truth: Any, weights: Any = None, sources: Any = None
) -> Estimate:
    """The accuracy of the scores `first` minus that of `second`, paired on the same cases."""
    (first, truth, weights), (second, _, _) = (_checked(s, truth, weights) for s in (first, second))
    return _bootstrap(_credit(first, truth) - _credit(second, truth), weights, sources)


def decision_curve(
    scores: Any, truth: Any, weights: Any = None, confidence: Any = None
) -> pd.DataFrame:
    """Accuracy against the share of weight decided, surest first. The default is by |score|."""
    scores, truth, weights = _checked(scores, truth, weights)
    confidence = np.abs(scores) if confidence is None else _checked(confidence, truth, weights)[0]
    cases = pd.DataFrame({"weight": weights, "right": weights * _credit(scores, truth)})
    totals = cases.groupby(confidence).sum()[::-1].cumsum().query("weight > 0")
    return pd.DataFrame(
        {
            "confidence": totals.index,
            "decided": totals["weight"].to_numpy() / weights.sum(),
            "accuracy": (totals["right"] / totals["weight"]).to_numpy(),
        }
    )


def auroc(scores: Any, truth: Any, weights: Any = None) -> float:
    """The weighted area under the ROC curve, with every pair counted in both column orders, so that
    the order in which a data set happens to list them does not matter."""
    scores, truth, weights = _checked(scores, truth, weights)
    order = np.argsort(-scores * truth)
    negatives, below = (-scores * truth)[order], np.concatenate([[0], weights[order].cumsum()])
    beaten = sum(below[negatives.searchsorted(scores * truth, side)] for side in ("left", "right"))
    return float(weights @ beaten / (2 * weights.sum() ** 2))


def calibration(probabilities: Any, truth: Any, weights: Any = None, bins: int = 5) -> pd.DataFrame:
    """Stated probability of the chosen direction against its accuracy, in equal bins from 0.5 to 1.

    `probabilities` are those of x->y. Empty bins are left out.
    """
    probabilities, truth, weights = _checked(probabilities, truth, weights)
    if ((probabilities < 0) | (probabilities > 1)).any():
        raise InputError("probabilities must lie between 0 and 1")
    stated = np.maximum(probabilities, 1 - probabilities)
    cases = {"stated": stated, "accuracy": _credit(probabilities - 0.5, truth), "share": 1.0}
    place = np.minimum((stated - 0.5) * 2 * bins, bins - 1).astype(int)
    totals = pd.DataFrame(cases).mul(weights / weights.sum(), axis=0).groupby(place).sum()
    totals = totals[totals["share"] > 0].reset_index(drop=True)
    return totals.assign(
        **{name: totals[name] / totals["share"] for name in ("stated", "accuracy")}
    )


def _credit(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return (1 + np.sign(scores) * truth) / 2


def _bootstrap(values: np.ndarray, weights: np.ndarray, sources: Any) -> Estimate:
    if sources is not None and len(sources) != len(values):
        raise InputError(f"there are {len(values)} scores but {len(sources)} sources")
    group = (
        np.arange(len(values)) if sources is None else np.unique(sources, return_inverse=True)[1]
    )
    sums, sizes = np.bincount(group, weights * values), np.bincount(group, weights)
    sums, sizes = sums[sizes > 0], sizes[sizes > 0]
    rng = np.random.default_rng(0)
    draws = (rng.integers(len(sums), size=len(sums)) for _ in range(_RESAMPLES))
    low, high = np.quantile(
        [sums[draw].sum() / sizes[draw].sum() for draw in draws], [0.025, 0.975]
    )
    return Estimate(float(sums.sum() / sizes.sum()), float(low), float(high))


def _checked(scores: Any, truth: Any, weights: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    scores, truth = np.asarray(scores, float), np.asarray(truth, float)
    weights = np.ones_like(truth) if weights is None else np.asarray(weights, float)
    if scores.ndim != 1 or not scores.shape == truth.shape == weights.shape:
        raise InputError("scores, truth and weights must be vectors of one length")
    if not np.isfinite(scores).all():
        raise InputError("every score must be a finite number")
    if not np.isin(truth, (-1, 1)).all():
        raise InputError("truth must be 1 where x is the cause and -1 where y is")
    if not ((weights >= 0).all() and 0 < weights.sum() < np.inf):
        raise InputError("weights must be finite and not negative, and not all zero")
    return scores, truth, weights
