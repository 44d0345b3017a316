"""What `explain` and `forecast` share: their options, and getting from a file to models."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from jaxcure.cli.console import note, print_json, show_progress
from jaxcure.cli.options import By, Seed, Since, Until, Xs, Y
from jaxcure.errors import InputError
from jaxcure.files import check_writable

if TYPE_CHECKING:
    from jaxcure.statistician.model import Model

Models = dict[str | None, "Model"]
"""By group. Without --by the one key is None."""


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
    from jaxcure.data.select import select_series
    from jaxcure.statistician.observations import observe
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
            raise InputError(f"{selection.group}: {error}" if by else str(error)) from error

    from jaxcure.numerics.cache import enable_compilation_cache
    from jaxcure.statistician.analysis import Analysis
    from jaxcure.statistician.api import run_all

    enable_compilation_cache()
    analysis = Analysis.of(settings, kernel)
    with show_progress() as progress:
        models = run_all([(analysis, data) for data in series.values()], progress)
    return dict(zip(series, models, strict=True))


def check_outputs(outputs: list[Path | None], source: Path) -> None:
    taken = [source.resolve()]
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(f"cannot write {path}: this command also reads or writes that file")
        taken.append(path.resolve())
        check_writable(path)


def write_each(models: Models, path: Path | None, write: Callable[["Model", Path], object]) -> None:
    """Write one file or, under --by, a numbered file for each group."""
    for number, (group, model) in enumerate(models.items() if path else (), 1):
        assert path is not None
        slug = re.sub(r"\W+", "-", group or "").strip("-")[:40]
        target = path if group is None else path.with_stem(f"{path.stem}-{number}-{slug}")
        write(model, target)
        note(f"wrote {target}")


def print_each_as_json(results: dict[str | None, dict[str, Any]]) -> None:
    groups = [{"group": group, **result} for group, result in results.items()]
    print_json(results.get(None) or {"series": groups})
