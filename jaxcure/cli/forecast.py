"""`jaxcure forecast`."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import jaxcure
from jaxcure.cli.ahead import Ahead
from jaxcure.cli.console import note, print_csv
from jaxcure.cli.groups import Group, Refusals, labelled
from jaxcure.cli.modelling import Save, Study, read_study
from jaxcure.cli.options import READING, Json, Report, with_reading_options
from jaxcure.cli.outputs import check_outputs, print_each_as_json, write_each, write_reports
from jaxcure.cli.progress import show_progress
from jaxcure.cli.signatures import with_options_of
from jaxcure.errors import InputError

if TYPE_CHECKING:
    from jaxcure.statistician.model import Model
    from jaxcure.statistician.predict.panel import Forecast

_SEARCH_DEFAULTS = {"search": True, "seed": 0, "strict": False, "forecast_drivers": False}
_MOST_NOTES = 30


@with_reading_options
@with_options_of(read_study)
def forecast(
    file: Annotated[Path, Argument(metavar="FILE", help="A table, or a saved MODEL.json.")],
    horizon: Annotated[
        str | None, Option(metavar="H", help="A number of steps, or a duration: '6 months', 2y.")
    ] = None,
    future: Annotated[
        Path | None, Option(metavar="FILE", help="Predict at the inputs in this table instead.")
    ] = None,
    level: Annotated[
        list[str] | None, Option(metavar="L", help="The intervals' probability (0.95), or several.")
    ] = None,
    quantiles: Annotated[
        list[str] | None, Option(metavar="Q,Q", help="Further quantiles, such as 0.1,0.9.")
    ] = None,
    total: Annotated[bool, Option("--total", help="With --by, also forecast the sum.")] = False,
    backtest: Annotated[
        bool, Option("--backtest", help="Also say how past forecasts would have done.")
    ] = False,
    as_json: Json = False,
    report: Report = None,
    save: Save = None,
    **options: Any,
) -> None:
    """Print a forecast with intervals, as CSV."""
    from jaxcure.data.calendars.horizon import parse_horizon
    from jaxcure.statistician.predict.columns import Columns

    if (horizon is None) == (future is None):
        raise InputError("give either --horizon, such as 12 or '6 months', or --future FILE")
    if total and not options["by"]:
        raise InputError("--total is over several series; name their column with --by")
    levels = _numbers("--level", level) or [0.95]
    columns = Columns.of(levels, _numbers("--quantiles", quantiles), total)
    if horizon is not None:
        parse_horizon(horizon)
    ahead, refusals = Ahead(horizon, future), Refusals()
    if file.suffix.lower() == ".json":
        check_outputs([report, save], [file, future])
        study = _saved(file, ahead, options)
    else:
        study = read_study(file, [report, save], ahead, refusals, **options)
    if backtest and not all(data.is_series for data in study.series.values()):
        raise InputError("--backtest is for a series")

    from jaxcure.statistician.predict.backtesting import backtest_rows
    from jaxcure.statistician.predict.frames import flat_frame
    from jaxcure.statistician.predict.panel import Forecast

    method, jobs = study.method(), ahead.jobs
    results: dict[Group, Forecast]
    if study.saved:
        results = {None: Forecast.of(study.saved, jobs[None].new, columns.probabilities)}
    else:
        with show_progress() as progress:
            found = method.forecast(list(jobs.values()), columns.probabilities, progress)
        results = refusals.attempt(_unless_failed, dict(zip(jobs, found, strict=True)))
    _tell(results)
    for group, own in results.items() if backtest else ():
        with show_progress("backtest") as progress:
            data, steps = jobs[group].data, len(jobs[group].new)
            tested = backtest_rows(data, method, own.season, steps, 3, levels[0], progress)
        note(labelled(group, tested))

    models: dict[Group, Model] = {}
    for group, own in results.items() if report or save else ():
        with show_progress("description") as progress:
            models[group] = method.model(jobs[group], own, progress)
    write_each(models, save, lambda model, path: model.save(path))
    table = flat_frame(study.keys, jobs, results, columns)
    if as_json:
        rows = table.iloc[:, study.keys.shape[1] :].to_dict("records")
        _print_json(
            results, {group: len(job.new) for group, job in jobs.items()}, study, levels, rows
        )
    else:
        print_csv(table)

    futures = {model: ahead.rows.get(group) for group, model in models.items()}

    def write_report(model: Any, path: Path, source: str | None) -> None:
        with show_progress("report") as progress:
            jaxcure.write_report(
                model,
                path,
                horizon=horizon,
                future=futures[model],
                level=levels[0],
                source=source,
                progress=progress,
            )

    write_reports(models, report, file, write_report)
    refusals.set_status()


def _numbers(flag: str, texts: list[str] | None) -> list[float]:
    try:
        return [float(part) for text in texts or () for part in text.split(",")]
    except ValueError as error:
        raise InputError(f"{flag} takes probabilities, such as 0.9 or 0.5,0.9") from error


def _unless_failed(group: Group, found: "Forecast | InputError") -> "Forecast":
    if isinstance(found, InputError):
        raise found
    return found


def _tell(results: Mapping[Group, "Forecast"]) -> None:
    """Of very many series, only the first notes; --json has them all."""
    for outcome, count in Counter(str(own.outcome) for own in results.values()).items():
        subject = "y is" if len(results) == 1 else f"in {count:,} of the series, y is"
        note(f"{subject} taken for {outcome}; --outcome and --bounds overrule that")

    def tell_some(lines: Iterable[str]) -> None:
        remaining = iter(lines)
        note(*islice(remaining, _MOST_NOTES))
        if more := sum(1 for _ in remaining):
            note(f"and {more:,} more like these, which --json lists")

    each = results.items()
    tell_some(labelled(group, text) for group, own in each for text in own.notes)
    tell_some(labelled(g, f"Failed check: {text}") for g, own in each for text in own.failed_checks)


def _print_json(
    results: Mapping[Group, "Forecast"],
    counts: Mapping[Group, int],
    study: Study,
    levels: list[float],
    rows: list[Any],
) -> None:
    from jaxcure.statistician.predict.frames import TOTAL

    level, remaining = levels[0] if len(levels) == 1 else levels, iter(rows)
    printed = {
        group: own.to_dict(study.series[group])
        | {"level": level, "forecast": list(islice(remaining, counts[group]))}
        for group, own in results.items()
    }
    if total := list(remaining):
        printed[TOTAL] = {"level": level, "forecast": total}
    print_each_as_json(printed)


def _saved(file: Path, ahead: Ahead, options: dict[str, Any]) -> Study:
    import pandas as pd

    from jaxcure.statistician.predict.request import Preparer

    reading = {name: options.pop(name) for name in (*READING, "strict")} if ahead.future else {}
    may_forecast = options.pop("forecast_drivers")
    if given := [
        name for name, value in options.items() if value not in (_SEARCH_DEFAULTS.get(name), [])
    ]:
        raise InputError(f"--{given[0].replace('_', '-')} does not apply to a saved model")
    model = jaxcure.load(file)
    if may_forecast:
        model = model.with_settings(forecast_drivers=True)
    ahead.read_file(model.data.to_frame(), reading)
    ahead.share()
    ahead.check(None, model.data, Preparer(model.settings))
    return Study({None: model.data}, pd.DataFrame(), model.settings, saved=model)
