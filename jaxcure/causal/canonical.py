"""A form of a pair that does not depend on units, signs, row order or which column comes first."""

from itertools import product
from typing import NamedTuple

import numpy as np

from jaxcure.data.scaling import standardise


class Units(NamedTuple):
    """original = offset + scale · canonical. The scale is negative for a flipped column."""

    offset: float
    scale: float

    def restore(self, values: np.ndarray) -> np.ndarray:
        return self.offset + self.scale * values


class Canonical(NamedTuple):
    """Standardised columns, in canonical row order; `rows` are their positions in the input."""

    x: np.ndarray
    y: np.ndarray
    rows: np.ndarray
    x_units: Units
    y_units: Units


def canonicalise(x: np.ndarray, y: np.ndarray) -> Canonical:
    """Standardise both columns, turn each so that its longer tail points up, and sort the rows."""
    (x, x_units), (y, y_units) = snap(x), snap(y)
    x_sign, y_sign = _orientation(standardise(x), standardise(y))
    x, y = x_sign * x + 0.0, y_sign * y + 0.0
    rows = np.lexsort((x * y, x + y))
    x, y = x[rows], y[rows]

    def units(snapped: Units, sign: int, column: np.ndarray) -> Units:
        scale = sign * snapped.scale
        return Units(snapped.offset + scale * column.mean(), scale * (column.std() or 1.0))

    return Canonical(
        standardise(x), standardise(y), rows, units(x_units, x_sign, x), units(y_units, y_sign, y)
    )


def snap(values: np.ndarray) -> tuple[np.ndarray, Units]:
    """Centre, scale and round to single precision, which hides the error of a change of units."""
    halves = np.sort(values) / 2  # so that differences cannot overflow
    centre = halves[(len(values) - 1) // 2] + halves[len(values) // 2]
    reach = max(halves[-1] - centre / 2, centre / 2 - halves[0]) or 1.0
    snapped = ((values / 2 - centre / 2) / reach).astype(np.float32).astype(float)
    return snapped / 2, Units(centre, 4 * float(reach))


def _orientation(x: np.ndarray, y: np.ndarray) -> tuple[int, int]:
    """Signs that make both skews positive. Joint moments settle a symmetric column."""
    moments = [x * x * x, y * y * y, x * y, x * y * y, x * x * y]
    xxx, yyy, xy, xyy, xxy = (round(float(moment.mean()), 5) for moment in moments)

    def preference(signs: tuple[int, int]) -> tuple[float, ...]:
        a, b = signs
        return a * xxx + b * yyy, a * b * xy, a * xyy + b * xxy

    return max(product((1, -1), (1, -1)), key=preference)
