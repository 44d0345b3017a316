"""Which models predictions average, and with what weights."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from jaxcure.numerics.batching import in_threads
from jaxcure.numerics.sizes import EXACT_FIT_ROWS, EXACT_ROWS
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.member import Member, given_rows, scaled
from jaxcure.statistician.predict.everyday import everyday_models, recent_surprise
from jaxcure.statistician.predict.hedging import forecast_handicap
from jaxcure.statistician.search.greedy import Search
from jaxcure.statistician.search.race import Candidate, best_of_each

_TEMPERATURE = 5.0
"""Plain BIC weights are overconfident: every model is wrong, and was chosen on these rows."""
_SHORT_ROWS = 120
_EVERYDAY_SHARE = 0.55
_FLATTERY = 16.0
"""In nats: the lead over the everyday models that a search's winner gets by having been fitted."""
_TOLERATED_LAG = 1.5
_LAG_POWER = 8.0
_NEGLIGIBLE = 0.02
_TABLE_LEADERS = 3
_ERROR_POWER = 6.0
"""A table's model loses half its weight for an eighth more squared error."""


def weigh_members(ranking: Sequence[Candidate]) -> list[Member]:
    """The models that vote on components and fill a series' gaps, the best first."""
    scores = np.array([each.score for each in ranking])
    return _heaviest(ranking, -scores / (2 * _TEMPERATURE), most=16)


def weigh_predictors(search: Search, data: Observations) -> list[Member]:
    """The models for a table's new rows, or for what follows a series. They know all of `data`."""
    if data.is_series:
        members = _with_everyday_models(search, given_rows(_forecasters(search), data))
        return _without_laggards(members) if len(data) <= EXACT_ROWS else members
    pool = [*search.ranking[:_TABLE_LEADERS], *search.hedged()]
    errors = np.array(list(in_threads(_left_out_error, pool)))
    return _heaviest(pool, -_ERROR_POWER * np.log(errors), most=8)


def _forecasters(search: Search) -> list[Member]:
    pool = best_of_each([*search.ranking, *search.hedged()])
    # Each round picks the luckiest of a field, which flatters its winner.
    luck = 2 * math.log(search.effort.field) * np.array([each.depth for each in pool])
    # Differences in BIC grow with the rows, but errors of form do not shrink.
    surplus = math.sqrt(max(1, len(pool[0].problem) / _SHORT_ROWS))
    scores = (np.array([each.score for each in pool]) + luck) / surplus
    scores += [forecast_handicap(each.kernel) for each in pool]
    # The best by BIC stay in, however lightly, as they may yet prove far better many steps ahead.
    return _heaviest(pool, -scores / (2 * _TEMPERATURE), most=8, always=range(min(2, len(pool))))


def _with_everyday_models(search: Search, found: Sequence[Member]) -> list[Member]:
    """They get a fixed share, which fades where the found model is in a different class."""
    transforms = [problem.link for problem in search.problems]
    everyday = everyday_models(found[0], transforms, search.settings.seed)
    lead = everyday.recent_surprise - recent_surprise(found[0]) if everyday else math.inf
    share = _EVERYDAY_SHARE * math.exp(-2 * max(lead / _FLATTERY - 1, 0))
    if everyday is None or share < 0.03:
        return list(found)
    return [*scaled(found, 1 - share), *scaled(everyday.members, share)]


def _without_laggards(members: Sequence[Member]) -> list[Member]:
    """Models lose weight that were much worse than the best at the series' own past."""
    errors = np.array(list(in_threads(_error_ahead, members)))
    lag = np.log(np.maximum(errors / errors.min() / _TOLERATED_LAG, 1))
    log_weights = np.log([each.weight for each in members]) - _LAG_POWER * lag
    weights = np.exp(log_weights - log_weights.max()).tolist()
    kept = [replace(m, weight=w) for m, w in zip(members, weights, strict=True) if w > _NEGLIGIBLE]
    return scaled(kept)


def _error_ahead(member: Member) -> float:
    """The mean absolute error of forecasts an eighth of the series ahead, in its second half."""
    rows = len(member.data)
    errors = member.posterior.overview.errors_ahead(max(2, rows // 8))
    return _mean_size(member, np.arange(rows // 2, rows), errors[rows // 2 :], power=1)


def _left_out_error(candidate: Candidate) -> float:
    """The mean squared error of each row, predicted from the others."""
    member = candidate.as_member()
    rows = member.data.order[:EXACT_FIT_ROWS]
    return _mean_size(member, rows, member.posterior.given(rows).left_out_errors()[0], power=2)


def _mean_size(member: Member, rows: np.ndarray, errors: np.ndarray, power: int) -> float:
    """Of errors in z, taken back to y so that transforms compare. Positive and finite."""
    predicted = member.y_of(member.z[rows] - errors)
    relative = np.abs(predicted - member.data.y[rows]) / (np.ptp(member.data.y) or 1)
    return float(np.mean(np.nan_to_num(relative, nan=1e9).clip(1e-12, 1e9) ** power))


def _heaviest(
    pool: Sequence[Candidate], log_weights: np.ndarray, most: int, always: Sequence[int] = ()
) -> list[Member]:
    most = most if len(pool[0].problem) <= EXACT_FIT_ROWS else 4
    weights = np.exp(np.maximum(log_weights - log_weights.max(), -100))
    heaviest = [i for i in np.argsort(-weights, kind="stable")[:most] if weights[i] > _NEGLIGIBLE]
    return scaled(
        [pool[i].as_member(float(weights[i])) for i in dict.fromkeys([*heaviest, *always])]
    )
