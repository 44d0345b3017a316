"""Dates from text. A column has one format; no row is ever guessed at on its own."""

from datetime import date

import numpy as np
import pandas as pd

from jaxcure.data.calendars.formats import Formats, digit_count, formats_of, parse
from jaxcure.data.calendars.names import names_time
from jaxcure.data.calendars.spellings import respell
from jaxcure.data.reading.cells import (
    are_plain_numbers,
    is_date,
    matches,
    quoted,
    refuse_cells,
    replaced,
    spread,
)

_NEARLY_ALL = 0.9
_PERIOD_NAMES = {"%q": "quarter", "%V": "week"}


def looks_like_dates(cells: pd.Series) -> bool:
    """Whether most cells are shaped like dates and, unlike age groups, many do parse as dates."""
    sample = spread(cells, 100).dropna()
    if are_plain_numbers(sample) or is_date(sample).mean() <= 0.5:
        return False
    text = respell(spread(cells).dropna())
    least = 0.8 if matches(text, r"\d\d?-\d\d?").all() else 0.3
    return any(share_fitting(text, form) > least for form in _suggested(text))


def parse_dates(
    cells: pd.Series, notes: list[str], date_format: str | None = None, latest: int | None = None
) -> pd.Series:
    """The cells as datetime64, in `date_format` or else in the one format that fits them all.

    The result's `attrs["format"]` is the format. Two-digit years start by the year `latest`.
    """
    if date_format:
        text, form = as_given(cells, date_format)
        dates = settle(cells, text, [form], notes)
    else:
        text = respell(cells)
        formats = _suggested(text) or {"ISO8601": True}
        dates = settle(cells, text, contenders(text, formats) or [next(iter(formats))], notes)
        if "%y" in (form := dates.attrs["format"]) and not ("%d" in form or "%q" in form):
            _refuse_days_as_years(dates, cells)
    return with_century(dates, notes, latest)


def as_given(cells: pd.Series, form: str) -> tuple[pd.Series, str]:
    """The cells as written, or else respelt, whichever suits the format, and the format."""
    if digit_count(form):
        return cells, form
    if "%y" in form and "%f" not in form:  # strptime wants two digits
        cells = replaced(cells, r"\b(\d)\b", r"0\1")
    sample, short = spread(cells).dropna(), form.replace("%B", "%b")
    if share_fitting(respell(sample), short) > share_fitting(sample, form):
        return respell(cells), short
    return cells, form


def share_fitting(text: pd.Series, form: str) -> float:
    sample = spread(text).dropna()
    return parse(sample, form).notna().mean() if len(sample) else 0.0


def contenders(text: pd.Series, formats: Formats) -> list[str]:
    """The usual formats that fit best, and any rare one that makes better sense of the column."""
    fits = {form: share_fitting(text, form) for form in formats}
    for code, period in _PERIOD_NAMES.items():
        named = [form for form in formats if code in form and fits[form] > _NEARLY_ALL]
        if named and names_time(text.name, period) and not names_time(text.name, "month"):
            return named
    best = max((fits[form] for form in formats if formats[form]), default=0)
    usual = [form for form in formats if formats[form] and fits[form] >= _NEARLY_ALL * best > 0]
    rare = [form for form in formats if not formats[form] and fits[form] == 1]
    if names_time(text.name, "month"):
        rare = [form for form in rare if "%m" in form]
    if not rare:
        return usual
    head = text.iloc[:5000].dropna().drop_duplicates()
    rivals = [parse(head, form) for form in usual if best > _NEARLY_ALL]
    return usual + [form for form in rare if _outdoes(parse(head, form), form, rivals)]


