"""`jaxcure cause`."""

from dataclasses import replace
from typing import Annotated, Any

from typer import Option

from jaxcure.cli.console import note, print_json, say, show_progress
from jaxcure.cli.options import File, Json, Seed, Since, Until, X, Y, with_reading_options
from jaxcure.errors import InputError

Method = Annotated[
    str,
    Option(
        metavar="M",
        help="auto, cure, anm, pnl, gpi, lingam, igci, igci-gaussian, reci, location-scale "
        "or learned.",
    ),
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
    since: Since = None,
    until: Until = None,
    method: Method = "auto",
    all_pairs: AllPairs = False,
    seed: Seed = 0,
    as_json: Json = False,
    preset: Annotated[str | None, _cure_option("NAME", "paper or paper-simulation.")] = None,
    points: Annotated[int | None, _cure_option("N", "The most rows to use.")] = None,
    sweeps: Annotated[int | None, _cure_option("N", "The length of each chain.")] = None,
    repetitions: Annotated[int | None, _cure_option("N", "Chains in each direction.")] = None,
    **reading: Any,
) -> None:
    """Say which of two columns causes the other, or why that cannot be told."""
    from jaxcure import causal
    from jaxcure.causal.decide import settings_for
    from jaxcure.causal.pair import prepare
    from jaxcure.data import read_table
    from jaxcure.data.export import to_csv
    from jaxcure.data.select import select_numeric, select_pair

    given = {"points": points, "sweeps": sweeps, "repetitions": repetitions}
    settings: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    settings_for(method, preset, settings)
    if all_pairs and (x or y):
        raise InputError("--all-pairs uses every numeric column, so leave out --x and --y")
    table = read_table(file, **reading)

    if all_pairs:
        numeric, notes = select_numeric(table, since=since, until=until)
        note(*notes)
        _enable_cache()
        with show_progress() as progress:
            ranking = causal.cause_all_pairs(
                numeric, method, seed, preset=preset, progress=progress, **settings
            )
        note("each pair is judged alone; a hidden or shared common cause is not ruled out")
        if as_json:
            print_json({"method": method, "seed": seed, "pairs": ranking.to_dict("records")})
        else:
            say(to_csv(ranking).removesuffix("\n"))
        return

    pair = select_pair(table, x, y, since=since, until=until)
    note(*pair.notes)
    prepare(pair.x, pair.y)  # refuses unusable columns before JAX loads
    _enable_cache()
    with show_progress() as progress:
        verdict = causal.cause(
            pair.x, pair.y, method, seed, preset=preset, progress=progress, **settings
        )
    verdict = replace(verdict, rows_dropped=len(table) - verdict.rows_used)
    if as_json:
        print_json(verdict.to_dict())
    else:
        say(str(verdict))


def _enable_cache() -> None:
    from jaxcure.numerics.cache import enable_compilation_cache

    enable_compilation_cache()
