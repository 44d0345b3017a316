"""Choosing the columns and rows of a table that a question is about."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from jaxcure.data.arrays import line_up, to_frame
from jaxcure.data.calendar import names_time
from jaxcure.data.cells import counted, quoted
from jaxcure.data.names import (
    Column,
    candidates,
    find_columns,
    joined,
    listing,
    measured,
    refuse_faults,
)
from jaxcure.data.numbers import refuse_missing_codes
from jaxcure.data.stretch import Bound, within
from jaxcure.errors import InputError

Columns = Column | Sequence[Column] | None
_OUTPUT_NAMES = ("y", "value", "obs_value", "target")


@dataclass(frozen=True)
class Pair:
    """Two columns without incomplete rows, and notes on what was chosen and dropped."""

    x: pd.Series
    y: pd.Series
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Selection:
    """One series or regression table. `group` is its label under `by`, or else None."""

    x: pd.DataFrame
    y: pd.Series
    group: str | None
    notes: tuple[str, ...]


def select_pair(
    table: pd.DataFrame,
    x: Column | None = None,
    y: Column | None = None,
    *,
    since: Bound = None,
    until: Bound = None,
) -> Pair:
    """The two columns to compare. Those not given must be the only numeric ones left."""
    table, notes = _start(table)
    xs, ys = find_columns(table, x), find_columns(table, y)
    if needed := 2 - len(xs + ys):
        left = candidates(table, xs + ys, needed)
        named = [name for name in left if name.lower() in ("x", "y")]
        choices = (_numeric(table, left), measured(table, left), left, sorted(named, key=str.lower))
        free = next((names for names in choices if len(names) == needed), None)
        if free is None:
            raise InputError(f"choose two numeric columns with --x and --y; {listing(table)}")
        xs, ys = xs or free[:1], ys or free[-1:]
        notes.append(f"x is {joined(xs)} and y is {joined(ys)}")
    _refuse_unusable(table, xs + ys, numeric=xs + ys)
    rows = line_up((table := _stretch(table, xs, since, until, notes))[xs], table[ys[0]])
    return Pair(rows.x[xs[0]], rows.y, (*notes, *_dropped(rows.dropped)))


def select_numeric(
    table: pd.DataFrame, *, since: Bound = None, until: Bound = None
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Every numeric column that varies, missing cells included, and the notes."""
    table, notes = _start(table)
    names = _numeric(table, candidates(table, [], 2))
    if len(names) < 2:
        raise InputError(f"there are fewer than two numeric columns; {listing(table)}")
    refuse_faults(table, names)
    table = _stretch(table, [], since, until, notes)
    for name in names:
        refuse_missing_codes(table[name])
    if unused := [name for name in table if name not in names]:
        notes.append(f"left out {joined(unused)}")
    return table[names], tuple(notes)


def select_series(
    table: pd.DataFrame,
    x: Columns = None,
    y: Column | None = None,
    by: Columns = None,
    since: Bound = None,
    until: Bound = None,
) -> list[Selection]:
    """The inputs and output to model, once for each value of `by`.

    With one input, incomplete rows are dropped, and rows in time are sorted. With several, a
    row stays if it has y and any input. Notes on the whole table go with the first selection.
    """
    table, notes = _start(table)
    xs, ys, keys = (find_columns(table, wanted) for wanted in (x, y, by))
    if not (xs and ys):
        ys = ys or [_obvious_output(table, xs, keys)]
        xs = xs or _obvious_inputs(table, ys + keys, keys)
        if not xs:
            xs = ["row" if "row" not in table else "row number"]
            order = table.groupby(keys, dropna=False).cumcount() if keys else range(len(table))
            table = table.assign(**{xs[0]: pd.Series(order, table.index, float) + 1})
        notes.append(f"x is {joined(xs)} and y is {joined(ys)}")
    _refuse_unusable(table, xs + ys, numeric=ys, keys=keys)
    if table[ys[0]].dtype.kind == "M":
        raise InputError(f"y must be numbers, but column {joined(ys)} holds dates")
    table = _stretch(table, xs, since, until, notes)
    in_time = len(xs) == 1 and _is_time(table, xs[0])
    if in_time:
        if splitters := _splitters(table, xs[0], ys + keys, keys):
            flags = " ".join(f"--by {quoted(name)}" for name in keys + splitters)
            raise InputError(
                f"the table holds several series, told apart by {joined(splitters)}; pass {flags} "
                "to model each one, or name it as a further --x to model them together"
            )
        table = table.sort_values(xs[0], kind="stable")

    selections = []
    for label, group in _groups(table, keys, notes):
        rows = line_up(group[xs], group[ys[0]], keep_missing_inputs=True)
        own = _dropped(rows.dropped)
        if in_time and (repeats := rows.x[xs[0]].duplicated().sum()):
            own.append(f"kept {counted(repeats, 'row')} with a repeated {joined(xs)}")
        notes += [note if label is None else f"{quoted(label)}: {note}" for note in own]
        if len(rows.y):
            selections.append(Selection(rows.x, rows.y, label, tuple(notes)))
            notes = []
    if not selections:
        raise InputError(f"no row has a value for both {joined(xs)} and {joined(ys)}")
    last = selections.pop()
    return [*selections, Selection(last.x, last.y, last.group, (*last.notes, *notes))]


