"""`jaxcure demo`."""

from pathlib import Path

import jaxcure
from jaxcure.cli.console import say
from jaxcure.cli.progress import show_progress
from jaxcure.errors import InputError
from jaxcure.files import check_writable

FOLDER = Path("jaxcure-demo")


def demo() -> None:
    """Run both analyses on small real tables, and write their reports to ./jaxcure-demo/."""
    cause_report, series_report = FOLDER / "cause.html", FOLDER / "series.html"
    try:
        FOLDER.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {FOLDER}: {error.strerror}") from error
    check_writable(cause_report)
    check_writable(series_report)

    from jaxcure.data.examples import CO2, TRAVEL

    say(f"Which causes which?\n{TRAVEL.description}.\nSource: {TRAVEL.credit}.\n")
    pair = TRAVEL.read()
    with show_progress() as progress:
        verdict = jaxcure.cause(pair.iloc[:, 0], pair.iloc[:, 1], progress=progress)
    say(f"{verdict}\nThe known answer is that {pair.columns[0]} is the cause.\n")
    jaxcure.write_report(verdict, cause_report)

    say(f"What is going on, and what comes next?\n{CO2.description}.\nSource: {CO2.credit}.\n")
    series = CO2.read()
    with show_progress() as progress:
        model = jaxcure.explain(series.iloc[:, 0], series.iloc[:, 1], progress=progress)
    say(f"{model}\n\n{model.forecast(3).round(1)}\n")
    jaxcure.write_report(model, series_report)

    say("Open the reports in a browser:")
    say(f"  {cause_report.resolve()}\n  {series_report.resolve()}")
    say("Then try your own table: jaxcure cause FILE, or jaxcure explain FILE --report OUT.html")
