"""What `explain` and `forecast` share: their options, and getting from a file to models."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from jaxcure.cli.ahead import Ahead
from jaxcure.cli.console import note
from jaxcure.cli.groups import Group, Refusals
from jaxcure.cli.options import By, Seed, Since, Until, Xs, Y
from jaxcure.cli.outputs import Models, check_outputs
from jaxcure.cli.progress import show_progress


def _search(metavar: str | None, text: str, *flags: str) -> Any:
    return Option(*flags, metavar=metavar, help=text, rich_help_panel="Search")


Save = Annotated[Path | None, Option(metavar="MODEL.json", help="Save the model.")]


def fit_models(
    file: Path,
    outputs: list[Path | None],
    ahead: Ahead,
    refusals: Refusals,
    *,
    x: Xs = None,
    y: Y = None,
    by: By = None,
    since: Since = None,
    until: Until = None,
    effort: Annotated[str | None, _search("E", "quick, normal (the default) or deep.")] = None,
    preset: Annotated[str | None, _search("NAME", "paper, for the published conventions.")] = None,
    variant: Annotated[str | None, _search("NAME", "interpretability or accuracy.")] = None,
    language: Annotated[str | None, _search("NAME", "A restriction, such as linear.")] = None,
    kernel: Annotated[str | None, _search("TEXT", "Start from this kernel.")] = None,
    search: Annotated[bool, _search(None, "Search, or only fit --kernel.")] = True,
    transform: Annotated[str | None, _search("NAME", "identity or log, to force one.")] = None,
    nonnegative: Annotated[
        bool | None, _search(None, "Whether y can be negative.", "--nonnegative/--signed")
    ] = None,
    outliers: Annotated[
        bool | None, _search(None, "What to do with them.", "--drop-outliers/--keep-outliers")
    ] = None,
    time_limit: Annotated[float | None, _search("SECONDS", "Then give the best so far.")] = None,
    unit: Annotated[str | None, _search("WORD", "What a numeric x is measured in.")] = None,
    seed: Seed = 0,
    **reading: Any,
) -> Models:
    """Everything that can be refused is refused before JAX is imported."""
    from jaxcure.data import read_table
    from jaxcure.data.choosing.names import find_columns
    from jaxcure.data.choosing.select import Selection, select_series
    from jaxcure.statistician.inputs.observations import Observations, observe
    from jaxcure.statistician.settings import check_settings

    settings = check_settings(
        effort=effort,
        preset=preset,
        variant=variant,
        language=language,
        search=search,
        transform=transform,
        nonnegative=nonnegative,
        outliers=outliers,
        time_limit=time_limit,
        seed=seed,
    )
    table = read_table(file, labels=by, **reading)
    chosen = {one.group: one for one in select_series(table, x, y, by, since, until, empty=True)}
    note(*(text for one in chosen.values() for text in one.notes))
    asked = ahead.read(table, reading, find_columns(table, by), chosen)

    def checked(group: Group, selection: Selection) -> Observations:
        data = observe(selection.x, selection.y, unit=unit)
        ahead.check(group, data)
        return data

    series = refusals.attempt(checked, {group: chosen[group] for group in asked})
    check_outputs(outputs, [file, ahead.future], series)

    from jaxcure.statistician.analysis import Analysis
    from jaxcure.statistician.api import run_all

    analysis = Analysis.of(settings, kernel)
    with show_progress() as progress:
        models = run_all([(analysis, data) for data in series.values()], progress)
    return dict(zip(series, models, strict=True))
