"""Finding the row of column names, and naming the columns from it."""

import re

import numpy as np
import pandas as pd

from jaxcure.data.reading.cells import DATE_LIKE, MONTH, Kinds, is_value, matches, quoted
from jaxcure.errors import InputError

_YEAR = r"(?:1[5-9]|2[01])\d\d"
_UNIT = r"yyyy.*|dd\W.*|°.?|%|deg.?[cf]|units?|utc|\w{1,3}/\w{1,3}|[mck]m|kg|ppm|hpa|eur|usd"


def find_header(head: pd.DataFrame, kinds: Kinds, numeric: np.ndarray, first: int) -> int:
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
            units = matches(cells, _UNIT).mean() >= 0.5
            distinct = cells[named].nunique()
            ranks.append((distinct, not kinds.comment[row], not units, head.index[row]))
    return max(ranks)[-1] if ranks else 0


def refuse_time_across(top: pd.Series, below: pd.DataFrame) -> None:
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


def name_columns(
    body: pd.DataFrame, names: pd.Series | None, separator: str, notes: list[str]
) -> pd.DataFrame:
    filled = body.notna() & (body != "")
    if names is not None and separator == " ":
        names = _spaced_names(names, filled.any().sum(), notes)
    if names is None:
        present = body.iloc[:1000].notna().mean() > 0.5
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


def distinct_names(names: list[str]) -> list[str]:
    """Tidy names: one line each, never blank, never twice."""
    seen: dict[str, None] = {}
    for position, written in enumerate(names, 1):
        name = " ".join(written.split()) or f"column {position}"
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
    below = pd.Series(rows.iloc[1:][names.index].to_numpy().ravel(), dtype=str)
    if (numbers == np.arange(len(numbers))).all():
        return matches(below, r"-?\d+").mean() < 0.1 and rows.iloc[1, 0] != "1"
    steps = set(np.diff(numbers))
    even = len(steps) == 1 and abs(steps.pop()) <= 10
    return even and matches(names, _YEAR).all() and matches(below, _YEAR).mean() < 0.2


def _has_row_names(body: pd.DataFrame, names: pd.Series) -> bool:
    """R writes no name for its first column, of row numbers or labels."""
    if body.shape[1] != names.count() + 1 or body.iloc[:, -1].hasnans:
        return False
    labels = body.iloc[:1000, 0]
    counts = labels.tolist() == [str(number + 1) for number in range(len(labels))]
    return counts or (labels.is_unique and not is_value(labels).any())


def _spaced_names(names: pd.Series, width: int, notes: list[str]) -> pd.Series | None:
    """Where spaces separate the cells, there may be more words in the header than columns."""
    words = names.dropna().tolist()
    if len(words) == width + 1 and words[1].lower() == "time":  # a date and its time are one cell
        return pd.Series([words[0], *words[2:]], names.index[:width]).reindex(names.index)
    if len(words) > width:
        notes.append(f"numbered the {width} columns, as the header has {len(words)} words")
        return None
    return names
