"""Figures of a series: the fit, forecasts, and each component. Components count from 0."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from jaxcure.errors import InputError
from jaxcure.gp.dense import square_root
from jaxcure.report.figures import canvas as draw
from jaxcure.report.figures.canvas import BLUE, GREY, INK, ORANGE, places
from jaxcure.report.figures.grids import (
    baseline_of,
    close_up_start,
    is_flag,
    need_series,
    past_and_future,
)
from jaxcure.statistician.describe.decomposition import decomposition_of
from jaxcure.statistician.describe.shapes import described_values
from jaxcure.statistician.inputs.inputs import Inputs
from jaxcure.statistician.predict.columns import Columns
from jaxcure.statistician.predict.prediction import predict
from jaxcure.statistician.searched import SearchedModel

if TYPE_CHECKING:
    from jaxcure.statistician.predict.backtesting import Backtest

_PATHS = 3
_LATEST_ROWS = 400
_MOST_FORECAST_POINTS = 1000


def plot_fit(
    model: SearchedModel, ax: Axes | None = None, *, level: float = 0.95, last: int | None = None
) -> Axes:
    """The data or its `last` rows, the fit, and a short extrapolation."""
    model = baseline_of(model)
    ax, data, parts = draw.canvas(ax), need_series(model), decomposition_of(model)
    start = data.x[-min(last or len(data), len(data)), 0]
    past, future = past_and_future(data, start)
    past = past[past[:, 0] <= model.best.data.times[-1]]
    mean, variance = (model.best.posterior if last else parts.posterior).marginals(past)
    width, x = draw.half_width(level) * np.sqrt(variance), places(data.time_axis, past[:, 0])
    _data(ax, model, start)
    ax.plot(x, _in_y(model, mean), color=BLUE, linewidth=1.2, label="Fit")
    draw.band(ax, x, _in_y(model, mean - width), _in_y(model, mean + width))
    for change in (each for part in model.components for each in part.changes):
        if (place := data.time_axis.encode(pd.Series([change]))) >= start:
            ax.axvline(places(data.time_axis, place)[0], color=GREY, linewidth=1, linestyle=":")
    _forecast(ax, model, data.at(future), level, "Extrapolation")
    return _finish(ax, model, data.y_name)


def plot_forecast(
    model: SearchedModel, horizon: Any, ax: Axes | None = None, *, level: float = 0.95
) -> Axes:
    """The forecast, after enough of the past to judge it by. `horizon` may be the future rows."""
    ax, data = draw.canvas(ax), need_series(model)
    future, _ = data.read(
        model.future(str(horizon)) if isinstance(horizon, int | str | np.integer) else horizon
    )
    future = future.take(np.argsort(future.times, kind="stable"))
    _history(ax, model, future.times[-1] - data.times[-1])
    _forecast(ax, model, future, level, "Forecast")
    return _finish(ax, model, data.y_name)


def plot_known_effects(model: SearchedModel, ax: Axes | None = None) -> Axes:
    """The latest rows, and what they would have been without their drivers and named days."""
    ax, data = draw.canvas(ax), need_series(model)
    shown = slice(-_LATEST_ROWS, None)
    x = places(data.time_axis, data.times[shown])
    ax.plot(x, data.y[shown], color=INK, linewidth=0.8, label="Data")
    ax.plot(x, model.baseline.data.y[shown], color=BLUE, linewidth=1.2, label="Without the effects")
    return _finish(ax, model, data.y_name)


def plot_driver(
    model: SearchedModel, column: int, ax: Axes | None = None, *, level: float = 0.95
) -> Axes:
    """The average y of a series, had one driver been held at each value.

    For a flag that switches once, it is the series and what it would have been without that.
    """
    ax, axis, drivers = draw.canvas(ax), need_series(model).axes[column], model.driver_effects
    if drivers is None or column not in model.data.driver_columns:
        raise InputError(f"{axis.name!r} is not a driver of this series")
    if (first := drivers.switch(column)) is not None:
        data, without = drivers.data, drivers.without(column)
        x, start = (
            places(data.time_axis, data.times),
            max(0, first - max(24, 2 * (len(data) - first))),
        )
        ax.plot(x[start:], data.y[start:], color=INK, linewidth=1, label="Data")
        ax.plot(x[first:], without[0], color=BLUE, linewidth=1.3, label="Without the change")
        draw.band(
            ax, x[first:], *np.quantile(without[1:], [(1 - level) / 2, (1 + level) / 2], axis=0)
        )
        ax.axvline(x[first], color=GREY, linewidth=0.8, linestyle=":")
        return _finish(ax, model, data.y_name)
    values = described_values(drivers.data, column)
    curve, x = drivers.curve(column, values).output(0), places(axis, values)
    if len(values) < 3 or hasattr(axis, "levels"):
        low, high = curve.band(level)
        ax.vlines(x, low, high, colors=BLUE)
        ax.plot(x, curve.estimate, "o", color=BLUE)
        ax.margins(x=0.4)
    else:
        draw.band(ax, x, *curve.band(level))
        ax.plot(x, curve.estimate, color=BLUE, linewidth=1.8)
    draw.label_input(ax, axis)
    if is_flag(drivers.data, column):
        ax.set_xticks(x)
    draw.label_numbers(ax, model.data.y_name)
    return ax


def plot_paths(model: SearchedModel, ax: Axes | None = None, *, level: float = 0.95) -> Axes:
    """A few of the ways in which the series could go on."""
    model = baseline_of(model)
    ax, data = draw.canvas(ax), need_series(model)
    future = past_and_future(data, data.x[-min(1500, len(data)), 0])[1]
    _history(ax, model, (future[-1, 0] - data.times[-1]) / 2)
    _forecast(ax, model, data.at(future), level, None)
    paths = model.sample(data.time_axis.decode(future[:, 0]), _PATHS).to_numpy()
    _paths(ax, places(data.time_axis, future[:, 0]), paths)[0].set_label("Possible paths")
    return _finish(ax, model, data.y_name)


def plot_backtest(model: SearchedModel, backtest: "Backtest", ax: Axes | None = None) -> Axes:
    """Forecasts made from earlier points, beside what happened and the naive forecast."""
    ax, data, table = draw.canvas(ax), need_series(model), backtest.table
    axis = data.time_axis
    _history(ax, model, (data.times[-1] - axis.encode(table["origin"]).min()) / 3)
    for count, (_, rows) in enumerate(table.groupby("origin")):
        rows = rows.iloc[:: -(-len(rows) // _MOST_FORECAST_POINTS)]
        x, marker = places(axis, axis.encode(rows["x"])), "o" if len(rows) == 1 else ""
        ax.axvline(places(axis, axis.encode(rows["origin"]))[0], color=GREY, linewidth=0.7)
        _interval(ax, x, rows["lower"], rows["upper"], None)
        ours = ax.plot(x, rows["median"], color=ORANGE, linewidth=1.6, marker=marker)
        naive = ax.plot(x, rows["naive"], "--", color=BLUE, linewidth=1.1, marker=marker and "s")
        if not count:
            ours[0].set_label("Forecast")
            naive[0].set_label("Naive forecast")
    return _finish(ax, model, data.y_name)


def plot_component(
    model: SearchedModel, number: int, ax: Axes | None = None, *, level: float = 0.95
) -> Axes:
    """One component's posterior, and how it could go on."""
    model = baseline_of(model)
    ax, data, parts = draw.canvas(ax), need_series(model), decomposition_of(model)
    past, future = past_and_future(data, close_up_start(model, number))
    grid, kernel = np.vstack([past, future]), parts.kernel([number])
    mean, variance = parts.posterior.marginals(grid, kernel)
    centred, sd = mean, np.sqrt(variance)
    if number in parts.patterns and not model.components[number].changes:
        centred, sd = parts.averages.effect([number], [0], grid)
    x, width = places(data.time_axis, grid[:, 0]), draw.half_width(level) * sd
    draw.baseline(ax)
    ax.axvline(x[len(past) - 1], color=GREY, linewidth=0.8, linestyle=":")
    draw.band(
        ax, x, model.best.link.change(centred - width), model.best.link.change(centred + width)
    )
    ax.plot(x, model.best.link.change(centred), color=BLUE, linewidth=1.3)
    if model.components[number].kind in ("cycle", "variation") and sd[-1] > 1e-3 * sd.max():
        ahead = slice(len(past) - 1, None)
        deviations = _deviations(parts.posterior.joint(grid[ahead], kernel)[1], sd[ahead])
        _paths(ax, x[ahead], model.best.link.change(centred[ahead, None] + deviations))
    return _finish(ax, model, f"Effect on {data.y_name}", relative=True)


