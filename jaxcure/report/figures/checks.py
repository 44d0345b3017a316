"""Figures of a `Criticism`. Errors are in units of the model's own standard deviation."""

import numpy as np
from matplotlib.axes import Axes
from scipy.special import betaincinv, ndtri

from jaxcure.errors import InputError
from jaxcure.report.figures import canvas as draw
from jaxcure.report.figures.canvas import BLUE, GREY, INK, ORANGE, places
from jaxcure.report.figures.effects import spread_out
from jaxcure.statistician.criticism import Criticism, dependence, serial
from jaxcure.statistician.criticism.distribution import normal_quantiles
from jaxcure.statistician.criticism.errors import Errors
from jaxcure.statistician.criticism.replicates import Comparison
from jaxcure.statistician.inputs.axes import AnyAxis, Numbers

_ERROR = "Error (standard deviations)"
_MOST_PERIODS = 1500


def plot_errors(criticism: Criticism, column: int | str = 0, ax: Axes | None = None) -> Axes:
    """The prediction errors against an input, over the band that should hold 95% of them."""
    ax, errors = draw.canvas(ax), criticism.errors
    column = errors.data.column_of(column)
    ax.axhspan(-1.96, 1.96, color=BLUE, alpha=0.13, linewidth=0)
    draw.baseline(ax)
    draw.dots(ax, spread_out(errors.data, column), errors.values)
    draw.label_input(ax, errors.data.axes[column])
    draw.label_numbers(ax, _ERROR)
    return ax


def plot_quantiles(criticism: Criticism, ax: Axes | None = None) -> Axes:
    """The Q-Q plot of the prediction errors, with a 95% band for each point."""
    ax, count = draw.canvas(ax), len(criticism.errors)
    expected = normal_quantiles(count)
    # Evenly along the axis, which keeps every point in the tails.
    ranks = np.unique(expected.searchsorted(np.linspace(expected[0], expected[-1], 400)))
    low, high = (ndtri(betaincinv(ranks + 1, count - ranks, tail)) for tail in (0.025, 0.975))
    draw.band(ax, expected[ranks], low, high)
    ax.plot(expected[[0, -1]], expected[[0, -1]], color=BLUE, linewidth=1)
    draw.dots(ax, expected[ranks], np.sort(criticism.errors.values)[ranks])
    draw.label_numbers(ax, "Expected from a bell curve", "x")
    draw.label_numbers(ax, _ERROR)
    return ax


def plot_autocorrelation(criticism: Criticism, ax: Axes | None = None) -> Axes:
    """The correlation between errors some rows apart, over the band that chance fills."""
    ax, errors = draw.canvas(ax), _in_sequence(criticism)
    correlations, chance = serial.autocorrelation(errors.tamed), 1.96 / len(errors) ** 0.5
    ax.axhspan(-chance, chance, color=BLUE, alpha=0.13, linewidth=0)
    ax.vlines(np.arange(len(correlations)) + 1, 0, correlations, INK, linewidth=2)
    draw.baseline(ax)
    draw.label_numbers(ax, "Rows apart", "x")
    draw.label_numbers(ax, "Correlation of errors")
    return ax


def plot_periodogram(criticism: Criticism, ax: Axes | None = None) -> Axes:
    """The strength of each period in the errors, and the height that chance seldom reaches."""
    ax, errors = draw.canvas(ax), _in_sequence(criticism)
    found = serial.spectrum(errors)
    edges = np.unique(np.geomspace(1, len(found.power), _MOST_PERIODS).astype(int)) - 1
    ax.plot(found.periods[edges], np.maximum.reduceat(found.power, edges), color=INK, linewidth=0.8)
    heights = np.linspace(1, 30, 300)
    limit = heights[np.argmax(found.false_alarm(heights) < 0.05)]
    ax.axhspan(0, limit, color=BLUE, alpha=0.13, linewidth=0)
    ax.set_ylim(0, 1.15 * max(limit, found.power.max()))
    _label_periods(ax, errors.data.axes[errors.sequence or 0])
    draw.label_numbers(ax, "Strength in the errors")
    return ax


def plot_witness(criticism: Criticism, ax: Axes | None = None) -> Axes:
    """The MMD witness: where there are more errors than the model expects, and where fewer."""
    ax, errors = draw.canvas(ax), _checked(criticism)
    along, axis = dependence.Along(errors, errors.sequence), errors.data.axes[errors.sequence or 0]
    if errors.sequence is None:
        axis = Numbers("Rank of the prediction (%)")
    values = (
        along.values if errors.sequence is not None else 100 * dependence.shares(errors.predicted)
    )
    shares, reach = np.linspace(0, 1, 80), dependence.WITNESS_RANGE
    sizes = np.linspace(-reach, reach, 50)
    witness = dependence.discrepancy(along).witness(shares, sizes)
    # A floor on the scale keeps chance differences pale.
    limit = max(np.abs(witness).max(), 1.2 / len(errors) ** 0.5)
    x = places(axis, np.quantile(values, shares))
    levels = np.linspace(-limit, limit, 12)
    surface = ax.contourf(x, sizes, witness.T, levels, cmap="PuOr_r", alpha=0.8)
    draw.dots(ax, places(axis, values), errors.values.clip(-reach, reach), alpha=0.4)
    bar = ax.figure.colorbar(surface, ax=ax, ticks=[-0.8 * limit, 0.8 * limit])
    bar.ax.set_yticklabels(["Too few", "Too many"], rotation=90, va="center", fontsize="small")
    bar.outline.set_visible(False)
    draw.label_input(ax, axis)
    draw.label_numbers(ax, _ERROR)
    return ax


def plot_comparison(criticism: Criticism, comparison: Comparison, ax: Axes | None = None) -> Axes:
    """One of `criticism.comparisons`: a component in the data, and in draws from its kernel."""
    ax, (low, usual, high) = draw.canvas(ax), comparison.expected
    draw.band(ax, comparison.grid, low, high, GREY, label="Draws from the model")
    ax.plot(comparison.grid, usual, color=GREY, linewidth=1)
    ax.plot(comparison.grid, comparison.seen, color=ORANGE, linewidth=1.4, label="This data")
    across, up = {
        "autocorrelation": ("Rows apart", "Correlation"),
        "cycle": ("Period", "Amplitude"),
        "quantiles": ("Expected from a bell curve", "Sorted values"),
    }[comparison.kind]
    draw.label_numbers(ax, across, "x")
    draw.label_numbers(ax, up)
    if comparison.kind == "cycle":
        _label_periods(ax, criticism.errors.data.axes[0])
    draw.legend(ax)
    return ax


def _checked(criticism: Criticism) -> Errors:
    if criticism.skipped:
        raise InputError(criticism.skipped)
    return criticism.errors


def _in_sequence(criticism: Criticism) -> Errors:
    errors = _checked(criticism)
    if errors.sequence is None or np.ptp(errors.data.x[:, errors.sequence]) == 0:
        raise InputError("this figure needs a series, or a date as an input")
    return errors


def _label_periods(ax: Axes, axis: AnyAxis) -> None:
    ax.set(xscale="log", xlabel="Period")
    ax.margins(x=0)
    low, high = ax.get_xlim()
    ticks = low * (high / low) ** np.array([0.08, 0.36, 0.64, 0.92])
    for cycle in axis.cycles:
        if low < cycle < high:
            ticks = np.r_[ticks[np.abs(np.log(ticks / cycle)) > 0.25 * np.log(high / low)], cycle]
    ax.set_xticks(ticks, [draw.literal(axis.distance(tick)) for tick in ticks])
    ax.set_xticks([], minor=True)
