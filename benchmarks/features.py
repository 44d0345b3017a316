"""The time of each feature through the command line, a config run and the library.

All but "warm" are whole processes, with an empty compilation cache ("first") or a filled one.
"warm" is a second library call, on data that is already read. Inputs are simulated once, into
benchmarks/out/features/. Finished figures are kept, so running again resumes.
"""

import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.common import OUT, ResultCache, argument_parser, print_table, seconds
from benchmarks.processes import finish
from jaxcure.data.simulate import simulate_pair

FOLDER = (OUT / "features").resolve()
DOORS = ("command", "config", "library")
WAYS = (*(f"{door}-first" for door in DOORS), *DOORS)

LIBRARY = """
import json, sys, time, jaxcure
from benchmarks.processes import peak_megabytes
from jaxcure.numerics.cache import enable_compilation_cache
enable_compilation_cache()
table, report = jaxcure.read_table(sys.argv[1]), sys.argv[2]
x, y = table.iloc[:, :-1].squeeze(axis=1), table.iloc[:, -1]
{call}
start, peak = time.perf_counter(), peak_megabytes()
{again}
print(json.dumps({{"warm": time.perf_counter() - start, "peak": peak}}))
"""


def pair(rows: int) -> pd.DataFrame:
    x, y = simulate_pair(np.random.default_rng(rows), rows, everyday=False)
    return pd.DataFrame({"x": x, "y": y})


def series(rows: int) -> pd.DataFrame:
    """Hourly readings with a daily cycle and a slow drift."""
    rng, hours = np.random.default_rng(rows), np.arange(rows)
    y = 20 + 3 * np.sin(hours * np.pi / 12) + rng.normal(0, 0.1, rows).cumsum()
    times = pd.date_range("1910", periods=rows, freq="h")
    return pd.DataFrame({"time": times, "y": y + rng.normal(size=rows)})


def table(rows: int, columns: int) -> pd.DataFrame:
    """The last column depends on the first three, and the rest on nothing."""
    x = np.random.default_rng(rows).uniform(0, 3, (rows, columns))
    x[:, -1] = x[:, 0] * x[:, 1] + np.sin(2 * x[:, 2]) + x[:, -1] / 3
    return pd.DataFrame(x, columns=[*(f"x{number}" for number in range(1, columns)), "y"])


class Feature(NamedTuple):
    """One job as a command, as a library call and, if there is one, as the keys of a config."""

    data: Callable[[], pd.DataFrame]
    command: str
    call: str
    config: str | None


def cause(rows: int, method: str = "auto") -> Feature:
    call, keys = f"jaxcure.cause(x, y, {method!r})", f"settings.method = {method!r}"
    return Feature(partial(pair, rows), f"cause --method {method}", call, keys)


def all_pairs(columns: int) -> Feature:
    call = "jaxcure.cause_all_pairs(table)"
    return Feature(
        partial(table, 1000, columns), "cause --all-pairs", call, "settings.all_pairs = true"
    )


def explain(data: Callable[[], pd.DataFrame], effort: str = "normal") -> Feature:
    call, keys = f"jaxcure.explain(x, y, effort={effort!r})", f"settings.effort = {effort!r}"
    return Feature(data, f"explain --effort {effort}", f"{call}.to_dict()", keys)


def forecast(rows: int, steps: int) -> Feature:
    call, keys = f"jaxcure.forecast(dict(x=x, y=y), {steps})", f"settings.horizon = {steps}"
    return Feature(partial(series, rows), f"forecast --horizon {steps}", call, keys)


def complete(rows: int) -> Feature:
    def data() -> pd.DataFrame:
        return table(rows, 8).mask(np.random.default_rng(0).random((rows, 8)) < 0.1)

    return Feature(data, "complete", "jaxcure.complete(table)", "settings.level = 0.9")


def with_report(feature: Feature) -> Feature:
    return feature._replace(
        command=f"{feature.command} --report {{report}}",
        call=f"jaxcure.write_report({feature.call.removesuffix('.to_dict()')}, report)",
        config=f"{feature.config}\nreports = true",
    )


