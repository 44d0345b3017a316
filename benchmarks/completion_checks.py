"""Of `complete`: pooled slopes, planted mistakes, and time on long tables."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

import jaxcure
from benchmarks.common import ResultCache, argument_parser, print_table
from benchmarks.completion import cases_of
from benchmarks.processes import peak_megabytes

_DRAWS = 10


def slope_is_covered(seed: int) -> bool:
    """By Rubin's rules. Gaps in x depend on y, and gaps in y on a third column."""
    rng = np.random.default_rng(seed)
    other = rng.normal(size=300)
    x = 0.6 * other + rng.normal(size=300)
    y = 0.7 * x + rng.normal(size=300)
    is_gap = rng.random((2, 300)) < 0.5 * stats.norm.cdf([y, other])
    table = pd.DataFrame({"x": x, "y": y, "other": other}).mask(np.c_[is_gap.T, [False] * 300])
    fits = [
        stats.linregress(each["x"], each["y"]) for each in jaxcure.complete(table).sample(_DRAWS)
    ]
    within, between = (
        np.mean([f.stderr**2 for f in fits]),
        (1 + 1 / _DRAWS) * np.var([f.slope for f in fits], ddof=1),
    )
    reach = (
        stats.t.ppf(0.975, (_DRAWS - 1) * (1 + within / between) ** 2) * (within + between) ** 0.5
    )
    return bool(abs(np.mean([f.slope for f in fits]) - 0.7) < reach)


def planted(make: Callable) -> list[int]:
    """Tenfold errors in 1% of the cells of columns with an R² over 0.8."""
    table, rng = make().truth[:600], np.random.default_rng(0)
    explained = jaxcure.complete(table).columns["explained"]
    columns = [
        c for c in table.select_dtypes("number") if explained[c] > 0.8 and (table[c] > 0).all()
    ]
    rows = rng.permutation(len(table))[: len(columns) * (len(table) // 100)]
    cells, table = (
        set(zip(rows, np.resize(columns, len(rows)), strict=True)),
        table.astype(dict.fromkeys(columns, float)),
    )
    for cell in sorted(cells):
        table.at[cell] *= rng.choice([10, 0.1])
    listed = set(
        jaxcure.complete(table).surprises[["row", "column"]].itertuples(index=False, name=None)
    )
    return [len(cells), len(cells & listed), len(listed - cells), int(table.count().sum())]


def long_table(rows: int) -> list[float]:
    """CPU seconds for 30 columns with 15% hidden, and the process's peak megabytes."""
    rng = np.random.default_rng(0)
    x = np.tanh(rng.normal(size=(rows, 5)) @ rng.normal(0, 0.5, (5, 30))) + rng.normal(
        0, 0.2, (rows, 30)
    )
    start = time.process_time()
    jaxcure.complete(np.where(rng.random(x.shape) < 0.15, np.nan, x)).table  # noqa: B018
    return [time.process_time() - start, peak_megabytes()]


def main() -> None:
    arguments = argument_parser(__doc__).parse_args()
    cache = ResultCache("completion-checks", arguments.fresh)
    covered = [cache.fetch(f"slope/{seed}", partial(slope_is_covered, seed)) for seed in range(100)]
    print(f"The 95% interval of a pooled slope holds it in {sum(covered)} of {len(covered)} tables")
    counts = [
        cache.fetch(f"planted/{name}", partial(planted, make))
        for name, make in cases_of("unseen", arguments.data)
    ]
    print_table(["Planted", "Listed", "Others listed", "Cells"], [np.sum(counts, axis=0).tolist()])
    rows = [
        [n, *np.round(cache.fetch(f"long/{n}", partial(long_table, n)))] for n in (25_000, 100_000)
    ]
    print_table(["Rows", "CPU s", "Peak MB"], rows)


if __name__ == "__main__":
    main()
