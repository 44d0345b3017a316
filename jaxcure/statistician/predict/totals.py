"""The sum of many series' forecasts, allowing for the correlation between their errors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from jaxcure.errors import InputError
from jaxcure.gp.outcomes.mixture import student
from jaxcure.statistician.predict.columns import SPREAD_PROBABILITIES, Columns

_ROWS = 160
_FREEDOM = 12


class Addend(NamedTuple):
    index: pd.Index
    table: np.ndarray
    """The mean, the quantiles, and then those at `SPREAD_PROBABILITIES`."""
    times: np.ndarray
    """Of the last rows, encoded."""
    errors: np.ndarray
    """Their standardised one-step errors."""


def add_up(addends: Sequence[Addend], columns: Columns) -> tuple[pd.Index, np.ndarray]:
    """The mean and quantiles of the total, at the times that every series' forecast has."""
    index = addends[0].index
    for other in {id(each.index): each.index for each in addends}.values():
        index = index[index.isin(other)]
    if index.empty or not all(each.index.is_unique for each in addends):
        raise InputError(
            "a total needs times that every series is forecast for, once; "
            "give a longer horizon, or leave out the series that have ended"
        )
    times = np.unique(np.concatenate([each.times[-_ROWS:] for each in addends]))[-_ROWS:]
    windows = np.minimum(np.arange(len(index)) + 1, max(1, len(times) // 12))
    tables, (spreads, squares) = (
        np.zeros((len(columns.names), len(index))),
        np.zeros((2, len(index))),
    )
    joint, alone = np.zeros((len(times), len(index))), np.zeros(len(index))
    for own_index, table, own_times, own_errors in addends:
        table = table if own_index is index else table[:, own_index.get_indexer(index)]
        spread = (table[-1] - table[-2]) / np.ptp(ndtri(SPREAD_PROBABILITIES))
        errors = _over_windows(times, own_times, own_errors, windows) * spread
        tables, spreads, squares = tables + table[:-2], spreads + spread, squares + spread**2
        joint, alone = joint + errors, alone + np.mean(errors**2, axis=0)
    variance = np.maximum(squares + np.mean(joint**2, axis=0) - alone, squares / 10)
    # 1 where errors move as one, so that quantiles add up. Skew fades as the square of it.
    together = np.minimum(np.sqrt(variance) / np.maximum(spreads, 1e-300), 1)
    scores = (
        student(ndtri(columns.probabilities[:-2]), _FREEDOM)
        * ndtri(0.975)
        / student(ndtri(0.975), _FREEDOM)
    )
    mean, quantiles = np.split(tables, [1])
    even = scores[:, None] * spreads
    quantiles = mean + together * even + together**2 * (quantiles - mean - even)
    floor = 0 if all(each.table.min() >= 0 for each in addends) else -np.inf
    return index, np.vstack([mean, quantiles.clip(floor)])


def _over_windows(
    times: np.ndarray, own_times: np.ndarray, own_errors: np.ndarray, windows: np.ndarray
) -> np.ndarray:
    """(times, windows): errors summed over some rows, as errors several steps ahead are."""
    places = times.searchsorted(own_times).clip(max=len(times) - 1)
    is_shared, errors = times[places] == own_times, np.zeros(len(times))
    errors[places[is_shared]] = own_errors[is_shared]
    totals = np.r_[0, errors.cumsum()]
    ends = np.arange(1, len(totals))[:, None]
    sums = totals[ends] - totals[(ends - windows).clip(0)]
    return sums / (np.sqrt(np.mean(sums**2, axis=0)) + 1e-300)
