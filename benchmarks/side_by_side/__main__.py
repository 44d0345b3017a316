"""Accuracy, time and peak memory of jaxcure and its peers, each in a new process.

Needs the `bench` extra. GPy-ABCD needs an older NumPy, so it runs only if --abcd-python names the
interpreter of an environment that has it. Finished trials are kept, so running again resumes.
"""

import json
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path
from typing import Any

from benchmarks.common import ResultCache, argument_parser, print_table
from benchmarks.processes import finish
from benchmarks.side_by_side.contenders import Case
from benchmarks.side_by_side.contests import CONTESTS
from benchmarks.side_by_side.floor import floor_seconds

HEADER = ["Warm, s", "CPU, s", "÷ LAPACK", "First answer, s", "÷ import", "Peak, MB", "÷ import"]


def trial(python: str, name: str, cases: list[Case]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "cases.json"), Path(folder, "figures.json")
        source.write_text(json.dumps(cases))
        # Idle BLAS threads spin, which would use up GPy-ABCD's allowance of CPU time.
        settings = {"OPENBLAS_NUM_THREADS": "1"} if name == "GPy-ABCD" else {}
        start = time.time()
        finish([python, "-m", "benchmarks.side_by_side.trial", name, source, target], **settings)
        figures = json.loads(target.read_text())
    figures["first"] -= start
    return figures | {"floor": floor_seconds(figures.pop("sizes"))}


@cache
def bare_import(python: str) -> dict[str, Any]:
    """The floor of time and memory: the same interpreter with only NumPy and pandas loaded."""
    return min((trial(python, "bare import", []) for _ in range(3)), key=lambda own: own["first"])


def with_floors(python: str, name: str, cases: list[Case]) -> dict[str, Any]:
    return trial(python, name, cases) | {"bare": bare_import(python)}


def cells(figures: dict[str, Any]) -> list[str]:
    cpu, floor, first, peak, bare = (figures[k] for k in ("cpu", "floor", "first", "peak", "bare"))
    return [
        *(f"{seconds:.3g}" for seconds in (figures["wall"], cpu)),
        f"{cpu / floor:.1f}" if floor else "",
        *(f"{seconds:.1f}" for seconds in (first, first / bare["first"])),
        f"{peak:.0f}",
        f"{peak / bare['peak']:.1f}",
    ]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("contests", nargs="*", default=list(CONTESTS), help=", ".join(CONTESTS))
    parser.add_argument("--only", default="", help="run just the contenders named like this")
    parser.add_argument("--abcd-python", help="the interpreter that has GPy-ABCD")
    options = parser.parse_args()
    for title in options.contests:
        contest, kept = CONTESTS[title], ResultCache(f"side-by-side-{title}", options.fresh)
        sample, rows = contest.draw(options.data), []
        for name in contest.contenders:
            python = options.abcd_python if name == "GPy-ABCD" else sys.executable
            if name in kept or (python and options.only in name):
                figures = kept.fetch(name, partial(with_floors, python, name, sample.cases))
                rows.append([name, sample.mark(figures["answers"]), *cells(figures)])
        print_table([title, contest.measure, *HEADER], rows)


if __name__ == "__main__":
    main()
