"""Whether a pair can show a direction at all."""

from typing import NamedTuple

import numpy as np

from jaxcure.causal.pair import Pair
from jaxcure.stats.dependence import dependence, gaussian_p_value

ENOUGH_ROWS = 30
ENOUGH_VALUES = 5
DEPENDENCE_LEVEL = 0.01
GAUSSIAN_LEVEL = 0.02
FAINTEST_DEPENDENCE = 0.1
COPY_CORRELATION = 0.9995


class Checks(NamedTuple):
    """The figures behind `obstacle`. See `jaxcure.stats.dependence` for the tests."""

    rows: int
    fewest_values: int
    dependence_p: float
    naive_dependence_p: float
    strength: float
    serial: bool
    correlation: float
    gaussian_p: float


def run_checks(pair: Pair) -> Checks:
    x, y = pair.in_row_order()
    return Checks(
        len(x),
        min(len(np.unique(x)), len(np.unique(y))),
        *dependence(x, y),
        min(1.0, abs(float(x @ y)) / len(x)),
        gaussian_p_value(*pair.untied_sample(2000)),
    )


def obstacle(checks: Checks) -> str | None:
    """One sentence on why no direction should be named, or None."""
    if checks.rows < ENOUGH_ROWS:
        return f"There are too few rows to tell: {checks.rows}, where {ENOUGH_ROWS} are needed."
    if checks.fewest_values < ENOUGH_VALUES:
        return (
            f"A column has too few distinct values to tell: {checks.fewest_values}, "
            f"where {ENOUGH_VALUES} are needed."
        )
    if checks.dependence_p > DEPENDENCE_LEVEL:
        if checks.serial:
            return (
                "The rows form a time series or come in runs, and the columns move together no "
                f"more than independent trends do (p = {checks.dependence_p:.2g})."
            )
        return f"The columns look independent (p = {checks.dependence_p:.2g})."
    if checks.strength < FAINTEST_DEPENDENCE:
        return "The columns are so nearly independent that their relation has no readable shape."
    if checks.correlation > COPY_CORRELATION:
        return "One column is almost exactly a linear function of the other, which fits both ways."
    if checks.gaussian_p > GAUSSIAN_LEVEL:
        return "The pair looks linear with Gaussian noise, which fits both directions equally well."
    return None
