"""Which of a table's columns take part in its graph, and which came first."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from jaxcure.causal.choosing import oldest_first, usable_columns
from jaxcure.causal.graph.nodes import MOST_LEVELS
from jaxcure.causal.study import Column, cluster_column
from jaxcure.data.arrays import to_frame
from jaxcure.data.choosing.choice import is_time
from jaxcure.data.choosing.names import Columns, find_columns, joined, listing, refuse_faults
from jaxcure.data.choosing.select import stretch
from jaxcure.data.choosing.stretch import Bound
from jaxcure.data.reading.cells import quoted
from jaxcure.data.reading.numbers import refuse_missing_codes
from jaxcure.errors import InputError
from jaxcure.stats.clusters import is_constant_within, numbered

MOST_COLUMNS = 200
_FEWEST_CLUSTERS, _FEWEST_NAMED_CLUSTERS = 20, 8
_FEW_LABELS = 10
_ID_NAME = re.compile(
    r"(?i:^(id|uuid|key|subject|patient)$|^id[\W_]|[\W_](id|no|key)$)|[a-z]I[dD]$"
)

Before = Columns | Sequence[Columns]


class Choice(NamedTuple):
    columns: list[Column]
    cluster: Column | None
    stages: dict[str, int]
    """For each column, its place in time."""
    around: list[str]
    notes: list[str]
    has_named_rows: bool
    """Whether each row is a thing with a name, such as a town, and so not a moment."""


def choose(
    table: object,
    *,
    columns: Columns,
    around: Columns,
    before: Before,
    cluster: Columns,
    finds_clusters: bool,
    since: Bound,
    until: Bound,
) -> Choice:
    """Unless `columns` names them, all but IDs and constants take part."""
    frame = to_frame(table).reset_index(drop=True)
    notes = list(frame.attrs.get("notes", ()))
    wanted, centres, keys = (find_columns(frame, own) for own in (columns, around, cluster))
    listed = [before] if isinstance(before, str | int) else list(before or ())
    early = [find_columns(frame, own) for own in listed]
    dated = [name for stage in early for name in stage]
    if twice := [name for name in dated if dated.count(name) > 1]:
        raise InputError(f"before names column {quoted(twice[0])} twice")
    if both := [name for name in keys if name in wanted + centres + dated]:
        raise InputError(f"column {quoted(both[0])} labels the clusters, so it cannot take part")
    frame = oldest_first(stretch(frame, [], since, until, notes), notes)

    if not wanted:
        usable, faults = usable_columns(frame), frame.attrs.get("faults", {})
        free = [name for name in frame if (name in usable or name in faults) and name not in keys]
        wanted = [name for name in free if not _is_id(frame[name])]
    if not keys and finds_clusters:
        named = {*find_columns(frame, columns), *centres, *dated}
        keys = _cluster_label(frame, [name for name in frame if name not in named], wanted)
    names = [name for name in frame if name in {*wanted, *centres, *dated} - {*keys}]
    if len(names) > MOST_COLUMNS:
        raise InputError(f"{len(names)} columns would take part; at most {MOST_COLUMNS} fit")
    # A few labels such as '5+' or '25-39' are a category, not a misread number or date.
    refuse_faults(frame, [name for name in names if frame[name].nunique() > _FEW_LABELS])
    for name in names:
        if frame[name].dtype.kind == "f":
            refuse_missing_codes(frame[name])
    names = [name for name in names if frame[name].nunique() > 1]
    if len(names) < 2:
        raise InputError(f"fewer than two columns vary and are no IDs; {listing(frame)}")
    if not columns and (unused := [name for name in frame if name not in names + keys]):
        notes.append(f"left out {joined(unused)}")
    stages = dict.fromkeys(names, len(early))
    stages |= {name: place for place, stage in enumerate(early) for name in stage}
    label = cluster_column(Column.of(frame[name]) for name in keys)
    is_named = any(_names_rows(frame[name]) for name in frame)
    return Choice([Column.of(frame[own]) for own in names], label, stages, centres, notes, is_named)


def _is_id(column: pd.Series) -> bool:
    """Whether it is a label with too many values to model, or a whole number named as an ID."""
    if column.name in column.attrs.get("faults", {}):
        return False
    if column.dtype == "category":
        return column.nunique() > max(MOST_LEVELS, column.count() / 10)
    is_whole = column.dtype.kind == "f" and not (column.dropna() % 1).any()
    return is_whole and column.nunique() >= _FEWEST_NAMED_CLUSTERS and _is_named_as_id(column)


def _names_rows(column: pd.Series) -> bool:
    if column.dtype != "category" or column.nunique() < len(column):
        return False
    return sum(bool(re.search(r"\d", str(name))) for name in column) < len(column) / 2


def _is_named_as_id(column: pd.Series) -> bool:
    return bool(_ID_NAME.search(str(column.name)))


def _cluster_label(table: pd.DataFrame, free: list[str], wanted: list[str]) -> list[str]:
    """The column, if any, that names families or patients, known by its traits, visits or name."""
    found: dict[str, tuple[int, int]] = {}
    for name in free:
        column = table[name]
        fewest = _FEWEST_NAMED_CLUSTERS if _is_named_as_id(column) else _FEWEST_CLUSTERS
        if not fewest <= (count := column.nunique()) <= len(column) / 1.5:
            continue
        values = Column.of(column).values
        is_label = column.dtype == "category" or _is_named_as_id(column)
        is_in_turn = np.count_nonzero(np.diff(values)) < count and not (values % 1).any()
        if column.isna().any() or is_time(table, name) or not (is_label or is_in_turn):
            continue
        groups = numbered(values)
        others = [np.nan_to_num(Column.of(table[own]).values) for own in wanted if own != name]
        traits = [own for own in others if is_constant_within(own, groups)]
        if not is_label:  # a sorted age and its square are no family and trait
            traits = [own for own in traits if np.ptp(np.sign(np.diff(own))) == 2]
        has_visits = any(((np.diff(own) < 0) == (np.diff(groups) != 0)).all() for own in others)
        if traits or has_visits or name not in wanted:
            found[name] = len(traits), count
    return [max(found, key=found.__getitem__)] if found else []
