"""`forecast`: from a table of one or many series to a table of what comes next."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from jaxcure.data.arrays import to_frame
from jaxcure.data.calendars.horizon import parse_horizon
from jaxcure.data.calendars.zones import with_zone
from jaxcure.data.choosing.choice import inputs_in
from jaxcure.data.choosing.groups import group_keys, share_out
from jaxcure.data.choosing.names import Column, find_columns
from jaxcure.data.choosing.names import Columns as Names
from jaxcure.data.choosing.select import select_series
from jaxcure.errors import InputError
from jaxcure.progress import Progress, silent
from jaxcure.statistician.analysis import analysis_for
from jaxcure.statistician.predict.columns import Columns, Levels
from jaxcure.statistician.predict.frames import ByGroup, flat_frame
from jaxcure.statistician.predict.panel import Method
from jaxcure.statistician.predict.request import SEARCH_OPTIONS, Preparer

_NAMED = 5


def forecast(
    table: Any,
    horizon: int | str | None = None,
    *,
    x: Names = None,
    y: Column | None = None,
    by: Names = None,
    future: Any = None,
    total: bool = False,
    level: Levels = 0.95,
    quantiles: Levels = (),
    unit: str | None = None,
    zone: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> pd.DataFrame:
    """Forecast each series of a table, with no descriptive search unless `effort` is given.

    Args:
        table: Any table, or a Series whose index is the time.
        horizon: A number of steps, or a duration such as "6 months".
        x: The time column, or a list of it and the drivers.
        by: The column or columns whose values tell the series apart.
        future: The rows to predict, with their drivers, instead of a horizon.
        total: Also forecast the sum over series, labelled "(total)".
        level: The probability of the interval. Further ones add `lower80`, `upper80` and so on.
        quantiles: Each adds a column, such as `q0.1`.
        zone: The time zone of the dates, such as "Europe/Berlin".
        options: Those of `explain`.

    Returns:
        The `by` columns, the time, `mean`, `median`, `lower` and `upper`. Its `attrs` hold, by
        series, the `outcome`, `notes` and `failed_checks`, and why any was `left_out`.
    """
    if (horizon is None) == (future is None):
        raise InputError("give either a horizon, such as 12 or '6 months', or the future rows")
    if horizon is not None:
        parse_horizon(horizon)
    if total and not by:
        raise InputError("a total is over several series; name their column with by")
    columns, analysis = Columns.of(level, quantiles, total), analysis_for(**options)
    method = Method(analysis, any(options.get(name) is not None for name in SEARCH_OPTIONS))
    table, x, y = _as_table(table, x, y, by)
    table, keys = with_zone(table, zone), find_columns(table, by)
    if future is not None:
        future = to_frame(_with_index(future), labels=_among(keys, future))
        future = with_zone(future, zone)
        x = x or inputs_in(table, future, y, keys)

    preparer, jobs, left_out = (
        Preparer(analysis.settings, unit, analysis.is_free, future is None),
        {},
        ByGroup(),
    )
    selections = {one.group: one for one in select_series(table, x, y, by, empty=True)}
    coming = dict.fromkeys(selections) if future is None else share_out(future, keys, selections)
    for group, rows in coming.items():
        try:
            data = preparer.rows(selections.pop(group))
            rows = rows if rows is None or rows.shape[1] > 1 else rows.iloc[:, 0]
            jobs[group] = preparer.job(data, horizon, rows)
        except InputError as error:
            left_out[group] = str(error)

    results = {}
    for group, found in zip(
        jobs, method.forecast(list(jobs.values()), columns.probabilities, progress), strict=True
    ):
        if isinstance(found, InputError):
            left_out[group] = str(found)
        else:
            results[group] = found
    _report(left_out, has_results=bool(results))
    frame = flat_frame(group_keys(table, keys), jobs, results, columns)
    frame.attrs = {
        "outcome": ByGroup({group: found.outcome.name for group, found in results.items()}),
        "notes": ByGroup({group: found.notes for group, found in results.items() if found.notes}),
        "failed_checks": ByGroup(
            {g: found.failed_checks for g, found in results.items() if found.failed_checks}
        ),
        "left_out": left_out,
    }
    return frame


def _as_table(table: Any, x: Names, y: Column | None, by: Names) -> tuple[pd.DataFrame, Names, Any]:
    """A lone column is y, and its index the time."""
    if not isinstance(table, dict) and np.ndim(table) == 1:
        column = pd.Series(table)
        if column.index.nlevels == 1:
            x, y = str(column.index.name or "x"), "y" if column.name is None else str(column.name)
            table = {x: column.index, y: column.array}
        else:
            table = column.to_frame()
    return to_frame(_with_index(table), labels=by), x, y


def _with_index(table: Any) -> Any:
    """An index that is named, or of dates, is a column like any other."""
    if not isinstance(table, pd.DataFrame) or set(table.index.names) & set(table.columns):
        return table
    is_dated = isinstance(table.index, pd.DatetimeIndex | pd.PeriodIndex)
    return table.reset_index() if is_dated or any(table.index.names) else table


def _among(keys: list[str], future: Any) -> list[str]:
    return [
        key
        for key in keys
        if key in getattr(future, "columns", future if isinstance(future, dict) else ())
    ]


def _report(left_out: ByGroup, has_results: bool) -> None:
    causes = [f"{group}: {cause}" if group else cause for group, cause in left_out.items()]
    if not has_results:
        raise InputError(causes[0])
    if causes:
        more = f"; and {len(causes) - _NAMED:,} more" * (len(causes) > _NAMED)
        warnings.warn(f"left out {'; '.join(causes[:_NAMED])}{more}", stacklevel=3)
