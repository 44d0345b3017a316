"""Dates from text. A column has one format; no row is ever guessed at on its own."""

import re
from contextlib import suppress
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa

from jaxcure.data.reading.cells import (
    CLOCK,
    DATE_LIKE,
    MONTH,
    MONTHS,
    WEEKDAY,
    matches,
    quoted,
    refuse_cells,
    spread,
)
from jaxcure.errors import InputError

_ISO = r"\d{4}-\d\d?(?:-\d\d?(?:[t ].*)?)?|\d{8}t.*"
_TIME = re.compile(rf"({CLOCK})( ?[ap]m)?( ?(?:z|[-+]\d\d:?(?:\d\d)?))?$", re.IGNORECASE)
_OFFSET = r":\d\d(?:\.\d+)?(?: ?[APap][Mm])? ?(?:Z|[-+]\d\d:?(?:\d\d)?)$"
_ZONES = {"UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
_ZONES |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}

# Spellings that strptime has no code for: (a sign of the spelling, [(pattern, replacement)]).
_REWRITES = (
    (r"^q\d", [(r"^q(\d)[-/ ]?(\d{4})$", r"\2Q\1")]),
    (r"q\d", [(rf"[- ]?q0?{quarter + 1}$", f"-{3 * quarter + 1:02}") for quarter in range(4)]),
    (r"\d{4}[- ]?m\d", [(r"[- ]?m", "-")]),
    (r"\d[- ]?w\d", [(r"[- ]?w(\d+)$", r"-W\1-1")]),
    (rf"^{WEEKDAY}", [(rf"^{WEEKDAY},? ", "")]),
    (MONTH, [(rf"({'|'.join(MONTHS)})[a-z]*\.?", r"\1"), (r"(\d)(?:st|nd|rd|th)\b", r"\1")]),
    (r"\d ?[a-z]{3,4}$", [(f" ?{zone}$", f"{hours:+03}:00") for zone, hours in _ZONES.items()]),
)


def looks_like_dates(cells: pd.Series) -> bool:
    """Whether most cells are shaped like dates and, unlike age groups, many do parse as dates."""
    sample = spread(cells).dropna()
    if sample.empty or matches(sample, DATE_LIKE).mean() <= 0.5:
        return False
    text = _respell(sample)
    return _parse(text, _best_formats(text)[0]).notna().mean() > 0.3


def parse_dates(cells: pd.Series, notes: list[str], date_format: str | None = None) -> pd.Series:
    """The cells as datetime64, in `date_format` or else in the one format that fits them all."""
    written = cells.dropna()
    text = written if date_format else _respell(written)
    formats = [date_format] if date_format else _best_formats(spread(text))
    readings = {form: _parse(text, form) for form in formats}
    failed = min((dates.isna() for dates in readings.values()), key=np.sum)
    like = f"in the format {date_format}" if date_format else "in a format that fits the column"
    refuse_cells(written[failed], f"is not a date {like}; correct it, or pass --date-format")

    readings = {form: dates for form, dates in readings.items() if dates.notna().all()}
    form = _settle(readings, written, notes)
    dates = readings[form]
    if "%y" in form:
        if not date_format and "%d" not in form:
            _refuse_days_as_years(dates, written)
        dates = _choose_century(dates)
        first, last = dates.min().year, dates.max().year
        notes.append(f"read the two-digit years in {quoted(cells.name)} as {first} to {last}")
    return dates.reindex(cells.index)


def fits_format(cells: pd.Series, date_format: str) -> bool:
    """Whether `date_format` is meant for this column."""
    sample = spread(cells).dropna()
    return len(sample) > 0 and _parse(sample, date_format).notna().mean() > 0.5


def _respell(cells: pd.Series) -> pd.Series:
    sample = spread(cells, 50)
    for sign, rewrites in _REWRITES:
        if sample.str.contains(sign, case=False).any():
            for pattern, replacement in rewrites:
                cells = cells.str.replace(f"(?i){pattern}", replacement, regex=True)
    if matches(sample, r"\d{4}[-/]\d\d").all() and _are_split_years(sample):
        return cells.str.replace(r"^(\d{4})[-/]\d\d$", r"\1-01", regex=True)
    clocks = sample.str.extract(f" ({CLOCK})$")[0].dropna()
    if len(clocks) and not matches(sample, _ISO).all():  # spreadsheets leave out midnight
        midnight = " " + re.sub(r"\d", "0", clocks.iloc[0])
        timed = cells.str.contains(":", regex=False)
        return cells if timed.all() else cells.where(timed, cells + midnight)
    return cells


def _are_split_years(cells: pd.Series) -> bool:
    """2000-01, 2001-02 are financial years, not months."""
    start, end = cells.str[:4].astype(int), cells.str[5:].astype(int)
    return start.nunique() > 1 and ((start + 1) % 100 == end).all()


