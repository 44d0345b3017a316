"""`jaxcure complete`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import jaxcure
from jaxcure.cli.console import note, print_csv, print_json, say
from jaxcure.cli.options import File, Json, Report, Seed, with_reading_options
from jaxcure.cli.outputs import check_outputs, source_of
from jaxcure.cli.progress import show_progress
from jaxcure.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame


@with_reading_options
def complete(
    file: File,
    out: Annotated[
        Path | None,
        Option(metavar="FILLED.csv", help="Write the table here, and print the findings."),
    ] = None,
    cells: Annotated[
        Path | None, Option(metavar="CELLS.csv", help="Write each filled cell, with its interval.")
    ] = None,
    level: Annotated[float, Option(metavar="L", help="The intervals' probability.")] = 0.9,
    seed: Seed = 0,
    as_json: Json = False,
    report: Report = None,
    **reading: Any,
) -> None:
    """Fill a table's missing cells. Without --out, the table is printed as CSV."""
    from jaxcure.data.calendars.horizon import check_level

    check_level(level)
    check_outputs([out, cells, report], [file])
    if wrong := [
        path for path in (out, cells) if path and path.suffix.lower() not in ("", ".csv", ".txt")
    ]:
        raise InputError(f"{wrong[0]} would hold CSV; give it a name that ends in .csv")
    table = _with_flags_as_written(jaxcure.read_table(file, **reading), file, reading)
    note(*table.attrs["notes"])
    with show_progress() as progress:
        found = jaxcure.complete(table, level, seed, progress=progress)
    for path, write in ((out, found.write_table), (cells, found.write_cells)):
        if path:
            write(path)
            note(f"wrote {path}")
    if as_json:
        print_json(found.to_dict())
    elif out:
        say(str(found))
    else:
        note(
            found.headline,
            *(each.text for each in found.findings if each.missing and not each.predictors),
        )
        print_csv(found.exported)
    if report:
        jaxcure.write_report(found, report, source=source_of(file))
        note(f"wrote {report}")


def _with_flags_as_written(table: "DataFrame", file: Path, reading: dict[str, Any]) -> "DataFrame":
    """The reader takes true and false for 1 and 0, but they are to come back as they were."""
    flags = [name for name in table.select_dtypes(float) if table[name].dropna().isin([0, 1]).all()]
    if flags and file.is_file():
        written = jaxcure.read_table(file, **reading | {"labels": flags})
        for name in flags if len(written) == len(table) else ():
            cells = written[name].where(table[name].notna()).cat.remove_unused_categories()
            if cells.str.isalpha().any() and len(cells.cat.categories) <= 2:
                table[name] = cells
    return table
