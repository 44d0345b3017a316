"""The obvious choice of columns, for when the user names none."""

from collections.abc import Iterable, Sequence

import pandas as pd

from jaxcure.data.calendars.names import PARTS, names_time
from jaxcure.data.choosing.names import Column, find_columns, joined, listing
from jaxcure.data.reading.cells import refuse_text
from jaxcure.errors import InputError

_OUTPUT_NAMES = {"y", "value", "obs_value", "target"}
_ROW_LABELS = {"id", "index", "idx", "row", "rownames", "no", "no.", "#", "unnamed: 0"}


def obvious_pair(table: pd.DataFrame, taken: list[str]) -> list[str]:
    """The one or two columns that complete a pair."""
    needed = 2 - len(taken)
    left = candidates(table, taken, needed)
    named = sorted((name for name in left if name.lower() in ("x", "y")), key=str.lower)
    for names in (named, numeric_columns(table, left), measured(table, left), left):
        if len(names) == needed:
            return names
    raise InputError(f"choose two numeric columns with --x and --y; {listing(table)}")


def obvious_output(table: pd.DataFrame, xs: list[str], keys: list[str]) -> str:
    """The one called y or value, the only numeric one, or the second of two."""
    left = candidates(table, xs + keys, 1 if xs else 2)
    numeric = numeric_columns(table, left)
    named = [name for name in numeric if name.lower() in _OUTPUT_NAMES]
    if len(named) == 1:
        return named[0]
    if xs or any(is_dates(table, name) for name in left):
        if len(numeric) == 1:
            return numeric[0]
        if not numeric and len(left) == (1 if xs else 2):
            return left[-1]  # to be refused as text
    elif len(numeric) == 2:
        first, second = numeric
        return first if _is_axis(table, second) and not names_time(first) else second
    elif len(left) == 2 or len(numeric) == 1:
        return left[1] if len(left) == 2 else numeric[0]
    raise InputError(f"choose the column to explain with --y; {listing(table)}")


def obvious_inputs(table: pd.DataFrame, taken: list[str], keys: list[str]) -> list[str]:
    """The time axis if there is one, or else every other column but those of unique labels."""
    left = candidates(table, taken, 1)
    usable = measured(table, left)
    dates = [name for name in usable if is_dates(table, name)]
    if len(dates) > 1:
        raise InputError(f"choose among the dates {joined(dates)} with --x")
    called_x = [name for name in usable if (name.lower(), taken[0].lower()) == ("x", "y")]
    times = [
        name
        for name in filter(names_time, usable)
        if (_is_axis(table, name, keys) and _repeated(table, [name, *keys]) < 0.05)
        or splitters(table, name, taken, keys)
    ]
    if axis := dates or called_x or times:
        return axis[:1]
    levels = {name: table[name].nunique() for name in left}
    if usable:
        return [name for name in left if name in usable or 1 < levels[name] <= len(table) / 2]
    for name in (name for name in left if levels[name] > 1):
        refuse_text(table[name], " or dates; pass --date-format, or name the inputs with --x")
    return []


def inputs_in(
    table: pd.DataFrame, future: pd.DataFrame, y: Column | None, keys: list[str]
) -> list[str] | None:
    """A series' time and its drivers, where `future` holds them and not y. Otherwise None."""
    outputs = find_columns(table, y)
    shared = [name for name in table if name in future and name not in keys + outputs]
    is_told = outputs or set(table) - {*shared, *keys}
    has_time = sum(is_dates(table, name) for name in shared) == 1 and not table.attrs.get(
        "date_parts"
    )
    varied = [
        name for name in shared if name in candidates(table, [], 1) and future[name].notna().any()
    ]
    return varied if is_told and has_time and len(varied) > 1 else None


def splitters(table: pd.DataFrame, axis: str, taken: list[str], keys: list[str]) -> list[str]:
    """The columns that tell apart series which share their axis, if there are such series."""
    repeated = before = _repeated(table, [axis, *keys])
    if not repeated > 0.02:
        return []
    # Rows that differ in many ways can be told apart by chance; series are about as many as
    # the rows that share one point of the axis.
    most = min(2 * table[axis].value_counts().max(), len(table) / 3)
    others = [name for name in table if name not in (axis, *taken)]
    # Days within months are one calendar, not a series for each day.
    others = [name for name in others if not (_is_part_of_date(axis) and _is_part_of_date(name))]
    labels = [name for name in others if 1 < table[name].nunique() <= most]
    labels.sort(key=lambda name: (table[name].dtype != "category", table[name].nunique()))
    found: list[str] = []
    while labels and len(found) < 3 and repeated > 0.05 * before:
        left = {name: _repeated(table, [axis, *keys, *found, name]) for name in labels}
        found.append(best := min(left, key=left.__getitem__))
        labels.remove(best)
        repeated = left[best]
    told_apart = repeated <= 0.05 * before
    return found if told_apart and table.groupby(keys + found).ngroups <= most else []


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


def numeric_columns(table: pd.DataFrame, names: Iterable[str]) -> list[str]:
    return [name for name in measured(table, names) if not is_dates(table, name)]


def is_dates(table: pd.DataFrame, name: str) -> bool:
    """Whether a column holds dates, or would but for a fault."""
    fault = table.attrs.get("faults", {}).get(name, "")
    return table[name].dtype.kind == "M" or "--date-format" in fault


def is_time(table: pd.DataFrame, name: str) -> bool:
    return is_dates(table, name) or (table[name].dtype.kind == "f" and names_time(name))


def _is_part_of_date(name: str) -> bool:
    return any(names_time(name, part) for part in PARTS)


def _is_axis(table: pd.DataFrame, name: str, keys: Sequence[str] = ()) -> bool:
    """Years, or times in order: a reaction time is a measurement like any other."""
    if not is_time(table, name) or is_dates(table, name):
        return False
    steps = (table.groupby(list(keys))[name] if keys else table[name]).diff().dropna()
    return name.lower() == "year" or (steps >= 0).all() or (steps <= 0).all()


def _repeated(table: pd.DataFrame, names: list[str]) -> float:
    """The share of rows that repeat an earlier row's values in these columns."""
    return table[names].dropna(subset=names[0]).duplicated().mean()


def _is_empty(table: pd.DataFrame, name: str) -> bool:
    return table[name].isna().all()


def _is_constant(table: pd.DataFrame, name: str) -> bool:
    return table[name].nunique() <= 1


def _is_row_label(table: pd.DataFrame, name: str) -> bool:
    column = table[name]
    if name == "column 1" and column.dtype.kind == "f":
        counts = column.iloc[0] in (0, 1) and (column.diff().iloc[1:] == 1).all()
        return counts or ("column 2" not in table and (column % 1 == 0).all() and column.is_unique)
    return name.lower() in _ROW_LABELS and column.dtype.kind != "M" and column.is_unique
