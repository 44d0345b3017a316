"""Filling hidden cells, beside iterated random forests (missForest) and MICE.

The error is the mean over columns of the RMSE over the range, of the share wrong for a category, or
of the MAE over the number of levels for an ordinal. `imputation` has the public data's own masks of
20%; the other groups hide 15% of cells at random.
"""

import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import BayesianRidge, LogisticRegression

import jaxcure
from benchmarks.common import ResultCache, argument_parser, print_table
from benchmarks.many_inputs import tables_of

_MOST_ROUNDS = 10


class Case(NamedTuple):
    truth: pd.DataFrame
    hidden: np.ndarray
    levels: dict[str, int]
    """Of each ordinal column."""

    @property
    def shown(self) -> pd.DataFrame:
        return self.truth.mask(self.hidden)


def public_case(folder: Path, name: str) -> Case:
    table, types = pd.read_csv(folder / f"{name}.csv.gz"), pd.read_csv(folder / f"{name}.types.csv")

    def mask(kind: str) -> np.ndarray:
        found, path = np.zeros(table.shape, bool), folder / f"{name}.{kind}.csv.gz"
        if path.exists():
            found[*(pd.read_csv(path)[["row", "col"]].to_numpy().T - 1)] = True
        return found

    types.index = table.columns
    table = table.mask(mask("truly_missing")).astype(
        dict.fromkeys(types.index[types["type"] == "cat"], "category")
    )
    return Case(table, mask("missing20"), types["nclass"][types["type"] == "ordinal"].to_dict())


def random_case(read: Callable[[], pd.DataFrame]) -> Case:
    table = read()
    is_class = [c for c in table if table[c].dtype.kind not in "fi" or table[c].nunique() == 2]
    table = table.astype(dict.fromkeys(is_class, "category"))
    return Case(table, np.random.default_rng(0).random(table.shape) < 0.15, {})


def cases_of(group: str, data: Path) -> Iterator[tuple[str, Callable[[], Case]]]:
    if group == "imputation":
        for name in ("adult", "breast", "spam", "wine"):
            yield name, partial(public_case, data / "imputation", name)
    else:
        yield from ((name, partial(random_case, read)) for name, _, read in tables_of(group, data))


def chained(
    table: pd.DataFrame, for_numbers: Callable[[], Any], for_classes: Callable[[], Any]
) -> pd.DataFrame:
    """Stekhoven and Bühlmann's (2012) rounds, which end when the change grows again."""
    gaps, numbers = table.isna(), list(table.select_dtypes("number"))
    filled = table.astype(dict.fromkeys(numbers, float))
    filled = filled.fillna(
        {c: table[c].mean() if c in numbers else table[c].mode()[0] for c in table}
    )
    last = np.full(2, np.inf)
    for _ in range(_MOST_ROUNDS):
        before = filled.copy()
        for column in gaps.sum().loc[lambda counts: counts > 0].sort_values().index:
            x = pd.get_dummies(filled.drop(columns=column), dtype=float)
            x, is_gap = ((x - x.mean()) / (x.std() + 1e-9)).to_numpy(), gaps[column].to_numpy()
            y = filled[column] if column in numbers else filled[column].cat.codes
            found = (
                (for_numbers if column in numbers else for_classes)()
                .fit(x[~is_gap], y[~is_gap])
                .predict(x[is_gap])
            )
            filled.loc[is_gap, column] = (
                found if column in numbers else table[column].cat.categories[found]
            )
        moved = (
            ((filled[numbers] - before[numbers]) ** 2).sum().sum(),
            (filled != before).drop(columns=numbers).sum().sum(),
        )
        if (moved >= last).all():
            return before
        last = np.array(moved)
    return filled


METHODS = {
    "jaxcure": jaxcure.complete,
    "forests": partial(
        chained,
        for_numbers=partial(RandomForestRegressor, max_features="sqrt", random_state=0),
        for_classes=partial(RandomForestClassifier, random_state=0),
    ),
    "MICE": partial(chained, for_numbers=BayesianRidge, for_classes=LogisticRegression),
}


def trial(
    make: Callable[[], Case], method: Callable[[pd.DataFrame], Any], rows: int
) -> list[float]:
    """The error, CPU seconds and, for jaxcure, the coverage and the share of surprises."""
    case = make()
    kept = np.sort(np.random.default_rng(0).permutation(len(case.truth))[:rows])
    case = case._replace(
        truth=case.truth.iloc[kept].reset_index(drop=True), hidden=case.hidden[kept]
    )
    start, found = time.process_time(), method(case.shown)
    seconds, filled, errors = time.process_time() - start, getattr(found, "table", found), []
    for (name, truth), hidden in zip(case.truth.items(), case.hidden.T, strict=True):
        actual, guess = (each[hidden & truth.notna()] for each in (truth, filled[name]))
        if truth.dtype == "category":
            errors.append(np.mean(actual.astype(object) != guess.astype(object)))
        elif name in case.levels:
            errors.append((actual - guess.round()).abs().mean() / case.levels[name])
        else:
            errors.append(np.sqrt(((actual - guess) ** 2).mean()) / np.ptp(truth.dropna()))
    if not hasattr(found, "cells"):
        return [float(np.nanmean(errors)), seconds, np.nan, np.nan]
    cells = found.cells.dropna(subset="lower")
    actual = pd.Series(
        [case.truth.at[r, c] for r, c in zip(cells["row"], cells["column"], strict=True)],
        cells.index,
    )
    is_inside = ((cells["lower"] <= actual) & (actual <= cells["upper"]))[actual.notna()]
    return [
        float(np.nanmean(errors)),
        seconds,
        float(is_inside.mean()),
        len(found.surprises) / case.shown.count().sum(),
    ]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("groups", nargs="+", choices=["imputation", "public", "tuning", "unseen"])
    parser.add_argument("--rows", type=int, default=1000, help="a longer table is sampled")
    parser.add_argument("--every", type=int, default=1, help="take only every so many tables")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    caches = {
        name: ResultCache(f"completion-{name}-{arguments.rows}", arguments.fresh)
        for name in METHODS
    }
    rows = {}
    for name, make in [each for g in arguments.groups for each in cases_of(g, arguments.data)][
        :: arguments.every
    ]:
        ours, forests, mice = (
            caches[who].fetch(name, partial(trial, make, how, arguments.rows))
            for who, how in METHODS.items()
        )
        rows[name] = [
            ours[0] / forests[0],
            ours[0] / mice[0],
            100 * ours[2],
            1000 * ours[3],
            ours[1],
            forests[1],
        ]
    table = pd.DataFrame(rows).T
    table.loc["all"] = [
        *np.exp(np.log(table[[0, 1]]).mean()),
        *table[[2, 3]].mean(),
        *table[[4, 5]].sum(),
    ]
    header = [
        "Table",
        "Error ÷ forests'",
        "÷ MICE's",
        "90% coverage",
        "Surprises in 1,000",
        "CPU s",
        "Forests' s",
    ]
    print_table(header, table.round(3).reset_index().to_numpy().tolist())


if __name__ == "__main__":
    main()
