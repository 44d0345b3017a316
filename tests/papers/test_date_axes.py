import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import jaxcure
from jaxcure.report.figures import plot_pair


@pytest.mark.parametrize("side", [0, 1])
def test_a_verdicts_dates_are_ticked_as_dates(side):
    days = pd.Series(pd.date_range("2001-01-01", periods=60, freq="MS"), name="day")
    size = pd.Series(np.random.default_rng(0).random(60), name="size")
    verdict = jaxcure.cause(*[(days, size), (size, days)][side], method="reci")
    ax = plot_pair(verdict, Figure().add_subplot())
    ticks = [[tick.get_text() for tick in own.get_ticklabels()] for own in (ax.xaxis, ax.yaxis)]
    assert "2004" in ticks[side]
    assert "0.4" in ticks[1 - side]
    assert (ax.get_xlabel(), ax.get_ylabel())[side] == "day"
