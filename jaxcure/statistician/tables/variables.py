"""A table's inputs as the variables of a regression."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from jaxcure.gp.regression.blocks import Variable
from jaxcure.gp.regression.columns import Column
from jaxcure.statistician.describe.curves import known_values
from jaxcure.statistician.inputs.axes import Categories, Numbers
from jaxcure.statistician.inputs.inputs import Inputs
from jaxcure.statistician.inputs.observations import Observations

_ID = re.compile(r"(?i:(^|[\W_])(id|uuid|index|idx|rownames?|row|key)$|^unnamed: 0$)|[a-z]I[Dd]$")
_NEARLY_ALL = 0.95
_COMPARED_ROWS = 5000
_MOST_LEVELS = 20


def cells_of(data: Inputs) -> np.ndarray:
    """(rows, inputs), with NaN for a missing cell."""
    is_category = np.array([isinstance(axis, Categories) for axis in data.axes])
    return np.where(data.missing | (is_category & (data.x == Categories.fill)), np.nan, data.x)


def variables_of(
    data: Inputs, x: np.ndarray, used: Iterable[int], monotone: Collection[int]
) -> list[Variable]:
    return [Variable(c, own) for c in used for own in _columns(data, c, x[:, c], c in monotone)]


def _columns(data: Inputs, column: int, values: np.ndarray, is_monotone: bool) -> Iterator[Column]:
    axis = data.axes[column]
    if np.isnan(values).all() or (values == values[0]).all():
        return
    if isinstance(axis, Categories):
        yield Column.of_categories(values, len(axis.levels))
        return
    yield Column.of_numbers(values)
    if axis.cycles and not is_monotone:
        yield from (Column.of_cycle(values, period) for period in data.cycles(column))


def identifiers(data: Inputs) -> list[int]:
    """Inputs that name a row: labels that do not repeat, or such numbers under such a name."""

    def is_identifier(column: int) -> bool:
        axis, values = data.axes[column], known_values(data, column)
        is_numbering = (
            isinstance(axis, Numbers) and _ID.search(axis.name) and not (values % 1).any()
        )
        is_named = isinstance(axis, Categories) or (is_numbering and len(data.axes) > 1)
        return bool(is_named) and len(np.unique(values)) >= max(_NEARLY_ALL * len(values), 3)

    return list(filter(is_identifier, range(len(data.axes))))


def determinants(data: Inputs, column: int, among: Sequence[int], share: float) -> list[int]:
    """Up to three inputs that together explain more than `share` of this one, by least squares."""

    def basis(own: int) -> np.ndarray:
        values = data.x[:, [own]]
        if isinstance(data.axes[own], Categories):
            values = 1.0 * (
                values == pd.Series(values[:, 0]).value_counts().index[:_MOST_LEVELS].to_numpy()
            )
        return values - values.mean(axis=0)

    def left(inputs: list[int]) -> float:
        design = np.hstack([bases[each] for each in inputs])
        design = design / (design.std(axis=0) + 1e-300)
        slopes = np.linalg.lstsq(design.T @ design, design.T @ target, rcond=1e-9)[0]
        return float(np.sum((target - design @ slopes) ** 2) / np.sum(target**2)) / max(
            1 - design.shape[1] / len(data), 1e-9
        )

    bases, target = {each: basis(each) for each in among}, basis(column)
    found: list[int] = []
    if not (among and target.any()) or left(list(among)) > 1 - share:
        return []
    for _ in range(min(3, len(among))):
        found.append(min(set(among) - set(found), key=lambda each: left([*found, each])))
        if left(found) <= 1 - share:
            return found
    return []


def copies_of_y(data: Observations) -> list[int]:
    """Inputs that are y under other labels or in other units, but for a few rows."""
    rows = data.order[:_COMPARED_ROWS]
    found, y = [], pd.Series(data.y[rows])
    for column, (axis, values) in enumerate(
        zip(data.axes, cells_of(data.take(rows)).T, strict=True)
    ):
        pair = pd.DataFrame({"x": values, "y": y}).dropna()
        counts = pair.nunique()
        if counts.min() < 2 or len(pair) < len(rows) / 2:
            continue
        if isinstance(axis, Categories) or data.labels or counts["y"] == 2:
            matched = pair.value_counts().groupby("x").max().sum()
            guessed = pair["y"].value_counts().max()
            is_copy = counts["x"] == counts["y"] <= len(pair) / 3
            is_copy &= len(pair) - matched <= 0.02 * (len(pair) - guessed)
        else:
            is_copy = len(data.axes) > 1 and abs(pair.corr("spearman").iloc[0, 1]) > 0.9995
        found += [column] * bool(is_copy)
    return found