def _start(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    return to_frame(table).reset_index(drop=True), list(table.attrs.get("notes", ()))


def _numeric(table: pd.DataFrame, names: Sequence[str]) -> list[str]:
    return [name for name in measured(table, names) if not _is_dates(table, name)]


def _is_dates(table: pd.DataFrame, name: str) -> bool:
    return table[name].dtype.kind == "M" or "--date-format" in table.attrs.get("faults", {}).get(
        name, ""
    )


def _is_time(table: pd.DataFrame, name: str) -> bool:
    return _is_dates(table, name) or (table[name].dtype.kind == "f" and names_time(name))


def _obvious_output(table: pd.DataFrame, xs: list[str], keys: list[str]) -> str:
    left = candidates(table, xs + keys, 1 if xs else 2)
    numeric = _numeric(table, left)
    has_x = bool(xs) or any(_is_dates(table, name) for name in left)
    timeless = [name for name in numeric if not names_time(name)]
    named = [name for name in numeric if name.lower() in _OUTPUT_NAMES]
    for names in (numeric, named, [] if has_x or len(numeric) > 2 else timeless):
        if len(names) == 1:
            if len(left) == 2 and not has_x and left[0] == names[0] and left[1] not in numeric:
                break  # the second column is the output, and it is text
            return names[0]
    if len(left) == 2 and len(numeric) < 2:
        return left[1]
    if len(numeric) == 2 and not has_x:
        return numeric[1]
    raise InputError(f"choose the column to explain with --y; {listing(table)}")


def _obvious_inputs(table: pd.DataFrame, taken: list[str], keys: list[str]) -> list[str]:
    """The time axis if there is one, or else every other column but those of unique labels."""
    left = candidates(table, taken, 1)
    usable = measured(table, left)
    dates = [name for name in usable if _is_dates(table, name)]
    if len(dates) > 1:
        raise InputError(f"choose among the dates {joined(dates)} with --x")
    axes = [
        name
        for name in usable
        if names_time(name)
        and (_repeated(table, [name, *keys]) < 0.05 or _splitters(table, name, taken, keys))
    ]
    if axis := dates or [name for name in usable if name.lower() == "x" and "y" in taken] or axes:
        return axis[:1]
    labels = [name for name in left if 1 < table[name].nunique() <= len(table) / 2]
    inputs = [name for name in left if name in usable or name in labels]
    if not usable and (text := [name for name in left if table[name].nunique() > 1]):
        example = quoted(table[text[0]].dropna().iloc[0])
        raise InputError(
            f"column {quoted(text[0])} holds text such as {example}, not numbers or dates; pass "
            "--date-format if these are dates, or name the inputs with --x"
        )
    return inputs if usable else []


def _repeated(table: pd.DataFrame, names: list[str]) -> float:
    """The share of rows that repeat an earlier row's values in these columns."""
    return table[names].dropna(subset=names[0]).duplicated().mean()


def _splitters(table: pd.DataFrame, time: str, taken: list[str], keys: list[str]) -> list[str]:
    """The columns that tell apart series which share their times, if there are such series."""
    repeated = before = _repeated(table, [time, *keys])
    if not repeated > 0.02:
        return []
    others = [name for name in table if name not in (time, *taken)]
    labels = [name for name in others if 1 < table[name].nunique() <= len(table) / 3]
    labels.sort(key=lambda name: (table[name].dtype != "category", table[name].nunique()))
    found: list[str] = []
    while labels and len(found) < 3 and repeated > 0.05 * before:
        left = {name: _repeated(table, [time, *keys, *found, name]) for name in labels}
        found.append(best := min(left, key=left.__getitem__))
        labels.remove(best)
        repeated = left[best]
    long_enough = found and len(table) >= 3 * table.groupby(keys + found).ngroups
    return found if long_enough and repeated <= 0.05 * before else []


def _refuse_unusable(
    table: pd.DataFrame, names: list[str], numeric: list[str], keys: Sequence[str] = ()
) -> None:
    if twice := [name for name in names if [*names, *keys].count(name) > 1]:
        raise InputError(f"column {quoted(twice[0])} is chosen twice")
    refuse_faults(table, names)
    for name in names:
        if table[name].isna().all():
            raise InputError(f"column {quoted(name)} has no values")
        if name in numeric and table[name].dtype == "category":
            example = quoted(table[name].dropna().iloc[0])
            raise InputError(f"column {quoted(name)} holds text such as {example}, not numbers")


def _stretch(
    table: pd.DataFrame, xs: list[str], since: Bound, until: Bound, notes: list[str]
) -> pd.DataFrame:
    if since is None and until is None:
        return table
    names = measured(table, [*xs, *candidates(table, xs, 0)])
    axes = [name for name in names if _is_dates(table, name)]
    axes += [name for name in names if _is_time(table, name)]
    axes += measured(table, xs) if len(xs) == 1 else []
    if not axes:
        raise InputError(f"--since and --until need a column of dates or times; {listing(table)}")
    refuse_faults(table, axes[:1])
    inside = within(table[axes[0]], since, until)
    notes.append(f"left out {counted((~inside).sum(), 'row')} by {quoted(axes[0])}")
    return table[inside & (table[axes[0]].notna() | (axes[0] in xs))]


def _groups(
    table: pd.DataFrame, keys: list[str], notes: list[str]
) -> list[tuple[str | None, pd.DataFrame]]:
    if not keys:
        return [(None, table)]
    if unlabelled := table[keys].isna().any(axis=1).sum():
        notes.append(f"dropped {counted(unlabelled, 'row')} with no {joined(keys)}")
    return [
        (
            ", ".join(f"{part:.15g}" if isinstance(part, float) else str(part) for part in label),
            rows,
        )
        for label, rows in table.groupby(keys)
    ]


def _dropped(count: int) -> list[str]:
    return [f"dropped {counted(count, 'row')} with a missing value"] if count else []
