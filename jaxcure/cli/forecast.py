"""`jaxcure forecast`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import jaxcure
from jaxcure.cli.ahead import Ahead
from jaxcure.cli.console import note, print_csv
from jaxcure.cli.groups import Refusals, labelled
from jaxcure.cli.modelling import Save, fit_models
from jaxcure.cli.options import READING, Json, Report, with_reading_options
from jaxcure.cli.outputs import Models, check_outputs, print_each_as_json, write_each
from jaxcure.cli.progress import show_progress
from jaxcure.cli.signatures import with_options_of
from jaxcure.errors import InputError

_SEARCH_DEFAULTS = {"search": True, "seed": 0, "strict": False}


@with_reading_options
@with_options_of(fit_models)
def forecast(
    file: Annotated[Path, Argument(metavar="FILE", help="A table, or a saved MODEL.json.")],
    horizon: Annotated[
        str | None, Option(metavar="H", help="A number of steps, or a duration: '6 months', 2y.")
    ] = None,
    future: Annotated[
        Path | None, Option(metavar="FILE", help="Predict at the inputs in this table instead.")
    ] = None,
    level: Annotated[float, Option(metavar="L", help="The intervals' probability.")] = 0.95,
    backtest: Annotated[
        bool, Option("--backtest", help="Also say how past forecasts would have done.")
    ] = False,
    as_json: Json = False,
    report: Report = None,
    save: Save = None,
    **options: Any,
) -> None:
    """Print a forecast with intervals, as CSV."""
    import pandas as pd

    from jaxcure.data.calendars.horizon import check_level, parse_horizon

    if (horizon is None) == (future is None) or (backtest and future):
        raise InputError("give either --horizon, such as 12 or '6 months', or --future FILE")
    check_level(level)
    if horizon is not None:
        parse_horizon(horizon)
    ahead, refusals = Ahead(horizon, future), Refusals()
    if file.suffix.lower() == ".json":
        check_outputs([report, save], [file, future])
        models = _saved(file, ahead, options)
    else:
        models = fit_models(file, [report, save], ahead, refusals, **options)
    write_each(models, save, lambda model, path: model.save(path))

    tables = {}
    for group, model in models.items():
        note(*(labelled(group, text) for text in model.notes))
        if (coming := ahead.rows.get(group)) is None:
            tables[group] = model.forecast(horizon or 0, level).reset_index(allow_duplicates=True)
        else:
            inputs = [axis.name for axis in model.data.axes]
            predicted = model.predict(coming, level)
            tables[group] = pd.concat([coming.filter(inputs), predicted], axis=1)
        if backtest:
            with show_progress("backtest") as progress:
                checked = jaxcure.backtest(model, horizon, level=level, progress=progress)
            note(labelled(group, checked))

    if as_json:
        print_each_as_json(
            {
                group: models[group].to_dict()
                | {"level": level, "forecast": table.to_dict("records")}
                for group, table in tables.items()
            }
        )
    else:
        joined = tables.get(None)
        if joined is None:
            joined = pd.concat(tables, names=[", ".join(options["by"])]).reset_index(
                0, allow_duplicates=True
            )
        print_csv(joined)

    futures = {model: ahead.rows.get(group) for group, model in models.items()}

    def write_report(model: Any, path: Path) -> None:
        with show_progress("report") as progress:
            jaxcure.write_report(
                model, path, horizon=horizon, future=futures[model], level=level, progress=progress
            )

    write_each(models, report, write_report)
    refusals.set_status()


def _saved(file: Path, ahead: Ahead, options: dict[str, Any]) -> Models:
    reading = {name: options.pop(name) for name in (*READING, "strict")} if ahead.future else {}
    if given := [
        name for name, value in options.items() if value not in (_SEARCH_DEFAULTS.get(name), [])
    ]:
        raise InputError(f"--{given[0].replace('_', '-')} does not apply to a saved model")
    model = jaxcure.load(file)
    ahead.read(model.data.to_frame(), reading)
    ahead.check(None, model.data)
    return {None: model}
