"""Would the intervals of a series' forecasts have held its past rows?"""

import numpy as np
from scipy.special import bdtr, bdtrc, ndtri

from jaxcure.gp.outcomes.mixture import student
from jaxcure.statistician.criticism.check import Check, smallest_of
from jaxcure.statistician.forecasting.components import Ahead, components_of
from jaxcure.statistician.forecasting.forecaster import Forecaster
from jaxcure.statistician.forecasting.predictive import NOISE_FREEDOM

_LEVEL = 0.95
_FIRST_ROWS = 8


def check_intervals(forecaster: Forecaster) -> Check:
    """One step ahead. Their scale and tails come from the earlier rows, as a forecast's do."""
    [found] = components_of([Ahead(forecaster, forecaster.data.take(np.array([-1])))])
    squares = found.weights @ found.errors**2
    decay = forecaster.history.volatility_weights(len(squares))[-2]
    fading = decay ** np.arange(len(squares))
    total, rows = (
        np.convolve(each, fading)[_FIRST_ROWS - 1 : len(squares) - 1]
        for each in (squares, np.ones(len(squares)))
    )
    reach = student(ndtri((1 + _LEVEL) / 2), 1 / (1 / NOISE_FREEDOM + 1 / rows.clip(3)))
    count, held = len(rows), int(np.sum(squares[_FIRST_ROWS:] <= reach**2 * total / rows))
    return Check(
        "size",
        "Forecast intervals would have held past rows as often as they say",
        f"One step ahead, the {_LEVEL:.0%} intervals would have held {held / max(count, 1):.0%} of "
        f"past rows, so they are too {'narrow' if held < _LEVEL * count else 'wide'}.",
        smallest_of(bdtr(held, count, _LEVEL), bdtrc(held - 1, count, _LEVEL)),
    )
