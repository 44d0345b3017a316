"""The jobs, on simulated data. Each returns numbers that should not depend on the device."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import jaxcure
from benchmarks.features import series, table
from benchmarks.forecasts.scale import monthly_panel
from jaxcure.data.simulate import simulate_pair


class Job(NamedTuple):
    data: Callable[[], Any]
    run: Callable[[Any], Any]
    compared: str


def pairs(count: int) -> list[tuple[np.ndarray, np.ndarray]]:
    return [
        simulate_pair(np.random.default_rng(seed), 500, everyday=False) for seed in range(count)
    ]


def verdicts(count: int, method: str, **settings: Any) -> Job:
    def run(data: Any) -> list[float]:
        return [each.score for each in jaxcure.cause_many(data, method, **settings)]

    return Job(partial(pairs, count), run, "scores")


def search(data: Callable[[], pd.DataFrame], **options: Any) -> Job:
    def run(rows: pd.DataFrame) -> Any:
        x = rows.iloc[:, :-1].squeeze(axis=1)
        return jaxcure.explain(x, rows["y"], **options).predict(x[-50:])["mean"]

    return Job(data, run, "fitted values")


def searches(count: int, rows: int) -> Job:
    def run(data: list[pd.DataFrame]) -> list[float]:
        return [each.bic for each in jaxcure.explain_many([(d["time"], d["y"]) for d in data])]

    return Job(lambda: [series(rows + extra) for extra in range(count)], run, "BICs")


def forecasts(data: Callable[[], pd.DataFrame], **columns: str) -> Job:
    return Job(data, lambda rows: jaxcure.forecast(rows, 12, **columns)["median"], "medians")


def hourly_panel(count: int) -> pd.DataFrame:
    return pd.concat([series(900 + item).assign(item=item) for item in range(count)])


JOBS = {
    "cause": verdicts(1, "auto"),
    "cause-102": verdicts(102, "auto"),
    **{f"{method}-102": verdicts(102, method) for method in ("anm", "pnl", "gpi")},
    "cure": verdicts(1, "cure", preset="paper"),
    "cure-102": verdicts(102, "cure", preset="paper"),
    **{f"explain-{rows}": search(partial(series, rows)) for rows in (144, 545, 1200)},
    "explain-13": searches(13, 400),
    "table-500": search(partial(table, 500, 9)),
    "forecast": forecasts(partial(series, 144)),
    "monthly-10000": forecasts(partial(monthly_panel, 10_000), x="month", y="y", by="item"),
    "hourly-128": forecasts(partial(hourly_panel, 128), x="time", y="y", by="item"),
}


def timed(name: str) -> dict[str, list[float]]:
    job, seconds = JOBS[name], []
    data = job.data()
    for _ in ("first", "warm"):
        start = time.perf_counter()
        result = np.asarray(job.run(data), float)
        seconds.append(time.perf_counter() - start)
    return {"seconds": seconds, "result": result.tolist()}
