"""The arguments and options that commands share.

@with_reading_options
def command(file: File, x: X = None, as_json: Json = False, **reading: Any) -> None:
    table = read_table(file, **reading)
"""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from jaxcure.cli.signatures import add_options


def _option(flag: str, metavar: str, text: str, panel: str, **settings: Any) -> Any:
    return Option(flag, metavar=metavar, help=text, rich_help_panel=panel, **settings)


_choosing = functools.partial(_option, panel="Columns and rows")
_reading = functools.partial(_option, panel="Reading (worked out from the file by default)")

File = Annotated[
    Path, Argument(metavar="FILE", help="CSV or other text, Excel or Parquet; - is standard input.")
]
X = Annotated[str | None, _choosing("--x", "COL", "A column's name, or its position from 1.")]
Xs = Annotated[
    list[str] | None, _choosing("--x", "COL", "An input, by name or position from 1. Repeatable.")
]
Y = Annotated[str | None, _choosing("--y", "COL", "The y column, by name or position from 1.")]
By = Annotated[
    list[str] | None, _choosing("--by", "COL", "One series for each value of COL. Repeatable.")
]
Since = Annotated[str | None, _choosing("--since", "WHEN", "Start here: 2019, 2019-06-30, ...")]
Until = Annotated[str | None, _choosing("--until", "WHEN", "End here, inclusive.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="Seed for random numbers.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Report = Annotated[Path | None, Option("--report", metavar="OUT.html", help="Write a report.")]

READING = {
    "sep": (str, "CHAR", "The separator: one character, tab or space."),
    "decimal": (str, "MARK", "The decimal mark: . or ,"),
    "date_format": (str, "FORMAT", "The format of dates, such as %d/%m/%Y."),
    "missing": (list[str], "MARK", "A mark for missing, as in --missing=-9999. Repeatable."),
    "real": (list[float], "NUMBER", "A true value that looks like a code for missing."),
    "header": (int, "ROW", "The row of column names, from 1; 0 if there is none."),
    "sheet": (str, "NAME", "The worksheet."),
    "encoding": (str, "NAME", "The text encoding, such as cp1252."),
    "zone": (str, "NAME", "The time zone of the dates, such as Europe/Berlin."),
}


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `read_table`, which it receives as `**reading`."""

    @functools.wraps(command)
    def run(*arguments: Any, **options: Any) -> None:
        # A fault in a column that the command does not use is no reason to refuse the file.
        command(*arguments, **options, strict=False)

    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[kind | None, _reading(f"--{name.replace('_', '-')}", *words)],
        )
        for name, (kind, *words) in READING.items()
    ]
    return add_options(run, added)
