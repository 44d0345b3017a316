"""Finding the table in a grid of cells, among titles, comments, blank rows and footers."""

import re

import numpy as np
import pandas as pd

from jaxcure.data.cells import DATE_LIKE, MONTH, counted, is_missing, is_value, matches, quoted
from jaxcure.errors import InputError

_HEAD_ROWS, _TAIL_ROWS = 1000, 100
_TOTAL = r"(?:grand |sub)?totals?\b.{0,12}|(?:sum|summe|gesamt|mean|average|avg):?"
_YEAR = r"(?:1[5-9]|2[01])\d\d"


class _Kinds:
    """What each cell of a few rows holds: a value (number or date), a word, or nothing."""

    def __init__(self, rows: pd.DataFrame) -> None:
        cells = pd.Series(rows.to_numpy().ravel(), dtype=str)
        self.filled = (cells.fillna("") != "").to_numpy().reshape(rows.shape)
        self.value = is_value(cells).to_numpy().reshape(rows.shape)
        self.word = ~self.value & ~is_missing(cells).to_numpy().reshape(rows.shape)
        self.comment = _is_comment(rows.iloc[:, 0]).to_numpy()


def find_table(
    grid: pd.DataFrame, header: int | None, separator: str, notes: list[str]
) -> pd.DataFrame:
    """The data rows under their names. `header` is the row of names, 0 for none, or None."""
    grid = pd.DataFrame({column: grid[column].str.strip() for column in grid}, grid.index)
    filled = grid.notna() & (grid != "")
    blank = ~filled.any(axis=1)
    if blank.all():
        raise InputError("it is empty")
    grid = _without(grid.loc[:, filled.any()], blank)
    if header and header not in grid.index:
        raise InputError(f"--header {header}: that row is empty or past the end")

    head = grid.loc[header or 0 :].iloc[: max(20, min(_HEAD_ROWS, 50_000 // grid.shape[1]))]
    kinds = _Kinds(head)
    data_like = kinds.value.any(axis=1) & ~kinds.comment
    if not data_like.any():
        raise InputError("it has no rows of numbers or dates")
    numeric = kinds.value[data_like].sum(axis=0) > kinds.word[data_like].sum(axis=0)
    first = _first_data_row(kinds, numeric)
    if header is None:
        header = _find_header(head, kinds, numeric, first)
        _refuse_time_across(head.loc[header or head.index[first]], head.iloc[first + 1 :])

    # Between the names and the first clean row, only rows without any value (units) are skipped.
    lost = ~kinds.value[:first].any(axis=1) | ~kinds.filled[:first, 1:].any(axis=1)
    kept = head.index[:first][~lost & (head.index[:first] > header)]
    start = kept[0] if len(kept) else max(head.index[first], header + 1)
    titles = grid.loc[: start - 1].drop(index=header, errors="ignore")
    body = grid.loc[start:]
    names = grid.loc[header] if header else None

    comments = _is_comment(body.iloc[:, 0])
    if not numeric[0] and comments.any():  # a label may start with #
        comments[comments] = ~_Kinds(body[comments]).value.any(axis=1)
    repeats = _repeats(body, names)
    body = _without(body, comments | repeats)
    footer = _footer(body.iloc[-_TAIL_ROWS:], numeric)
    body = body.iloc[: len(body) - len(footer)]
    if body.empty:
        raise InputError("it has no rows of data")

    for count, what in (
        (len(titles), "title row"),
        (comments.sum(), "comment row"),
        (repeats.sum(), "repeated header"),
        (blank.loc[body.index[0] : body.index[-1]].sum(), "empty row"),
    ):
        if count:
            notes.append(f"skipped {counted(count, what)}")
    if len(footer):
        opening = quoted(footer.iloc[0].dropna().str.cat(sep=" ").strip(), 40)
        notes.append(f"skipped {counted(len(footer), 'footer row')}, from {opening}")
    if names is None and len(titles) == 1 and separator == ",":
        _refuse_split_decimals(body)
    return _name_columns(body, names, separator)


def distinct_names(names: list[str]) -> list[str]:
    """Tidy names: one line each, never blank, never twice."""
    seen: dict[str, None] = {}
    for position, written in enumerate(names, 1):
        name = " ".join(written.split()) or f"column {position}"
        while name in seen:
            name = f"{name} ({position})"
        seen[name] = None
    return list(seen)


def _without(rows: pd.DataFrame, unwanted: pd.Series) -> pd.DataFrame:
    return rows[~unwanted] if unwanted.any() else rows


def _is_comment(cells: pd.Series) -> pd.Series:
    marked = cells.str.startswith(("#", "//", "%"))
    marked[marked] = ~is_missing(cells[marked])
    return marked


def _first_data_row(kinds: _Kinds, numeric: np.ndarray) -> int:
    """The first of two rows running that have values, and no words where values belong."""
    clean = kinds.value[:, numeric].any(axis=1) & ~kinds.word[:, numeric].any(axis=1)
    clean &= ~kinds.comment
    then_clean = np.append(clean[1:] | kinds.comment[1:], True)
    for rows in (clean & then_clean, clean, kinds.value.any(axis=1)):
        if rows.any():
            break
    return int(rows.argmax())


def _find_header(head: pd.DataFrame, kinds: _Kinds, numeric: np.ndarray, first: int) -> int:
    """The row above the data that names the most columns, the nearest of equals; 0 if none."""
    if _is_numbered_header(head.iloc[first:, numeric]):
        return head.index[first]
    used = kinds.filled[first:].mean(axis=0) > 0.2
    used |= numeric
    ranks = []
    for row in range(first):
        cells, filled = head.iloc[row, used], kinds.filled[row, used]
        named = kinds.word[row, used] & cells.str.contains(r"^[^(\[]").to_numpy()
        named &= ~matches(cells, r"[-=_:+ ]+").to_numpy()
        slip = kinds.value[row].any() and cells[named & numeric[used]].str.contains(r"\d").all()
        spans = filled.mean() > 0.5 or filled[1:].all()
        if spans and named.any() and not slip:
            ranks.append((named.sum(), not kinds.comment[row], head.index[row]))
    return max(ranks)[-1] if ranks else 0


def _is_numbered_header(rows: pd.DataFrame) -> bool:
    """Names such as 0, 1 or 2019, 2020, above values that are plainly of another kind."""
    names = rows.iloc[0][rows.iloc[0].fillna("") != ""]
    if len(names) < 2 or len(rows) < 2 or not matches(names, r"\d{1,4}").all():
        return False
    numbers = names.astype(int).to_numpy()
    below = pd.Series(rows.iloc[1:][names.index].to_numpy().ravel(), dtype=str)
    if (numbers == np.arange(len(numbers))).all():
        return matches(below, r"-?\d+").mean() < 0.1 and rows.iloc[1, 0] != "1"
    steps = set(np.diff(numbers))
    even = len(steps) == 1 and abs(steps.pop()) <= 10
    return even and matches(names, _YEAR).all() and matches(below, _YEAR).mean() < 0.2


def _refuse_time_across(top: pd.Series, below: pd.DataFrame) -> None:
    for what, pattern, least in (
        ("years", rf"{_YEAR}(?: \[.*)?", 3),
        ("months", MONTH, 6),
        ("dates", DATE_LIKE, 3),
    ):
        times = top[matches(top, pattern)]
        under = pd.Series(below[times.index].to_numpy().ravel(), dtype=str)
        if len(times) >= least and times.is_unique and not matches(under, pattern).mean() > 0.2:
            raise InputError(
                f"it has {what} across the columns ({quoted(times.iloc[0])} to "
                f"{quoted(times.iloc[-1])}), a wide layout that is not read; reshape it to one "
                f"row for each date, or pass --header {top.name} to take the columns as they are"
            )


def _repeats(body: pd.DataFrame, names: pd.Series | None) -> pd.Series:
    """Copies of the header, as left by joining files."""
    same = pd.Series(names is not None, body.index)
    for column, name in ({} if names is None else names.dropna()).items():
        if same.any():
            same &= body[column].str.removeprefix("\ufeff") == name
    return same


def _footer(tail: pd.DataFrame, numeric: np.ndarray) -> pd.DataFrame:
    """The last rows that are totals, have no values, or are words set off by an empty row."""
    kinds = _Kinds(tail)
    totals = tail.apply(matches, pattern=_TOTAL).iloc[:, :2].any(axis=1).to_numpy()
    if totals.sum() > 3:  # then it is an ordinary label
        totals = np.zeros_like(totals)
    wordy = kinds.word[:, numeric].any(axis=1)
    set_off = np.zeros(len(tail), bool)
    for row in np.flatnonzero(np.diff(tail.index) > 1) + 1:
        set_off[row:] |= (wordy & kinds.word[:, 0] | ~kinds.value.any(axis=1))[row:].all()
    prose = kinds.word.any(axis=1) & ~kinds.value.any(axis=1)
    data = np.flatnonzero(~(totals | set_off | prose))
    return tail.iloc[data[-1] + 1 :] if len(data) else tail.iloc[:0]


def _refuse_split_decimals(body: pd.DataFrame) -> None:
    """One name above `1,5` is a single column with decimal commas, or a title above two."""
    if body.shape[1] == 2 and matches(body.iloc[:, 1].dropna(), r"\d+").all():
        raise InputError(
            "it has one name above rows with a comma; pass --sep ';' if that is a decimal comma, "
            "or --header 0 --sep , if there are two columns"
        )


def _name_columns(body: pd.DataFrame, names: pd.Series | None, separator: str) -> pd.DataFrame:
    filled = body.notna() & (body != "")
    if names is None:
        present = body.iloc[:_HEAD_ROWS].notna().mean() > 0.5
        names = pd.Series("", body.columns, dtype=str).where(present)
    elif _has_row_names(body.loc[:, filled.any()], names):
        names = names.shift(1, fill_value="")
    extra = filled.loc[:, names.isna()].any(axis=1)
    if extra.any():
        raise InputError(
            f"row {extra.idxmax()} has more cells than the table's {names.count()} columns; put "
            "quotation marks around a cell that holds the separator, or pass --sep"
        )
    used = filled.any() | (names.fillna("") != "")
    body, names = body.loc[:, used], names[used]
    short = body.loc[:, filled.any()].isna().any(axis=1)
    if separator == " " and body.shape[1] > 2 and short.any():
        raise InputError(f"row {short.idxmax()} lacks a cell, and spaces cannot show which")
    written = names.str.normalize("NFC").tolist()
    written[0] = re.sub(r"^# *(?=[^\W\d])(?!of )", "", written[0])
    return body.set_axis(distinct_names(written), axis=1)


def _has_row_names(body: pd.DataFrame, names: pd.Series) -> bool:
    """R writes no name for its first column, of row numbers or labels."""
    if body.shape[1] != names.count() + 1 or body.iloc[:, -1].hasnans:
        return False
    labels = body.iloc[:_HEAD_ROWS, 0]
    counts = labels.tolist() == [str(number + 1) for number in range(len(labels))]
    return counts or (labels.is_unique and not is_value(labels).any())
