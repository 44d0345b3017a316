"""Figure 3 of the CURE paper: accuracy against decision rate on the Tübingen pairs up to id 86.

As in the paper, every method sees the same 200 rows of each pair. The table also has the rivals'
accuracy when they are given all rows.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import binom

from benchmarks.cause_accuracy import right, with_interval
from benchmarks.common import print_table
from benchmarks.papers.methods import LINES
from benchmarks.papers.stand_in import write_pair_set
from benchmarks.papers.study import QUICK_CURE, Study, conduct, study_parser
from jaxcure.causal.evaluation import compare, decision_curve
from jaxcure.data.pair_sets import LabelledPair, load_pair_set
from jaxcure.report.figures.canvas import GREY, band
from jaxcure.runs import Run

LAST_ID, ROWS = 86, 200
RATES = (0.2, 0.4, 0.6, 0.8)


def subsampled(pair: LabelledPair) -> LabelledPair:
    rows = np.sort(np.random.default_rng(pair.id).permutation(len(pair.x))[:ROWS])
    return pair._replace(x=pair.x[rows], y=pair.y[rows])


def cases_by_method(run: Run, pairs: list[LabelledPair]) -> dict[str, pd.DataFrame]:
    """CURE's confidence is the paper's ratio of spreads. That of the others is |score|."""
    cases = run.results.assign(source=run.results["id"].map({p.id: p.source for p in pairs}))
    cases["confidence"] = [
        result["evidence"][0]["details"]["confidence"]
        if result["method"] == "cure"
        else abs(result["score"])
        for result in (record.result for _, record in run.records())
    ]
    return dict(tuple(cases.groupby("method")))


def curve_of(cases: pd.DataFrame) -> pd.DataFrame:
    return decision_curve(cases["score"], cases["truth"], cases["weight"], cases["confidence"])


def chance_band(total_weight: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Decision rates, and the central 95% of a coin's accuracy on that weight of pairs."""
    trials = np.arange(1, np.ceil(total_weight) + 1)
    low, high = binom.interval(0.95, trials, 0.5)
    return trials / total_weight, low / trials, high / trials


def draw(methods: dict[str, pd.DataFrame]) -> Figure:
    figure = Figure((7.5, 4))
    ax = figure.add_subplot(xlim=(0, 100), ylim=(0, 102))
    rates, low, high = 100 * np.array(chance_band(methods["cure"]["weight"].sum()))
    band(ax, np.r_[0, rates], np.r_[0, low], np.r_[100, high], GREY, label="Chance, 95%")
    for method, style in LINES.items():
        curve = 100 * curve_of(methods[method])
        ax.plot(curve["decided"], curve["accuracy"], **style)
    ax.set(xlabel="Decision rate, % of weight", ylabel="Correct decisions, %")
    figure.legend(loc="outside right center")
    return figure


def summary(cases: pd.DataFrame, cure: pd.DataFrame) -> list[str]:
    curve = curve_of(cases)
    at_rates = curve["accuracy"].iloc[curve["decided"].searchsorted(RATES)]
    lead = compare(cure["score"], *(cases[key] for key in ("score", "truth", "weight", "source")))
    return [
        *(f"{100 * accuracy:.0f}" for accuracy in at_rates),
        with_interval(right(cases)),
        "" if cases is cure else "{:+.0f} ({:+.0f} to {:+.0f})".format(*np.multiply(lead, 100)),
    ]


def reproduce(study: Study) -> None:
    def judged(name: str, folder: Path, changes: dict) -> dict[str, pd.DataFrame]:
        source = {"data.benchmark": folder, "data.limit": len(pairs)}
        return cases_by_method(study.run("tuebingen", name, source | changes), pairs)

    public, sample = study.data / "pairs/tuebingen", study.folder / "sample"
    pairs = [pair for pair in load_pair_set(public) if pair.id <= LAST_ID]
    write_pair_set(sample, [subsampled(pair) for pair in pairs])
    methods = judged("200-rows", sample, QUICK_CURE if study.quick else {})
    whole = judged("all-rows", public, {"sweep.method": [m for m in LINES if m != "cure"]})
    study.save(draw(methods), "cure-figure-3")

    cure = methods["cure"]
    on_all_rows = {method: with_interval(right(cases)) for method, cases in whole.items()}
    rows = [
        [style["label"], *summary(methods[method], cure), on_all_rows.get(method, "")]
        for method, style in LINES.items()
    ]
    by_score = cure.assign(confidence=cure["score"].abs())
    rows.insert(1, ["CURE, ranked by its score", *summary(by_score, by_score), ""])
    print(f"{len(pairs)} pairs, of total weight {cure['weight'].sum():.1f}")
    rates = [f"{rate:.0%}" for rate in (*RATES, 1)]
    print_table(["Right, %, at decision rate", *rates, "CURE's lead", "100%, all rows"], rows)


if __name__ == "__main__":
    conduct("decision-rate", reproduce, study_parser(__doc__, needs_data=True))
