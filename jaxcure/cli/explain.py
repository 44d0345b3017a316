"""`jaxcure explain`."""

from typing import Any

import jaxcure
from jaxcure.cli.ahead import Ahead
from jaxcure.cli.console import say
from jaxcure.cli.groups import Refusals, labelled
from jaxcure.cli.modelling import Save, read_study
from jaxcure.cli.options import File, Json, Report, with_reading_options
from jaxcure.cli.outputs import print_each_as_json, write_each, write_reports
from jaxcure.cli.progress import show_progress
from jaxcure.cli.signatures import with_options_of


@with_reading_options
@with_options_of(read_study)
def explain(
    file: File, as_json: Json = False, report: Report = None, save: Save = None, **options: Any
) -> None:
    """Find the trends, cycles, changes and effects in a table, and describe them."""
    refusals = Refusals()
    study = read_study(file, [report, save], Ahead(), refusals, **options)

    from jaxcure.statistician.api import run_all

    analysis = study.method().analysis
    with show_progress() as progress:
        found = run_all([(analysis, data) for data in study.series.values()], progress)
    models = dict(zip(study.series, found, strict=True))
    write_each(models, save, lambda model, path: model.save(path))
    if as_json:
        print_each_as_json({group: model.to_dict() for group, model in models.items()})
    else:
        say("\n\n".join(labelled(group, model) for group, model in models.items()))
    write_reports(
        models, report, file, lambda *given, source: jaxcure.write_report(*given, source=source)
    )
    refusals.set_status()
