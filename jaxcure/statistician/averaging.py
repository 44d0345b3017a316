"""Which models predictions average, and with what weights."""

import math
from collections.abc import Sequence

import numpy as np

from jaxcure.kernels import SE, Matern32, Matern52, Sum
from jaxcure.statistician.everyday import everyday_models, recent_surprise
from jaxcure.statistician.member import Member, scaled
from jaxcure.statistician.problem import EXACT_FIT_ROWS
from jaxcure.statistician.race import Candidate

TEMPERATURE = 6.0
"""Plain BIC weights are overconfident: every model is wrong, and was chosen on these rows."""
_TELLING_ROWS = 120
"""A forecast treats more rows as this many: errors of form do not shrink as rows are added."""
_SMOOTH_TREND_HANDICAP = 30.0
"""One-step likelihood flatters smooth curves, which then carry a passing slope too far."""
_EVERYDAY_SHARE = 0.55
_FLATTERY = 8.0
"""In nats: the lead over the everyday models that a search's winner gets by having been fitted."""


def weigh_members(ranking: Sequence[Candidate]) -> list[Member]:
    """The models for predictions within the data, the best first."""
    scores = np.array([each.score for each in ranking])
    return _weighed(ranking, scores / TEMPERATURE)


def weigh_forecasters(ranking: Sequence[Candidate]) -> list[Member]:
    """The models for predictions beyond a series' last row."""
    scores = np.array([each.score + _SMOOTH_TREND_HANDICAP * _is_smooth(each) for each in ranking])
    temperature = TEMPERATURE * max(1, len(ranking[0].problem) / _TELLING_ROWS)
    return _weighed(ranking, scores / temperature)


def with_everyday_models(
    found: Sequence[Member], best: Member, transforms: Sequence[str], seed: int
) -> list[Member]:
    """They get a fixed share, which fades where the best model is in a different class."""
    everyday = everyday_models(best, transforms, seed)
    if everyday is None:
        return list(found)
    lead = everyday.recent_surprise - recent_surprise(best)
    share = _EVERYDAY_SHARE * math.exp(-2 * max(lead / _FLATTERY - 1, 0))
    if share < 0.03:
        return list(found)
    return [*scaled(found, 1 - share), *scaled(everyday.members, share)]


def _weighed(ranking: Sequence[Candidate], scores: np.ndarray) -> list[Member]:
    most = 16 if len(ranking[0].problem) <= EXACT_FIT_ROWS else 4
    weights = np.exp((scores.min() - scores) / 2)
    heaviest = [i for i in np.argsort(scores, kind="stable")[:most] if weights[i] > 0.02]
    return scaled([ranking[i].as_member(float(weights[i])) for i in heaviest])


def _is_smooth(candidate: Candidate) -> bool:
    return any(isinstance(term, SE | Matern32 | Matern52) for term in Sum.split(candidate.kernel))
