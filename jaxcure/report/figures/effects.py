"""Figures of a model with several inputs. An input is given by its name or its position."""

import numpy as np
from matplotlib.axes import Axes

from jaxcure.errors import InputError
from jaxcure.report.figures import canvas as draw
from jaxcure.report.figures.canvas import BLUE, GREY, places
from jaxcure.report.figures.grids import FEW_VALUES, MOST_MAP_LEVELS, across, is_mappable
from jaxcure.statistician.describe.decomposition import Decomposition, decomposition_of
from jaxcure.statistician.inputs.axes import Categories, significant
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.model import Model

MOST_RANKED = 15
_MAP_CELLS = 36
_NEAR = 0.13
"""A map is faded further than this share of its width from any row."""


def column_of(data: Observations, which: int | str) -> int:
    names = [axis.name for axis in data.axes]
    if which not in (*names, *range(len(names))):
        raise InputError(f"the model has no input {which!r}; it has {', '.join(map(repr, names))}")
    return names.index(which) if isinstance(which, str) else which


def spread_out(data: Observations, column: int) -> np.ndarray:
    """Where to draw each row along an input. The rows of a category are set a little apart."""
    x = places(data.axes[column], data.x[:, column])
    if isinstance(data.axes[column], Categories):
        return x + np.random.default_rng(column).uniform(-0.25, 0.25, len(x))
    return x


def plot_effect(
    model: Model, column: int | str, ax: Axes | None = None, *, level: float = 0.95
) -> Axes:
    """y against one input, averaged over the others, with the partial residuals."""
    ax, parts, column = draw.canvas(ax), decomposition_of(model), column_of(model.data, column)
    axis, numbers = parts.data.axes[column], parts.involving(column)
    values = across(parts.data, column, 600 if _cycles(parts, column) else 150)
    effect = parts.averages.effect(numbers, [column], _points(parts, {column: values}))
    left = parts.residuals(parts.levels + parts.patterns)
    curve = effect.mean + np.mean(parts.z - left)
    partial = np.interp(parts.data.x[:, column], values, curve) + left
    draw.dots(ax, spread_out(parts.data, column), parts.in_y(partial), color=GREY)
    x, width = places(axis, values), draw.half_width(level) * effect.sd
    low, middle, high = map(parts.in_y, (curve - width, curve, curve + width))
    if isinstance(axis, Categories):
        ax.vlines(x, low, high, BLUE, zorder=3, rasterized=len(x) > MOST_MAP_LEVELS)
        draw.dots(ax, x, middle, color=BLUE, alpha=1, markersize=6 if len(x) < 30 else 2, zorder=4)
    else:
        draw.band(ax, x, low, high, zorder=3)
        ax.plot(
            x,
            middle,
            color=BLUE,
            linewidth=1.8,
            zorder=4,
            marker="o" * (len(x) <= FEW_VALUES),
            markersize=4,
        )
    draw.label_input(ax, axis)
    draw.label_numbers(ax, parts.data.y_name)
    return ax


def plot_interaction(
    model: Model, first: int | str, second: int | str, ax: Axes | None = None
) -> Axes:
    """y against two inputs, averaged over the others. The map fades where there are no rows."""
    ax, parts = draw.canvas(ax), decomposition_of(model)
    data, columns = parts.data, [column_of(model.data, which) for which in (first, second)]
    if not is_mappable(data, columns):
        raise InputError(f"a map has room for {MOST_MAP_LEVELS} categories a side")
    cyclic = next((column for column in columns if _cycles(parts, column)), None)
    cells = [_MAP_CELLS if cyclic is None else 200 if each == cyclic else 16 for each in columns]
    values = [across(data, *side) for side in zip(columns, cells, strict=True)]
    mesh = [each.ravel() for each in np.meshgrid(*values)]
    points = _points(parts, dict(zip(columns, mesh, strict=True)))
    z = parts.averages.mean(parts.levels + parts.patterns, columns, points)
    is_near = np.ones((len(z), len(data)), bool)
    for column, centres in zip(columns, mesh, strict=True):
        reach = 0 if isinstance(data.axes[column], Categories) else _NEAR * np.ptp(centres)
        is_near &= np.abs(centres[:, None] - data.x[:, column]) <= reach
    y, near = (each.reshape(len(values[1]), -1) for each in (parts.in_y(z), is_near.any(axis=1)))
    edges = [places(data.axes[c], v) for c, v in zip(columns, values, strict=True)]
    limits = {"vmin": y[near].min(), "vmax": y[near].max(), "cmap": "viridis", "rasterized": True}
    ax.pcolormesh(*edges, y, alpha=0.25, **limits)
    surface = ax.pcolormesh(*edges, np.ma.array(y, mask=~near), **limits)
    draw.dots(ax, *(spread_out(data, column) for column in columns), color="white", markersize=1.8)
    ax.figure.colorbar(surface, ax=ax, label=draw.literal(data.y_name)).outline.set_visible(False)
    for column, side in zip(columns, "xy", strict=True):
        draw.label_input(ax, data.axes[column], side)
    return ax


def plot_importance(model: Model, ax: Axes | None = None) -> Axes:
    """The inputs by how far the fit typically moves when each one is averaged out."""
    ax, link = draw.canvas(ax), model.best.link
    ranked = dict(list(decomposition_of(model).importance.items())[:MOST_RANKED])
    sizes = [float(link.change(size)) for size in ranked.values()]
    bars = ax.barh(range(len(sizes)), sizes, 0.65, color=BLUE)
    names = [draw.literal(model.data.axes[column].name, 20, 1) for column in ranked]
    figures = [
        significant(size, 2) + "%" * link.is_multiplicative if size else "none found"
        for size in sizes
    ]
    ax.bar_label(bars, figures, padding=3, fontsize="small")
    ax.set_yticks(range(len(sizes)), names)
    ax.set(ylim=(len(sizes) - 0.4, -0.6), xlim=(0, 1.15 * max(sizes) or 1))
    draw.label_numbers(
        ax, f"Typical change in {model.data.y_name}" + " (%)" * link.is_multiplicative, "x"
    )
    return ax


def plot_held_out(model: Model, ax: Axes | None = None) -> Axes:
    """Each row against its prediction from the folds that do not hold it."""
    ax, parts = draw.canvas(ax), decomposition_of(model)
    draw.dots(ax, parts.held_out(parts.levels + parts.patterns), parts.data.y)
    ends = [parts.data.y.min(), parts.data.y.max()]
    ax.plot(ends, ends, color=BLUE, linewidth=1.3)
    draw.label_numbers(ax, "Predicted without seeing the row", "x")
    draw.label_numbers(ax, parts.data.y_name)
    return ax


def _cycles(parts: Decomposition, column: int) -> bool:
    return any(parts.components[number].period for number in parts.involving(column))


def _points(parts: Decomposition, values: dict[int, np.ndarray]) -> np.ndarray:
    points = np.zeros((len(next(iter(values.values()))), len(parts.data.axes)))
    points[:, list(values)] = np.transpose(list(values.values()))
    return points
