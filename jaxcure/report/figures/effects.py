"""Figures of a model with several inputs. An input is given by its name or its position."""

import numpy as np
from matplotlib.axes import Axes

from jaxcure.errors import InputError
from jaxcure.report.figures import canvas as draw
from jaxcure.report.figures.canvas import BLUE, GREY, INK, places
from jaxcure.report.figures.grids import FEW_VALUES, MOST_MAP_LEVELS, across, is_flag, is_mappable
from jaxcure.statistician.describe.unclear import effect_rows
from jaxcure.statistician.inputs.axes import Categories, significant
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.model import Model
from jaxcure.statistician.tables.checks import calibration_bins

MOST_RANKED = 15
_MAP_CELLS = 36
_NEAR = 0.13
"""A map is faded further than this share of its width from any row."""
_MOST_CLASSES = len(draw.PALETTE)


def spread_out(data: Observations, column: int) -> np.ndarray:
    """Where to draw each row along an input. The rows of a category are set a little apart."""
    x = places(data.axes[column], data.x[:, column])
    if isinstance(data.axes[column], Categories) or is_flag(data, column):
        step = 1 if isinstance(data.axes[column], Categories) else np.ptp(x)
        return x + step * np.random.default_rng(column).uniform(-0.2, 0.2, len(x))
    return x


def plot_effect(
    model: Model, column: int | str, ax: Axes | None = None, *, level: float = 0.95
) -> Axes:
    """y against one input, averaged over the others, with the partial residuals."""
    ax, view, column = draw.canvas(ax), model.view, model.data.column_of(column)
    data, axis = view.data, view.data.axes[column]
    values = across(data, column, 400 if _cycles(model, column) else 60)
    band, x = view.band(column, values, level), places(axis, values)
    if not model.classes:
        curve, fitted = np.interp(data.x[:, column], values, band[1, 0]), view.fitted[0]
        is_ratio = model.transform == "log" and fitted.min() > 0
        partial = curve * data.y / fitted if is_ratio else curve + data.y - fitted
        known = ~data.missing[:, column]
        draw.dots(ax, spread_out(data, column)[known], partial[known], color=GREY)
    is_discrete = isinstance(axis, Categories) or is_flag(data, column)
    outputs = _drawn_outputs(np.ptp(band[1], axis=1))
    for place, (output, colour) in enumerate(zip(outputs, draw.PALETTE, strict=False)):
        (low, middle, high), label = (
            band[:, output],
            draw.literal(model.voices[output].label, 14, 1),
        )
        if is_discrete:
            own = x + 0.1 * np.diff(x).min(initial=1) * (place - (len(outputs) - 1) / 2)
            ax.vlines(own, low, high, colour, zorder=3, rasterized=len(x) > MOST_MAP_LEVELS)
            size = 6 if len(x) < 30 else 2
            draw.dots(
                ax, own, middle, color=colour, alpha=1, markersize=size, zorder=4, label=label
            )
        else:
            draw.band(ax, x, low, high, colour, zorder=3)
            marker = "o" * (len(x) <= FEW_VALUES)
            ax.plot(
                x,
                middle,
                color=colour,
                linewidth=1.8,
                zorder=4,
                marker=marker,
                markersize=4,
                label=label,
            )
    draw.label_input(ax, axis)
    if is_flag(data, column):
        ax.set(xticks=x, xlim=(x[0] - np.ptp(x) / 2, x[1] + np.ptp(x) / 2))
    _label_outcome(ax, model)
    return ax


def plot_effects(model: Model, ax: Axes | None = None, *, level: float = 0.95) -> Axes:
    """The largest of `model.effects()`, each with its interval."""
    ax, rows = draw.canvas(ax), effect_rows(model, level, MOST_RANKED)
    if not rows:
        raise InputError("the model has no inputs but time")
    effect, lower, upper = np.transpose([row.numbers for row in rows])
    colours, heights = np.where(lower * upper > 0, BLUE, GREY), np.arange(len(rows))
    ax.axvline(0, color=INK, linewidth=0.8)
    ax.hlines(heights, lower, upper, list(colours), linewidth=2)
    ax.scatter(effect, heights, 28, list(colours), zorder=3)
    width = 22 if draw.is_narrow(ax) else 48
    ax.set_yticks(
        heights,
        [draw.literal(f"{row.input}: {row.move}", width, 1) for row in rows],
        fontsize="small",
    )
    ax.set_ylim(len(rows) - 0.4, -0.6)
    unit = "the chance, in points" if model.classes else model.data.y_name
    draw.label_numbers(ax, f"Change in {unit}", "x")
    return ax


