"""The talk's standardised RMSE over 13 series, for extrapolation and interpolation.

Searches have up to ten rounds, as published. The default language extrapolates at quick effort.
The point forecast is the median. Published errors are shown too, if the data folder has them.
"""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import gmean

from benchmarks.common import print_table
from benchmarks.papers.study import Study, conduct, study_parser
from jaxcure.report.figures.canvas import BLUE, GREY, INK, ORANGE

TASKS = {"extrap": "Extrapolation", "interp": "Interpolation"}
DEFAULT, BASELINE = "default", "ABCD-acc"
COUNTERPARTS = {
    "paper": "ABCD-int",
    "spectral-mixture": "SP",
    "trend-cyclical-irregular": "TCI",
    "multiple-kernel": "MKL",
    "changepoints": "CP",
    "smoothing": "SE",
    "linear": "Lin",
}
"""For each language, the published method that searches the same kernels."""


def errors_of(study: Study, task: str, name: str, changes: dict[str, Any]) -> pd.DataFrame:
    """RMSE, with a row for each series and a column for each language."""
    data = {"data.files": study.data / "series/*.csv", "data.holdout": f"{task}_test"}
    points = study.run("papers/series", f"{task}-{name}", data | changes).forecasts
    series = points["item"].str.extract(r"([^/]*)\.csv$", expand=False)
    squares = (points["median"] - points["actual"]) ** 2
    means = squares.groupby([series, points["language"]]).mean().unstack()
    return np.sqrt(means[points["language"].unique()])


def published(study: Study, task: str) -> pd.DataFrame | None:
    path = study.data / f"series/reference/{task}_rmse_raw.csv"
    return pd.read_csv(path, index_col=0) if path.exists() else None


def standardised(errors: pd.DataFrame) -> pd.DataFrame:
    """Each error over the smallest on its series."""
    return errors.div(errors.min(axis=1), axis=0)


def draw_boxes(ax: Axes, ratios: pd.DataFrame, title: str) -> None:
    places = np.arange(ratios.shape[1])
    for place, (name, own) in zip(places, ratios.items(), strict=True):
        colour = ORANGE if name == DEFAULT else GREY if "published" in name else BLUE
        low, middle, high = own.quantile([0.25, 0.5, 0.75])
        ax.barh(place, high - low, 0.66, low, color=colour, alpha=0.3)
        ax.vlines(middle, place - 0.33, place + 0.33, INK, linewidth=1.6, zorder=3)
        ax.plot(own, [place] * len(own), "o", color=colour, markersize=3)
    ax.set(title=title, xscale="log", xlabel="RMSE over the best on each series")
    ax.set_xlim(left=0.93)
    ticks = [tick for tick in (1, 2, 3, 5, 10, 20, 50) if tick <= max(2, ratios.max(axis=None))]
    ax.set_xticks(ticks, list(map(str, ticks)))
    ax.minorticks_off()
    ax.set(yticks=places, yticklabels=list(ratios), ylim=(len(places) - 0.5, -0.5))


def draw(ratios: dict[str, pd.DataFrame]) -> Figure:
    figure = Figure((9, 3.9))
    for ax, (task, title) in zip(figure.subplots(1, 2, sharey=True), TASKS.items(), strict=True):
        draw_boxes(ax, ratios[task], title)
    return figure


def print_by_task(table: pd.DataFrame, title: str) -> None:
    rows = table.map("{:.2f}".format).reset_index().to_numpy().tolist()
    print_table([title, *TASKS.values()], rows)


def print_by_series(ours: dict[str, pd.Series], theirs: dict[str, pd.DataFrame]) -> None:
    ratios = pd.DataFrame({task: ours[task] / theirs[task][BASELINE] for task in TASKS}).dropna()
    ratios.loc["Geometric mean"] = gmean(ratios)
    print_by_task(ratios, f"RMSE over {BASELINE}'s: {DEFAULT}")


def print_by_language(ours: dict[str, pd.DataFrame], theirs: dict[str, pd.DataFrame]) -> None:
    def mean_ratio(errors: pd.DataFrame, name: str | None, task: str) -> str:
        if name not in errors:
            return ""
        return f"{gmean((errors[name] / theirs[task][BASELINE]).dropna()):.2f}"

    rows = [
        [name]
        + [mean_ratio(ours[task], name, task) for task in TASKS]
        + [mean_ratio(theirs[task], COUNTERPARTS.get(name), task) for task in TASKS]
        for name in ours["extrap"]
    ]
    titles = [*TASKS.values(), *(f"{title}, published" for title in TASKS.values())]
    print_table([f"Geometric mean of RMSE over {BASELINE}'s", *titles], rows)


def reproduce(study: Study) -> None:
    efforts = {"extrap": "quick", "interp": "quick" if study.quick else "normal"}
    rivals: dict[str, Any] = {}
    if study.quick:
        rivals = {"sweep.language": ["smoothing", "linear"], "settings.effort": "quick"}
    theirs = {task: table for task in TASKS if (table := published(study, task)) is not None}
    is_published = len(theirs) == len(TASKS)

    best = {}
    for task, effort in efforts.items():
        default = {"sweep.language": [DEFAULT], "settings.effort": effort}
        best[task] = errors_of(study, task, DEFAULT, default)[DEFAULT]
    if is_published:
        print_by_series(best, theirs)
    ours, ratios = {}, {}
    for task in TASKS:
        ours[task] = errors_of(study, task, "languages", rivals)
        ours[task].insert(0, DEFAULT, best[task])
        shown = ours[task]
        if is_published:
            shown = shown.join(theirs[task].filter(like="ABCD").add_suffix(", published"))
        ratios[task] = standardised(shown)
    if is_published:
        print_by_language(ours, theirs)
    study.save(draw(ratios), "talk-rmse")
    medians = pd.DataFrame({task: ratios[task].median() for task in TASKS})
    print_by_task(medians, "Median standardised RMSE")


if __name__ == "__main__":
    conduct("series-rmse", reproduce, study_parser(__doc__, needs_data=True))
