"""How to speak of y and of an input's values."""

import math
import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from jaxcure.data.calendars.horizon import YEAR
from jaxcure.statistician.inputs.axes import AnyAxis, Categories, Dates, significant


class Voice(NamedTuple):
    name: str
    label: str | None = None
    """The class whose chance is meant."""

    @property
    def subject(self) -> str:
        return self.name if self.label is None else f"the chance that {self.name} is {self.label}"

    @property
    def opening(self) -> str:
        """A user's name keeps its case."""
        return self.name if self.label is None else "T" + self.subject[1:]

    def levels(self, *values: float) -> list[str]:
        """With digits enough to tell them apart."""
        if self.label is None:
            return rounded(values, float(np.ptp(values)) / 20)
        return [
            f"{each}%"
            for each in rounded(100 * np.array(values), min(3, 30 * float(np.ptp(values))))
        ]

    def size(self, change: float) -> str:
        if self.label is None:
            return significant(abs(change), 2)
        points = significant(100 * abs(change), 2 if abs(change) >= 0.1 else 1)
        return f"{points} percentage point{'s' * (points != '1')}"


def rounded(values: "np.ndarray | tuple[float, ...]", step: float) -> list[str]:
    """To the power of ten at or below `step`."""
    if not 1e-6 < step < 1e12:
        return [significant(each, 4) for each in values]
    digits = -math.floor(math.log10(step))
    return [f"{round(each, digits) + 0:,.{max(digits, 0)}f}" for each in values]


def value_words(axis: AnyAxis, value: float, span: float) -> str:
    """A value of an input whose usual ones lie within `span`."""
    if isinstance(axis, Categories | Dates) or getattr(axis, "unit", None) == "years":
        return axis.point(value, max(span / 40, 1e-9))
    digits = 3 + max(0, math.ceil(math.log10(abs(value) / span + 1e-300) - 0.5)) if span else 6
    return significant(value, min(digits, 10))


def distance_words(axis: AnyAxis, distance: float) -> str:
    return re.sub(r"^1\.0 (\w+)s$", r"1 \1", axis.distance(distance)).replace(".0 ", " ")


def phase_words(axis: AnyAxis, period: float, place: float, step: float) -> str | None:
    """Such as "in July", if the calendar has a name for where `place` lies in its cycle."""
    if getattr(axis, "unit", None) == "years" and abs(period - 1) < 0.01:
        date = pd.Timestamp(2001, int(12 * (place % 1) + 0.01) % 12 + 1, 1)
        period, step = YEAR, step * YEAR
    elif isinstance(axis, Dates):
        date = axis.decode(np.array([place]))[0]
    else:
        return None
    quarter = f"the {('first', 'second', 'third', 'fourth')[date.quarter - 1]} quarter"
    names = {
        YEAR: f"in {quarter if 80 < step < 100 else date.month_name()}",
        7: f"on {date.day_name()}s",
        1: f"at {date.round('30min'):%H:%M}",
    }
    return next((words for cycle, words in names.items() if abs(period / cycle - 1) < 0.01), None)


def cycle_name(axis: AnyAxis, period: float) -> str:
    """Such as "a yearly cycle"."""
    days = period * (
        1 if isinstance(axis, Dates) else YEAR if getattr(axis, "unit", None) == "years" else 0
    )
    names = {YEAR: "yearly", YEAR / 4: "quarterly", YEAR / 12: "monthly", 7: "weekly", 1: "daily"}
    name = next((name for cycle, name in names.items() if abs(days / cycle - 1) < 0.01), None)
    return f"a {name} cycle" if name else f"a cycle of about {distance_words(axis, period)}"