def plot_interaction(
    model: Model, first: int | str, second: int | str, ax: Axes | None = None
) -> Axes:
    """y against two inputs, averaged over the others. The map fades where there are no rows."""
    ax, data = draw.canvas(ax), model.view.data
    columns = [data.column_of(which) for which in (first, second)]
    if not is_mappable(data, columns):
        raise InputError(f"a map has room for {MOST_MAP_LEVELS} categories a side")
    cyclic = next((column for column in columns if _cycles(model, column)), None)
    cells = [_MAP_CELLS if cyclic is None else 200 if each == cyclic else 16 for each in columns]
    values = [across(data, *side) for side in zip(columns, cells, strict=True)]
    mesh = [each.ravel() for each in np.meshgrid(*values)]
    surfaces = model.view.surface(dict(zip(columns, mesh, strict=True)))
    output = int(np.ptp(surfaces, axis=1).argmax())
    is_near = np.ones((len(mesh[0]), len(data)), bool)
    for column, centres in zip(columns, mesh, strict=True):
        reach = 0 if isinstance(data.axes[column], Categories) else _NEAR * np.ptp(centres)
        is_near &= np.abs(centres[:, None] - data.x[:, column]) <= reach
    y, near = (each.reshape(len(values[1]), -1) for each in (surfaces[output], is_near.any(axis=1)))
    edges = [places(data.axes[c], v) for c, v in zip(columns, values, strict=True)]
    limits = {"vmin": y[near].min(), "vmax": y[near].max(), "cmap": "viridis", "rasterized": True}
    ax.pcolormesh(*edges, y, alpha=0.25, **limits)
    surface = ax.pcolormesh(*edges, np.ma.array(y, mask=~near), **limits)
    draw.dots(ax, *(spread_out(data, column) for column in columns), color="white", markersize=1.8)
    label = draw.literal(model.voices[output].opening)
    ax.figure.colorbar(surface, ax=ax, label=label).outline.set_visible(False)
    for column, own, side in zip(columns, edges, "xy", strict=True):
        draw.label_input(ax, data.axes[column], side)
        if is_flag(data, column):
            ax.set(**{f"{side}ticks": own})
    return ax


def plot_importance(model: Model, ax: Axes | None = None) -> Axes:
    """The inputs by how far the fit typically moves when each one is averaged out."""
    ax, ranked = draw.canvas(ax), dict(list(model.view.importance.items())[:MOST_RANKED])
    sizes = [size * (100 if model.classes else 1) for size in ranked.values()]
    bars = ax.barh(range(len(sizes)), sizes, 0.65, color=BLUE)
    names = [draw.literal(model.data.axes[column].name, 20, 1) for column in ranked]
    figures = [significant(size, 2) if size else "none found" for size in sizes]
    ax.bar_label(bars, figures, padding=3, fontsize="small")
    ax.set_yticks(range(len(sizes)), names)
    ax.set(ylim=(len(sizes) - 0.4, -0.6), xlim=(0, 1.15 * max(sizes) or 1))
    unit = "the chance, in points" if model.classes else model.data.y_name
    draw.label_numbers(ax, f"Typical change in {unit}", "x")
    return ax


def plot_held_out(model: Model, ax: Axes | None = None) -> Axes:
    """Each row against its prediction from other rows. For classes, `plot_calibration`."""
    if model.classes:
        return plot_calibration(model, ax)
    ax, y = draw.canvas(ax), model.view.data.y
    draw.dots(ax, model.view.held_out[0], y)
    ax.plot([y.min(), y.max()], [y.min(), y.max()], color=BLUE, linewidth=1.3)
    draw.label_numbers(ax, "Predicted without seeing the row", "x")
    draw.label_numbers(ax, model.data.y_name)
    return ax


def plot_calibration(model: Model, ax: Axes | None = None) -> Axes:
    """How often a class came true, against the chance that it had been given from other rows."""
    if not model.classes:
        raise InputError("calibration is of classes; for this model, see plot_held_out")
    ax, view = draw.canvas(ax), model.view
    ax.plot([0, 100], [0, 100], color=GREY, linewidth=1)
    for output, colour in zip(_drawn_outputs(view.target.sum(axis=1)), draw.PALETTE, strict=False):
        bins = calibration_bins(view.held_out[output])
        said, seen = (
            [100 * each[output, own].mean() for own in bins]
            for each in (view.held_out, view.target)
        )
        ax.plot(
            said,
            seen,
            "o-",
            color=colour,
            markersize=4,
            label=draw.literal(model.voices[output].label, 14, 1),
        )
    draw.label_numbers(ax, "Stated chance (%)", "x")
    draw.label_numbers(ax, "Came true (%)")
    draw.legend(ax)
    return ax


def _drawn_outputs(sizes: np.ndarray) -> np.ndarray:
    return np.sort(np.argsort(-sizes, kind="stable")[:_MOST_CLASSES])


def _label_outcome(ax: Axes, model: Model) -> None:
    if not model.classes:
        draw.label_numbers(ax, model.data.y_name)
        return
    is_several = len(model.voices) > 1
    draw.label_numbers(
        ax, f"Chance of each {model.data.y_name}" if is_several else model.voices[0].opening
    )
    ax.yaxis.set_major_formatter(lambda value, _: f"{100 * value:.4g}%")
    ax.set_ylim(bottom=0)
    if is_several:
        draw.legend(ax)


def _cycles(model: Model, column: int) -> bool:
    return any(each.period for each in model.components if column in each.inputs)