def plot_running_sum(
    model: SearchedModel, number: int, ax: Axes | None = None, *, level: float = 0.95
) -> Axes:
    """The data, and the level plus every pattern up to component `number`."""
    model = baseline_of(model)
    ax, data, parts = draw.canvas(ax), need_series(model), decomposition_of(model)
    start = close_up_start(model, number)
    grid = np.vstack(past_and_future(data, start))
    mean, variance = parts.posterior.marginals(grid, parts.kernel(parts.so_far(number)))
    x, width = places(data.time_axis, grid[:, 0]), draw.half_width(level) * np.sqrt(variance)
    shown = data.take(data.times >= start)
    draw.dots(ax, places(data.time_axis, shown.times), shown.y)
    draw.band(ax, x, parts.in_y(mean - width), parts.in_y(mean + width))
    ax.plot(x, parts.in_y(mean), color=BLUE, linewidth=1.3)
    return _finish(ax, model, data.y_name)


def plot_residuals(
    model: SearchedModel, number: int, ax: Axes | None = None, *, level: float = 0.95
) -> Axes:
    """What the patterns up to component `number` leave; after the last, with the noise's band."""
    model = baseline_of(model)
    ax, data, parts = draw.canvas(ax), need_series(model), decomposition_of(model)
    left = parts.residuals(parts.so_far(number))
    noises = [i for i, component in enumerate(model.components) if component.kind == "noise"]
    if noises and number >= max(parts.patterns, default=0):
        grid = past_and_future(data)[0]
        width = draw.half_width(level) * np.sqrt(parts.kernel(noises).diagonal(grid))
        x = places(data.time_axis, grid[:, 0])
        draw.band(ax, x, model.best.link.change(-width), model.best.link.change(width), alpha=0.15)
    draw.baseline(ax)
    draw.dots(
        ax, places(data.time_axis, parts.data.times), model.best.link.change(left - left.mean())
    )
    return _finish(ax, model, "Left unexplained", relative=True)


