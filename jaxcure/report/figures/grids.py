"""Where along an input to draw a curve."""

from collections.abc import Sequence

import numpy as np

from jaxcure.errors import InputError
from jaxcure.statistician.inputs.axes import Categories, Numbers
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.searched import SearchedModel

FEW_VALUES = 20
MOST_MAP_LEVELS = 40
_MOST_PAST, _MOST_FUTURE, _SMOOTH = 1000, 250, 200
_REACH = 0.15
"""How far figures extrapolate, as a share of the stretch of data that they show."""
_MOST_CYCLES, _CYCLES_IN_CLOSE_UP = 45, 8


def need_series(model: SearchedModel) -> Observations:
    if not model.data.is_series:
        raise InputError("this figure is of a series; for this model, see plot_effect")
    return model.data


def baseline_of(model: SearchedModel) -> SearchedModel:
    need_series(model)
    return model.baseline


def past_and_future(data: Observations, start: float = -np.inf) -> tuple[np.ndarray, np.ndarray]:
    """Encoded inputs from `start` to the end of the data, and onwards.

    Evenly spaced data is drawn at its own spacing, because it says nothing about what lies between.
    """
    x = np.unique(data.x[:, 0])
    x = x[min(np.searchsorted(x, start), len(x) - 2) :]
    gaps, span = np.diff(x), x[-1] - x[0]
    usual = np.abs(gaps / np.median(gaps) - 1) < 0.25
    step = gaps[usual].mean() if usual.mean() > 0.7 and len(x) > 20 else span / _SMOOTH
    past = np.linspace(x[0], x[-1], min(_MOST_PAST, round(span / step) + 1))
    count = max(2, round(_REACH * span / step))
    future = x[-1] + np.linspace(step, count * step, min(_MOST_FUTURE, count))
    return past[:, None], future[:, None]


def close_up_start(model: SearchedModel, number: int) -> float:
    """Where a component's figure starts: near the end, if it has too many cycles to tell apart."""
    x, component = model.data.times, model.components[number]
    if component.period and not component.changes and np.ptp(x) > _MOST_CYCLES * component.period:
        return float(x[-1] - _CYCLES_IN_CLOSE_UP * component.period)
    return -np.inf


def across(data: Observations, column: int, count: int) -> np.ndarray:
    """Values that span one input. Between a few levels, a curve would be guesswork."""
    values = np.unique(data.x[:, column])
    if isinstance(data.axes[column], Categories) or len(values) <= FEW_VALUES:
        return values
    return np.linspace(values.min(), values.max(), count)


def is_flag(data: Observations, column: int) -> bool:
    """Whether an input is numbers, but has only two values."""
    return isinstance(data.axes[column], Numbers) and len(np.unique(data.x[:, column])) == 2


def is_mappable(data: Observations, columns: Sequence[int]) -> bool:
    """Whether no input has too many categories for a side of a map."""
    return all(len(getattr(data.axes[c], "levels", ())) <= MOST_MAP_LEVELS for c in columns)
