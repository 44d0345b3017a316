"""Every job on the GPU and on the CPU, each in a new process without a compilation cache.

The difference is the largest between the two results, over the largest value.
"""

import multiprocessing
import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

from benchmarks.common import ResultCache, argument_parser, print_table
from benchmarks.gpu.jobs import JOBS, timed

PLATFORMS = {"GPU": "cuda,cpu", "CPU": "cpu"}


def apart(name: str, device: str) -> dict[str, list[float]]:
    os.environ["JAX_PLATFORMS"] = PLATFORMS[device]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(timed, name).result()


def main() -> None:
    parser = argument_parser(__doc__, needs_data=False)
    parser.add_argument("jobs", nargs="*", help=f"of {', '.join(JOBS)}; by default all")
    arguments = parser.parse_args()
    devices = ["GPU", "CPU"] if shutil.which("nvidia-smi") else ["CPU"]
    cache, rows = ResultCache("gpu", arguments.fresh), []
    for name in arguments.jobs or JOBS:
        found = [cache.fetch(f"{name} {each}", partial(apart, name, each)) for each in devices]
        rows.append([name, *(f"{own:.2f}" for each in found for own in each["seconds"])])
        if len(found) == 2:
            ours, theirs = (np.array(each["result"]) for each in found)
            difference = np.abs(ours - theirs).max() / np.abs(theirs).max()
            speed = found[1]["seconds"][1] / found[0]["seconds"][1]
            rows[-1] += [f"{speed:.1f}", f"{difference:.1g} in {JOBS[name].compared}"]
    header = ["Job", *(f"{each}, {run}" for each in devices for run in ("first", "warm"))]
    print_table(header + ["CPU ÷ GPU", "Difference"] * (len(devices) - 1), rows)


if __name__ == "__main__":
    main()
