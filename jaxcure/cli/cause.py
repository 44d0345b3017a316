"""`jaxcure cause`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import jaxcure
from jaxcure.cli.console import note, print_csv, print_json, say
from jaxcure.cli.options import File, Json, Report, Seed, Since, Until, X, Y, with_reading_options
from jaxcure.cli.outputs import check_outputs
from jaxcure.cli.progress import show_progress
from jaxcure.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

Method = Annotated[
    str,
    Option(
        metavar="M",
        help="auto, cure, anm, pnl, gpi, lingam, igci, igci-gaussian, reci, location-scale "
        "or learned.",
    ),
]
_ROWS = "Further columns and rows"
Given = Annotated[
    list[str] | None,
    Option("--given", metavar="COL", help="Adjust for it. Repeatable.", rich_help_panel=_ROWS),
]
Cluster = Annotated[
    list[str] | None,
    Option(
        "--cluster", metavar="COL", help="Rows that share it count once.", rich_help_panel=_ROWS
    ),
]
Rows = Annotated[
    str, Option(metavar="KIND", help="auto, independent or series.", rich_help_panel=_ROWS)
]
Others = Annotated[
    bool,
    Option(help="Try each further column as an explanation of the link.", rich_help_panel=_ROWS),
]
AllPairs = Annotated[
    bool, Option("--all-pairs", help="Screen every pair of numeric columns, and print CSV.")
]


def _cure_option(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, rich_help_panel="With --method cure")


@with_reading_options
def cause(
    file: File,
    x: X = None,
    y: Y = None,
    given: Given = None,
    cluster: Cluster = None,
    rows: Rows = "auto",
    others: Others = True,
    since: Since = None,
    until: Until = None,
    method: Method = "auto",
    all_pairs: AllPairs = False,
    seed: Seed = 0,
    as_json: Json = False,
    report: Report = None,
    preset: Annotated[str | None, _cure_option("NAME", "paper or paper-simulation.")] = None,
    points: Annotated[int | None, _cure_option("N", "The most rows to use.")] = None,
    sweeps: Annotated[int | None, _cure_option("N", "The length of each chain.")] = None,
    repetitions: Annotated[int | None, _cure_option("N", "Chains in each direction.")] = None,
    **reading: Any,
) -> None:
    """Say which of two columns causes the other, or why that cannot be told."""
    from jaxcure.causal.api import settings_for
    from jaxcure.causal.study import check_rows
    from jaxcure.data import read_table

    budget = {"points": points, "sweeps": sweeps, "repetitions": repetitions}
    settings = {name: value for name, value in budget.items() if value is not None}
    settings_for(method, preset, settings)
    check_rows(rows)
    if all_pairs and (x or y):
        raise InputError("--all-pairs uses every numeric column, so leave out --x and --y")
    check_outputs([report], [file])
    table, stretch = read_table(file, **reading), {"since": since, "until": until}
    options = {"method": method, "seed": seed, "preset": preset, **settings}
    if all_pairs:
        result = _every_pair(table, stretch, options, as_json)
    else:
        roles = {"given": given, "cluster": cluster, "others": others and method == "auto"}
        result = _one_pair(
            table, {"x": x, "y": y, **roles, **stretch}, options | {"rows": rows}, as_json
        )
    if report:
        jaxcure.write_report(result, report)
        note(f"wrote {report}")


def _one_pair(table: "DataFrame", choice: dict, options: dict, as_json: bool) -> Any:
    from jaxcure.causal.choosing import question_of

    pair = question_of(table, **choice)
    note(*pair.notes)
    with show_progress() as progress:
        verdict = jaxcure.cause(pair.x, pair.y, progress=progress, **pair.context, **options)
    verdict = replace(verdict, rows_dropped=verdict.rows_dropped + pair.left_out)
    if as_json:
        print_json(verdict.to_dict())
    else:
        say(str(verdict))
    return verdict


def _every_pair(table: "DataFrame", choice: dict, options: dict, as_json: bool) -> Any:
    from jaxcure.data.choosing.select import select_numeric

    numeric, notes = select_numeric(table, **choice)
    note(*notes, "each pair is judged alone, so a common cause is not ruled out")
    with show_progress() as progress:
        ranking = jaxcure.cause_all_pairs(numeric, progress=progress, **options)
    if as_json:
        rows = ranking.to_dict("records")
        print_json({"method": options["method"], "seed": options["seed"], "pairs": rows})
    else:
        print_csv(ranking)
    return ranking
