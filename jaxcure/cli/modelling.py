"""What `explain` and `forecast` share: their options, and getting from a file to models."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from jaxcure.cli.console import note
from jaxcure.cli.options import By, Seed, Since, Until, Xs, Y
from jaxcure.cli.outputs import Models, check_outputs, labelled
from jaxcure.cli.progress import show_progress
from jaxcure.errors import InputError


def _search(metavar: str | None, text: str, *flags: str) -> Any:
    return Option(*flags, metavar=metavar, help=text, rich_help_panel="Search")


Save = Annotated[Path | None, Option(metavar="MODEL.json", help="Save the model.")]


def fit_models(
    file: Path,
    outputs: list[Path | None],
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
    from jaxcure.data.choosing.select import select_series
    from jaxcure.statistician.inputs.observations import observe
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
    check_outputs(outputs, file)
    series = {}
    for selection in select_series(read_table(file, **reading), x, y, by, since, until):
        note(*selection.notes)
        try:
            series[selection.group] = observe(selection.x, selection.y, unit=unit)
        except InputError as error:
            raise InputError(labelled(selection.group, error)) from error

    from jaxcure.statistician.analysis import Analysis
    from jaxcure.statistician.api import run_all

    analysis = Analysis.of(settings, kernel)
    with show_progress() as progress:
        models = run_all([(analysis, data) for data in series.values()], progress)
    return dict(zip(series, models, strict=True))