def settle(cells: pd.Series, text: pd.Series, formats: list[str], notes: list[str]) -> pd.Series:
    """The dates in one of the formats. Where several fit, only clearly even spacing decides."""
    readings = {form: parse(text, form) for form in formats}
    failures = {form: dates.isna() & cells.notna() for form, dates in readings.items()}
    form = min(formats, key=lambda form: failures[form].sum())
    others = [other for other in formats if not readings[other].equals(readings[form])]
    # A format that a few cells fail counts too: a typo must not turn months into days.
    close = [other for other in others if failures[other].mean() < 1 - _NEARLY_ALL]
    spacing = {other: evenness(readings[other]) for other in [form, *close] if close}
    best = max(spacing, key=spacing.__getitem__, default=form)
    rivals = [other for other in others if not failures[other].any()]
    # 2015-01 to 2015-04 are even as quarters, but may well be four months of each year.
    is_padded = "%q" in best and matches(spread(text), r"(?:.*\D)?0\d(?:\D.*)?").any()
    is_clear = all(_is_evener(spacing[best], spacing[other]) for other in {*spacing} - {best})
    if close and is_clear and not is_padded:
        form, rivals = best, []
        notes.append(f"read {quoted(cells.name)} as {form}, the only format that spaces it evenly")
    like = "in the format " + form.replace("ISO8601", "ISO 8601")
    refuse_cells(cells[failures[form]], f"is not a date {like}; correct it, or pass --date-format")
    if rivals:
        choices = " or ".join(f"--date-format {other!r}" for other in (form, *rivals))
        differ = (readings[rivals[0]] != readings[form]) & cells.notna()
        refuse_cells(cells[differ], f"is ambiguous; pass {choices}")
    readings[form].attrs = {"format": form}
    return readings[form]


def with_century(dates: pd.Series, notes: list[str], latest: int | None) -> pd.Series:
    if "%y" not in (form := dates.attrs["format"]) or dates.isna().all():
        return dates
    dates = _choose_century(dates, latest or date.today().year + 1)
    first, last = dates.min().year, dates.max().year
    notes.append(f"read the two-digit years in {quoted(dates.name)} as {first} to {last}")
    dates.attrs = {"format": form}
    return dates


def evenness(dates: pd.Series) -> float:
    """Near 1 for a full regular grid, near 0 for bursts with long gaps between."""
    gaps = np.diff(np.unique(pd.DatetimeIndex(dates.dropna()).asi8))
    return min(np.quantile(gaps, 0.35) / gaps.mean(), 1.0) if len(gaps) >= 4 else 0.0


def is_ordered(values: pd.Series) -> bool:
    known = values.dropna()
    return known.is_monotonic_increasing or known.is_monotonic_decreasing


def _suggested(text: pd.Series) -> Formats:
    cells = spread(spread(text).dropna(), 9)
    return {form: usual for cell in cells for form, usual in formats_of(cell).items()}


def _outdoes(dates: pd.Series, form: str, rivals: list[pd.Series]) -> bool:
    """Whether a rare reading is even where its rivals are not, or in order where they are not."""
    even = evenness(dates)
    if "%V" in form and not rivals:  # a thirteenth month is a typo, not a week
        return even >= 0.6 and dates.dt.isocalendar().week.max() > 13
    if even >= 0.6 and all(_is_evener(even, evenness(rival)) for rival in rivals):
        return True
    in_order = "%d" in form and len(dates) >= (8 if rivals else 1) and is_ordered(dates)
    return in_order and not any(map(is_ordered, rivals))


def _is_evener(evenness: float, other: float) -> bool:
    return evenness >= 0.6 and other <= evenness * (0.4 if evenness > 0.95 else 0.2)


def _refuse_days_as_years(dates: pd.Series, cells: pd.Series) -> None:
    """Jan-02, Feb-02 are months of 2002, but Jan-02, Jan-03 are more likely days."""
    steps = dates.dropna().drop_duplicates()
    same_month = (steps.dt.month.diff() == 0).mean() > 0.5
    if same_month and (steps.dt.year % 100).between(1, 31).all():
        refuse_cells(
            cells.dropna(), "may be a day without a year; add the year, or pass --date-format"
        )


def _choose_century(dates: pd.Series, latest: int) -> pd.Series:
    """Keep two-digit years in one unbroken stretch that starts by the year `latest`."""
    short = dates.dt.year % 100
    seen = np.unique(short.dropna())
    first = seen[np.argmax(np.diff(seen, prepend=seen[-1] - 100))]
    start = latest - (latest - first) % 100
    shift = start + (short - first) % 100 - dates.dt.year
    for years in np.unique(shift[shift != 0].dropna()):
        dates = dates.mask(shift == years, dates + pd.DateOffset(years=int(years)))
    return dates
