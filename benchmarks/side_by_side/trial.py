"""One contender in a process of its own: `trial NAME CASES.json FIGURES.json`."""

import json
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.processes import cpu_seconds, peak_megabytes
from benchmarks.side_by_side.contenders import CONTENDERS, Case, Contender
from benchmarks.side_by_side.floor import counting


def measure(contender: Contender, cases: list[Case]) -> dict[str, Any]:
    function = contender.factorises or ""
    is_compiled = function.startswith("jax")
    with counting(function) if function and not is_compiled else nullcontext([]) as sizes:
        if contender.warms_up:
            contender.answer(cases[:1])
        answered = time.time()
        if contender.warms_up and len(cases) > 1:  # a few more shapes may have to compile
            contender.answer(_one_of_each_size(cases))
        sizes.clear()
        wall, cpu = time.perf_counter(), cpu_seconds()
        answers = contender.answer(cases)
        wall, cpu = time.perf_counter() - wall, cpu_seconds() - cpu
    return {
        "first": answered if contender.warms_up else time.time(),
        "wall": wall,
        "cpu": cpu,
        "peak": peak_megabytes(),
        "answers": [np.asarray(answer).tolist() for answer in answers],
        "sizes": _count_compiled(contender, function, cases) if is_compiled else sizes,
    }


def _one_of_each_size(cases: list[Case]) -> list[Case]:
    """Sizes within a factor of about 1.2 count as one."""
    return list({round(6 * np.log(len(case["y"]))): case for case in cases}.values())


def _count_compiled(contender: Contender, function: str, cases: list[Case]) -> list[int]:
    """In a pass of its own, as counting slows compiled code. Padding earns no credit."""
    import jax

    jax.clear_caches()
    found = []
    with counting(function) as sizes:
        for case in cases:
            contender.answer([case])
            jax.effects_barrier()
            found += [min(size, len(case["y"])) for size in sizes]
            sizes.clear()
    return found


if __name__ == "__main__":
    name, source, target = sys.argv[1:]
    figures = measure(CONTENDERS[name], json.loads(Path(source).read_text()))
    Path(target).write_text(json.dumps(figures))
