"""The search's time beside GPJax's, and its growth on long data.

Needs the `bench` extra. Times are wall-clock seconds, warm unless named otherwise.
"""

import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import jaxcure
from benchmarks.common import ResultCache, argument_parser, seconds
from benchmarks.published_kernels import read_series

Figures = dict[str, object]


def gpjax_fit(table: pd.DataFrame) -> tuple[Any, Any]:
    """The posterior and data of one fit of Lin + SE × Per + SE + WN, from the right period."""
    import gpjax
    import jax

    jax.config.update("jax_enable_x64", True)
    x, y = table[["x"]].to_numpy(), table[["y"]].to_numpy()
    data = gpjax.Dataset(jax.numpy.array(x - x.mean()), jax.numpy.array((y - y.mean()) / y.std()))
    k = gpjax.kernels
    kernel = k.Linear() + k.RBF(lengthscale=10.0) * k.Periodic(period=1.0) + k.RBF()
    prior = gpjax.gps.Prior(kernel=kernel, mean_function=gpjax.mean_functions.Zero())
    posterior, _ = gpjax.fit_scipy(
        model=prior * gpjax.likelihoods.Gaussian(),
        objective=lambda model, data: -gpjax.objectives.conjugate_mll(model, data),
        train_data=data,
        verbose=False,
    )
    return posterior, data


def search(name: str, data: Path) -> Figures:
    table = read_series(data)[name]
    explain = partial(jaxcure.explain, table["x"], table["y"])
    first = seconds(partial(explain, effort="quick")) - seconds(partial(explain, effort="quick"))
    figures: Figures = {"compilation": first, "search": seconds(explain)}
    if len(table) < 1000:
        figures["one GPJax fit"] = seconds(partial(gpjax_fit, table), warm_up=len(table) < 200)
    return figures


def timed_search(x: Any, y: Any, effort: str = "normal") -> Figures:
    """Compilation is included. CPU seconds, over all cores, bound the wait on a quiet machine."""
    start, cpu_start = time.perf_counter(), time.process_time()
    model = jaxcure.explain(x, y, effort=effort)
    components = model.components
    model.predict(x[-100:])
    return {
        "seconds": time.perf_counter() - start,
        "CPU seconds": time.process_time() - cpu_start,
        "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        "periods or inputs": [part.period or part.inputs for part in components if part.inputs],
    }


def long_file(name: str, data: Path) -> Figures:
    table = jaxcure.read_table(data / name)
    return timed_search(table.iloc[:, :-1], table.iloc[:, -1])


def simulated_series(rows: int, data: Path) -> Figures:
    x, rng = np.arange(float(rows)), np.random.default_rng(0)
    y = np.sin(2 * np.pi * x / 24) + np.sin(2 * np.pi * x / 3000) + rng.normal(0, 0.3, rows)
    return timed_search(x, y, "quick")


def approximation(data: Path) -> Figures:
    """Forecast RMSE after 2,000 days of births: exact, and as a long series is treated."""
    from jaxcure.gp.compiled.blocks import near_and_far
    from jaxcure.numerics.sizes import CONTEXT_ROWS

    table = jaxcure.read_table(data / "series/full/12-births.csv")
    past, future = table[:2000], table[2000:2365]
    kernel = "C + Matern12 + Per(period=fixed(7)) + Per(period=fixed(365.25)) + WN"
    best = jaxcure.explain(
        past["date"], past["y"], kernel=kernel, search=False, effort="quick"
    ).best
    # A tenth of the rows is the share that a series of 15,000 rows conditions on.
    contexts = {f"{n} rows": 2000 - near_and_far(n, 2000) for n in (2000, CONTEXT_ROWS, 200)}
    x_new = best.data.encode(future["date"])
    return {
        name: float(np.sqrt(np.mean((best.posterior.given(rows).mean(x_new) - future["y"]) ** 2)))
        for name, rows in contexts.items()
    }


CASES: dict[str, Callable[[Path], Figures]] = {
    "airline": partial(search, "01-airline"),
    "mauna": partial(search, "03-mauna"),
    "temperature": partial(search, "05-temperature"),
    "births": partial(long_file, "series/full/12-births.csv"),
    "yosemite": partial(long_file, "as-saved/yosemite_temps.csv"),
    "20000": partial(simulated_series, 20_000),
    "200000": partial(simulated_series, 200_000),
    "approximation": approximation,
    "concrete": partial(long_file, "regression/concrete_raw.csv"),
}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    arguments = parser.parse_args()
    cache = ResultCache("explain_speed", arguments.fresh)
    for name in arguments.cases:
        if name not in cache:
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh_process:
                cache[name] = fresh_process.submit(CASES[name], arguments.data).result()
        print(name, cache[name], flush=True)


if __name__ == "__main__":
    main()
