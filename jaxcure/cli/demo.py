"""`jaxcure demo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import jaxcure
from jaxcure.cli.console import say
from jaxcure.cli.progress import show_progress
from jaxcure.errors import InputError
from jaxcure.files import check_writable

if TYPE_CHECKING:
    from pandas import DataFrame

FOLDER = Path("jaxcure-demo")


def demo() -> None:
    """Answer four questions about small real tables, and write the reports to ./jaxcure-demo/."""
    steps = {"cause": _cause, "links": _links, "series": _series, "gaps": _gaps}
    try:
        FOLDER.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {FOLDER}: {error.strerror}") from error
    reports = [FOLDER / f"{name}.html" for name in steps]
    for report in reports:
        check_writable(report)
    for step, report in zip(steps.values(), reports, strict=True):
        jaxcure.write_report(step(), report)
    say("Open the reports in a browser:")
    for report in reports:
        say(f"  {report.resolve()}")
    say("Then try your own table: jaxcure cause FILE, or jaxcure explain FILE --report OUT.html")


def _ask(question: str, name: str) -> "DataFrame":
    from jaxcure.data import examples

    example = getattr(examples, name)
    say(f"{question}\n{example.description}.\nSource: {example.credit}.\n")
    return example.read()


def _cause() -> Any:
    pair = _ask("Which causes which?", "TRAVEL")
    verdict = jaxcure.cause(pair.iloc[:, 0], pair.iloc[:, 1])
    say(f"{verdict}\nThe known answer is that {pair.columns[0]} is the cause.\n")
    return verdict


def _links() -> Any:
    table = _ask("Which links are direct?", "JOURNEYS").drop(columns="total cost")
    links = jaxcure.cause_all_pairs(table)
    say(f"{links[['x', 'y', 'link', 'direction', 'explained_by']].to_string(index=False)}\n")
    return links


def _series() -> Any:
    series = _ask("What is going on, and what comes next?", "CO2")
    with show_progress() as progress:
        model = jaxcure.explain(series.iloc[:, 0], series.iloc[:, 1], progress=progress)
    say(f"{model}\n\n{model.forecast(3).round(1)}\n")
    return model


def _gaps() -> Any:
    table = _ask("What belongs in the gaps? We hide every 170th total cost.", "JOURNEYS")
    known = table["total cost"]
    with show_progress() as progress:
        gappy = table.assign(**{"total cost": known.where(table.index % 170 > 0)})
        filled = jaxcure.complete(gappy, progress=progress)
    cells = filled.cells[["row", "value", "lower", "upper"]].assign(hidden=known[::170].to_numpy())
    say(f"{cells.to_string(index=False)}\n")
    return filled
