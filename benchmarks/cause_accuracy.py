"""Weighted accuracy of each method on the cause-effect benchmarks, beside published scores.

Every method is forced to choose by the sign of its score. A second table shows how often the
default verdict answers, how often it is then right, and whether its probability is honest.
"""

from pathlib import Path

import numpy as np
import pandas as pd

import jaxcure
from benchmarks.common import ResultCache, argument_parser, print_table
from jaxcure.causal import METHODS
from jaxcure.causal.evaluation import Estimate, accuracy, auroc
from jaxcure.data.pair_sets import LabelledPair, load_pair_set

REAL = ("tuebingen", "field")
SIMULATED = ("SIM", "SIM-c", "SIM-ln", "SIM-G", "AN", "AN-s", "LS", "LS-s", "MN-U")
HONESTY = ("Right", "Stated", "AUROC", "Decided", "Right if decided", "Stated if decided")


def place_of(data: Path, name: str) -> Path:
    return data / "pairs" / (name if name in REAL else f"{name}.zip")


def load(data: Path, name: str) -> list[LabelledPair]:
    return load_pair_set(place_of(data, name))


def judged(
    cache: ResultCache, name: str, pairs: list[LabelledPair], method: str, seed: int = 0
) -> pd.DataFrame:
    """A row for each pair: its label, and the verdict."""

    def compute() -> list[dict]:
        verdicts = jaxcure.cause_many([(pair.x, pair.y) for pair in pairs], method, seed)
        return [verdict.to_dict() for verdict in verdicts]

    verdicts = pd.DataFrame(cache.fetch(f"{name} {len(pairs)} {method} {seed}", compute))
    return pd.DataFrame(pairs)[["id", "truth", "weight", "source"]].join(verdicts)


def right(cases: pd.DataFrame) -> Estimate:
    return accuracy(cases["score"], cases["truth"], cases["weight"], cases["source"])


def with_interval(estimate: Estimate) -> str:
    return "{:.1f} ({:.0f}-{:.0f})".format(*np.multiply(estimate, 100))


def honesty(cases: pd.DataFrame) -> list[str]:
    decided = cases[cases["direction"] != "undecided"]

    def mean(part: pd.DataFrame, stated: pd.Series) -> str:
        return f"{100 * np.average(stated, weights=part['weight']):.1f}"

    return [
        with_interval(right(cases)),
        mean(cases, 0.5 + (cases["probability"] - 0.5).abs()),
        f"{auroc(cases['score'], cases['truth'], cases['weight']):.3f}",
        f"{100 * decided['weight'].sum() / cases['weight'].sum():.0f}",
        with_interval(right(decided)),
        mean(decided, decided["confidence"]),
    ]


def published(data: Path, sets: list[str]) -> list[list[str]]:
    path = data / "pairs" / "published_scores.csv"
    if not path.exists():
        return []
    scores = pd.read_csv(path).dropna()
    scores["suite"] = scores["suite"].str.lower().str.replace("-", "")
    rows = []
    for method, own in scores.groupby("method"):
        suites = (own[own["suite"] == name.lower().replace("-", "")] for name in sets)
        shares = [
            accuracy(np.sign(s["score_toward_truth"]), np.ones(len(s)), s["weight"])
            if len(s)
            else None
            for s in suites
        ]
        rows.append(
            [f"{method} (published)", *(f"{100 * s.value:.0f}" if s else "" for s in shares)]
        )
    return rows


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--methods", nargs="+", default=METHODS, choices=METHODS)
    parser.add_argument(
        "--sets", nargs="+", choices=REAL + SIMULATED, help="by default, all present"
    )
    options = parser.parse_args()
    present = [name for name in REAL + SIMULATED if place_of(options.data, name).exists()]
    sets = {name: load(options.data, name) for name in options.sets or present or REAL}

    rows, honest = [], []
    for method in options.methods:
        cache = ResultCache(f"cause-accuracy-{method}", options.fresh)
        unseen = [name for name in sets if (method, name) != ("auto", "field")]  # it trained there
        results = {name: judged(cache, name, sets[name], method) for name in unseen}
        shares = {name: f"{100 * right(cases).value:.0f}" for name, cases in results.items()}
        rows.append([method, *(shares.get(name, "") for name in sets)])
        if method == "auto":
            honest = [[name, *honesty(cases)] for name, cases in results.items()]
    print_table(["Method", *sets], rows + published(options.data, list(sets)))
    if honest:
        print_table(["Set", *HONESTY], honest)


if __name__ == "__main__":
    main()
