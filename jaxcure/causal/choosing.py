"""From a user's table and the names of its columns to the columns of a question."""

from typing import Any, NamedTuple

import pandas as pd

from jaxcure.data.arrays import to_frame
from jaxcure.data.choosing.choice import candidates, is_dates, is_time, obvious_pair
from jaxcure.data.choosing.names import Column, Columns, find_columns, joined, refuse_faults
from jaxcure.data.choosing.select import stretch
from jaxcure.data.choosing.stretch import Bound
from jaxcure.data.reading.cells import counted, quoted
from jaxcure.errors import InputError

MOST_OTHERS = 200


class Question(NamedTuple):
    """`context` is for `cause`. Incomplete rows stay, so that lags keep their length."""

    x: pd.Series
    y: pd.Series
    context: dict[str, Any]
    notes: tuple[str, ...]
    left_out: int
    """The rows outside `since` and `until`."""


def question_of(
    table: pd.DataFrame,
    x: Column | None = None,
    y: Column | None = None,
    *,
    given: Columns = None,
    cluster: Columns = None,
    others: bool = True,
    since: Bound = None,
    until: Bound = None,
) -> Question:
    """Columns that are not named must be the only numeric ones left."""
    table = to_frame(table).reset_index(drop=True)
    notes = list(table.attrs.get("notes", ()))
    xs, ys, adjusted, keys = (find_columns(table, own) for own in (x, y, given, cluster))
    if not (xs and ys):
        free = obvious_pair(table.drop(columns=list({*adjusted, *keys} - {*xs, *ys})), xs + ys)
        xs, ys = xs or free[:1], ys or free[-1:]
        notes.append(f"x is {joined(xs)} and y is {joined(ys)}")
    named = [*xs, *ys, *adjusted]
    if twice := [name for name in named if named.count(name) > 1]:
        raise InputError(f"column {quoted(twice[0])} is chosen twice")
    refuse_faults(table, named)
    if empty := [name for name in named + keys if table[name].isna().all()]:
        raise InputError(f"column {quoted(empty[0])} has no values")

    kept = oldest_first(stretch(table, xs, since, until, notes), notes)
    if incomplete := int(kept[named + keys].isna().any(axis=1).sum()):
        notes.append(f"dropped {counted(incomplete, 'row')} with a missing value")
    rest = [name for name in usable_columns(kept) if name not in named + keys] if others else []
    chosen = {"given": adjusted, "cluster": keys, "others": rest[:MOST_OTHERS]}
    context = {role: kept[names] for role, names in chosen.items() if names}
    return Question(kept[xs[0]], kept[ys[0]], context, tuple(notes), len(table) - len(kept))


def usable_columns(table: pd.DataFrame) -> list[str]:
    """Those that vary and could be read, without row numbers and labels that rarely repeat."""
    faults = table.attrs.get("faults", {})
    return [
        name
        for name in candidates(table, [], 0)
        if name not in faults
        and (table[name].dtype != "category" or table[name].nunique() <= table[name].count() / 1.5)
    ]


def oldest_first(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Read backwards, a series would seem to lead its own cause."""
    for name in table:
        if is_time(table, name) and table[name].is_unique and table[name].notna().all():
            if table[name].is_monotonic_increasing:
                break
            if table[name].is_monotonic_decreasing or is_dates(table, name):
                notes.append(f"put the rows in the order of {quoted(name)}")
                return table.sort_values(name)
    return table
