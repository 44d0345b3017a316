"""Finding a table's columns: by name, by position, or by what they hold."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence

import pandas as pd

from jaxcure.data.cells import quoted
from jaxcure.errors import InputError

Column = str | int
"""A column's name, in any letter case, or its position counted from 1."""

_ROW_LABELS = {"id", "index", "idx", "row", "rownames", "no", "no.", "#", "unnamed: 0"}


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


def find_columns(table: pd.DataFrame, wanted: Column | Sequence[Column] | None) -> list[str]:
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


def candidates(table: pd.DataFrame, taken: Sequence[str], needed: int) -> list[str]:
    """The columns left to choose from, without row numbers and constants if enough remain.

    An unreadable column counts, so that a typo in it never shifts the choice to another.
    """
    left = [name for name in table if name not in (*taken, *table.attrs.get("date_parts", ()))]
    for is_useless in (_is_empty, _is_row_label, _is_constant):
        rest = [name for name in left if not is_useless(table, name)]
        if len(measured(table, rest)) >= needed:
            left = rest
    return left


def measured(table: pd.DataFrame, names: Iterable[str]) -> list[str]:
    """Those of the columns that hold, or were meant to hold, numbers or dates."""
    faults = table.attrs.get("faults", {})
    return [name for name in names if table[name].dtype.kind in "fM" or name in faults]


def _plain(name: Column) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().replace("_", " ").split())


def _is_empty(table: pd.DataFrame, name: str) -> bool:
    return table[name].isna().all()


def _is_constant(table: pd.DataFrame, name: str) -> bool:
    return table[name].nunique() <= 1


def _is_row_label(table: pd.DataFrame, name: str) -> bool:
    column = table[name]
    if name == "column 1" and column.dtype.kind == "f":
        counts = column.iloc[0] in (0, 1) and (column.diff().iloc[1:] == 1).all()
        return counts or ("column 2" not in table and (column % 1 == 0).all() and column.is_unique)
    return name.lower() in _ROW_LABELS and column.is_unique
