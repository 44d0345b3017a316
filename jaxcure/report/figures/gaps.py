"""Figures of a `Completion`."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from jaxcure.report.figures import canvas as draw
from jaxcure.report.figures.canvas import GREY, ORANGE, places

if TYPE_CHECKING:
    from jaxcure.statistician.completion.result import Completion

MOST_COLUMNS = 24
_MOST_BANDS = 300
_MOST_BARS = 12


def plot_gaps(completion: "Completion", ax: Axes | None = None) -> Axes:
    """Where the gaps are. A long table is drawn in bands of rows, darker where more is missing."""
    ax, is_gap = draw.canvas(ax), np.isnan(completion.sheet.x)
    columns = np.sort(np.argsort(-is_gap.sum(axis=0), kind="stable")[:MOST_COLUMNS])
    bands = np.array(
        [
            own.mean(axis=0)
            for own in np.array_split(is_gap[:, columns], min(len(is_gap), _MOST_BANDS))
        ]
    )
    colours = LinearSegmentedColormap.from_list("gaps", ["#eef1f4", ORANGE])
    extent = 0.5, len(is_gap) + 0.5, len(columns) - 0.5, -0.5
    ax.imshow(
        bands.T,
        colours,
        aspect="auto",
        interpolation="nearest",
        extent=extent,
        vmin=0,
        vmax=bands.max() or 1,
    )
    names = [draw.literal(completion.sheet.fields[column].axis.name, 18, 1) for column in columns]
    ax.set_yticks(range(len(columns)), names, fontsize="small" if len(columns) < 15 else "xx-small")
    draw.label_numbers(ax, "Row", "x")
    return ax


def plot_filled(completion: "Completion", column: int | str, ax: Axes | None = None) -> Axes:
    """A column's filled values beside its known ones: over any time axis, or else as shares."""
    ax, sheet = draw.canvas(ax), completion.sheet
    column = sheet.inputs.column_of(column)
    field, values = sheet.fields[column], completion.fills.value[:, column]
    is_known, is_filled = ~np.isnan(sheet.x[:, column]), completion.filled[:, column]
    values = np.where(is_known, sheet.x[:, column], values)
    sides = ("Known", is_known, GREY), ("Filled", is_filled, ORANGE)
    timeline = completion.timeline
    if timeline and not timeline.groups and column != timeline.time and not field.is_class:
        time, times = sheet.fields[timeline.time].axis, completion.fills.value[:, timeline.time]
        for label, rows, colour in sides:
            draw.dots(ax, places(time, times[rows]), values[rows], color=colour, label=label)
        shown = np.flatnonzero(is_filled)[: draw.MOST_POINTS // 10]
        ends = completion.fills.lower[shown, column], completion.fills.upper[shown, column]
        ax.vlines(places(time, times[shown]), *ends, colors=ORANGE, linewidth=0.6, alpha=0.5)
        draw.label_input(ax, time)
        draw.label_numbers(ax, field.axis.name)
    elif field.levels is not None:
        counts = np.array(
            [
                [np.mean(values[rows] == level) for level in field.levels[:500]]
                for _, rows, _ in sides
            ]
        )
        shown = np.sort(np.argsort(-counts.sum(axis=0), kind="stable")[:_MOST_BARS])
        for (label, _, colour), own, shift in zip(sides, counts, (-0.2, 0.2), strict=True):
            ax.bar(np.arange(len(shown)) + shift, 100 * own[shown], 0.4, color=colour, label=label)
        names = [draw.literal(field.axis.cell(level, 1), 12, 1) for level in field.levels[shown]]
        ax.set_xticks(range(len(shown)), names, rotation=45 * (sum(map(len, names)) > 36))
        ax.set_xlabel(draw.literal(field.axis.name))
        draw.label_numbers(ax, "Share (%)")
    else:
        limits = np.nanquantile(values, [0.002, 0.998], method="nearest")
        edges = np.histogram_bin_edges(places(field.axis, limits), 20)
        for label, rows, colour in sides:
            x = places(field.axis, values[rows]).clip(*edges[[0, -1]])
            ax.hist(
                x,
                list(edges),
                weights=np.full(len(x), 100 / len(x)),
                color=colour,
                alpha=0.55,
                label=label,
            )
        draw.label_input(ax, field.axis)
        draw.label_numbers(ax, "Share (%)")
    draw.legend(ax)
    return ax
