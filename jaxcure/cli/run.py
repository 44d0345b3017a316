"""`jaxcure run`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from jaxcure.cli.console import note, say
from jaxcure.cli.interrupts import unwinding
from jaxcure.cli.progress import show_progress

_LISTED = 10


def run(
    config: Annotated[Path, Argument(metavar="CONFIG.toml", help="What to compute, and where to.")],
    overrides: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Replace one value: settings.method=anm."),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List the work and estimate its time, but do none.")
    ] = False,
) -> None:
    """Work through many pairs or series from a config file. Running again resumes."""
    from jaxcure.runs.config.file import parse_override
    from jaxcure.runs.driver import carry_out
    from jaxcure.runs.planning.plan import make_plan
    from jaxcure.runs.planning.preview import preview

    plan = make_plan(config, dict(map(parse_override, overrides or [])))
    note(*_first_few(plan.notes))
    if dry_run:
        say(preview(plan))
        return
    try:
        with unwinding(), show_progress() as progress:
            finished = carry_out(plan, progress, note)
    except (KeyboardInterrupt, SystemExit) as stop:
        note("stopped; finished results are kept, and running again resumes")
        raise Exit(getattr(stop, "code", 130)) from None

    say(repr(finished))
    if "truth" in plan.jobs[0].item.labels and len(accuracy := finished.accuracy()):
        say(accuracy.to_string(index=False, float_format="{:.3f}".format, na_rep=""))
    note(*_first_few([f"{name} failed: {cause}" for name, cause in finished.failures]))
    if finished.failures:
        raise Exit(1)


def _first_few(lines: list[str]) -> list[str]:
    more = len(lines) - _LISTED
    return [*lines[:_LISTED], f"and {more:,} more like these"] if more > 1 else lines
