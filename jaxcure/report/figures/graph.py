"""Figures of a table's links."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch
from scipy.sparse.csgraph import shortest_path

from jaxcure.causal.graph import edge_list
from jaxcure.causal.graph.sample import unpacked
from jaxcure.errors import InputError
from jaxcure.report.figures import canvas as draw
from jaxcure.report.figures.canvas import BLUE, GREY, INK, ORANGE
from jaxcure.report.figures.cause import scatter

MOST_NODES = 30
_COLOURS = {1: BLUE, -1: ORANGE, 0: INK}
_BOX = {"boxstyle": "round,pad=0.25", "facecolor": "#f4f6f8", "edgecolor": GREY, "linewidth": 0.7}


def plot_graph(pairs: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The direct links. A line is as thick as its link is sure, and dashed without a direction."""
    ax, edges = draw.canvas(ax), edge_list(pairs)
    ax.set_axis_off()
    names = list(pd.unique(edges[["source", "target"]].to_numpy().ravel())[:MOST_NODES])
    if not names:
        return ax
    edges = edges[edges["source"].isin(names) & edges["target"].isin(names)]
    is_linked = np.zeros((len(names),) * 2, bool)
    is_linked[edges["source"].map(names.index), edges["target"].map(names.index)] = True
    places = dict(zip(names, _places(is_linked), strict=True))
    size = (10 if len(names) <= 14 else 8.5) * (0.8 if draw.is_narrow(ax) else 1)
    style: dict = {"ha": "center", "va": "center", "fontsize": size, "bbox": _BOX}
    boxes = {
        name: ax.text(x, y, draw.literal(name, 13), **style) for name, (x, y) in places.items()
    }
    for box in boxes.values():
        box.set_zorder(1.5)  # drawn first, so that arrows can end at its edge
    for edge in edges.itertuples():
        ends = places[edge.source], places[edge.target]
        arrow = FancyArrowPatch(
            *ends,
            arrowstyle="-|>" if edge.directed else "-",
            patchA=boxes[edge.source].get_bbox_patch(),
            patchB=boxes[edge.target].get_bbox_patch(),
            mutation_scale=1.3 * size,
            linewidth=0.3 + 1.7 * edge.link_probability**3,
            linestyle="-" if edge.directed else "--",
            color=_COLOURS[edge.sign],
            zorder=2,
        )
        ax.add_artist(arrow)
        words = [f"lag {edge.lag}"] * bool(edge.lag)
        if edge.directed and pd.notna(edge.direction_probability) and len(edges) <= 40:
            words.append(f"{edge.direction_probability:.0%}")
        if words:
            paper = {"facecolor": "white", "edgecolor": "none", "pad": 0.6, "alpha": 0.9}
            small: dict = style | {"fontsize": 0.75 * size, "bbox": paper, "zorder": 3}
            x, y = np.mean(ends, axis=0)
            ax.text(x, y, ", ".join(words), **small)
    for colour, dash, name in (
        (BLUE, "-", "Rises"),
        (ORANGE, "-", "Falls"),
        (INK, "-", "Varies"),
        (GREY, "--", "Undirected"),
    ):
        ax.plot([], [], dash, color=colour, label=name)
    draw.legend(ax)
    ax.set(xlim=(-0.09, 1.09), ylim=(-0.06, 1.06))
    return ax


def plot_link(pairs: pd.DataFrame, number: int, ax: Axes | None = None) -> Axes:
    """A sample of the rows behind a direct link, counted from 0. The likelier cause runs across."""
    edge, columns = edge_list(pairs).iloc[number], unpacked(pairs)
    if not {edge["source"], edge["target"]} <= set(columns):
        raise InputError("this result holds no rows for that link")
    x, y = columns[edge["source"]], columns[edge["target"]]
    if lag := edge["lag"]:
        x, y = x.at(slice(-lag))._replace(name=f"{x.name}, lag {lag}"), y.at(slice(lag, None))
    ax, rows = draw.canvas(ax), x.known & y.known
    if rows.any():
        scatter(ax, x.at(rows), y.at(rows))
    return ax


def _places(is_linked: np.ndarray) -> np.ndarray:
    """In the unit square, as far apart as in the graph, by stress majorisation."""
    steps = shortest_path(is_linked, directed=False, unweighted=True)
    steps = np.where(np.isinf(steps), steps[np.isfinite(steps)].max() / 2 + 1.2, steps) ** 0.8
    weights = np.where(steps > 0, 1 / np.maximum(steps, 1) ** 2, 0)
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
    tries = np.random.default_rng(0).normal(size=(8, len(steps), 2))
    for _ in range(150):
        offsets = tries[:, :, None] - tries[:, None]
        distances = np.linalg.norm(offsets, axis=-1) + 1e-9
        tries = inverse @ (offsets * (weights * steps / distances)[..., None]).sum(axis=2)
    places = tries[(weights * (distances - steps) ** 2).sum(axis=(1, 2)).argmin()]
    places = places @ np.linalg.svd(places)[2].T  # the long side runs across
    return 0.5 + (places - (places.min(0) + places.max(0)) / 2) / np.maximum(np.ptp(places, 0), 1.5)
