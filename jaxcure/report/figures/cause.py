"""Figures of a cause-effect verdict. The first column always runs across."""

from typing import TYPE_CHECKING, Literal
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm

from jaxcure.causal import Verdict
from jaxcure.causal.relation import is_coarse
from jaxcure.causal.study import Column
from jaxcure.errors import InputError
from jaxcure.report.figures import canvas as draw
from jaxcure.report.figures.canvas import AMBER, BLUE, GREY, INK, ORANGE, SKY
from jaxcure.report.methods import method_title
from jaxcure.statistician.inputs.axes import Categories

if TYPE_CHECKING:
    from jaxcure.causal.cure.result import Conditional, CureResult

Side = Literal["x", "y"]
MOST_COLUMNS = 25
_SHADES = LinearSegmentedColormap.from_list("shades", ["white", "#b5ddf5", "#3d9bd6"])

_conditionals: "WeakKeyDictionary[CureResult, tuple[Conditional, Conditional]]"
_conditionals = WeakKeyDictionary()
"""Computing them replays the chains."""


def plot_pair(verdict: Verdict, ax: Axes | None = None) -> Axes:
    """The rows that the verdict rests on."""
    ax = draw.canvas(ax)
    scatter(ax, *_columns(verdict))
    return ax


def scatter(ax: Axes, x: Column, y: Column) -> None:
    """Complete rows. Flags and labels are jittered, so that their dots do not hide each other."""
    rng = np.random.default_rng(0)

    def jittered(column: Column) -> np.ndarray:
        if not is_coarse(column):
            return column.values
        step = np.diff(np.unique(column.values)).min(initial=np.ptp(column.values) or 1.0)
        return column.values + step * rng.uniform(-0.18, 0.18, len(column.values))

    draw.dots(ax, jittered(x), jittered(y), color=BLUE)
    _label(ax, x, y)


def plot_chances(verdict: Verdict, ax: Axes | None = None) -> Axes:
    """The default verdict's probability of each outcome."""
    if not verdict.chances:
        raise InputError(f"method {verdict.method} gives a score, and no probabilities to draw")
    ax = draw.canvas(ax)
    x, y = (draw.literal(name, 16, 1) for name in (verdict.x_name, verdict.y_name))
    shares = list(verdict.chances.values())
    bars = ax.barh(range(3), shares, 0.6, color=[BLUE, ORANGE, GREY])
    ax.bar_label(bars, [f"{min(share, 0.99):.0%}" for share in shares], padding=4)
    ax.set_yticks(range(3), [f"{x}\nis the cause", f"{y}\nis the cause", "Neither is"])
    ax.set(xlim=(0, 1.15), ylim=(2.6, -0.6), xticks=[], xlabel="Probability")
    return ax


def plot_evidence(verdict: Verdict, ax: Axes | None = None) -> Axes:
    """Each method's share of the verdict's score."""
    ax, pieces = draw.canvas(ax), verdict.votes
    rows = [
        (method_title(piece.method), piece.score if piece.log_odds is None else piece.log_odds)
        for piece in pieces
    ]
    names, scores = zip(*rows, *[("Together", verdict.score)] * (len(rows) != 1), strict=True)
    ax.barh(range(len(names)), scores, 0.6, color=[BLUE if s > 0 else ORANGE for s in scores])
    ax.set_yticks(range(len(names)), [draw.literal(name, 14) for name in names])
    reach = 1.1 * max(1.0, *map(abs, scores))
    ax.set(xlim=(-reach, reach), ylim=(len(names) - 0.4, -0.6))
    ax.axvline(0, color=INK, linewidth=0.8)
    for side, name, colour in (("left", verdict.y_name, ORANGE), ("right", verdict.x_name, BLUE)):
        title = f"{draw.literal(name, 18)}\nis the cause"
        ax.set_title(title, loc=side, color=colour, fontsize="small")  # type: ignore[arg-type]
    ax.set_xlabel("Score" if verdict.probability is None else "Weight of evidence (log odds)")
    return ax


def plot_conditional(
    verdict: Verdict, of: Side = "x", ax: Axes | None = None, *, supervised: bool = True
) -> Axes:
    """CURE's density of one column given the other: from the pairs, or from the other alone."""
    ax, cure = draw.canvas(ax), _cure_of(verdict)
    if cure not in _conditionals:
        _conditionals[cure] = cure.conditionals()
    found = _conditionals[cure][of == "y"]
    density = found.supervised if supervised else found.unsupervised
    x, y = (found.target, found.given) if of == "x" else (found.given, found.target)
    shade = PowerNorm(0.6, 0, np.quantile(found.supervised, 0.995))
    grid = density if of == "x" else density.T
    extent = x[0], x[-1], y[0], y[-1]
    ax.imshow(
        grid, _SHADES, shade, aspect="auto", interpolation="bilinear", origin="lower", extent=extent
    )
    ax.use_sticky_edges = False
    ax.margins(0.01)
    draw.dots(ax, cure.x_units.restore(cure.x), cure.y_units.restore(cure.y))
    return _label(ax, *_columns(verdict))


