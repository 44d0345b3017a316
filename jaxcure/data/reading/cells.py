"""What a cell of text looks like, and how to point at one in a message."""

import numpy as np
import pandas as pd

from jaxcure.errors import InputError

MISSING_MARKS = (
    *("", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "nat", "null", "none", "nil", "missing"),
    *("<na>", "(na)", "n/d", "nd", "\\n", "?", ":", ".", "..", "...", "…", "-", "--", "---"),
    *("–", "—", "*", "**", "***", "****", "#n/a", "#na", "#div/0!", "#value!", "#ref!", "#num!"),
    *("#name?", "#null!", "#nv"),
)
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
WEEKDAY = "(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*"
CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?"

# Loose on purpose: these tell data from titles and names. Parsing is strict.
NUMBER_LIKE = r"[-+−($€£¥ ]*[.,]?\d[\d.,'’ ]*(?:e[-+]?\d+)?[-%)$€£¥ ]*|[-+]?inf(?:inity)?"
DATE_LIKE = (
    rf"(?:{WEEKDAY},? )?"
    r"(?:\d{1,4}[-/]\d{1,4}(?:[-/]\d{1,4})?|\d{1,4}\. ?\d\d?\. ?\d{1,4}"
    r"|\d{4}[- ]?[mqw]\d\d?|q[1-4][-/ ]?\d{4}|\d{4}年\d\d?月(?:\d\d?日)?"
    rf"|\d{{1,4}}(?:st|nd|rd|th)?[-/. ]*{MONTH}(?:[-/., ]*\d{{1,4}})?"
    rf"|{MONTH}[-/. ]*\d{{1,4}}(?:st|nd|rd|th)?(?:[-/, ]+\d{{2,4}})?)"
    rf"(?:[t, ]+{CLOCK}[-+:\w ]{{0,12}})?|\d{{8}}t\d{{4,6}}z?"
)


def matches(cells: pd.Series, pattern: str) -> pd.Series:
    """Which cells are, as a whole and in any letter case, of this pattern."""
    return cells.str.fullmatch(f"(?:{pattern})", case=False)


def is_number(cells: pd.Series) -> pd.Series:
    # Cut short, as the loose pattern takes quadratic time on a long run of spaces.
    return matches(cells.str[:100].str.normalize("NFKC"), NUMBER_LIKE)


def is_value(cells: pd.Series) -> pd.Series:
    return is_number(cells) | matches(cells.str[:100], f"{DATE_LIKE}|{CLOCK}")


def is_missing(cells: pd.Series) -> pd.Series:
    return cells.isna() | cells.str.lower().isin(MISSING_MARKS)


def is_comment(cells: pd.Series) -> pd.Series:
    marked = cells.str.contains(r"^(?:#|//|%)")
    return marked & ~is_missing(cells) if marked.any() else marked


class Kinds:
    """What each cell of a few rows holds: a value (number or date), a word, or nothing."""

    def __init__(self, rows: pd.DataFrame) -> None:
        cells = pd.Series(rows.to_numpy().ravel(), dtype=str)
        self.filled = (cells.fillna("") != "").to_numpy().reshape(rows.shape)
        self.value = is_value(cells).to_numpy().reshape(rows.shape)
        self.word = ~self.value & ~is_missing(cells).to_numpy().reshape(rows.shape)
        self.comment = is_comment(rows.iloc[:, 0]).to_numpy()


def spread(cells: pd.Series, count: int = 500) -> pd.Series:
    """A fixed sample from the whole column, in order, that no cycle in the data can fool."""
    if len(cells) <= count:
        return cells
    return cells.iloc[np.sort(np.random.default_rng(0).choice(len(cells), count, replace=False))]


def quoted(text: object, width: int = 60) -> str:
    """User text for a message: short, on one line, with control characters escaped."""
    words = str(text)
    return repr(words if len(words) <= width else words[: width - 1] + "…")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def refuse_text(column: pd.Series, advice: str = "") -> None:
    """Raise if a column that must be numbers holds labels."""
    if column.dtype == "category":
        labels = spread(column.dropna()).astype(str)
        example = quoted(labels.iloc[is_value(labels).argmin()])
        raise InputError(
            f"column {quoted(column.name)} holds text such as {example}, not numbers{advice}"
        )


def refuse_cells(bad: pd.Series, problem: str) -> None:
    """Raise for the first of these cells, if there are any. Their index is the row."""
    if len(bad):
        more = f" (and {counted(len(bad) - 1, 'more row')})" if len(bad) > 1 else ""
        place = f"column {quoted(bad.name)}, row {bad.index[0]}{more}"
        raise InputError(f"{place}: {quoted(bad.iloc[0])} {problem}")
