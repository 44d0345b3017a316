"""Finding the table in a grid of cells, among titles, comments, blank rows and footers."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from jaxcure.data.reading.cells import (
    LETTERS,
    MEAN_WORDS,
    TOTAL_WORDS,
    Kinds,
    counted,
    is_comment,
    matches,
    quoted,
)
from jaxcure.data.reading.header import find_header, is_record, name_columns
from jaxcure.data.reading.wide import times_across
from jaxcure.errors import InputError

_HEAD_ROWS, _TAIL_ROWS = 1000, 100
_SUMMARY = rf"(?:{TOTAL_WORDS}|{MEAN_WORDS})(?:[^{LETTERS}].{{0,12}})?"
_CREDIT = r"(?:sources?|notes?|quelle|exported|generated|downloaded|copyright|last updated)\b"
_REMARK = rf"{_CREDIT}.*|[©*].*|\D+:.*"


class Layout(NamedTuple):
    body: pd.DataFrame
    """The rows of data, with the grid's numbers for rows and columns."""
    names: pd.Series
    times: pd.Series | None
    """In a wide table, the time that heads each column of values."""


def find_table(
    grid: pd.DataFrame,
    header: int | None,
    separator: str,
    notes: list[str],
    expected: Collection[str] = (),
) -> Layout:
    """`header` is the row of names, 0 for none, or None to find it, by any `expected` names."""
    for column in grid:  # in place, so that a large file is not held twice
        grid[column] = grid[column].str.strip()
    filled = grid.notna() & (grid != "")
    blank = ~filled.any(axis=1)
    if blank.all():
        raise InputError("it is empty")
    grid = _without(grid.loc[:, filled.any()], blank)
    if header and header not in grid.index:
        raise InputError(f"--header {header}: that row is empty or past the end")
    known = _row_of_names(grid, expected) if header is None else None

    head = grid.loc[header or 0 :].iloc[: max(20, min(_HEAD_ROWS, 50_000 // grid.shape[1]))]
    kinds = Kinds(head)
    if has_hashed_labels := _are_labels(kinds):
        kinds.comment = kinds.comment & ~kinds.value.any(axis=1)
    data_like = kinds.value.any(axis=1) & ~kinds.comment
    if not (data_like.any() or known):
        raise InputError("it has no rows of numbers or dates")
    numeric = kinds.value[data_like].sum(axis=0) > kinds.word[data_like].sum(axis=0)
    first, times = _first_data_row(kinds, numeric), None
    if guessed := header is None:
        header, times = (known, None) if known else _find_names(head, kinds, numeric, first)

    # Below the names, only words (such as units) are skipped: a row with a typo is still data.
    titled = kinds.word.any(axis=1) & ~(kinds.value.any(axis=1) & kinds.filled[:, 1:].any(axis=1))
    if first and head.shape[1] > 1:  # dashes stand for "no unit"
        titled[:first] |= np.isin(head.iloc[:first].to_numpy(), ["", "-"]).all(axis=1)
    start = header + 1
    for row in (row for row in range(first) if titled[row] and head.index[row] > header):
        if header and is_record(head, kinds, numeric, row):
            break
        start = head.index[row] + 1
    titles = grid.loc[: start - 1].drop(index=header, errors="ignore")
    body = grid.loc[start:]
    names = grid.loc[header] if header else None

    comments = is_comment(body.iloc[:, 0])
    if (has_hashed_labels or not numeric[0]) and comments.any():  # a label may start with #
        comments[comments] = ~Kinds(body[comments]).value.any(axis=1)
    repeats = _repeats(body, names)
    body = _without(body, comments | repeats)
    footer = _footer(body.iloc[-_TAIL_ROWS:], numeric)
    body = body.iloc[: len(body) - len(footer)]
    if body.empty:
        raise InputError("it has no rows of data")

    inside = blank.loc[body.index[0] : body.index[-1]]
    empty = inside.index[inside]
    if body.shape[1] == 1 and len(empty) < len(body) / 2:  # then an empty row is a missing value
        body, empty = body.reindex(body.index.union(empty), fill_value=""), empty[:0]

    for count, what in (
        (len(titles), "title row"),
        (comments.sum(), "comment row"),
        (repeats.sum(), "repeated header"),
        (len(empty), "empty row"),
    ):
        if count:
            notes.append(f"skipped {counted(count, what)}")
    if len(footer):
        opening = quoted(footer.iloc[0].dropna().str.cat(sep=" ").strip(), 40)
        notes.append(f"skipped {counted(len(footer), 'footer row')}, from {opening}")
    if guessed and names is None and len(titles) == 1 and separator == ",":
        _refuse_split_decimals(body)
    names = name_columns(body, names, separator, notes)
    return Layout(body[names.index], names, times)


def _without(rows: pd.DataFrame, unwanted: pd.Series) -> pd.DataFrame:
    return rows[~unwanted] if unwanted.any() else rows


def _row_of_names(grid: pd.DataFrame, expected: Collection[str]) -> int | None:
    if not expected:
        return None
    found = grid.iloc[:20].apply(lambda cells: cells.str.lower().isin(expected)).sum(axis=1)
    return found.idxmax() if found.any() else None


def _are_labels(kinds: Kinds) -> bool:
    """Whether marks such as # start labels: comments cannot be nearly all the rows of values."""
    rows = kinds.value.any(axis=1)
    return kinds.filled.shape[1] > 1 and rows.any() and kinds.comment[rows][-50:].mean() > 0.9


def _first_data_row(kinds: Kinds, numeric: np.ndarray) -> int:
    """The first of two rows running that have values, and no words where values belong."""
    clean = kinds.value[:, numeric].any(axis=1) & ~kinds.word[:, numeric].any(axis=1)
    clean &= ~kinds.comment
    then_clean = np.append(clean[1:] | kinds.comment[1:], True)
    for rows in (clean & then_clean, clean, kinds.value.any(axis=1)):
        if rows.any():
            break
    return int(rows.argmax())


def _find_names(
    head: pd.DataFrame, kinds: Kinds, numeric: np.ndarray, first: int
) -> tuple[int, pd.Series | None]:
    """The row of names, and its times if the table is wide. Times can pass for a row of data."""
    header = find_header(head, kinds, numeric, first)
    above = head.index.get_loc(header) if header else 0
    is_named = header and head.iloc[above, kinds.word[above] & numeric].nunique() >= numeric.sum()
    rows = [header] if is_named else head.index[above : first + 2][::-1]
    for row in rows if numeric.sum() >= 3 else ():
        if (times := times_across(head, row)) is not None:
            return row, times
    return header, None


def _repeats(body: pd.DataFrame, names: pd.Series | None) -> pd.Series:
    """Copies of the header, as left by joining files."""
    same = pd.Series(names is not None, body.index)
    for column, name in ({} if names is None else names.dropna()).items():
        if same.any():
            same &= body[column].isin([name, f"\ufeff{name}"])
    return same


def _footer(tail: pd.DataFrame, numeric: np.ndarray) -> pd.DataFrame:
    """The last rows that cannot be data: remarks, and words where the other rows have values."""
    kinds, opening = Kinds(tail), tail.iloc[:, 0]
    has_values = kinds.value.any(axis=1)
    wordy = kinds.word[:, numeric].any(axis=1)
    set_off = np.zeros(len(tail), bool)
    for row in np.flatnonzero(np.diff(tail.index) > 1) + 1:
        set_off[row:] |= (wordy & kinds.word[:, 0] | ~has_values)[row:].all()
    prose = kinds.word.any(axis=1) & ~has_values
    if numeric[0]:
        prose &= ~matches(opening, r"[<>≤≥~] ?[\d.,]+").to_numpy()
        prose |= matches(opening, f"{_REMARK}|{_SUMMARY}").to_numpy() & kinds.word[:, 0]
    else:
        # A label like the others, beside a word in place of its value, is a row with a bad cell.
        lengths = opening.str.count(" ").to_numpy()
        is_label = lengths <= np.nanmax(lengths[has_values], initial=0) + 1
        prose &= ~(wordy & is_label & ~matches(opening, _REMARK).to_numpy())
        prose |= matches(opening, f"{_CREDIT} ?:.*|©.*").to_numpy()
    data = np.flatnonzero(~(set_off | prose))
    return tail.iloc[data[-1] + 1 :] if len(data) else tail.iloc[:0]


def _refuse_split_decimals(body: pd.DataFrame) -> None:
    """One name above `1,5` is a single column with decimal commas, or a title above two."""
    if body.shape[1] == 2 and matches(body.iloc[:, 1].dropna(), r"\d+").all():
        raise InputError(
            "it has one name above rows with a comma; pass --sep ';' if that is a decimal comma, "
            "or --header 0 if there are two columns"
        )
