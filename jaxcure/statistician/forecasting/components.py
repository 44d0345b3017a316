"""A forecaster's kernels, each under each link, conditioned exactly and weighed by one rule."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from jaxcure.gp.evidence import row_nll
from jaxcure.gp.inference.increments import Conditioned, condition
from jaxcure.gp.outcomes import Link
from jaxcure.statistician.forecasting.forecaster import Forecaster
from jaxcure.statistician.forecasting.population.conditioning import Request, condition_all
from jaxcure.statistician.forecasting.population.history import History
from jaxcure.statistician.forecasting.population.sample import log_sum
from jaxcure.statistician.forecasting.population.variograms import kernel_covariances
from jaxcure.statistician.inputs.inputs import Inputs

_NEGLIGIBLE = 1e-3
_MOST = 16
_POINTS_AT_ONCE = 2048


class Ahead(NamedTuple):
    """A forecaster's new inputs."""

    forecaster: Forecaster
    new: Inputs
    guesses: Sequence[Inputs] = ()
    """Where drivers are missing from `new`, some of the ways in which they could be."""


class Components(NamedTuple):
    """Each array has a row for each component, the heaviest first."""

    links: tuple[Link, ...]
    link_of: np.ndarray
    kernel_of: np.ndarray
    """A position among the population's kernels and then the rivals."""
    weights: np.ndarray
    errors: np.ndarray
    """One-step errors of the latest rows, over their standard deviations."""
    nll: np.ndarray
    """Of those rows' y, in the outcome's unit."""
    scales: np.ndarray
    """What the kernel's standard deviations are multiplied by."""
    step_spreads: np.ndarray
    """Of a forecast one step ahead."""
    centres: np.ndarray
    """At each new point."""
    spreads: np.ndarray


def components_of(asked: Sequence[Ahead]) -> list[Components]:
    owners, requests = [], []
    for position, (forecaster, new, _) in enumerate(asked):
        columns, times = _columns(forecaster), new.times
        for start in range(0, max(len(new), 1), _POINTS_AT_ONCE):
            owners.append(position)
            requests.append(_request(forecaster, columns, times[start : start + _POINTS_AT_ONCE]))
    pieces: list[list[Conditioned]] = [[] for _ in asked]
    for position, piece in zip(owners, condition_all(requests), strict=True):
        pieces[position].append(piece)
    return [
        _components(ahead, _side_by_side(own)) for ahead, own in zip(asked, pieces, strict=True)
    ]


def _columns(forecaster: Forecaster) -> np.ndarray:
    """z, and the regression's doubt, which is forecast too to see how much the kernel absorbs."""
    history, regression = forecaster.history, forecaster.regression
    if regression is None:
        return history.z[:, history.context]
    return np.vstack([history.z, regression.root @ regression.columns(forecaster.data)])[
        :, history.context
    ]


def _request(forecaster: Forecaster, columns: np.ndarray, times: np.ndarray) -> Request:
    history = forecaster.history
    places = np.concatenate([history.places[history.context], forecaster.timeline.places(times)])
    return history.prior, forecaster.population.variances, places, columns


def _side_by_side(pieces: Sequence[Conditioned]) -> Conditioned:
    means, variances = (np.concatenate([piece[i] for piece in pieces], axis=-1) for i in (2, 3))
    return pieces[0]._replace(means=means, variances=variances)


def _components(ahead: Ahead, found: Conditioned) -> Components:
    forecaster, new, guesses = ahead
    history, regression = forecaster.history, forecaster.regression
    effects, doubt = np.zeros(len(new)), np.zeros((1, len(new)))
    if regression:
        options = np.array([regression.columns(each) for each in guesses or [new]])
        columns = options.mean(axis=0)
        effects = regression.weights @ columns
        doubt = np.sum((regression.root @ columns - found.means[:, 1:]) ** 2, axis=1)
        doubt += (regression.weights @ options).var(axis=0)

    links = list(history.links)
    parts = [_weighed(history, found, forecaster.population.log_weights, doubt)]
    link_of, kernel_of = (
        each.ravel().tolist() for each in np.indices((len(found.errors), len(links)))[::-1]
    )
    for kernel, link, log_prior in forecaster.rivals:
        own, past = replace(history, links=(link,)), forecaster.data.times[history.context]
        pieces = []
        for times in np.array_split(new.times, 1 + len(new) // _POINTS_AT_ONCE):
            covariance, variances = kernel_covariances(kernel, np.r_[past, times], len(past))
            pieces.append(condition(covariance[None], variances[None], own.z[:, history.context]))
        parts.append(_weighed(own, _side_by_side(pieces), np.array([log_prior]), doubt[:1]))
        links += [link] * (link not in links)
        link_of.append(links.index(link))
        kernel_of.append(kernel_of[-1] + 1)

    scores, *by_row, centres, spreads = map(np.concatenate, zip(*parts, strict=True))
    weights = np.exp(scores - log_sum(scores))
    kept = np.argsort(-weights, kind="stable")[:_MOST]
    kept = kept[weights[kept] > _NEGLIGIBLE]
    weights /= weights[kept].sum()
    arrays = link_of, kernel_of, weights, *by_row, centres + effects, spreads
    return Components(tuple(links), *(np.asarray(each)[kept] for each in arrays))


def _weighed(
    history: History, found: Conditioned, log_weights: np.ndarray, doubt: np.ndarray
) -> list[np.ndarray]:
    links = len(history.links)
    errors, rows = found.errors[:, :links], found.spreads.shape[1]
    scores = log_weights[:, None] + history.scores(errors, found.spreads)
    recency = history.volatility_weights(rows)
    scales = np.sqrt(errors**2 @ recency / recency.sum()) + 1e-15
    spreads = np.sqrt(scales[..., None] ** 2 * found.variances[:, None].clip(0) + doubt[:, None])
    errors = errors / scales[..., None]
    nll = (
        row_nll(found.spreads[:, None] * scales[..., None], errors)
        - history.log_jacobians[:, -rows:]
    )
    arrays = (
        scores,
        errors,
        nll.sum(axis=-1),
        scales,
        scales * found.spreads[:, -1:],
        found.means[:, :links],
        spreads,
    )
    return [each.reshape(scores.size, *each.shape[2:]) for each in arrays]
