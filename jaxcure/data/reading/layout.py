"""Finding the table in a grid of cells, among titles, comments, blank rows and footers."""

import numpy as np
import pandas as pd

from jaxcure.data.reading.cells import Kinds, counted, is_comment, matches, quoted
from jaxcure.data.reading.header import find_header, name_columns, refuse_time_across
from jaxcure.errors import InputError

_HEAD_ROWS, _TAIL_ROWS = 1000, 100
_TOTAL = r"(?:grand |sub)?totals?\b.{0,12}|(?:sum|summe|gesamt|mean|average|avg):?"
_REMARK = r"(?:sources?|notes?|quelle|exported|generated|downloaded|copyright)\b.*|[©*].*|\D+:.*"


def find_table(
    grid: pd.DataFrame, header: int | None, separator: str, notes: list[str]
) -> pd.DataFrame:
    """The data rows under their names. `header` is the row of names, 0 for none, or None."""
    for column in grid:  # in place, so that a large file is not held twice
        grid[column] = grid[column].str.strip()
    filled = grid.notna() & (grid != "")
    blank = ~filled.any(axis=1)
    if blank.all():
        raise InputError("it is empty")
    grid = _without(grid.loc[:, filled.any()], blank)
    if header and header not in grid.index:
        raise InputError(f"--header {header}: that row is empty or past the end")

    head = grid.loc[header or 0 :].iloc[: max(20, min(_HEAD_ROWS, 50_000 // grid.shape[1]))]
    kinds = Kinds(head)
    data_like = kinds.value.any(axis=1) & ~kinds.comment
    if not data_like.any():
        raise InputError("it has no rows of numbers or dates")
    numeric = kinds.value[data_like].sum(axis=0) > kinds.word[data_like].sum(axis=0)
    first = _first_data_row(kinds, numeric)
    if guessed := header is None:
        header = find_header(head, kinds, numeric, first)
        refuse_time_across(head.loc[header or head.index[first]], head.iloc[first + 1 :])

    # Below the names, only words (such as units) are skipped: a row with a typo is still data.
    titled = kinds.word.any(axis=1) & ~(kinds.value.any(axis=1) & kinds.filled[:, 1:].any(axis=1))
    start = max([header, *head.index[:first][titled[:first]]]) + 1
    titles = grid.loc[: start - 1].drop(index=header, errors="ignore")
    body = grid.loc[start:]
    names = grid.loc[header] if header else None

    comments = is_comment(body.iloc[:, 0])
    if not numeric[0] and comments.any():  # a label may start with #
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
    return name_columns(body, names, separator, notes)


def _without(rows: pd.DataFrame, unwanted: pd.Series) -> pd.DataFrame:
    return rows[~unwanted] if unwanted.any() else rows


def _first_data_row(kinds: Kinds, numeric: np.ndarray) -> int:
    """The first of two rows running that have values, and no words where values belong."""
    clean = kinds.value[:, numeric].any(axis=1) & ~kinds.word[:, numeric].any(axis=1)
    clean &= ~kinds.comment
    then_clean = np.append(clean[1:] | kinds.comment[1:], True)
    for rows in (clean & then_clean, clean, kinds.value.any(axis=1)):
        if rows.any():
            break
    return int(rows.argmax())


def _repeats(body: pd.DataFrame, names: pd.Series | None) -> pd.Series:
    """Copies of the header, as left by joining files."""
    same = pd.Series(names is not None, body.index)
    for column, name in ({} if names is None else names.dropna()).items():
        if same.any():
            same &= body[column].isin([name, f"\ufeff{name}"])
    return same


def _footer(tail: pd.DataFrame, numeric: np.ndarray) -> pd.DataFrame:
    """The last rows that are totals, have no values, or are words set off by an empty row."""
    kinds = Kinds(tail)
    totals = tail.apply(matches, pattern=_TOTAL).iloc[:, :2].any(axis=1).to_numpy()
    if totals.sum() > 3:  # then it is an ordinary label
        totals = np.zeros_like(totals)
    wordy = kinds.word[:, numeric].any(axis=1)
    set_off = np.zeros(len(tail), bool)
    for row in np.flatnonzero(np.diff(tail.index) > 1) + 1:
        set_off[row:] |= (wordy & kinds.word[:, 0] | ~kinds.value.any(axis=1))[row:].all()
    prose = kinds.word.any(axis=1) & ~kinds.value.any(axis=1)
    prose |= matches(tail.iloc[:, 0], _REMARK).to_numpy() & kinds.word[:, 0] & numeric[0]
    data = np.flatnonzero(~(totals | set_off | prose))
    return tail.iloc[data[-1] + 1 :] if len(data) else tail.iloc[:0]


def _refuse_split_decimals(body: pd.DataFrame) -> None:
    """One name above `1,5` is a single column with decimal commas, or a title above two."""
    if body.shape[1] == 2 and matches(body.iloc[:, 1].dropna(), r"\d+").all():
        raise InputError(
            "it has one name above rows with a comma; pass --sep ';' if that is a decimal comma, "
            "or --header 0 if there are two columns"
        )
