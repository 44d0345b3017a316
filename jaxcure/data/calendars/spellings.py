"""Ways of writing a date that `strptime` has no code for, rewritten into ones that it has."""

import re

import pandas as pd

from jaxcure.data.calendars.months import MONTH_NUMBERS, MONTHS, in_english
from jaxcure.data.reading.cells import CLOCK, MONTH, WEEKDAY, first_words, matches, replaced, spread
from jaxcure.data.text import TEXT

ISO = r"\d{4}-\d\d?-\d\d?(?:[t ].*)?|\d{8}t.*"
_ZONES = {"UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
_ZONES |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_YEAR = r"(\d{4}|\d\d)"

# (A sign of the spelling, [(pattern, replacement)]), in order. Years and halves become quarters.
_REWRITES = (
    (r"fy ?'?\d", [(rf"^fy ?'?{_YEAR}$", r"\1-Q1"), (r"fy ?'?", "")]),
    (r"^\d\.? ?(?:[qth]|quartal)", [(r"^(\d)\.? ?(?:(q)uartal|([qth]))", r"\2\3\1 ")]),
    (r"^[qtkhs]\d", [(rf"^([qtkhs]\d)[-/ '’]*{_YEAR}$", r"\2\1")]),
    (r"^\d+[-/ ]?[hs][12]$", [(r"[hs]1$", "Q1"), (r"[hs]2$", "Q3")]),
    (r"^\d+[-/ ]?[qtk]\d\d?$", [(r"[-/ ]?[qtk]0?(\d)$", r"-Q\1")]),
    (r"\d{4}[- ]?m\d", [(r"[- ]?m(\d)$", r"-0\1"), (r"[- ]?m", "-")]),
    (r"\d[- ]?w\d", [(r"[- ]?w(\d+)$", r"-W\1")]),
    (rf"^{WEEKDAY}", [(rf"^{WEEKDAY},? ", "")]),
    (MONTH, [(rf"({'|'.join(MONTHS)})[a-z]*\.?", r"\1"), (r"(\d)(?:st|nd|rd|th)\b", r"\1")]),
    (r"\d ?[a-z]{3,4}$", [(f" ?{zone}$", f"{hours:+03}:00") for zone, hours in _ZONES.items()]),
)


def respell(cells: pd.Series) -> pd.Series:
    sample = spread(cells).dropna()
    if sample.str.contains(r"[^-/.:\d ]").any():
        if _has_foreign_months(sample):
            cells = cells.map(in_english, na_action="ignore").astype(TEXT)
            sample = spread(cells).dropna()
        for sign, rewrites in _REWRITES:
            if matches(sample, f".*(?:{sign}).*").any():
                for pattern, replacement in rewrites:
                    cells = replaced(cells, f"(?i){pattern}", replacement)
                sample = spread(cells).dropna()
    if _are_split_years(sample):
        return replaced(cells, r"^(\d{4})[-/–]\d+$", r"\1-Q1")
    if sample.nunique() > 4 and matches(sample, r"\d{4}[-/][12]").all():  # halves of years
        return replaced(replaced(cells, "[-/]1$", "-Q1"), "[-/]2$", "-Q3")
    timed = sample[matches(sample, f".* {CLOCK}")]
    if len(timed) and not matches(sample, ISO).all():  # spreadsheets leave out midnight
        midnight = " " + re.sub(r"\d", "0", timed.iloc[0].rpartition(" ")[2])
        has_clock = cells.str.contains(":", regex=False) | cells.isna()
        return cells if has_clock.all() else cells.where(has_clock, cells + midnight)
    return cells


def _has_foreign_months(sample: pd.Series) -> bool:
    """One word before many numbers, as in `Set 10`, `Set 11`, is a label."""
    words = {*first_words(sample).unique()} & MONTH_NUMBERS.keys()
    if not words or matches(pd.Series(list(words), dtype=TEXT), MONTH).all():
        return bool(words) and matches(sample, r".*(?: de |\der ).*").any()
    return len(words) > 1 or matches(sample, r"\d.*\d{4}.*").all()


def _are_split_years(sample: pd.Series) -> bool:
    """2000-01, 2001-02 are financial years, not months."""
    if sample.empty or matches(sample, r"\d{4}[-/–](?:\d\d){1,2}").mean() < 0.9:
        return False
    spans = sample.str.extract(r"^(\d{4}).(\d+)$").dropna().astype(int)
    start, end = spans[0], spans[1]
    return ((start + 1) % 100 == end % 100).all() and (start.nunique() > 1 or end.max() > 12)
