"""Continuing a series' own calendar into the future."""

import numpy as np
import pandas as pd

from jaxcure.data.calendars.horizon import MONTH, YEAR, Horizon, check_steps, parse_horizon
from jaxcure.errors import InputError
from jaxcure.statistician.inputs.axes import Dates
from jaxcure.statistician.inputs.observations import Observations

_RECENT = 2000


def future_points(data: Observations, horizon: int | str) -> pd.Index:
    """The next `horizon` steps, or the steps within a duration such as "6 months"."""
    if not data.is_series:
        raise InputError(
            "only a series has a future of its own; give the new inputs (--future FILE)"
        )
    axis, past = data.axes[0], np.unique(data.x[:, 0])[-_RECENT:]
    wanted, step = parse_horizon(horizon), _usual_step(past)
    if wanted.steps is not None:
        return _continue(data, past, step, wanted.steps)
    if not isinstance(axis, Dates) and getattr(axis, "unit", None) != "years":
        raise InputError(f"{axis.name!r} is not dates, so give the horizon as a number of steps")
    reach = _reach(data, past[-1], wanted)
    check_steps(int(reach / step))
    points = _continue(data, past, step, int(reach / step) + 2)
    points = points[axis.encode(points.to_series()) - past[-1] <= reach + 0.2 * step]
    if points.empty:
        raise InputError(f"the horizon {horizon!r} is shorter than one step, {axis.distance(step)}")
    return points


def _reach(data: Observations, last: float, wanted: Horizon) -> float:
    axis = data.axes[0]
    if not isinstance(axis, Dates):
        return wanted.days / YEAR
    if not wanted.months:
        return wanted.days
    end = axis.decode(np.array([last])) + pd.DateOffset(months=wanted.months)
    return axis.encode(end.to_series())[0] - last


def _usual_step(past: np.ndarray) -> float:
    gaps = np.diff(past)
    median = np.quantile(gaps, 0.5, method="lower")
    return float(gaps[np.abs(gaps / median - 1) < 0.25].mean())


def _continue(data: Observations, past: np.ndarray, step: float, count: int) -> pd.Index:
    axis = data.axes[0]

    def grid(step: float, count: int) -> pd.Index:
        return axis.decode(past[-1] + step * np.arange(1, count + 1))

    if not isinstance(axis, Dates):
        return grid(step, count).map(lambda number: float(f"{number:.14g}"))
    if past[-1] + step * count > 8000 * YEAR:
        raise InputError("the horizon runs beyond the year 9999")
    if axis.month_anchor is not None:
        return grid(MONTH * round(step / MONTH), count)
    dates = axis.decode(past)
    if step > 12 and (rule := pd.DatetimeIndex(dates[-24:], freq="infer").freq):
        return pd.date_range(dates[-1], periods=count + 1, freq=rule, name=axis.name)[1:]
    unit = 1.0 if axis.wall_clock else 1 / 86_400 if step > 1e-5 else step
    step = unit * max(1, round(step / unit))
    weeks = (past[-1] - past[0]) / 7
    if step > 1 or weeks < 1.5:
        return grid(step, count)
    # Trading days and opening hours: keep to the days and hours that the data keeps to.
    future = grid(step, min(count * 170, int(count * 3 * np.diff(past).mean() / step + 7 / step)))
    return future[future.day_of_week.isin(dates.day_of_week) & future.hour.isin(dates.hour)][:count]
