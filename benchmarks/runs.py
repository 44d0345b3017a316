"""What a config run costs beyond the work itself.

overhead  a run over CSV files of mixed sizes, against `cause_many` on the same pairs in memory
scaling   time and peak memory of 1,000 and 10,000 simulated pairs, each run in a new process
costs     the estimates that size batches and feed --dry-run, against measured CPU time
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import jaxcure
from benchmarks.common import argument_parser, print_table
from benchmarks.processes import finish
from jaxcure.causal import METHODS
from jaxcure.data.simulate_paper import Setting, simulate_setting
from jaxcure.numerics.cache import enable_compilation_cache
from jaxcure.runs.config.file import parse_override
from jaxcure.runs.planning import costs
from jaxcure.runs.planning.plan import make_plan
from jaxcure.statistician.settings import EFFORTS

CONFIG = 'task = "cause"\noutput = "out"\n[data]\nfiles = "pairs/*.csv"\n'

IN_A_NEW_PROCESS = """
import json, sys, time
import jaxcure
from benchmarks.processes import peak_megabytes

def run(count):
    data = {"simulation": {"repeats": count}}
    changes = {"data": data, "settings.method": "reci", "output": f"{sys.argv[2]}-{count}"}
    assert jaxcure.run(sys.argv[1], changes).computed == count

run(10)
wall, cpu = time.perf_counter(), time.process_time()
run(int(sys.argv[2]))
print(json.dumps([time.perf_counter() - wall, time.process_time() - cpu, peak_megabytes()]))
"""


def timed(work: Callable[[], object]) -> np.ndarray:
    """Wall-clock seconds, and CPU seconds with those of child processes."""

    def clocks() -> np.ndarray:
        return np.array([time.perf_counter(), time.process_time() + sum(os.times()[2:4])])

    start = clocks()
    work()
    return clocks() - start


def write_pairs(config: Path, sizes: list[int]) -> list[tuple[np.ndarray, np.ndarray]]:
    rng = np.random.default_rng(0)
    pairs = [simulate_setting(rng, Setting(), rows) for rows in sizes]
    (config.parent / "pairs").mkdir(exist_ok=True)
    for number, (x, y) in enumerate(pairs):
        pd.DataFrame({"a": x, "b": y}).to_csv(config.parent / f"pairs/{number}.csv", index=False)
    return pairs


def overhead(config: Path, count: int, settings: dict[str, Any]) -> None:
    sizes = np.random.default_rng(0).permutation(np.geomspace(50, 2000, count).astype(int))
    pairs = write_pairs(config, sizes.tolist())
    jaxcure.cause_many([pairs[np.abs(sizes - n).argmin()] for n in (50, 400, 2000)], **settings)
    files = sorted(config.parent.glob("pairs/*.csv"))
    direct = timed(lambda: jaxcure.cause_many(pairs, **settings))
    reading = timed(lambda: [jaxcure.read_table(file) for file in files[::10]]) * 10
    run = timed(lambda: jaxcure.run(config, {"settings": settings}))
    rows = {
        "cause_many": direct,
        "cause_many, and read_table (scaled from a tenth of the files)": direct + reading,
        "run": run,
    }
    print_table(
        [
            f"{count:,} pairs, {settings or 'default'}",
            "Wall, s",
            "CPU, s",
            "Run / this, wall",
            "CPU",
        ],
        [[name, *own.round(1), *(run / own).round(2)] for name, own in rows.items()],
    )


def scaling(config: Path) -> None:
    rows = []
    for count in (1000, 10_000):
        command = [sys.executable, "-c", IN_A_NEW_PROCESS, config, count]
        wall, cpu, peak = json.loads(finish(command))
        rows.append([count, f"{1000 * wall / count:.2f}", f"{1000 * cpu / count:.2f}", round(peak)])
    print_table(["Pairs", "Wall, ms a pair", "CPU, ms a pair", "Peak memory, MiB"], rows)


def estimates(config: Path) -> None:
    [(x, y)] = write_pairs(config, [500])
    months = np.arange(150.0)
    series = 50 + months / 10 + 5 * np.sin(months * np.pi / 6) + 10 * y[:150]
    cases: list[tuple[str, dict[str, Any]]] = [("cause", {"method": own}) for own in METHODS]
    cases += [("explain", {"effort": effort}) for effort in EFFORTS]
    rows = []
    for task, settings in cases:
        columns = (x, y) if task == "cause" else (months, series)

        def work(task: str = task, columns: tuple = columns, settings: dict = settings) -> None:
            getattr(jaxcure, task)(*columns, **settings)

        work()
        measured = timed(work)[1]
        [variant] = make_plan(config, {"task": task, "settings": settings}).variants
        estimate = costs.seconds(variant, len(columns[0]))
        rows.append([*settings.values(), *np.round([estimate, measured, estimate / measured], 3)])
    print_table(["Variant", "Estimate, s", "CPU, s", "Ratio"], rows)


def main() -> None:
    parser = argument_parser(__doc__, needs_data=False)
    parser.add_argument("part", choices=["overhead", "scaling", "costs"])
    parser.add_argument("settings", nargs="*", metavar="KEY=VALUE", help="for overhead")
    parser.add_argument("--pairs", type=int, default=1000, help="for overhead")
    arguments = parser.parse_args()
    enable_compilation_cache()
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "run.toml")
        config.write_text(CONFIG)
        if arguments.part == "overhead":
            overhead(config, arguments.pairs, dict(map(parse_override, arguments.settings)))
        else:
            {"scaling": scaling, "costs": estimates}[arguments.part](config)


if __name__ == "__main__":
    main()
