"""How many cores there are, without importing JAX."""

import math
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

_sharers = 1


def core_count() -> int:
    """The cores that this process may use: those it may run on, within a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(cores or 1, cpu_quota() / _sharers))


def take_share(number: int, count: int) -> None:
    """Confine this process, one of `count`, to its own part of the cores and of any quota."""
    global _sharers
    _sharers = count
    if hasattr(os, "sched_setaffinity"):
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, cores[number % len(cores) :: count])


@cache
def cpu_quota(root: Path = Path("/")) -> float:
    """The cores' worth of time that Linux control groups allow. Any enclosing group may set it."""
    quota, groups = math.inf, [Path()]
    with suppress(OSError):
        lines = (
            line.split(":", 2) for line in (root / "proc/self/cgroup").read_text().splitlines()
        )
        groups += [
            Path(path.lstrip("/")) for _, uses, path in lines if {"", "cpu"} & {*uses.split(",")}
        ]
    for group in {each for own in groups for each in (own, *own.parents)}:
        for mount, names in (("", ["cpu.max"]), ("cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"])):
            with suppress(OSError, ValueError):  # absent, or "max"
                folder = root / "sys/fs/cgroup" / mount / group
                time, period = map(int, " ".join((folder / n).read_text() for n in names).split())
                quota = min(quota, time / period) if time > 0 else quota
    return quota
