"""The default verdict on the real pairs that trained it, each judged without its own source.

Run `python -m benchmarks.fit_auto` first: it leaves each fold's classifiers in benchmarks/out/.
"""

import numpy as np
import pandas as pd

from benchmarks.common import OUT, argument_parser, print_table
from benchmarks.training_pairs import real_pairs
from jaxcure.causal import auto
from jaxcure.causal.checks import Findings
from jaxcure.causal.evaluation import accuracy
from jaxcure.causal.methods.learned.classifiers import Classifiers
from jaxcure.causal.pair import prepare
from jaxcure.causal.verdict import NEITHER_IS_NAMED
from jaxcure.data.pair_sets import LabelledPair

FOLDS = 5
FOLDS_FOLDER = OUT / "verdict-folds"


def folds_of(pairs: list[LabelledPair]) -> np.ndarray:
    return pd.factorize(np.array([pair.source for pair in pairs]))[0] % FOLDS


def cross_validated(pairs: list[LabelledPair]) -> pd.DataFrame:
    models = [Classifiers(dict(np.load(FOLDS_FOLDER / f"{fold}.npz"))) for fold in range(FOLDS)]
    rows = []
    for pair, fold in zip(pairs, folds_of(pairs), strict=True):
        findings = Findings(prepare(pair.x, pair.y))
        found = auto.combine(findings, models[fold])
        kind = "designed" if pair.designed else "natural" if pair.truth else "neither"
        stated = (1 - found.neither) * auto.probability(abs(found.log_odds))
        rows.append(
            {"kind": kind, "weight": pair.weight, "source": pair.source, "lag": findings.lag}
            | {"score": found.log_odds, "named": found.decided, "stated": stated}
            | {"right": pair.truth * found.log_odds > 0, "neither": found.neither}
            | {"dependent": findings.dependent is True}
        )
    return pd.DataFrame(rows)


def mean(cases: pd.DataFrame, column: str) -> str:
    return f"{100 * np.average(cases[column], weights=cases['weight']):.1f}" if len(cases) else ""


def with_interval(cases: pd.DataFrame) -> str:
    found = accuracy(cases["right"] - 0.5, np.ones(len(cases)), cases["weight"], cases["source"])
    return "{:.1f} ({:.0f}-{:.0f})".format(*np.multiply(found, 100))


def main() -> None:
    cases = cross_validated(real_pairs(argument_parser(__doc__).parse_args().data))
    cases.to_csv(OUT / "real-pairs.csv", index=False)
    groups = dict(list(cases.groupby("kind")))
    groups |= {"natural and neither": cases[cases["kind"] != "designed"], "all": cases}
    print_table(
        ["Pairs", "Count", "Right if forced", "Named", "Right if named", "Stated if named"],
        [
            [
                *(kind, len(own), mean(own[own["kind"] != "neither"], "right"), mean(own, "named")),
                *(with_interval(own[own["named"]]), mean(own[own["named"]], "stated")),
            ]
            for kind, own in groups.items()
        ],
    )
    named = cases[cases["named"]]
    bins = named.groupby(pd.cut(named["stated"], [0.5, 0.7, 0.8, 0.9, 1]))
    rows = [[span, len(own), mean(own, "stated"), mean(own, "right")] for span, own in bins]
    told = cases[cases["dependent"] & (cases["neither"] >= NEITHER_IS_NAMED)]
    told = told.assign(right=told["kind"] == "neither")
    rows.append(["neither", len(told), mean(told, "neither"), mean(told, "right")])
    led = cases[cases["lag"] != 0]
    rows.append(["a lead", len(led), mean(led, "stated"), mean(led, "right")])
    print_table(["Headline", "Count", "Stated", "True"], rows)


if __name__ == "__main__":
    main()
