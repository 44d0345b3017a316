"""What `explain` and `forecast` share: their options, and getting from a file to its series."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from jaxcure.cli.ahead import Ahead
from jaxcure.cli.console import note
from jaxcure.cli.groups import Group, Refusals
from jaxcure.cli.options import By, Seed, Since, Until, Xs, Y
from jaxcure.cli.outputs import check_outputs
from jaxcure.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

    from jaxcure.statistician.inputs.observations import Observations
    from jaxcure.statistician.model import Model
    from jaxcure.statistician.predict.panel import Method
    from jaxcure.statistician.settings import Settings


def _search(metavar: str | None, text: str, *flags: str) -> Any:
    return Option(*flags, metavar=metavar, help=text, rich_help_panel="Search")


def _known(metavar: str | None, text: str, *flags: str) -> Any:
    return Option(*flags, metavar=metavar, help=text, rich_help_panel="What you know of the data")


Save = Annotated[Path | None, Option(metavar="MODEL.json", help="Save the model.")]


@dataclass
class Study:
    """A file's checked series, and how they are to be modelled."""

    series: dict[Group, "Observations"]
    keys: "DataFrame"
    """The --by columns, with a row for each group."""
    settings: "Settings"
    kernel: str | None = None
    searches: bool = False
    """Whether a forecast was asked to search."""
    saved: "Model | None" = None

    def method(self) -> "Method":
        from jaxcure.statistician.analysis import Analysis
        from jaxcure.statistician.predict.panel import Method

        if self.saved:
            return Method.of(self.saved)
        return Method(Analysis.of(self.settings, self.kernel), self.searches)


def read_study(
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
    outcome: Annotated[
        str | None, _known("KIND", "amount, count, share, cumulative or class.")
    ] = None,
    bounds: Annotated[str | None, _known("LOW,HIGH", "y's limits. One may be left out.")] = None,
    shape: Annotated[
        list[str] | None, _known("[COL=]WAY", "increasing or decreasing. Repeatable.")
    ] = None,
    keep: Annotated[list[str] | None, _known("COL", "An input that must stay. Repeatable.")] = None,
    holidays: Annotated[
        str | None, _known("CODE", "US, DE-BY and so on, or a FILE of names and dates.")
    ] = None,
    cycles: Annotated[
        list[str] | None, _known("PERIOD", "Such as 28 or '4 weeks'. Repeatable.")
    ] = None,
    forecast_drivers: Annotated[
        bool, _known(None, "Forecast drivers that have no future values.", "--forecast-drivers")
    ] = False,
    effort: Annotated[
        str | None, _search("E", "quick, normal or deep. By default, a forecast has no search.")
    ] = None,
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
) -> Study:
    """Everything that can be refused is refused before JAX is imported."""
    from jaxcure.data import read_table
    from jaxcure.data.choosing.choice import inputs_in
    from jaxcure.data.choosing.groups import group_keys
    from jaxcure.data.choosing.names import find_columns
    from jaxcure.data.choosing.select import Selection, select_series
    from jaxcure.statistician.predict.request import Preparer
    from jaxcure.statistician.settings import check_settings

    own_holidays = Path(holidays) if holidays and Path(holidays).suffix else None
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
        outcome=outcome,
        bounds=bounds and _ends(bounds),
        holidays=holidays
        if own_holidays is None
        else read_table(own_holidays, date_format=reading["date_format"]),
        cycles=cycles,
        shape=_shapes(shape) if shape else None,
        keep=keep,
        forecast_drivers=forecast_drivers,
    )
    table = read_table(file, labels=by, **reading)
    keys, coming = find_columns(table, by), ahead.read_file(table, reading)
    x = x or (None if coming is None else inputs_in(table, coming, y, keys))
    chosen = {one.group: one for one in select_series(table, x, y, by, since, until, empty=True)}
    note(*(text for one in chosen.values() for text in one.notes))
    preparer = Preparer(
        settings, unit, kernel is None and settings.leaves_form_open, bool(ahead.horizon)
    )

    def checked(group: Group, selection: Selection) -> "Observations":
        data = preparer.rows(selection)
        ahead.check(group, data, preparer)
        return data

    series = refusals.attempt(
        checked, {group: chosen[group] for group in ahead.share(keys, chosen)}
    )
    check_outputs(outputs, [file, ahead.future, own_holidays], series)
    check_outputs(outputs[:1], [file, ahead.future, own_holidays])  # the overview of --by
    searches = any(each is not None for each in (effort, variant, time_limit))
    return Study(series, group_keys(table, keys), settings, kernel, searches)


def _shapes(texts: list[str]) -> str | dict[str, str]:
    shapes = dict(text.rpartition("=")[::2] for text in texts)
    if "" in shapes and len(texts) > 1:
        raise InputError("give one --shape for all inputs, or name each: --shape price=decreasing")
    return shapes.get("", shapes)


def _ends(text: str) -> list[float | None]:
    try:
        lower, upper = (float(end) if end.strip() else None for end in text.split(","))
    except ValueError as error:
        raise InputError(f"--bounds takes two numbers, such as 0,100, not {text!r}") from error
    return [lower, upper]
