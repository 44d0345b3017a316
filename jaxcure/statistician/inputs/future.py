"""Continuing a series' own calendar into the future."""

from typing import Any

import numpy as np
import pandas as pd

from jaxcure.data.calendars.horizon import MONTH, YEAR, Horizon, check_steps, parse_horizon
from jaxcure.errors import InputError
from jaxcure.statistician.inputs.axes import Dates
from jaxcure.statistician.inputs.inputs import Inputs

RECENT_ROWS = 2000


def future_points(data: Inputs, horizon: int | str) -> pd.Index:
    """The next `horizon` steps, or the steps within a duration such as "6 months"."""
    if not (data.is_series or data.has_one_axis):
        raise InputError(
            "only a series has a future of its own; give the new inputs (--future FILE)"
        )
    axis, past = data.time_axis, np.unique(data.times)[-RECENT_ROWS:]
    wanted, step = parse_horizon(horizon), usual_step(past)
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


def whole_if_possible(times: Any) -> Any:
    """So that years print without a decimal point."""
    is_whole = times.dtype.kind == "f" and ((times % 1 == 0) & (abs(times) < 1e15)).all()
    return times.astype(int) if is_whole else times


def check_drivers(new: Inputs, may_forecast: bool) -> None:
    absent = [new.axes[c].name for c in new.driver_columns if len(new) and new.missing[:, c].all()]
    if absent and not may_forecast:
        raise InputError(
            f"there are no future values of {', '.join(map(repr, absent))}; give them "
            "(future=, --future FILE), or have them forecast too (forecast_drivers=True, "
            "--forecast-drivers)"
        )


def period_of(data: Inputs, cycle: float | str) -> float:
    """In the units of x, from a duration, a count of dates, or a distance along numbers."""
    axis, step = data.time_axis, usual_step(np.unique(data.times))
    try:
        period = float(cycle) * (step if isinstance(axis, Dates) else 1)
    except ValueError:
        if not isinstance(axis, Dates) and getattr(axis, "unit", None) != "years":
            raise InputError(f"{axis.name!r} is not dates, so give a cycle as a number") from None
        try:
            period = parse_horizon(str(cycle)).days / (1 if isinstance(axis, Dates) else YEAR)
        except InputError:
            raise InputError(
                f"a cycle is a number or a duration like '4 weeks', not {cycle!r}"
            ) from None
    if not 1.99 * step <= period <= np.ptp(data.times) / 1.15:
        raise InputError(
            f"the cycle {cycle!r} must be at least two steps, and shorter than the data"
        )
    return period


def _reach(data: Inputs, last: float, wanted: Horizon) -> float:
    axis = data.time_axis
    if not isinstance(axis, Dates):
        return wanted.days / YEAR
    if not wanted.months:
        return wanted.days
    end = axis.decode(np.array([last])) + pd.DateOffset(months=wanted.months)
    return axis.encode(end.to_series())[0] - last


def usual_step(past: np.ndarray) -> float:
    """Where many rows are missing, it is the shorter gap of which the others are multiples."""
    gaps = np.diff(past)
    short, median = np.sort(gaps)[[(len(gaps) - 1) // 5, (len(gaps) - 1) // 2]]
    is_grid = np.abs(gaps / short - np.round(gaps / short)).max() < 0.01
    return float(gaps[np.abs(gaps / (short if is_grid else median) - 1) < 0.25].mean())


def _continue(data: Inputs, past: np.ndarray, step: float, count: int) -> pd.Index:
    axis = data.time_axis

    def grid(step: float, count: int) -> pd.Index:
        if isinstance(axis, Dates) and axis.local_cycles:  # hours go on evenly as clocks change
            is_second = np.count_nonzero(data.times[-RECENT_ROWS:] == past[-1]) > 1
            last = axis.decode(past[-1:]).tz_localize(None).tz_localize(axis.zone, [not is_second])
            lengths = pd.to_timedelta(step * np.arange(1, count + 1), "D").round("us")
            return (last[0] + lengths).rename(axis.name).as_unit("us")
        return axis.decode(past[-1] + step * np.arange(1, count + 1))

    if not isinstance(axis, Dates):
        return whole_if_possible(grid(step, count).map(lambda number: float(f"{number:.14g}")))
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
