"""Choosing the columns and rows of a table that a question is about."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from jaxcure.data.arrays import to_frame
from jaxcure.data.choosing.choice import (
    candidates,
    is_dates,
    is_time,
    measured,
    obvious_inputs,
    obvious_output,
    splitters,
)
from jaxcure.data.choosing.groups import number_groups
from jaxcure.data.choosing.names import (
    Column,
    Columns,
    find_columns,
    joined,
    listing,
    refuse_faults,
)
from jaxcure.data.choosing.stretch import Bound, within
from jaxcure.data.reading.cells import counted, quoted, refuse_free_text, refuse_text
from jaxcure.data.reading.numbers import looks_like_code, refuse_missing_codes
from jaxcure.data.text import TEXT
from jaxcure.errors import InputError


@dataclass(frozen=True)
class Selection:
    """One series or regression table. `group` is its label under `by`, or else None."""

    x: pd.DataFrame
    y: pd.Series
    group: str | None
    notes: tuple[str, ...]


def select_series(
    table: pd.DataFrame,
    x: Columns = None,
    y: Column | None = None,
    by: Columns = None,
    since: Bound = None,
    until: Bound = None,
    *,
    empty: bool = False,
) -> list[Selection]:
    """The inputs and output to model, once for each value of `by`.

    With one input, incomplete rows are dropped, and rows in time are sorted. With several, a
    row stays if it has y and any input. Notes on the whole table go with the first selection.
    A group without a complete row is left out, unless `empty`.
    """
    table, notes = _start(table, by)
    xs, ys, keys = (find_columns(table, wanted) for wanted in (x, y, by))
    if not (xs and ys):
        if not ys:
            ys = [obvious_output(table, xs, keys)]
            _refuse_unusable(table, ys)
            refuse_text(table[ys[0]])  # labels are classes only on request
        xs = xs or obvious_inputs(table, ys + keys, keys)
        if not xs:
            xs = ["row" if "row" not in table else "row number"]
            order = table.groupby(keys, dropna=False).cumcount() if keys else range(len(table))
            table = table.assign(**{xs[0]: pd.Series(order, table.index, float) + 1})
        notes.append(f"x is {joined(xs)} and y is {joined(ys)}")
    _refuse_unusable(table, xs + ys, keys)
    refuse_free_text(table[ys[0]])
    if table[ys[0]].dtype.kind == "M":
        raise InputError(f"y must be numbers, but column {joined(ys)} holds dates")
    notes += [note for name in xs + keys for note in _near_twins(table[name])]
    table = stretch(table, xs, since, until, notes)
    in_time = len(xs) == 1 and is_time(table, xs[0])
    if len(xs) == 1 and (in_time or not x):
        _refuse_interleaved(table, xs[0], ys, keys)
    if unused := [name for name in _group_like(table) if name not in xs + ys + keys]:
        notes.append(f"did not use the labels in {joined(unused)}; --by splits the rows by one")
    if in_time:
        table = table.sort_values(xs[0], kind="stable")
    selections = _each_group(table, xs, ys[0], keys, in_time, notes)
    if not any(len(one.y) for one in selections):
        raise InputError(f"no row has a value for both {joined(xs)} and {joined(ys)}")
    return selections if empty else _without_empty(selections)


def _each_group(
    table: pd.DataFrame, xs: list[str], y: str, keys: list[str], in_time: bool, notes: list[str]
) -> list[Selection]:
    """Whatever can be is done once for the whole table, as there may be very many groups."""
    numbers, labels = number_groups(table, keys, notes)
    complete = (table[xs].notna().any(axis=1) & table[y].notna()).to_numpy()
    dropped = np.bincount(numbers[~complete & (numbers >= 0)], minlength=len(labels))
    kept = np.flatnonzero(complete & (numbers >= 0))
    kept = kept[np.argsort(numbers[kept], kind="stable")]
    rows, numbers = table[[*xs, y]].iloc[kept], numbers[kept]
    rows.attrs = {"real": real} if (real := table.attrs.get("real")) else {}
    for name in rows.select_dtypes(float):
        suspects = np.isin(numbers, numbers[looks_like_code(rows[name])])
        for _, values in rows[name][suspects].groupby(numbers[suspects]):
            refuse_missing_codes(values)
    is_repeat = rows[xs[:1]].set_axis(["x"], axis=1).assign(group=numbers).duplicated() & in_time
    repeats = np.bincount(numbers[is_repeat], minlength=len(labels))

    inputs, output, selections = rows[xs], rows[y], []
    bounds = pairwise(np.searchsorted(numbers, range(len(labels) + 1)).tolist())
    for label, (start, end), lost, again in zip(labels, bounds, dropped, repeats, strict=True):
        own = _dropped(lost)
        if again:
            own.append(f"kept {counted(again, 'row')} with a repeated {joined(xs)}")
        notes += [note if label is None else f"{quoted(label)}: {note}" for note in own]
        part = slice(start, end)
        selections.append(Selection(inputs.iloc[part], output.iloc[part], label, tuple(notes)))
        notes = []
    return selections


def _without_empty(selections: list[Selection]) -> list[Selection]:
    """The notes of a group without rows go with the group before it, or else with the first."""
    kept: list[Selection] = []
    waiting: tuple[str, ...] = ()
    for one in selections:
        if len(one.y):
            kept.append(replace(one, notes=waiting + one.notes) if waiting else one)
            waiting = ()
        elif kept:
            kept[-1] = replace(kept[-1], notes=kept[-1].notes + one.notes)
        else:
            waiting += one.notes
    return kept


def _start(table: pd.DataFrame, by: Columns = None) -> tuple[pd.DataFrame, list[str]]:
    typed = to_frame(table, labels=by).reset_index(drop=True)
    return typed, list(typed.attrs.get("notes", ()))


def _refuse_interleaved(table: pd.DataFrame, x: str, ys: list[str], keys: list[str]) -> None:
    if found := splitters(table, x, ys + keys, keys):
        flags = " ".join(f"--by {quoted(name)}" for name in keys + found)
        raise InputError(
            f"the table holds several series, told apart by {joined(found)}; pass {flags} "
            "to model each one, or name it as a further --x to model them together"
        )


def _group_like(table: pd.DataFrame) -> list[str]:
    labels = [name for name in candidates(table, [], 0) if table[name].dtype == "category"]
    return [name for name in labels if table[name].nunique() <= len(table) / 3]


def _refuse_unusable(table: pd.DataFrame, names: list[str], keys: Sequence[str] = ()) -> None:
    if twice := [name for name in names if [*names, *keys].count(name) > 1]:
        raise InputError(f"column {quoted(twice[0])} is chosen twice")
    refuse_faults(table, names)
    for name in names:
        if table[name].isna().all():
            raise InputError(f"column {quoted(name)} has no values")


def stretch(
    table: pd.DataFrame, xs: list[str], since: Bound, until: Bound, notes: list[str]
) -> pd.DataFrame:
    if since is None and until is None:
        return table
    names = measured(table, [*xs, *candidates(table, xs, 0)])
    axes = [name for name in names if is_dates(table, name)]
    axes += [name for name in names if is_time(table, name)]
    axes += measured(table, xs) if len(xs) == 1 else []
    if not axes:
        raise InputError(f"--since and --until need a column of dates or times; {listing(table)}")
    refuse_faults(table, axes[:1])
    inside = within(table[axes[0]], since, until)
    notes.append(f"left out {counted((~inside).sum(), 'row')} by {quoted(axes[0])}")
    return table[inside & (table[axes[0]].notna() | (axes[0] in xs))]


def _near_twins(column: pd.Series) -> list[str]:
    """Labels such as 'Retail' and 'retail.' may be a slip, but 'Aa' and 'aa' are not."""
    labels = pd.Series(column.cat.categories if column.dtype == "category" else [], dtype=TEXT)
    plain = labels.str.normalize("NFKC").str.casefold().str.rstrip(".")
    twins = labels[plain.duplicated(keep=False)]
    return [f"kept apart the similar labels {joined(twins[:6])}"] if len(twins) else []


def _dropped(count: int) -> list[str]:
    return [f"dropped {counted(count, 'row')} with a missing value"] if count else []
