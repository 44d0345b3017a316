"""A series with the effects of its drivers and named days taken out, which is what is searched."""

import numpy as np

from jaxcure.statistician.forecasting.forecaster import Forecaster
from jaxcure.statistician.inputs.observations import Observations


def adjusted(data: Observations, forecaster: Forecaster) -> np.ndarray | None:
    """y with each driver at its average and no holidays. None for a plain series."""
    if effects := forecaster.effects(data):
        return forecaster.shifted(data.y, -sum(effects.values()))
    return data.y if data.has_drivers else None


def baseline_rows(data: Observations, adjusted_y: np.ndarray | None) -> Observations:
    return data if adjusted_y is None else data.in_time(adjusted_y)
