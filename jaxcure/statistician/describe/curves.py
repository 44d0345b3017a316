"""The average y as one input varies, with its doubt, and the effects that are read from it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from jaxcure.statistician.inputs.axes import Categories
from jaxcure.statistician.inputs.inputs import Inputs

EFFECT_COLUMNS = ["input", "low", "high", "effect", "lower", "upper"]


class Curve(NamedTuple):
    """Several classes have an output each. Any other y has one."""

    estimate: np.ndarray
    """(outputs, points)."""
    draws: np.ndarray
    """(outputs, draws, points)."""

    def output(self, number: int) -> "Curve":
        """Without the first axis."""
        return Curve(self.estimate[number], self.draws[number])

    def combined(self, weights: np.ndarray) -> "Curve":
        """`weights` is (points, new points)."""
        return Curve(self.estimate @ weights, self.draws @ weights)

    def band(self, level: float) -> np.ndarray:
        return np.quantile(self.draws, [(1 - level) / 2, (1 + level) / 2], axis=-2)

    def sureness(self, first: int, second: int) -> float:
        """The probability that the change from one point to another has its estimated sign."""
        sign = np.sign(self.estimate[second] - self.estimate[first])
        return float(np.mean(sign * (self.draws[:, second] - self.draws[:, first]) > 0))


def known_values(data: Inputs, column: int) -> np.ndarray:
    values = data.x[~data.missing[:, column], column]
    return values[values >= 0] if isinstance(data.axes[column], Categories) else values


def compared_values(data: Inputs, column: int) -> np.ndarray:
    """The first is compared with each of the others."""
    values = known_values(data, column)
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) > 2 and not isinstance(data.axes[column], Categories):
        ends = np.quantile(values, [0.1, 0.9])
        return ends if ends[0] < ends[1] else distinct[[0, -1]]
    first = counts.argmax() if len(distinct) > 2 else 0
    return np.r_[distinct[first], np.delete(distinct, first) if len(distinct) > 1 else distinct]


def effect_table(
    data: Inputs,
    columns: Iterable[int],
    curve_of: Callable[[int, np.ndarray], Curve],
    level: float,
    classes: Sequence[Any] = (),
) -> pd.DataFrame:
    """With more than two `classes`, each has rows of its own."""
    rows = []
    for column in columns:
        axis, values = data.axes[column], compared_values(data, column)
        estimate, draws = curve_of(column, values)
        changes = Curve(estimate[:, 1:] - estimate[:, :1], draws[..., 1:] - draws[..., :1])
        low, *highs = axis.decode(values).tolist()
        numbers = np.stack([changes.estimate, *changes.band(level)], axis=-1)
        for high, own in zip(highs, numbers.swapaxes(0, 1).tolist(), strict=True):
            rows += [[axis.name, low, high, *each] for each in own]
    table = pd.DataFrame(rows, columns=EFFECT_COLUMNS).astype(
        dict.fromkeys(EFFECT_COLUMNS[3:], float)
    )
    return (
        table.assign(**{"class": list(classes) * (len(table) // len(classes))})
        if len(classes) > 2
        else table
    )
