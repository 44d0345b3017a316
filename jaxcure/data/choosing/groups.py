"""The series of a long table, told apart by the labels in its key columns."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from jaxcure.data.choosing.names import find_column, joined
from jaxcure.data.reading.cells import as_written, counted, quoted
from jaxcure.errors import InputError


def number_groups(
    table: pd.DataFrame, keys: Sequence[str], notes: list[str]
) -> tuple[np.ndarray, list[str | None]]:
    """Each row's place among the sorted labels, or -1 if it has none, and those labels."""
    if not keys:
        return np.zeros(len(table), int), [None]
    groups = table.groupby(list(keys))
    numbers = groups.ngroup().fillna(-1).to_numpy(int)
    if unlabelled := int((numbers < 0).sum()):
        notes.append(f"dropped {counted(unlabelled, 'row')} with no {joined(keys)}")
    return numbers, list(_keys_by_label(groups, keys).index)


def group_keys(table: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """The key columns, with a row for each group under its label."""
    return _keys_by_label(table.groupby(list(keys)), keys) if keys else pd.DataFrame()


def _keys_by_label(groups: Any, keys: Sequence[str]) -> pd.DataFrame:
    levels = groups.size().index.to_frame()
    labels = pd.Index(
        [", ".join(map(as_written, row)) for row in levels.itertuples(index=False)], object
    )
    if labels.has_duplicates:
        twice = quoted(labels[labels.duplicated()][0])
        raise InputError(f"two series would both be named {twice}; reword one in {joined(keys)}")
    return levels.set_axis(labels)


def split_groups(
    table: pd.DataFrame, keys: Sequence[str], notes: list[str]
) -> list[tuple[str | None, pd.DataFrame]]:
    numbers, labels = number_groups(table, keys, notes)
    return [(labels[number], rows) for number, rows in table.groupby(numbers) if number >= 0]


def share_out(
    future: pd.DataFrame, keys: Sequence[str], groups: Collection[str | None]
) -> dict[str | None, pd.DataFrame]:
    """Each series' own future rows. Without the key columns, all the rows are for every series."""
    if not any(key in future for key in keys):
        return dict.fromkeys(groups, future)
    own = [find_column(future, key) for key in keys]
    if future[own].isna().any(axis=None):
        raise InputError(f"a future row has no {joined(own)}")
    shares = dict(split_groups(future, own, []))
    if unknown := [label for label in shares if label not in groups]:
        raise InputError(
            f"the future rows are for {quoted(unknown[0])}, but the data has no such {joined(own)}"
        )
    return shares
