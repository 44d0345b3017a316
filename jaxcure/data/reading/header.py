"""Finding the row of column names, and naming the columns from it."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd

from jaxcure.data.printable import plain
from jaxcure.data.reading.cells import LETTERS, Kinds, matches, replaced
from jaxcure.data.text import TEXT
from jaxcure.errors import InputError

YEAR = r"(?:1[5-9]|2[01])\d\d"
_UNIT = r"yyyy.*|dd\W.*|°.?|%|deg.?[cf]|units?|utc|\w{1,3}/\w{1,3}|[mck]m|kg|ppm|hpa|eur|usd"
_NO_RESULT = r"[<>≤≥~] ?\d.*|not? .*|fail.*|error|absent|pending|unknown|invalid|refused|tb[acd]"


def find_header(head: pd.DataFrame, kinds: Kinds, numeric: np.ndarray, first: int) -> int:
    """The row above the data that names the most columns, the nearest of equals; 0 if none."""
    used = kinds.filled[first:].mean(axis=0) > 0.2
    used |= numeric
    ranks: list[tuple[int, ...]] = []
    for row in range(first):
        cells, filled = head.iloc[row, used], kinds.filled[row, used]
        if not (filled.mean() > 0.5 or filled[1:].all()):
            continue
        named = kinds.word[row, used] & ~matches(cells, r"[(\[].*|[-=_:+ ]+").to_numpy()
        slip = kinds.value[row].any() and matches(cells[named & numeric[used]], r".*\d.*").all()
        if named.any() and not slip and not (ranks and is_record(head, kinds, numeric, row)):
            units = matches(cells, _UNIT).mean() >= 0.5
            distinct = cells[named].nunique()
            ranks.append((distinct, not kinds.comment[row], not units, head.index[row]))
    best = max(ranks, default=(0, 0))
    names_all = best[0] >= max(2, numeric.sum()) and best[-1] == head.index[first] - 1
    if not names_all and _is_numbered_header(head.iloc[first:, numeric]):
        return head.index[first]
    return best[-1]


def is_record(head: pd.DataFrame, kinds: Kinds, numeric: np.ndarray, row: int) -> bool:
    """Whether a row with words for values is data: it has a label like the others, or no result."""
    cells = head.iloc[row].fillna("")
    below = head.iloc[row + 1 :]
    below = below[~(below.fillna("") == cells).all(axis=1)]  # joined files repeat the header
    if kinds.comment[row] or below.empty or not kinds.filled[row, numeric].any():
        return False
    if matches(cells[numeric & kinds.word[row]], _NO_RESULT).mean() == 1:
        return True
    for column in head.columns[~numeric & kinds.word[row]]:
        shapes = replaced(below[column], r"\d+", "0")
        if (shapes == re.sub(r"\d+", "0", cells[column])).sum() > 1:
            return True
    return False


def name_columns(
    body: pd.DataFrame, names: pd.Series | None, separator: str, notes: list[str]
) -> pd.Series:
    """The name of each column of the body that is in use."""
    filled = body.notna() & (body != "")
    if names is not None and separator == " ":
        names = _spaced_names(names, filled.any().sum(), notes)
    if names is None:
        present = body.iloc[:1000].notna().mean() > 0.5
        names = pd.Series("", body.columns, dtype=TEXT).where(present)
    elif _has_row_names(body.loc[:, filled.any()], names, separator):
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
    return pd.Series(distinct_names(written), body.columns)


def distinct_names(names: list[str]) -> list[str]:
    """Tidy names: one line each, never blank, never twice."""
    seen: dict[str, None] = {}
    for position, written in enumerate(names, 1):
        name = plain(" ".join(written.split())) or f"column {position}"
        while name in seen:
            name = f"{name} ({position})"
        seen[name] = None
    return list(seen)


def _is_numbered_header(rows: pd.DataFrame) -> bool:
    """Names such as 0, 1 or 2019, 2020, above values that are plainly of another kind."""
    names = rows.iloc[0][rows.iloc[0].fillna("") != ""]
    if names.tolist() == ["0"] and rows.shape[1] == 2 and rows.iloc[0, 0] == "":
        return True  # a nameless pandas Series
    if len(names) < 2 or len(rows) < 2 or not matches(names, r"\d{1,4}").all():
        return False
    numbers = names.astype(int).to_numpy()
    below = pd.Series(rows.iloc[1:][names.index].to_numpy().ravel(), dtype=TEXT)
    if (numbers == np.arange(len(numbers))).all():
        return matches(below, r"-?\d+").mean() < 0.1 and rows.iloc[1, 0] != "1"
    steps = set(np.diff(numbers))
    even = len(steps) == 1 and abs(steps.pop()) <= 10
    return even and matches(names, YEAR).all() and matches(below, YEAR).mean() < 0.2


def _has_row_names(body: pd.DataFrame, names: pd.Series, separator: str) -> bool:
    """R writes no name for its first column, of row numbers or labels."""
    if body.shape[1] != names.count() + 1 or body.iloc[:, -1].hasnans:
        return False
    head = body.iloc[:1000]
    labels = head.iloc[:, 0]
    if not labels.is_unique or not matches(labels, rf"\d+|.*[{LETTERS}].*").all():
        return False
    # The one cell too many may instead be the end of a number that holds the separator.
    ending = {",": r"\d+", " ": r"\d{3}"}.get(separator)
    pairs = pairwise(cells for _, cells in head.iloc[:, 1:].items())
    return not ending or not any(
        matches(left, r"\D?-?\d+").all() and matches(right, ending).all() for left, right in pairs
    )


def _spaced_names(names: pd.Series, width: int, notes: list[str]) -> pd.Series | None:
    """Where spaces separate the cells, there may be more words in the header than columns."""
    words = names.dropna().tolist()
    if len(words) == width + 1 and words[1].lower() == "time":  # a date and its time are one cell
        return pd.Series([words[0], *words[2:]], names.index[:width]).reindex(names.index)
    if len(words) > width:
        notes.append(f"numbered the {width} columns, as the header has {len(words)} words")
        return None
    return names
