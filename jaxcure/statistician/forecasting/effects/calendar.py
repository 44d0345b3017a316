"""The days that are looked for unasked: Easter, the turns of the month and year, and dates."""

import calendar
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

import numpy as np
from dateutil.easter import easter

from jaxcure.statistician.forecasting.effects.occasions import Occasion, Spans, spans_of
from jaxcure.statistician.forecasting.population.whitening import Whitener
from jaxcure.statistician.inputs.inputs import Inputs

_HURDLE = 4.5
_DATE_HURDLE = 6.5
"""Higher, as a date is picked out of hundreds."""
_MOST_DATES = 16
_ORDINALS = ("first", "second", "third", "fourth", "last")


def likely_occasions(
    data: Inputs, step: float, whitener: Whitener, errors: np.ndarray
) -> list[Occasion]:
    """Those that stand out in the one-step errors of the last rows, which `whitener` is of."""
    if step > 100:
        return []
    rows = data.take(np.arange(len(data))[-len(errors) - 1 :])
    spans, found = spans_of(rows, step), []
    days = spans.end[-1] - spans.start[0]
    for occasion in _recurring(days, step):
        columns = np.vstack([band.columns for band in occasion.bands(rows)])
        white = whitener(columns)
        gains = (white @ errors) ** 2 / ((white**2).sum(axis=1) + 1e-9) / errors.var().clip(1e-300)
        if gains.max() / 2 > _HURDLE:
            found.append(occasion)
    if 0.9 < step < 8 and days > 400:
        found += _dates(spans, step, errors)
    return found


def _recurring(days: int, step: float) -> Iterator[Occasion]:
    around: tuple[Sequence[int | range], ...]
    if step < 8 and days > 100:
        lulls = range(-8, 1), range(-9, 3), range(-10, 6), range(-12, 9), range(-14, 14)
        around = (lulls, (-8, -7, -6, -1, 0)) if step < 2 else ((-7,), (0,), (7,), (-14,))
        yield Occasion("the turn of the year", partial(_date, 1, 1), around, _HURDLE, step)
        around = ((0,), (-1,), (1, 2, -2, -3), (13, 14, 15)) if step < 2 else ((0,), (7,), (-7,))
        yield Occasion("the turn of the month", partial(_date, 0, 1), around, _HURDLE, step)
    if days > (700 if step < 8 else 1400):
        around = ((-2,), (0,), (1,), (-1, -3, 2)) if step < 2 else ((0,), (-7,), (7,))
        yield Occasion("Easter", _easters, around, _HURDLE, step)


def _dates(spans: Spans, step: float, errors: np.ndarray) -> list[Occasion]:
    """Days on which the errors are large, and of one sign, year after year."""
    scores = (errors / (1.4826 * np.median(np.abs(errors)) + 1e-300)).clip(-6, 6)
    rules = {
        f"{day} {calendar.month_name[month]}": partial(_date, month, day)
        for month in range(1, 13)
        for day in range(1, calendar.monthrange(2001, month)[1] + 1)
    }
    for month in range(1, 13) if step < 2 else ():
        for weekday, nth in np.ndindex(7, 5):
            name = (
                f"the {_ORDINALS[nth]} {calendar.day_name[weekday]} of {calendar.month_name[month]}"
            )
            rules[name] = partial(_weekday, month, weekday, nth)
    days = np.array([rule(spans.years) for rule in rules.values()])
    rows = spans.start[1:].searchsorted(days, "right") - 1
    is_held = (rows >= 0) & (days < spans.end[1:][rows])
    counts, found = is_held.sum(axis=1), []
    for _ in range(_MOST_DATES):
        own = scores[rows] * is_held
        # Without its largest error, so that one shock makes no date.
        total = np.abs(own.sum(axis=1)) - np.abs(own).max(axis=1)
        strength = total / np.sqrt(np.maximum(counts - 1, 1))
        best = int(strength.argmax())
        if strength[best] < 3.3:
            break
        name = list(rules)[best]
        label = name if step < 2 else f"the week of {name}"
        found.append(Occasion(label, rules[name], ((0,),), _DATE_HURDLE, step))
        scores[rows[best, is_held[best]]] = 0
    return found


def _month_starts(month: int, years: range) -> np.ndarray:
    """Month 0 is every month."""
    months = np.arange(years.start * 12, years.stop * 12) - 1970 * 12
    chosen = months[month - 1 :: 12] if month else months
    return chosen.astype("datetime64[M]").astype("datetime64[D]").astype(int)


def _date(month: int, day: int, years: range) -> np.ndarray:
    return _month_starts(month, years) + day - 1


def _weekday(month: int, weekday: int, nth: int, years: range) -> np.ndarray:
    length = calendar.monthrange(2001, month)[1]
    earliest = _month_starts(month, years) + min(7 * nth, length - 7)
    return earliest + (weekday - earliest - 3) % 7


@lru_cache(256)
def _easters(years: range) -> np.ndarray:
    return np.array([easter(year) for year in years if 0 < year < 10_000], "datetime64[D]").astype(
        int
    )
