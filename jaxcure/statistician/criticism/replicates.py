"""Posterior predictive checks: does each component look like a draw from its own kernel?

If the model is right, a draw from a component's posterior is also a draw from its prior.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import scipy.linalg
from scipy.special import stdtr

from jaxcure.gp import OnHost
from jaxcure.gp.dense import square_root
from jaxcure.statistician.criticism.check import Check
from jaxcure.statistician.criticism.distribution import normal_quantiles
from jaxcure.statistician.criticism.errors import Errors
from jaxcure.statistician.criticism.serial import autocorrelation

if TYPE_CHECKING:
    from jaxcure.statistician.searched import SearchedModel

MOST_ROWS = 400
_DRAWS = 200
_TAIL_FREEDOM = 12
_SUMMARISED = ("cycle", "variation", "noise")
"""A level or a line is one number, which the fit has already matched."""


class Comparison(NamedTuple):
    """One summary of a component: as the data shows it, and as the model expects it."""

    component: int
    kind: str
    """autocorrelation, cycle (the periodogram) or quantiles."""
    grid: np.ndarray
    """Lags in rows, periods in x's units, or normal quantiles."""
    seen: np.ndarray
    expected: np.ndarray
    """The 2.5%, 50% and 97.5% points of the prior's draws."""
    worst: int
    """Where on the grid they differ most."""
    p_value: float


def compare_components(model: "SearchedModel", errors: Errors) -> list[Comparison]:
    """On the last rows of `errors`, which keeps the cost fixed."""
    rows, comparisons = slice(-MOST_ROWS, None), []
    x = errors.data.x[rows]
    for number, prior, posterior in _draws(model, errors, rows):
        draws = np.stack([prior, posterior])
        draws -= draws.mean(axis=-1, keepdims=True)
        summaries = {"quantiles": (normal_quantiles(len(x)), np.sort(draws))}
        if errors.data.is_series and np.ptp(x):
            correlations = autocorrelation(draws)
            amplitudes = np.abs(np.fft.rfft(draws))[..., 1:] * 2 / len(x)
            span = np.ptp(x) * len(x) / (len(x) - 1)
            summaries |= {
                "autocorrelation": (np.arange(correlations.shape[-1]) + 1, correlations),
                "cycle": (span / (np.arange(amplitudes.shape[-1]) + 1), amplitudes),
            }
        for kind, (grid, curves) in summaries.items():
            comparisons.append(Comparison(number, kind, grid, *_compare(*curves)))
    return comparisons


def _draws(
    model: "SearchedModel", errors: Errors, rows: slice
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Each component's prior draws, and the same draws moved onto the data (Matheron's rule)."""
    rng, data = np.random.default_rng(0), errors.data.take(np.arange(len(errors))[rows])
    member = replace(model.best, data=data)
    grams = [OnHost(component.kernel).gram(data.x) for component in model.components]
    priors = [rng.standard_normal((_DRAWS, len(data))) @ square_root(gram).T for gram in grams]
    replicated = sum(priors) + member.noise * rng.standard_normal(priors[0].shape)
    factor = np.asarray(member.posterior.overview.factor)
    pull = scipy.linalg.cho_solve((factor, True), (member.z - replicated).T, check_finite=False).T
    for number, (component, gram, prior) in enumerate(
        zip(model.components, grams, priors, strict=True)
    ):
        # A component that has stopped before these rows leaves only rounding error in them.
        if component.kind in _SUMMARISED and prior.std(axis=1).mean() > 0.01 * errors.spread.min():
            yield number, prior, prior + pull @ gram


def _compare(prior: np.ndarray, posterior: np.ndarray) -> tuple[np.ndarray, np.ndarray, int, float]:
    """The chance that a prior draw strays as far from the usual curve as a posterior draw does."""
    centre, spread = prior.mean(axis=0), prior.std(axis=0)
    spread = spread + 0.1 * spread.max() + 1e-300
    usual, seen = (
        np.log(np.abs((curves - centre) / spread).max(axis=1) + 1e-9)
        for curves in (prior, posterior)
    )
    counted = np.mean(usual[:, None] >= seen)
    # Counting cannot tell apart chances below one in the number of draws.
    # A maximum has a longer tail than a bell curve, so Student's stands in beyond that.
    gap = (usual.mean() - seen.mean()) / np.sqrt(usual.var() + seen.var() + 1e-12)
    extrapolated = stdtr(_TAIL_FREEDOM, gap)
    curve = posterior.mean(axis=0)
    worst = int(np.abs((curve - centre) / spread).argmax())
    expected = np.quantile(prior, [0.025, 0.5, 0.975], axis=0)
    return curve, expected, worst, float(max(counted, extrapolated))


def check_component(model: "SearchedModel", comparison: Comparison) -> Check:
    number, kind, grid, seen, expected, worst, p_value = comparison
    what = model.components[number].kind
    subject = f"Component {number + 1} (the {what})"
    is_more = seen[worst] > expected[1, worst]
    if kind == "autocorrelation":
        claim = "has the expected memory"
        finding = (
            f"{subject} has a correlation of {seen[worst]:.2f} between values {grid[worst]} "
            f"row{'s' * (worst > 0)} apart, where the model expects {expected[1, worst]:.2f}."
        )
    elif kind == "cycle":
        claim = "has the expected rhythms"
        finding = (
            f"{subject} has a {'stronger' if is_more else 'weaker'} rhythm than the model expects "
            f"at a period of about {model.data.axes[0].distance(grid[worst])}."
        )
    else:
        claim = "has the expected highs and lows"
        is_high = grid[worst] > 0
        finding = (
            f"{subject} has {'more' if is_more == is_high else 'less'} extreme "
            f"{'high' if is_high else 'low'} values than the model expects."
        )
    return Check(kind, f"{subject} {claim}", finding, p_value, component=number)