FEATURES = {
    **{f"cause-{rows}": cause(rows) for rows in (50, 500, 10_000, 9_999_999)},
    **{f"{method}-500": cause(500, method) for method in ("cure", "anm", "pnl", "gpi", "learned")},
    "cause-report-500": with_report(cause(500)),
    **{f"all-pairs-{columns}": all_pairs(columns) for columns in (10, 200)},
    **{f"explain-{rows}": explain(partial(series, rows)) for rows in (50, 500)},
    **{f"quick-{rows}": explain(partial(series, rows), "quick") for rows in (5000, 1_000_000)},
    **{f"inputs-{n}": explain(partial(table, 200, n + 1), "quick") for n in (5, 50)},
    **{f"forecast-{steps}": forecast(50, steps) for steps in (24, 100_000)},
    **{f"complete-{rows}": complete(rows) for rows in (200, 5000)},
    "explain-report-50": with_report(explain(partial(series, 50))),
}


def input_file(name: str) -> Path:
    path = FOLDER / f"{name}.csv"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        data, draft = FEATURES[name].data(), path.with_suffix(".part")
        data.round(dict.fromkeys(data.select_dtypes(float), 4)).to_csv(draft, index=False)
        draft.rename(path)
    return path


def measure(name: str, way: str) -> dict[str, float]:
    feature, source, (door, _, is_first) = FEATURES[name], input_file(name), way.partition("-")
    task, *flags = feature.command.split()
    cache = FOLDER / f"{name}-cache"
    if is_first:
        shutil.rmtree(cache, ignore_errors=True)
    elif not cache.exists():
        measure(name, "command-first")
    with tempfile.TemporaryDirectory() as folder:
        report, config = Path(folder, "report.html"), Path(folder, "run.toml")
        keys = f"task = '{task}'\noutput = 'out'\ndata.files = '{source}'\n{feature.config}"
        config.write_text(keys)
        script = LIBRARY.format(call=feature.call, again="" if is_first else feature.call)
        arguments = {
            "command": ["-m", "jaxcure", task, source, *(f.format(report=report) for f in flags)],
            "config": ["-m", "jaxcure", "run", config],
            "library": ["-c", script, source, report],
        }[door]
        printed, command = [], [sys.executable, *arguments]
        taken = seconds(lambda: printed.append(finish(command, JAXCURE_CACHE=str(cache))))
    inside = json.loads(printed[0]) if door == "library" else {}
    return inside | {"seconds": taken - inside.get("warm", 0)}


def row(name: str, cache: ResultCache) -> list[str]:
    def cell(way: str, figure: str, form: str) -> str:
        return format(cache[key][figure], form) if (key := f"{name} {way}") in cache else ""

    times = [cell(way, "seconds", ".1f") for way in WAYS]
    return [name, *times, cell("library", "warm", ".3f"), cell("library", "peak", ".0f")]


def main() -> None:
    parser = argument_parser(__doc__, needs_data=False)
    parser.add_argument("names", nargs="*", default=list(FEATURES), help=", ".join(FEATURES))
    parser.add_argument("--ways", nargs="*", default=WAYS, choices=WAYS, help="measure only these")
    options = parser.parse_args()
    cache = ResultCache("features", options.fresh)
    for name in options.names:
        input_file(name)
        for way in options.ways:
            if FEATURES[name].config or not way.startswith("config"):
                cache.fetch(f"{name} {way}", partial(measure, name, way))
    header = ["Seconds", *WAYS, "warm", "Peak, MB"]
    print_table(header, [row(name, cache) for name in options.names])
    if options.ways:
        imports = partial(finish, [sys.executable, "-c", "import jax, pandas"])
        print(
            f"Importing jax and pandas: {cache.fetch('import', partial(seconds, imports, 3)):.2f}"
        )


if __name__ == "__main__":
    main()
