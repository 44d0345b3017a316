"""What a cell of text looks like, and how to point at one in a message."""

from datetime import datetime
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from jaxcure.data.calendars.months import MONTH_NUMBERS, in_english
from jaxcure.data.limits import MAX_CLASSES
from jaxcure.data.text import TEXT
from jaxcure.errors import InputError

MISSING_MARKS = (
    *("", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "nat", "null", "none", "nil", "missing"),
    *("<na>", "(na)", "n/d", "nd", "\\n", "?", ":", ".", "..", "...", "…", "-", "--", "---"),
    *("–", "—", "*", "**", "***", "****", "#n/a", "#na", "#div/0!", "#value!", "#ref!", "#num!"),
    *("#name?", "#null!", "#nv"),
)
MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
WEEKDAY = "(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*"
LETTERS = "a-zA-ZÀ-ӿ"  # Latin, Greek and Cyrillic: all of Unicode's are slow to compile
CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?"

_FEW_LABELS = 8
_SIGNS = "$¢£¤¥֏؋৳฿៛₠-₿"
_CODES = "usd|eur|gbp|chf|jpy|cny|cad|aud|nzd|inr|brl|mxn|zar|sek|nok|dkk|pln|czk|huf|kr|zł|kč|rs"
CURRENCY_BEFORE = rf"(?:us|[acrs]|nz|hk|mx)\$|[{_SIGNS}]|(?:{_CODES})(?:\. ?| )"
CURRENCY_AFTER = rf"[{_SIGNS}]|(?:{_CODES})\.?"

# Loose on purpose: these tell data from titles and names. Parsing is strict.
NUMBER_LIKE = (
    rf"[-+−–( ]*(?:{CURRENCY_BEFORE})?[-+−( ]*[.,]?\d[\d.,'’ ]*(?:e[-+]?\d+)?"
    rf"[-%) ]*(?:{CURRENCY_AFTER})?[-) ]*|[-+]?inf(?:inity)?"
)
DATE_LIKE = (
    rf"(?:{WEEKDAY},? )?"
    r"(?:\d{1,4}[-/–]\d{1,4}(?:[-/]\d{1,4})?|\d{1,4}\. ?\d\d?\. ?\d{1,4}|\d{4}年\d\d?月(?:\d\d?日)?"
    r"|(?:fy ?)?\d{4}[-/ ]?(?:[mqw]\d\d?|[tkhs][1-4])|fy ?'?\d{2,4}(?:[-/]\d{2,4}|[- ]?q[1-4])?"
    r"|(?:[qtkhs][1-4]|[1-4]\.? ?(?:[qth]|quartal))[-/ ]?(?:fy ?)?(?:19|20)\d\d|\d\dq[1-4]"
    r"|(?:q[1-4][-/ '’]+|[1-4][qh][-/ '’]*)(?:fy ?)?\d\d|q[1-4][-/ ]?\d{4}|\d{4}-w\d\d-\d"
    rf"|\d{{1,4}}(?:st|nd|rd|th)?[-/. ]*{MONTH}(?:[-/., ]*\d{{1,4}})?"
    rf"|{MONTH}[-/. ]*\d{{1,4}}(?:st|nd|rd|th)?(?:[-/, ]+\d{{2,4}})?)"
    rf"(?:[t, ]+{CLOCK}[-+:\w ]{{0,12}})?|\d{{8}}t\d{{4,6}}z?"
)
TOTAL_WORDS = (
    r"(?:grand |sub-? ?|sous-)?(?:tota(?:ls?|le|ux|al|lt)|sum|summe|suma|somme|som)"
    r"|(?:ins)?gesamt|zwischensumme|gesamtsumme|gesamtergebnis|zusammen|ensemble|razem|ogółem|итого"
)
MEAN_WORDS = "mean|average|avg|mittelwert|durchschnitt|moyenne|promedio"
_MONTH_WORDS = pa.array(list(MONTH_NUMBERS), pa.large_string())


def matches(cells: pd.Series, pattern: str) -> pd.Series:
    """Which cells are, as a whole and in any letter case, of this RE2 pattern."""
    found = pc.match_substring_regex(_arrow(cells), f"(?is)^(?:{pattern})$").fill_null(False)
    return pd.Series(found.to_numpy(zero_copy_only=False), cells.index, name=cells.name)


def replaced(cells: pd.Series, pattern: str, replacement: str) -> pd.Series:
    return _like(cells, pc.replace_substring_regex(_arrow(cells), pattern, replacement))


def normalised(cells: pd.Series) -> pd.Series:
    """With plain spaces and digits for their typographic kin. A footnote's ² is no digit."""
    if pc.all(pc.string_is_ascii(_arrow(cells))).as_py() is not False:
        return cells
    return _like(cells, pc.utf8_normalize(_arrow(replaced(cells, r"\p{No}", "'")), "NFKC"))


