"""Screening every pair of numeric columns in a table."""

from itertools import combinations
from typing import Any

import pandas as pd

from jaxcure.causal.api import rows_needed, settings_for
from jaxcure.causal.judge import judge, share
from jaxcure.causal.methods.registry import Scorer, name_of
from jaxcure.causal.pair import check_seed, pair_of
from jaxcure.causal.relation import observations_of
from jaxcure.causal.study import Column, Study
from jaxcure.data.arrays import to_frame
from jaxcure.data.choosing.select import select_numeric
from jaxcure.errors import InputError
from jaxcure.numerics.blas import one_blas_thread
from jaxcure.progress import Progress, silent

MOST_COLUMNS = 200
_FROM_VERDICT = ("direction", "score", "probability", "reason")
_COLUMNS = ("x", "y", *_FROM_VERDICT, "strength", "p_value", "q_value", "rows_used")


def cause_all_pairs(
    table: Any,
    method: str | Scorer = "auto",
    seed: int = 0,
    *,
    false_discovery_rate: float = 0.05,
    preset: str | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> pd.DataFrame:
    """One row for each pair of numeric columns, the surest verdict first.

    Only pairs whose dependence survives the Benjamini-Hochberg procedure are judged. The others
    are "undecided" with a score of 0. Each pair uses the rows that are complete in its two columns.
    """
    chosen = settings_for(method, preset, settings)
    check_seed(seed)
    if not 0 < false_discovery_rate <= 1:
        raise InputError(f"false_discovery_rate must lie in (0, 1], not {false_discovery_rate}")
    numeric, _ = select_numeric(to_frame(table))
    if numeric.shape[1] > MOST_COLUMNS:
        raise InputError(
            f"there are {numeric.shape[1]} numeric columns; at most {MOST_COLUMNS} fit"
        )

    columns = {name: Column.of(column) for name, column in numeric.items()}
    names, rows = list(combinations(numeric, 2)), []
    with one_blas_thread():
        for x, y in names:
            rows.append(_screen(columns[x], columns[y], seed))
            progress(0.1 * len(rows) / len(names), "testing dependence")
    from scipy.stats import false_discovery_control  # slow to load, and one pair needs none

    q_values = false_discovery_control([row["p_value"] for row in rows])
    for row, q_value in zip(rows, q_values, strict=True):
        row.update(q_value=q_value, probability=0.5 if method == "auto" else None)

    found = [row for row in rows if row["tested"] and row["q_value"] <= false_discovery_rate]
    pairs = (
        pair_of(Study(columns[r["x"]], columns[r["y"]]), seed, rows_needed(chosen)) for r in found
    )
    verdicts = judge(pairs, len(found), method, chosen, share(progress, 1, 9, 10))
    for row, verdict in zip(found, verdicts, strict=True):
        row.update({name: getattr(verdict, name) for name in _FROM_VERDICT})
    progress(1.0, "done")
    rows.sort(key=lambda row: (row["direction"] == "undecided", -abs(row["score"]), row["p_value"]))
    ranking = pd.DataFrame(rows, columns=_COLUMNS)
    ranking.attrs = {"method": name_of(method), "seed": seed}
    return ranking


def _screen(x: Column, y: Column, seed: int) -> dict[str, Any]:
    """A pair's row as it stands if it is not judged."""
    row = {"x": x.name, "y": y.name, "direction": "undecided", "score": 0.0}
    row["rows_used"] = int(Study(x, y).complete_rows().sum())
    try:
        seen = observations_of(pair_of(Study(x, y), seed).study)
        test = seen.test
    except InputError as error:  # gaps can leave one pair too short or constant
        reason = f"Not tested: {error}."
        return row | {"tested": False, "reason": reason, "strength": 0.0, "p_value": 1.0}
    reason = "The columns look independent, allowing for the number of pairs tested"
    reason += " and for rows that form a series." if seen.order == "series" else "."
    return row | {
        "tested": True,
        "reason": reason,
        "strength": test.strength,
        "p_value": test.p_value,
    }
