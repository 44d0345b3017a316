"""Extrapolation and interpolation on the 13 series, as RMSE over that of ABCD-accuracy."""

import numpy as np
import pandas as pd

import jaxcure
from benchmarks.common import ResultCache, argument_parser, print_table
from benchmarks.published_kernels import read_series
from jaxcure.numerics.cache import enable_compilation_cache

TASKS = {"extrap": "Extrapolation", "interp": "Interpolation"}


def held_out_rmse(table: pd.DataFrame, task: str, **options: str) -> float:
    is_test = table[f"{task}_test"] == 1
    model = jaxcure.explain(table["x"][~is_test], table["y"][~is_test], **options)
    errors = model.predict(table["x"][is_test])["median"] - table["y"][is_test]
    return float(np.sqrt(np.mean(errors**2)))


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--effort", default="normal")
    parser.add_argument("--languages", nargs="+", default=["default"])
    arguments = parser.parse_args()
    enable_compilation_cache()
    series, effort, rows = read_series(arguments.data), arguments.effort, []
    for language in arguments.languages:
        cache = ResultCache(f"series_forecasts-{language}-{effort}", arguments.fresh)
        rows.append([language])
        for task in TASKS:
            published = pd.read_csv(
                arguments.data / f"series/reference/{task}_rmse_raw.csv", index_col=0
            )
            for name, table in series.items():
                if f"{name}/{task}" not in cache:
                    cache[f"{name}/{task}"] = held_out_rmse(
                        table, task, effort=effort, language=language
                    )
            ratios = [cache[f"{name}/{task}"] / published["ABCD-acc"][name] for name in series]
            rows[-1].append(f"{np.exp(np.log(ratios).mean()):.3f}")
    print_table(["Language (geometric mean)", *TASKS.values()], rows)


if __name__ == "__main__":
    main()