def plot_chains(verdict: Verdict, of: Side = "x", ax: Axes | None = None) -> Axes:
    """How far each chain's guess at the hidden column lies from its true values."""
    ax, cure = draw.canvas(ax), _cure_of(verdict)
    distances = (cure.x_given_y if of == "x" else cure.y_given_x).trace[..., 0]
    ax.set_prop_cycle(color=[BLUE, ORANGE, SKY, AMBER, INK, GREY])
    ax.plot(distances[:8, :: -(-distances.shape[1] // 500)].T, linewidth=0.9)
    ax.set_ylim(
        0, 1.05 * max(each.trace[..., 0].max() for each in (cure.x_given_y, cure.y_given_x))
    )
    draw.label_numbers(ax, "Draw", "x")
    draw.label_numbers(ax, "Error, as a share of the range")
    return ax


def plot_pair_matrix(pairs: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """What `cause_all_pairs` found. A filled cell says that its row causes its column."""
    ax = draw.canvas(ax)
    ranked = pd.unique(pairs[["x", "y"]].to_numpy().ravel())[:MOST_COLUMNS]
    shown = pairs[pairs["x"].isin(ranked) & pairs["y"].isin(ranked)]
    ranked = sorted(ranked, key=lambda name: -_net_causes(shown, name))
    place = {name: i for i, name in enumerate(ranked)}
    size = min(ax.bbox.width, ax.bbox.height) * 72 / ax.figure.dpi / max(len(ranked), 5) * 0.62
    decided, leaning = [], []
    for x, y, direction, score in shown[["x", "y", "direction", "score"]].itertuples(index=False):
        cause, effect = (place[x], place[y]) if score > 0 else (place[y], place[x])
        if direction != "undecided":
            decided.append((effect, cause))
        elif score:
            leaning += [(effect, cause), (cause, effect)]
    for cells, marker, colour, area, name in (
        (decided, "s", BLUE, size**2, "Row causes column"),
        (leaning, "o", AMBER, size**2 / 4, "Undecided"),
    ):
        across, down = np.reshape(cells, (-1, 2)).T
        ax.scatter(across, down, area, colour, marker=marker, linewidths=0, label=name)
    names, ends = [draw.literal(name, 18, 1) for name in ranked], (-0.5, len(ranked) - 0.5)
    ax.plot(ends, ends, color=GREY, linewidth=0.6)
    ax.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(len(names)), names)
    for ruler in (ax.xaxis, ax.yaxis):
        ruler.set_ticks(np.arange(len(names) + 1) - 0.5, minor=True)
    ax.tick_params(which="both", length=0, labelsize="small" if len(names) > 12 else "medium")
    ax.grid(which="minor", color="#dde2e7")
    ax.set(xlim=ends, ylim=ends[::-1], xlabel="Effect", ylabel="Cause")
    for handle in draw.legend(ax).legend_handles:
        handle.set_sizes([45])  # type: ignore[union-attr]
    return ax


def _net_causes(pairs: pd.DataFrame, name: object) -> float:
    signs = np.sign(pairs["score"]) * (pairs["direction"] != "undecided")
    return signs[pairs["x"] == name].sum() - signs[pairs["y"] == name].sum()


def _cure_of(verdict: Verdict) -> "CureResult":
    cure = verdict.second_opinion.cure if verdict.method == "auto" else verdict.cure
    if cure is None:
        raise InputError(f"this figure is of CURE, which method {verdict.method} does not run")
    return cure


def _columns(verdict: Verdict) -> list[Column]:
    names, values = (verdict.x_name, verdict.y_name), verdict.points.to_numpy().T
    sides = zip(names, values, verdict.date_columns, verdict.labels, strict=True)
    return [Column(*side, is_nominal=bool(side[-1])) for side in sides]


def _label(ax: Axes, x: Column, y: Column) -> Axes:
    for side, column in zip("xy", (x, y), strict=True):
        if column.labels:
            draw.label_input(ax, Categories(column.name, column.labels), side)
        else:
            (draw.label_dates if column.is_dates else draw.label_numbers)(ax, column.name, side)
    return ax