def _deviations(covariance: np.ndarray, sd: np.ndarray) -> np.ndarray:
    """Draws about zero, to be laid over a curve whose own level has been taken away."""
    draws = square_root(covariance) @ np.random.default_rng(0).standard_normal((len(sd), _PATHS))
    # What a draw starts with is mostly that level, so it is scaled down to the curve's own band.
    return draws - draws[0] * (1 - min(1, sd[0] / np.sqrt(max(covariance[0, 0], 1e-300))))


def _data(ax: Axes, model: SearchedModel, start: float, **style: object) -> None:
    data = model.data
    shown, is_outlier = data.times >= start, np.isin(np.arange(len(data)), model.outlier_rows)
    usual, odd = data.take(shown & ~is_outlier), data.take(shown & is_outlier)
    draw.dots(ax, places(data.time_axis, usual.times), usual.y, label="Data", zorder=3, **style)
    if len(odd):
        x = places(data.time_axis, odd.times)
        ax.plot(x, odd.y, "x", color=ORANGE, zorder=4, label="Outlier", rasterized=len(x) > 300)


def _history(ax: Axes, model: SearchedModel, reach: float) -> None:
    """The recent data: four times `reach`, and at least a few dozen rows."""
    data = model.data
    start = min(data.times[-1] - 4 * reach, data.times[-min(36, len(data))])
    shown = data.take(data.times >= start)
    if len(np.unique(shown.times)) == len(shown) <= draw.MOST_POINTS:
        ax.plot(places(data.time_axis, shown.times), shown.y, color=INK, linewidth=0.7, alpha=0.45)
    _data(ax, model, start)


def _forecast(
    ax: Axes, model: SearchedModel, future: Inputs, level: float, name: str | None
) -> None:
    shown = slice(None, None, -(-len(future) // _MOST_FORECAST_POINTS))
    _, middle, low, high = predict(model, future, Columns.of(level).probabilities)[:, shown]
    x = places(model.data.time_axis, future.times[shown])
    if name:
        ax.plot(x, middle, color=ORANGE, linewidth=1.6, label=name, marker="o" * (len(x) < 4))
    _interval(ax, x, low, high, f"{100 * level:g}% interval")


def _interval(ax: Axes, x: np.ndarray, low: np.ndarray, high: np.ndarray, name: str | None) -> None:
    if len(x) == 1:
        ax.vlines(x, low, high, ORANGE, linewidth=7, alpha=0.25, label=name or "")
    else:
        draw.band(ax, x, low, high, ORANGE, label=name)


def _paths(ax: Axes, x: np.ndarray, paths: np.ndarray) -> list:
    return ax.plot(x, paths, color=ORANGE, linewidth=0.8, alpha=0.85)


def _in_y(model: SearchedModel, z: np.ndarray) -> np.ndarray:
    return model.best.y_of(z).clip(model.family.lower, model.family.upper)


def _finish(ax: Axes, model: SearchedModel, name: str, relative: bool = False) -> Axes:
    draw.label_input(ax, model.data.time_axis)
    draw.label_numbers(ax, name)
    if relative and model.best.link.is_multiplicative:
        ax.yaxis.set_major_formatter(
            lambda value, _: f"{value:+g}%".replace("-", "−") if value else "0"
        )
    ax.margins(x=0.015)
    if ax.get_legend_handles_labels()[0]:
        draw.legend(ax)
    return ax
