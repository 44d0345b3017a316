"""The time and size of reports, beside the time of the analysis that they are about.

Everything runs once in one process, so the first row includes importing matplotlib. A model is
saved and reloaded before its report, so that the report pays for the checks and the posterior.
The reports are left in benchmarks/out/reports/.
"""

import time
from pathlib import Path

import numpy as np
import pandas as pd

import jaxcure
from benchmarks.common import OUT, argument_parser, print_table, seconds
from jaxcure.numerics.cache import enable_compilation_cache

FOLDER = OUT / "reports"
TABLES = {
    "airline": "series/01-airline.csv",
    "solar": "series/02-solar.csv",
    "concrete": "regression/concrete_raw.csv",
    "yosemite": "as-saved/yosemite_temps.csv",
}


def saved_model(name: str, data: Path, effort: str, fresh: bool) -> tuple[Path, str]:
    """The model's file, and the seconds that its search took if it ran now."""
    path = FOLDER / f"{name}.json"
    if path.exists() and not fresh:
        return path, "kept"
    table = jaxcure.read_table(data / TABLES[name])
    inputs = table.drop(columns=["y", "extrap_test", "interp_test"], errors="ignore")
    taken = seconds(lambda: jaxcure.explain(inputs, table["y"], effort=effort).save(path))
    return path, f"{taken:.1f}"


def report_row(name: str, result: object) -> list[str]:
    path = FOLDER / f"{name}.html"
    taken = seconds(lambda: jaxcure.write_report(result, path))
    return [f"{taken:.1f}", f"{path.stat().st_size / 1e6:.2f}"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("names", nargs="*", default=[*TABLES, "pair"], metavar="NAME")
    parser.add_argument("--effort", default="normal")
    arguments = parser.parse_args()
    enable_compilation_cache()
    FOLDER.mkdir(parents=True, exist_ok=True)
    rows = []
    for name in arguments.names:
        if name == "pair":
            pair = pd.DataFrame(np.loadtxt(arguments.data / "pairs/tuebingen/pair0001.txt"))
            start = time.perf_counter()
            verdict = jaxcure.cause(pair[0].rename("altitude"), pair[1].rename("temperature"))
            taken = f"{time.perf_counter() - start:.1f}"
            rows.append([name, len(pair), taken, "", *report_row(name, verdict)])
            continue
        path, taken = saved_model(name, arguments.data, arguments.effort, arguments.fresh)
        report, model = report_row(name, jaxcure.load(path)), jaxcure.load(path)
        model.components  # noqa: B018  (the description comes before the checks)
        rows.append([name, model.rows_used, taken, f"{seconds(model.criticise):.2f}", *report])
    print_table(["Data", "Rows", "Analysis, s", "Checks, s", "Report, s", "Size, MB"], rows)


if __name__ == "__main__":
    main()
