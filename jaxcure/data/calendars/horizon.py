"""Reading how far ahead to forecast."""

import re
from typing import NamedTuple

from jaxcure.data.limits import MAX_HORIZON
from jaxcure.errors import InputError

YEAR = 365.2425
MONTH = YEAR / 12
DAYS_IN = {
    "year": YEAR,
    "quarter": YEAR / 4,
    "month": MONTH,
    "week": 7.0,
    "day": 1.0,
    "hour": 1 / 24,
    "minute": 1 / 1440,
    "second": 1 / 86_400,
}


class Horizon(NamedTuple):
    """A number of steps, or else a duration."""

    steps: int | None = None
    days: float = 0.0
    months: int = 0
    """The duration again, where it is whole calendar months."""


def parse_horizon(horizon: int | str) -> Horizon:
    """Read 12, "12", "6 months", "2y" or "36h"."""
    found = re.fullmatch(r"(\d{1,12}(?:\.\d+)?) *([a-z]*)", str(horizon).strip().lower())
    if found and float(found[1]) > 0:
        amount, word = float(found[1]), found[2].removesuffix("s") or found[2]
        if word in ("", "step") and amount.is_integer():
            check_steps(int(amount))
            return Horizon(steps=int(amount))
        units = [unit for unit in DAYS_IN if word and unit.startswith(word)]
        if len(units) > 1:
            raise InputError(
                f"the horizon {horizon!r} could be {' or '.join(units)}s; spell it out"
            )
        if units:
            days = amount * DAYS_IN[units[0]]
            if days > 1000 * YEAR:
                raise InputError(f"the horizon {horizon!r} is beyond the limit of 1,000 years")
            months = round(days / MONTH, 6)
            return Horizon(days=days, months=int(months) if months.is_integer() else 0)
    raise InputError(
        f"the horizon must be a count of steps or a duration like '6 months', not {horizon!r}"
    )


def check_steps(steps: int) -> None:
    if steps > MAX_HORIZON:
        raise InputError(f"the horizon is {steps:,} steps; the limit is {MAX_HORIZON:,}")


def check_level(level: float) -> None:
    if not 0 < level < 1:
        raise InputError(f"level is a probability between 0 and 1, such as 0.95, not {level}")