def first_words(cells: pd.Series) -> pd.Series:
    """Each cell's first word of three letters or more, in lower case."""
    return replaced(cells, f"(?s)^.*?([{LETTERS}]{{3,}}).*$", r"\1").str.lower()


def is_number(cells: pd.Series) -> pd.Series:
    return matches(normalised(cells), NUMBER_LIKE)


def is_date(cells: pd.Series) -> pd.Series:
    return _with_foreign_months(cells, DATE_LIKE)


def is_value(cells: pd.Series) -> pd.Series:
    return _with_foreign_months(normalised(cells), f"{NUMBER_LIKE}|{CLOCK}|{DATE_LIKE}")


def are_plain_numbers(cells: pd.Series) -> bool:
    """A quick test that spares most columns the slow ones."""
    return matches(cells, r"-?\d+(?:[.,]\d+)?").sum() == cells.count()


def is_missing(cells: pd.Series) -> pd.Series:
    return cells.isna() | cells.str.lower().isin(MISSING_MARKS)


def is_comment(cells: pd.Series) -> pd.Series:
    marked = cells.str.startswith(("#", "//", "%"))
    return marked & ~is_missing(cells) if marked.any() else marked


class Kinds:
    """What each cell of a few rows holds: a value (number or date), a word, or nothing."""

    def __init__(self, rows: pd.DataFrame) -> None:
        cells = pd.Series(rows.to_numpy().ravel(), dtype=TEXT)
        self.filled = (cells.fillna("") != "").to_numpy().reshape(rows.shape)
        self.value = is_value(cells).to_numpy().reshape(rows.shape)
        self.word = ~self.value & ~is_missing(cells).to_numpy().reshape(rows.shape)
        self.comment = is_comment(rows.iloc[:, 0]).to_numpy()


def spread(cells: pd.Series, count: int = 500) -> pd.Series:
    """A fixed sample from the whole column, in order, that no cycle in the data can fool."""
    if len(cells) <= count:
        return cells
    return cells.iloc[_sample_rows(len(cells), count)]


def as_written(value: object) -> str:
    """A typed cell as a spreadsheet shows it."""
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def as_text(column: pd.Series) -> pd.Series:
    """A column of any type as text, with its gaps kept."""
    if column.dtype == "str":
        return column
    if column.dtype.kind == "f" and column.abs().max() < 2**53 and not (column % 1).any():
        return _like(column, pa.array(column).cast(pa.int64()).cast(pa.large_string()))
    return column.astype(object).map(as_written, na_action="ignore").astype(TEXT)


def quoted(text: object, width: int = 60) -> str:
    """User text for a message: short, on one line, with control characters escaped."""
    words = str(text)
    return repr(words if len(words) <= width else words[: width - 1] + "…")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def refuse_text(column: pd.Series, advice: str = "") -> None:
    """Raise if a column that must be numbers holds labels."""
    if column.dtype == "category":
        labels = spread(column.dropna()).astype(TEXT)
        example = quoted(labels.iloc[is_value(labels).argmin()])
        raise InputError(
            f"column {quoted(column.name)} holds text such as {example}, not numbers{advice}"
        )


def refuse_free_text(column: pd.Series) -> None:
    """Raise if labels are too many to be classes, or are numbers with some words among them."""
    if column.dtype == "category":
        labels = pd.Series(column.dropna().unique()).astype(TEXT)
        is_number = is_value(labels)
        if len(labels) > min(MAX_CLASSES, max(len(column) / 2, 2)) and not is_number.all():
            refuse_text(column, f", and has too many labels ({len(labels):,}) to be classes")
        if len(labels) > _FEW_LABELS and 0.8 <= is_number.mean() < 1:
            refuse_text(column)


def refuse_cells(bad: pd.Series, problem: str) -> None:
    """Raise for the first of these cells, if there are any. Their index is the row."""
    if len(bad):
        more = f" (and {counted(len(bad) - 1, 'more row')})" if len(bad) > 1 else ""
        place = f"column {quoted(bad.name)}, row {bad.index[0]}{more}"
        raise InputError(f"{place}: {quoted(bad.iloc[0])} {problem}")


def _with_foreign_months(cells: pd.Series, pattern: str) -> pd.Series:
    found = matches(cells, pattern)
    others = ~found.to_numpy() & matches(cells, r".*\d\d.*").to_numpy()
    if others.any():
        others[others] = pc.is_in(_arrow(first_words(cells[others])), _MONTH_WORDS)
    if others.any():
        found[others] = matches(cells[others].map(in_english), DATE_LIKE).to_numpy()
    return found


@lru_cache(16)
def _sample_rows(length: int, count: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).choice(length, count, replace=False))


def _arrow(cells: pd.Series) -> pa.Array:
    return pa.array(cells.array if cells.dtype == "str" else cells.astype(TEXT).array)


def _like(cells: pd.Series, text: pa.Array) -> pd.Series:
    return pd.Series(pd.array(text, TEXT), cells.index, name=cells.name)
