"""What an output folder already holds of a plan, and whether the plan may use it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from jaxcure.errors import InputError
from jaxcure.runs.config.schema import shown
from jaxcure.runs.folder import layout
from jaxcure.runs.folder.layout import PLACES, Start, read_record
from jaxcure.runs.folder.run import Run, open_run
from jaxcure.runs.planning.plan import Job, Plan

_SHAPE_RESULTS = ("task", "seed", "data", "settings", "sweep")


class State(NamedTuple):
    to_do: list[Job]
    suspects: set[str]
    """Keys of the jobs that were under way when a process died."""
    starts: list[Start]
    displaced: Run | None
    """The run in the folder, if some of its results are for data or code that has changed."""


def survey(plan: Plan) -> State:
    """Look at the output folder without changing it, and refuse one that is another run's."""
    folder = plan.output
    if not (folder / layout.MANIFEST).exists():
        if taken := [name for name in layout.OWN_NAMES if (folder / name).exists()]:
            raise InputError(
                f"{folder} holds {taken[0]} but is not a run folder; choose another output"
            )
        return State(plan.jobs, set(), [], None)

    earlier, keys = open_run(folder), {job.key for job in plan.jobs}
    wanted = {layout.INDEX: plan.config.reports, "forecasts.csv": plan.config.task == "forecast"}
    wanted["links.csv"] = any(own.resolved.get("all_pairs") for own in plan.variants)
    for name, is_wanted in wanted.items():
        if is_wanted and (folder / name).exists() and name not in earlier.summaries():
            raise InputError(
                f"{folder} holds a file {name} that no run wrote; move it, or choose another output"
            )
    dropped = (
        read_record(folder, own.key) for own in earlier.manifest.items if own.key not in keys
    )
    is_displaced = any(record and record.result for record in dropped)
    if is_displaced:
        _refuse_other_config(earlier, plan)

    interrupted: set[str] = set()
    with suppress(FileNotFoundError, msgspec.MsgspecError):
        interrupted = msgspec.json.decode((folder / layout.RUNNING).read_bytes(), type=set[str])
    to_do, suspects = [], set()
    for job in plan.jobs:
        record = read_record(folder, job.key)
        extras = ((folder / PLACES[kind].format(job.key)).exists() for kind in plan.extras)
        if not (record and record.result and not record.error and all(extras)):
            to_do.append(job)
            if job.key in interrupted or (record and record.crashed):
                suspects.add(job.key)
    return State(to_do, suspects, earlier.manifest.starts, earlier if is_displaced else None)


def _refuse_other_config(earlier: Run, plan: Plan) -> None:
    now = msgspec.json.decode(msgspec.json.encode(plan.config))
    for key in _SHAPE_RESULTS:
        for change in _changes(key, earlier.manifest.config.get(key), now[key]):
            raise InputError(
                f"{plan.output} holds the results of another config ({change}); "
                "choose another output, as with --set output=NAME, or delete the folder"
            )


def _changes(place: str, before: Any, after: Any) -> Iterator[str]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from _changes(f"{place}.{key}", before.get(key), after.get(key))
    elif before != after:
        was, now = ("not set" if own in (None, []) else shown(own) for own in (before, after))
        yield f"{place} was {was} and is now {now}"
