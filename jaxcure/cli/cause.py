"""`jaxcure cause`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import jaxcure
from jaxcure.cli.console import note, print_csv, print_json, say
from jaxcure.cli.options import File, Json, Report, Seed, Since, Until, X, Y, with_reading_options
from jaxcure.cli.outputs import check_outputs, source_of
from jaxcure.cli.progress import show_progress
from jaxcure.errors import InputError
from jaxcure.files import write_output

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
    bool, Option("--all-pairs", help="Find the direct links among all columns, and print CSV.")
]


def _table_option(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, rich_help_panel="With --all-pairs")


Names = list[str] | None
Columns = Annotated[Names, _table_option("COL,...", "Use only these columns. Repeatable.")]
Around = Annotated[Names, _table_option("COL", "Print only the pairs with it. Repeatable.")]
Before = Annotated[Names, _table_option("COL,...", "These came first. Repeat in order of time.")]
Dot = Annotated[Path | None, _table_option("OUT.dot", "Write the graph for Graphviz.")]
Edges = Annotated[Path | None, _table_option("OUT.csv", "Write the direct links as an edge list.")]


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
    columns: Columns = None,
    around: Around = None,
    before: Before = None,
    dot: Dot = None,
    edges: Edges = None,
    seed: Seed = 0,
    as_json: Json = False,
    report: Report = None,
    preset: Annotated[str | None, _cure_option("NAME", "paper or paper-simulation.")] = None,
    points: Annotated[int | None, _cure_option("N", "The most rows to use.")] = None,
    sweeps: Annotated[int | None, _cure_option("N", "The length of each chain.")] = None,
    repetitions: Annotated[int | None, _cure_option("N", "Chains in each direction.")] = None,
    kernel: Annotated[str | None, _cure_option("TEXT", "The kernel, such as Matern32.")] = None,
    **reading: Any,
) -> None:
    """Say which of two columns causes the other, or why that cannot be told."""
    from jaxcure.causal.api import settings_for
    from jaxcure.causal.study import check_rows
    from jaxcure.data import read_table

    budget = {"points": points, "sweeps": sweeps, "repetitions": repetitions, "kernel": kernel}
    settings = {name: value for name, value in budget.items() if value is not None}
    settings_for(method, preset, settings)
    check_rows(rows)
    if all_pairs and (x or y or given):
        raise InputError("--all-pairs uses every column, so leave out --x, --y and --given")
    for_tables = {
        "columns": columns,
        "around": around,
        "before": before,
        "dot": dot,
        "edges": edges,
    }
    if not all_pairs and (spare := [name for name, value in for_tables.items() if value]):
        raise InputError(f"--{spare[0]} needs --all-pairs")
    check_outputs([report, dot, edges], [file])
    table = read_table(file, labels=cluster, **reading)
    choice: dict[str, Any] = {"cluster": cluster, "since": since, "until": until}
    options = {"method": method, "seed": seed, "rows": rows, "preset": preset, **settings}
    if all_pairs:
        chosen = [name for own in columns or () for name in _split(table, own)]
        stages = [_split(table, own) for own in before or ()]
        choice |= {"columns": chosen, "around": around, "before": stages}
        result = _every_pair(table, choice | options, as_json)
        _save_graph(result, dot, edges)
    else:
        choice |= {"x": x, "y": y, "given": given, "others": others and method == "auto"}
        result = _one_pair(table, choice, options, as_json)
    if report:
        jaxcure.write_report(result, report, source=source_of(file))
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


def _every_pair(table: "DataFrame", options: dict, as_json: bool) -> Any:
    with show_progress() as progress:
        ranking = jaxcure.cause_all_pairs(table, progress=progress, **options)
    note(*ranking.attrs["notes"], "a direct link may still come from a cause that the table lacks")
    if as_json:
        rows = ranking.to_dict("records")
        print_json({"method": options["method"], "seed": options["seed"], "pairs": rows})
    else:
        print_csv(ranking)
    return ranking


def _split(table: "DataFrame", names: str) -> list[str]:
    """A column's own name may hold a comma."""
    return [names] if names in table else [own.strip() for own in names.split(",")]


def _save_graph(ranking: "DataFrame", dot: Path | None, edges: Path | None) -> None:
    from jaxcure.causal.graph import edge_list, to_dot
    from jaxcure.data.export import to_csv

    for path, write in ((dot, to_dot), (edges, lambda own: to_csv(edge_list(own)))):
        if path:
            write_output(path, write(ranking).encode(errors="backslashreplace"))
            note(f"wrote {path}")