def _best_formats(sample: pd.Series) -> list[str]:
    """Of the formats that a few cells suggest, those that fit the most of the sample."""
    formats = dict.fromkeys(form for cell in spread(sample, 9) for form in _formats_of(cell))
    fits = {form: _parse(sample, form).notna().sum() for form in formats or ["ISO8601"]}
    return [form for form, count in fits.items() if count == max(fits.values())]


def _formats_of(cell: str) -> list[str]:
    """Every format that a date written like this one could have."""
    if re.fullmatch(_ISO, cell, re.IGNORECASE):
        return ["ISO8601"]
    if "-W" in cell:
        return ["%G-W%V-%u"]
    day, time = cell.replace("%", ""), ""
    if clock := _TIME.search(day):
        digits, half, zone = (part or "" for part in clock.groups())
        day = day[: clock.start()]
        time = ("%I" if half else "%H") + ":%M" + ":%S" * (digits.count(":") - 1)
        time += ".%f" * ("." in digits) + re.sub(r"\S+", "%p", half) + re.sub(r"\S+", "%z", zone)
    day, named = re.subn(MONTH, "%b", day, count=1, flags=re.IGNORECASE)
    fields = re.findall(r"\d+", day)
    if not fields or named + len(fields) not in (2, 3):
        return []
    if len(fields[0]) > 2:
        orders = ["Ymd"]
    elif named + len(fields) == 2:
        orders = ["mY"]
    else:
        orders = ["dmY"] if named or "." in day else ["dmY", "mdY"]
    if all(len(field) <= 2 for field in fields):
        year_first = ["ymd"] if "-" in day and len(fields) == 3 else []
        orders = [order.replace("Y", "y") for order in orders] + year_first
    template = re.sub(r"\d+", "%{}", re.sub("[{}]", "", day)) + time
    return [template.format(*(order.replace("m", "") if named else order)) for order in orders]


def _parse(text: pd.Series, form: str) -> pd.Series:
    """NaT where a cell does not fit. Offsets that change with the clocks give UTC."""
    if form == "ISO8601":
        with suppress(pa.ArrowInvalid):  # several times faster, for whole dates without a zone
            dates = pa.array(text).cast(pa.timestamp("us")).to_numpy(zero_copy_only=False)
            return pd.Series(dates, text.index, name=text.name)
    # pandas would take "now", "today" and, as ISO, a bare year among full dates.
    loose = text.str.len() < 6 if form == "ISO8601" else text.isin(["now", "today"])
    text = text.mask(loose) if loose.any() else text
    try:
        return pd.to_datetime(text, format=form, errors="coerce")
    except (ValueError, re.error) as error:
        zoned = text.str.contains(_OFFSET)
        if "utc=True" not in str(error):
            raise InputError(f"{quoted(form)} is not a date format: {error}") from error
        return pd.to_datetime(text.where(zoned), format=form, errors="coerce", utc=True)


def _settle(readings: dict[str, pd.Series], cells: pd.Series, notes: list[str]) -> str:
    """Where day-first and month-first both fit, only clearly regular spacing decides."""
    form, dates = next(iter(readings.items()))
    differ = [cells[other != dates] for other in readings.values() if not other.equals(dates)]
    if not differ:
        return form
    evenness = {form: _evenness(dates) for form, dates in readings.items()}
    best, second, *_ = sorted(evenness, key=evenness.__getitem__, reverse=True)
    if evenness[best] < 0.6 or evenness[second] > 0.2 * evenness[best]:
        choices = " or ".join(f"--date-format {form!r}" for form in readings)
        refuse_cells(differ[0], f"is ambiguous, day-first or month-first; pass {choices}")
    notes.append(f"read {quoted(cells.name)} as {best}, the only format that spaces it evenly")
    return best


def _evenness(dates: pd.Series) -> float:
    """Near 1 for a full regular grid, near 0 for bursts with long gaps between."""
    gaps = dates.drop_duplicates().sort_values().diff().dropna()
    return min(gaps.median() / gaps.mean(), 1.0) if len(gaps) >= 4 else 0.0


def _refuse_days_as_years(dates: pd.Series, cells: pd.Series) -> None:
    """Jan-02, Feb-02 are months of 2002, but Jan-02, Jan-03 are more likely days."""
    steps = dates.drop_duplicates()
    same_month = (steps.dt.month.diff() == 0).mean() > 0.5
    if same_month and (steps.dt.year % 100).between(1, 31).all():
        refuse_cells(cells, "may be a day without a year; add the year, or pass --date-format")


def _choose_century(dates: pd.Series) -> pd.Series:
    """Keep two-digit years in one unbroken stretch that starts by next year."""
    short = dates.dt.year % 100
    seen = np.unique(short)
    first = seen[np.argmax(np.diff(seen, prepend=seen[-1] - 100))]
    start = first + (2000 if 2000 + first <= date.today().year + 1 else 1900)
    shift = start + (short - first) % 100 - dates.dt.year
    for years in np.unique(shift[shift != 0]):
        dates = dates.mask(shift == years, dates + pd.DateOffset(years=int(years)))
    return dates
