"""Figures 4 and 5 of the CURE paper: accuracy over its 96 simulation settings."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.common import print_table
from benchmarks.papers.methods import LINES
from benchmarks.papers.study import QUICK_CURE, Study, conduct, study_parser
from jaxcure.causal.settings import Settings
from jaxcure.data.simulate_paper import CAUSES
from jaxcure.report.figures.canvas import baseline

RIVALS = ["auto", "igci", "anm", "gpi"]
RIVAL_REPEATS = 20
FIGURES = {"cure-figure-4": (2.0, "cubic"), "cure-figure-5": (0.0, "linear")}
NOISES = [*CAUSES[1:], "non-additive"]
_SHORT = {"settings.sweeps": Settings().sweeps, "settings.draws": Settings().draws}


def judged(study: Study) -> pd.DataFrame:
    """A row for each method and data set. `right` is in per cent, and a tie counts one half."""
    repeats, options = "data.simulation.repeats", study.options
    cure = {repeats: options.repeats} | (_SHORT if options.short else {})
    rivals = {repeats: RIVAL_REPEATS, "sweep.method": RIVALS}
    if study.quick:  # the first 12 settings are the top row of Figure 4
        few = {repeats: 1, "data.limit": 12, "data.simulation.rows": 120}
        cure, rivals = few | QUICK_CURE, rivals | few
    runs = {"cure-short" if options.short else "cure": cure, "rivals": rivals}
    tables = [study.run("paper-simulation", *run).results for run in runs.items()]
    cases = pd.concat(tables, ignore_index=True)
    return cases.assign(
        right=50 * (1 + np.sign(cases["score"])),
        noise=cases["noise"].where(cases["frequency"].isna(), "non-additive"),
        step=cases["frequency"].fillna(cases["level"]).astype(float),
    )


def draw_panel(ax: Axes, cases: pd.DataFrame) -> None:
    """Methods stand a little apart, since many are at 100% together."""
    shares = cases.pivot_table("right", "step", "method", sort=False)
    places = np.arange(len(shares))
    baseline(ax, 50)
    for method, shift in zip(["cure", *RIVALS], [0, -0.12, -0.06, 0.06, 0.12], strict=True):
        ax.plot(places + shift, shares[method], marker="o", markersize=3.5, **LINES[method])
    ax.set_xticks(places, [f"{step:g}" for step in shares.index])
    ax.set(ylim=(-5, 105), yticks=[0, 50, 100])


def draw(cases: pd.DataFrame) -> Figure:
    figure = Figure((8.5, 6.3))
    axes = figure.subplots(len(CAUSES), len(NOISES), sharex="col", sharey=True)
    for (cause, noise), own in cases.groupby(["cause", "noise"]):
        draw_panel(axes[CAUSES.index(cause), NOISES.index(noise)], own)
    for ax, cause in zip(axes[:, 0], CAUSES, strict=True):
        ax.set_ylabel(f"{_titled(cause)} x")
    for top, bottom, noise in zip(axes[0], axes[-1], NOISES, strict=True):
        top.set_title(f"{_titled(noise)} noise")
        bottom.set_xlabel("Frequency ν" if noise == "non-additive" else "Noise sd over f's sd")
    figure.supylabel("Correct decisions, %", fontsize="medium")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure


def summary(cases: pd.DataFrame, title: str) -> None:
    """By cause: the accuracy under additive noise, then under non-additive noise."""
    keys = ["method", "cause", cases["noise"] == "non-additive"]
    shares = cases.groupby(keys)["right"].mean().map("{:.0f}".format)
    overall = cases.groupby("method")["right"].mean().map("{:.0f}".format)
    causes = cases["cause"].unique()
    rows = [
        [LINES[method]["label"], *(" / ".join(shares[method, c]) for c in causes), overall[method]]
        for method in ["cure", *RIVALS]
    ]
    print_table([title, *map(_titled, causes), "All"], rows)


def reproduce(study: Study) -> None:
    cases = judged(study)
    for name, (cubic, shape) in FIGURES.items():
        if len(own := cases[cases["cubic"] == cubic]):
            study.save(draw(own), name)
            summary(own, f"Right, %, {shape} f: additive / non-additive")


def _titled(name: str) -> str:
    return name.capitalize().replace("gauss", "Gauss")


if __name__ == "__main__":
    parser = study_parser(__doc__)
    parser.add_argument("--repeats", type=int, default=10, help="CURE's data sets a setting")
    parser.add_argument("--short", action="store_true", help="3,000 sweeps instead of 15,000")
    conduct("simulations", reproduce, parser)
