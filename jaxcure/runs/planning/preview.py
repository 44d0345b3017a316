"""`--dry-run`: the work that a plan would do, and about how long it would take."""

from jaxcure.data.reading.cells import counted
from jaxcure.numerics.cores import core_count
from jaxcure.runs.driver import check_hardware
from jaxcure.runs.folder.resume import survey
from jaxcure.runs.folder.tables import spelt
from jaxcure.runs.planning import costs
from jaxcure.runs.planning.items import Item
from jaxcure.runs.planning.plan import Plan
from jaxcure.runs.planning.reader import reader_count

_ITEMS_LISTED = 20


def preview(plan: Plan) -> str:
    """Refuses all that a run would refuse before it starts, and writes nothing."""
    state = survey(plan)
    check_hardware(plan)
    items = list(dict.fromkeys(job.item for job in plan.jobs))
    lines = [f"Task {plan.config.task} on {counted(len(items), 'item')}, into {plan.output}"]
    lines += [f"  {item.name} (about {item.rows:,} rows)" for item in items[:_ITEMS_LISTED]]
    if len(items) > _ITEMS_LISTED:
        lines.append(f"  and {len(items) - _ITEMS_LISTED:,} more")

    counts, seconds = [0] * len(plan.variants), [0.0] * len(plan.variants)
    for job in state.to_do:
        counts[job.variant] += 1
        if not plan.variants[job.variant].function:
            seconds[job.variant] += costs.seconds(plan.variants[job.variant], job.item.rows)
    lines.append(f"Under {counted(len(plan.variants), 'variant')}, with time on one core")
    for variant, count, own in zip(plan.variants, counts, seconds, strict=True):
        time = "time unknown" if variant.function and count else _duration(own)
        lines.append(f"  {spelt(variant.given | {'seed': variant.seed})}: {count:,} to do, {time}")

    finished = len(plan.jobs) - len(state.to_do)
    lines.append(f"{counted(len(state.to_do), 'result')} to compute, {finished:,} already finished")
    if state.displaced:
        lines.append("Data or code has changed: the present tables would move to earlier/")
    if state.to_do:
        lines.append(_estimate(plan, sum(seconds), {job.item for job in state.to_do}))
    return "\n".join(lines)


def _estimate(plan: Plan, seconds: float, items: set[Item]) -> str:
    cores = core_count()
    reading = sum(costs.reading_seconds(item.rows) for item in items if plan.config.data.files)
    total = max(reading / reader_count(len(items)), (seconds + reading) / cores)
    extra = ["compiling", *["reports"] * plan.config.reports]
    extra += ["your function"] * any(variant.function for variant in plan.variants)
    return (
        f"Estimated time: {_duration(total)} on the {counted(cores, 'CPU core')} here, "
        f"plus {' and '.join(extra)}"
    )


def _duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"about {seconds / length:,.0f} {unit}"
    return f"about {seconds:.0f} s" if seconds >= 1 else "under 1 s"
