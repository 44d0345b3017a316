"""The BIC that the paper's preset reaches on the 13 series, less the published."""

import time
from functools import partial

import pandas as pd

import jaxcure
from benchmarks.common import ResultCache, argument_parser, print_table
from benchmarks.published_kernels import VARIANTS, read_fits, read_series
from jaxcure.numerics.cache import enable_compilation_cache

ALLOWANCE = 1.0
RUNS = [("normal", 0), ("normal", 1), ("normal", 2), ("deep", 0)]


def search(table: pd.DataFrame, variant: str, effort: str, seed: int) -> list[float]:
    start = time.process_time()
    options = {"preset": "paper", "variant": variant, "effort": effort, "seed": seed}
    return [jaxcure.explain(table["x"], table["y"], **options).bic, time.process_time() - start]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--variant", choices=list(VARIANTS), default="interpretability")
    arguments = parser.parse_args()
    enable_compilation_cache()
    cache, fits = ResultCache("search_quality", arguments.fresh), read_fits(arguments.data)
    series, variant, columns = read_series(arguments.data), arguments.variant, []
    published = [fits[f"{name}/{VARIANTS[variant]}"]["bic"] for name in series]
    for run in RUNS:
        found = [
            cache.fetch(f"{name} {variant} {run}", partial(search, table, variant, *run))
            for name, table in series.items()
        ]
        gaps = [bic - target for (bic, _), target in zip(found, published, strict=True)]
        totals = sum(gap <= ALLOWANCE for gap in gaps), round(sum(own[1] for own in found))
        columns.append([*(f"{gap:+.1f}" for gap in gaps), *totals])
    first = [*series, "Reached", "CPU seconds"], [*(f"{bic:.1f}" for bic in published), "", ""]
    header = ["Series", "Published", *(f"{effort}, seed {seed}" for effort, seed in RUNS)]
    print_table(header, [list(row) for row in zip(*first, *columns, strict=True)])


if __name__ == "__main__":
    main()
