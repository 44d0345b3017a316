"""The fixed samples, who runs on each, and how the answers are marked."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.cause_accuracy import load
from benchmarks.known_answers import additive
from benchmarks.side_by_side.contenders import Case
from jaxcure.causal.evaluation import accuracy

_MOST_ROWS = 300
_MONTHLY_SERIES = 30


class Sample(NamedTuple):
    cases: list[Case]
    mark: Callable[[list[Any]], str]


class Contest(NamedTuple):
    draw: Callable[[Path], Sample]
    measure: str
    contenders: tuple[str, ...]


def tuebingen(data: Path) -> Sample:
    """Each pair is thinned and turned at random, so that no tool gains by a favourite side."""
    pairs, rng = load(data, "tuebingen"), np.random.default_rng(0)
    cases, truth = [], []
    for pair in pairs:
        rows, turn = np.sort(rng.permutation(len(pair.x))[:_MOST_ROWS]), rng.choice([1, -1])
        x, y = (pair.x[rows].tolist(), pair.y[rows].tolist())[::turn]
        cases.append({"x": x, "y": y})
        truth.append(turn * pair.truth)
    weights = [pair.weight for pair in pairs]
    return Sample(cases, lambda scores: f"{100 * accuracy(scores, truth, weights).value:.0f}")


def one_pair(data: Path) -> Sample:
    x, y = additive(np.random.default_rng(0), 500)
    return Sample([{"x": x.tolist(), "y": y.tolist()}], lambda s: "yes" if s[0] > 0 else "no")


def extrapolation(name: str, data: Path) -> Sample:
    from benchmarks.published_kernels import read_series

    table = read_series(data)[name]
    past, future = (table[table["extrap_test"] == flag] for flag in (0, 1))
    case = {"x": past["x"].tolist(), "y": past["y"].tolist(), "x_new": future["x"].tolist()}
    return Sample([case], lambda means: f"{np.sqrt(np.mean((means[0] - future['y']) ** 2)):.3g}")


def m3_monthly(data: Path) -> Sample:
    from benchmarks.forecasts.cases import scores
    from benchmarks.forecasts.panels import cases_of

    series = cases_of("M3_monthly", sample=_MONTHLY_SERIES)

    def mark(forecasts: list[Any]) -> str:
        found = scores(series, list(map(np.array, forecasts)))
        return f"{found['MASE']:.3f}, {found['95% coverage']:.0%}"

    cases = [{"y": c.past["y"].tolist(), "x_new": [0] * len(c.future)} for c in series]
    return Sample(cases, mark)


def concrete(data: Path) -> Sample:
    table = np.loadtxt(data / "regression/concrete_raw.csv", delimiter=",", skiprows=1)
    past, new = np.split(np.random.default_rng(0).permutation(table), [int(0.7 * len(table))])
    case = {"x": past[:, :-1].tolist(), "y": past[:, -1].tolist(), "x_new": new[:, :-1].tolist()}
    return Sample([case], lambda means: f"{np.sqrt(np.mean((means[0] - new[:, -1]) ** 2)):.3g}")


_OURS = ("jaxcure auto", "jaxcure anm", "jaxcure lingam")
_SEARCHES = ("jaxcure search", "GPJax, one kernel", "GPy-ABCD")
CONTESTS = {
    "pairs": Contest(tuebingen, "Right, %", (*_OURS, "causal-learn ANM", "lingam DirectLiNGAM")),
    "one-pair": Contest(
        one_pair,
        "Right",
        ("jaxcure auto", "jaxcure anm", "causal-learn ANM", "jaxcure pnl", "causal-learn PNL"),
    ),
    "airline": Contest(partial(extrapolation, "01-airline"), "RMSE", _SEARCHES),
    "radio": Contest(partial(extrapolation, "08-radio"), "RMSE", _SEARCHES),
    "m3": Contest(
        m3_monthly,
        "MASE, coverage",
        (
            "jaxcure forecast",
            "statsforecast AutoETS",
            "statsforecast AutoARIMA",
            "Chronos-2",
            "Prophet",
        ),
    ),
    "concrete": Contest(concrete, "RMSE", ("jaxcure table", "EBM")),
}
