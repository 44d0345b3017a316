"""How a forecast's CPU time and memory grow with the series, the rows and the drivers."""

from functools import partial

import numpy as np
import pandas as pd

import jaxcure
from benchmarks.common import argument_parser, print_table
from benchmarks.forecasts.cases import Case
from benchmarks.forecasts.methods import measure
from benchmarks.processes import cpu_seconds, peak_megabytes

_MONTHS = 60


def daily(rows: int, drivers: int) -> Case:
    rng, days = np.random.default_rng(0), np.arange(rows + 28)
    x = rng.normal(size=(len(days), drivers))
    calendar = 8 * np.sin(2 * np.pi * days / 7) + 10 * np.cos(2 * np.pi * days / 365.25)
    y = 200 + calendar + 5 * x[:, 0] + 2 * x[:, 1] ** 2 + rng.normal(0, 3, len(days))
    table = (
        pd.DataFrame(x)
        .add_prefix("driver ")
        .assign(date=pd.date_range(end="2025-01-01", periods=len(days)), y=y)
    )
    return Case(table[:rows], table[rows:], 7, "US")


def monthly_panel(count: int) -> pd.DataFrame:
    rng, months = np.random.default_rng(0), pd.date_range("2020-01-01", periods=_MONTHS, freq="MS")
    season = rng.uniform(0, 0.3, (count, 1)) * np.sin(2 * np.pi * np.arange(_MONTHS) / 12)
    y = 500 * np.exp(season + rng.normal(0, 0.03, (count, _MONTHS)).cumsum(axis=1))
    return pd.DataFrame(
        {"item": np.arange(count).repeat(_MONTHS), "month": np.tile(months, count), "y": y.ravel()}
    )


def panel(count: int) -> list[object]:
    table, start = monthly_panel(count), cpu_seconds()
    jaxcure.forecast(table, 12, x="month", y="y", by="item")
    return [f"{count:,}", f"{1e3 * (cpu_seconds() - start) / count:.2f}", round(peak_megabytes())]


def main() -> None:
    parser = argument_parser(__doc__, needs_data=False)
    parser.add_argument("part", choices=["series", "drivers"])
    parser.add_argument("--counts", nargs="+", type=int, default=[1000, 10_000, 100_000])
    options = parser.parse_args()
    if options.part == "series":
        panel(10)
        print_table(
            ["Series of 60 months", "CPU ms a series", "Peak MB"], list(map(panel, options.counts))
        )
        return
    rows = []
    for size in ((1200, 2), (5000, 2), (50_000, 2), (1200, 10), (1200, 30)):
        timed = map(partial(measure, cases=[daily(*size)]), ("jaxcure", "Prophet"))
        ours, theirs = (each["CPU ms a series"] / 1e3 for each in timed)
        rows.append([*size, f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.1f}"])
    print_table(["Days", "Drivers", "jaxcure, CPU s", "Prophet", "Ratio"], rows)


if __name__ == "__main__":
    main()
