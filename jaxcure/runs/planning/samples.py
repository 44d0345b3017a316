"""From a table to the columns that one job works on."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from jaxcure.causal.choosing import question_of
from jaxcure.data import read_table
from jaxcure.data.as_written import read_as_written
from jaxcure.data.choosing.groups import split_groups
from jaxcure.data.choosing.names import find_column, find_columns, refuse_faults
from jaxcure.data.choosing.select import select_series
from jaxcure.data.reading.cells import quoted
from jaxcure.errors import InputError
from jaxcure.runs.config.file import Data, Task


class Sample(msgspec.Struct):
    x: Any
    y: Any
    notes: tuple[str, ...] = ()
    held_out: tuple[pd.DataFrame, pd.Series] | None = None
    """The rows to forecast, which `x` and `y` lack."""
    table: pd.DataFrame | None = None
    """For a task that may use further columns. `x` and `y` are then names."""
    stretch: dict[str, Any] = {}


def read(task: Task, data: Data, path: Path) -> pd.DataFrame:
    options = msgspec.structs.asdict(data.read) if data.read else {}
    if task == "complete":
        return read_as_written(path, **options, labels=data.by)
    return read_table(path, **options, labels=data.by, strict=False)


def sample_of(task: Task, data: Data, table: pd.DataFrame) -> Sample:
    """A file, or one group of a long table, as a pair or series."""
    if task == "complete":
        return Sample(None, None, tuple(table.attrs.get("notes", ())), table=table)
    xs, y = _named(data, table)
    if task == "cause":
        stretch = {"since": data.since, "until": data.until}
        return Sample(xs[0] if xs else None, y, table=table, stretch=stretch)
    table, marks = _without_marks(data, table)
    [series] = select_series(table, xs, y, None, data.since, data.until)
    if data.holdout is None:
        return Sample(series.x, series.y, series.notes)
    rows = len(series.y)
    held = np.arange(rows)[::-1] < int(data.holdout) if marks is None else marks[series.y.index]
    if held.all() or not held.any():
        raise InputError(f"data.holdout takes {held.sum():,} of the {rows:,} complete rows")
    held_out = series.x[held], series.y[held]
    return Sample(series.x[~held], series.y[~held], series.notes, held_out=held_out)


def split_table(
    task: Task, data: Data, table: pd.DataFrame, notes: list[str], *, whole: bool = False
) -> tuple[Data, list[tuple[str | None, pd.DataFrame]]]:
    """A long table's groups, and `data` with its columns settled, so that all use the same ones.

    With `whole`, all the columns are used, and so none is chosen.
    """
    notes += table.attrs.pop("notes")
    (xs, y), keys = _named(data, table), find_columns(table, data.by)
    refuse_faults(table, [*xs, *keys, *filter(None, [y])])
    rest, marks = _without_marks(data, table)
    holdout = data.holdout if marks is None else find_column(table, str(data.holdout))
    if not ((xs and y) or whole):
        if task == "cause":
            pair = question_of(rest.drop(columns=keys), xs[0] if xs else None, y, others=False)
            xs, y = [str(pair.x.name)], str(pair.y.name)
        else:
            series = select_series(rest, xs, y, keys)[0]
            xs, y = [name for name in series.x if name in table], str(series.y.name)
        notes.append(f"x is {', '.join(map(quoted, xs)) or 'the row'} and y is {quoted(y)}")
    settled = msgspec.structs.replace(data, x=list(xs), y=y, holdout=holdout)
    return settled, split_groups(table, keys, notes)


def _named(data: Data, table: pd.DataFrame) -> tuple[list[str], str | None]:
    """Positions become names before any column is set aside."""
    return find_columns(table, data.x), None if data.y is None else find_column(table, data.y)


def _without_marks(data: Data, table: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray | None]:
    if not isinstance(data.holdout, str):
        return table, None
    marks = table[find_column(table, data.holdout)]
    if marks.dtype.kind != "f" or not marks.dropna().isin([0, 1]).all():
        raise InputError(f"data.holdout: column {quoted(marks.name)} must hold 0 or 1")
    return table.drop(columns=marks.name), marks.to_numpy() == 1
