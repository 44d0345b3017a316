"""Tables with years, months or dates across the columns, and their long form."""

import re

import numpy as np
import pandas as pd

from jaxcure.data.calendars.dates import is_ordered, looks_like_dates
from jaxcure.data.calendars.months import MONTH_NUMBERS
from jaxcure.data.calendars.names import PARTS
from jaxcure.data.calendars.parts import month_numbers
from jaxcure.data.limits import check_shape
from jaxcure.data.reading.cells import LETTERS, as_text, counted, is_date, matches, quoted, replaced
from jaxcure.data.reading.columns import as_keys
from jaxcure.data.reading.header import YEAR, distinct_names
from jaxcure.data.text import TEXT

_FOOTNOTE = r"(\d{4}) ?(?:\[.*\]|\(\w{1,12}\)|\d\)|[*¹²³⁴]+|[pre])$"
_QUARTER = "[qt][1-4]"


def times_across(head: pd.DataFrame, row: int) -> pd.Series | None:
    """The times in a row of the grid, by column, if the columns are headed by times."""
    cells = head.loc[row].dropna()
    if (
        sum(
            bool(re.search(r"\d", cell)) or cell.lower().rstrip(".") in MONTH_NUMBERS
            for cell in cells
        )
        < 3
    ):
        return None
    cells = replaced(cells, f"^{_FOOTNOTE}", r"\1")
    below = head.loc[row + 1 :].iloc[:50]
    is_period = month_numbers(cells).notna() | matches(cells, _QUARTER)
    if is_period.sum() >= 3:
        return _periods(cells[is_period], head.loc[: row - 1], below)
    for is_time in (_is_year, _is_month_number, is_date):
        times = cells[is_time(cells)]
        if len(times) >= 3 and times.is_unique and _are_headings(times, below[times.index]):
            return times
    return None


def to_long(table: pd.DataFrame, times: pd.Series, notes: list[str]) -> tuple[pd.DataFrame, list]:
    """One row for each time of each row, and the columns of row labels. `times` is by name."""
    first = table.columns.get_loc(times.index[0])
    rows = table.drop(columns=times.index)
    # Figures after the times, such as a total or a change, sum up the row.
    after = [name for name in rows.columns[first:] if _is_figures(rows[name])]
    rows = rows.drop(columns=after)
    if rows.shape[1] > 1 and rows.iloc[:, 1:].duplicated().any():  # a heading above its items
        rows.isetitem(0, as_keys(rows.iloc[:, 0]))
    is_period = not matches(times, r".*\d\d.*").all()
    years = [name for name in rows if is_period and _is_year(as_text(rows[name]).dropna()).all()]
    if years and not re.fullmatch(PARTS["year"], years[0].lower()):
        rows, years = rows.rename(columns={years[0]: "year"}), ["year"]
    if rows.columns.empty and len(rows) > 1:
        rows = rows.assign(series=as_text(rows.index.to_series()))
    check_shape(len(rows) * len(times), rows.shape[1] + 2)

    period = "quarter" if matches(times, _QUARTER).all() else "month"
    time = period if is_period else "year" if _is_year(times).all() else "date"
    names = distinct_names([*rows, time, "value"])
    long = rows.iloc[np.arange(len(rows)).repeat(len(times))].set_axis(names[:-2], axis=1)
    long[names[-2]] = times.array.take(np.tile(np.arange(len(times)), len(rows)))
    values = pd.Series(table[times.index].to_numpy().ravel()).infer_objects()
    long[names[-1]] = values.array
    notes.append(
        f"read the {counted(len(times), 'column')} from {quoted(times.iloc[0])} to "
        f"{quoted(times.iloc[-1])} as {quoted(names[-2])} and {quoted(names[-1])}"
        + (f", without {', '.join(map(quoted, after))}" if after else "")
    )
    is_part = "|".join(PARTS.values())
    return long, [name for name in names[:-2] if not re.fullmatch(is_part, name.lower())]


def _periods(periods: pd.Series, above: pd.DataFrame, below: pd.DataFrame) -> pd.Series | None:
    """Months or quarters, with the years of the row above if it has them."""
    if len(above):
        years = above.iloc[-1].replace("", np.nan).ffill()[periods.index]
        if _is_year(years).all():
            return periods + " " + years
    if not periods.is_unique:
        return None
    if matches(periods, _QUARTER).any():  # or are they the questions of a survey?
        beside = below.drop(columns=periods.index).iloc[:, :3]
        has_years = any(_is_year(cells).mean() > 0.8 for _, cells in beside.items())
        return periods if has_years and len(periods) == 4 else None
    return periods if len(periods) >= 6 or (month_numbers(periods).diff() == 1).sum() >= 2 else None


def _are_headings(times: pd.Series, below: pd.DataFrame) -> bool:
    """Unlike the times in a row of data, they have other things below them, or run without gaps."""
    under = pd.Series(below.to_numpy().ravel(), dtype=TEXT)
    if not _is_year(times).all() and not _is_month_number(times).all():
        return looks_like_dates(times) and not is_date(under).mean() > 0.2
    numbers = times.astype(float)
    if not is_ordered(numbers) or below.empty:
        return False
    like = _is_year(under) | _is_month_number(under)
    is_run = (numbers.diff().abs() == 1).mean() > 0.6
    if is_run and _is_year(second := below.iloc[0]).all():
        is_run = not (second.astype(float).diff().abs() == 1).mean() > 0.6
    return is_run or not like.mean() > 0.2


def _is_year(cells: pd.Series) -> pd.Series:
    return matches(cells, YEAR)


def _is_month_number(cells: pd.Series) -> pd.Series:
    return matches(cells, rf"{YEAR}(?:0[1-9]|1[0-2])(?:[0-3]\d)?")


def _is_figures(column: pd.Series) -> bool:
    return not matches(as_text(column), f".*[{LETTERS}]{{2}}.*").mean() > 0.5
