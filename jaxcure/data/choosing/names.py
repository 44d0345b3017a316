"""Finding a table's columns: by name or by position."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence

import pandas as pd

from jaxcure.data.reading.cells import quoted
from jaxcure.errors import InputError

Column = str | int
"""A column's name, in any letter case, or its position counted from 1."""
Columns = Column | Sequence[Column] | None


def find_column(table: pd.DataFrame, wanted: Column) -> str:
    """The name of the column that the user means."""
    names = list(table)
    if isinstance(wanted, str):
        alike = [name for name in names if _plain(name) == _plain(wanted)]
        if wanted in names or len(alike) == 1:
            return wanted if wanted in names else alike[0]
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    spelt = {_plain(name): name for name in names}
    close = difflib.get_close_matches(_plain(wanted), spelt, n=1)
    close = close or [plain for plain in spelt if _plain(wanted) in plain]
    hint = f"did you mean {quoted(spelt[close[0]])}? " if close else ""
    raise InputError(f"there is no column {quoted(wanted)}; {hint}{listing(table)}")


def find_columns(table: pd.DataFrame, wanted: Columns) -> list[str]:
    several = [wanted] if isinstance(wanted, str | int) else wanted or []
    return [find_column(table, column) for column in several]


def listing(table: pd.DataFrame, most: int = 30) -> str:
    shown = [f"{number} {quoted(name, 40)}" for number, name in enumerate(table.columns[:most], 1)]
    more = f" and {table.shape[1] - most} more" if table.shape[1] > most else ""
    return f"the columns are {', '.join(shown)}{more}"


def joined(names: Iterable[str]) -> str:
    return ", ".join(map(quoted, names))


def refuse_faults(table: pd.DataFrame, names: Iterable[str]) -> None:
    """Raise what a lenient `read_table` held back, now that these columns are needed."""
    for name in names:
        if fault := table.attrs.get("faults", {}).get(name):
            raise InputError(fault)


def _plain(name: Column) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().replace("_", " ").split())
