"""The columns of a prediction: the mean, the median, intervals and further quantiles."""

from collections.abc import Iterable
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np

from jaxcure.data.calendars.horizon import check_level
from jaxcure.errors import InputError

Levels = float | Iterable[float]
MAX_QUANTILES = 200
SPREAD_PROBABILITIES = (0.025, 0.975)


class Columns(NamedTuple):
    names: list[str]
    """The first is the mean."""
    probabilities: np.ndarray
    """Of the others and, for a total, the two that measure each series' spread."""
    has_total: bool

    @classmethod
    def of(cls, level: Levels, quantiles: Levels = (), total: bool = False) -> Self:
        """The first level's interval is `lower` and `upper`, and another's `lower80` and so on."""
        wanted = {"median": 0.5}
        for position, each in enumerate(_listed(level, "level")):
            check_level(each)
            suffix = f"{100 * each:g}" if position else ""
            wanted |= {f"lower{suffix}": (1 - each) / 2, f"upper{suffix}": (1 + each) / 2}
        for each in _listed(quantiles, "quantiles"):
            if not 0 < each < 1:
                raise InputError(f"a quantile lies between 0 and 1, such as 0.1, not {each}")
            wanted[f"q{each:.12g}"] = each
        if "lower" not in wanted or len(wanted) > MAX_QUANTILES:
            raise InputError(
                f"give at least one level, and at most {MAX_QUANTILES} quantiles in all"
            )
        return cls(
            ["mean", *wanted], np.array([*wanted.values(), *SPREAD_PROBABILITIES * total]), total
        )


def _listed(given: Any, name: str) -> list[float]:
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(value, Real) for value in values):
        raise InputError(f"{name} must be a probability or a list of them, not {given!r}")
    return list(dict.fromkeys(map(float, values)))
