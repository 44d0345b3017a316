"""Which of a search's models predictions average, and with what weights."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from jaxcure.gp.outcomes.outcome import DAMPED_LOG
from jaxcure.kernels import parameter_count
from jaxcure.numerics.sizes import EXACT_FIT_ROWS, FORECAST_ROWS
from jaxcure.statistician.forecasting.forecaster import Forecaster
from jaxcure.statistician.forecasting.laws import Rival
from jaxcure.statistician.member import Member, scaled
from jaxcure.statistician.search.race import Candidate

_TEMPERATURE = 5.0
"""Plain BIC weights are overconfident: every model is wrong, and was chosen on these rows."""
_NEGLIGIBLE = 0.02
_LEADERS = 3
_SEARCH_SHARE = 0.05
"""The prior probability that a series is better forecast by a search's model."""


def weigh_members(ranking: Sequence[Candidate]) -> list[Member]:
    """The models that vote on components and fill a series' gaps, the best first."""
    scores = np.array([each.score for each in ranking])
    return _heaviest(ranking, -scores / (2 * _TEMPERATURE), most=16)


def as_rivals(members: Sequence[Member], forecaster: Forecaster) -> Iterator[Rival]:
    """A series' leaders, charged as BIC is for parameters that were fitted to the same rows."""
    history = forecaster.history
    rows = min(len(history.y), FORECAST_ROWS)
    discount = history.recency(rows).mean() / history.temperature  # as the evidence is discounted
    for member in members[:_LEADERS]:
        link = DAMPED_LOG if member.link.is_multiplicative else member.link
        if link in history.links and not forecaster.total:
            charge = parameter_count(member.kernel) * math.log(len(history.y)) / 2
            log_prior = math.log(_SEARCH_SHARE * member.weight) - charge * discount
            yield Rival(member.kernel, link, log_prior)


def _heaviest(pool: Sequence[Candidate], log_weights: np.ndarray, most: int) -> list[Member]:
    most = most if len(pool[0].problem) <= EXACT_FIT_ROWS else 4
    weights = np.exp(log_weights - log_weights.max())
    heaviest = [i for i in np.argsort(-weights, kind="stable")[:most] if weights[i] > _NEGLIGIBLE]
    return scaled([pool[i].as_member(float(weights[i])) for i in heaviest])
