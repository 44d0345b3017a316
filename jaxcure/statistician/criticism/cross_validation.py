"""How much of the data a model explains, and how well it predicts rows that it has not seen."""

from typing import NamedTuple

import numpy as np

from jaxcure.statistician.describe.decomposition import Decomposition
from jaxcure.statistician.inputs.axes import Categories
from jaxcure.statistician.inputs.observations import Observations

_MOST_LEVELS = 100


class Step(NamedTuple):
    """What adding one component achieves. `number` is None for the level alone."""

    number: int | None
    r_squared: float
    error: float
    """The cross-validated mean absolute error, in y's units."""


class Score(NamedTuple):
    name: str
    root_mean_square: float
    mean_absolute: float
    r_squared: float


def steps(parts: Decomposition) -> list[Step]:
    y, variance = parts.data.y, np.var(parts.z) or 1.0
    found = [Step(None, 0.0, float(np.abs(y - _linear(parts, np.ones((len(y), 1)))).mean()))]
    for number in parts.patterns:
        numbers = parts.so_far(number)
        r_squared = 1 - np.var(parts.residuals(numbers)) / variance
        error = np.abs(y - parts.held_out(numbers)).mean()
        found.append(Step(number, float(r_squared), float(error)))
    return found


def held_out_scores(parts: Decomposition) -> list[Score]:
    """The model, least squares on every input, and the mean, all on the same folds."""
    y = parts.data.y
    predictions = {
        "This model": parts.held_out(parts.levels + parts.patterns),
        "Linear regression": _linear(parts, _design(parts.data)),
        "The average alone": _linear(parts, np.ones((len(y), 1))),
    }
    scores = []
    for name, predicted in predictions.items():
        square, size = np.mean((y - predicted) ** 2), np.abs(y - predicted).mean()
        scores.append(Score(name, square**0.5, size, 1 - square / (np.var(y) or 1.0)))
    return scores


def _linear(parts: Decomposition, design: np.ndarray) -> np.ndarray:
    y, predicted = parts.data.y, np.empty(len(design))
    for fold in np.unique(parts.folds):
        held = parts.folds == fold
        centre = y[~held].mean()
        slopes = np.linalg.lstsq(design[~held], y[~held] - centre)[0]
        predicted[held] = centre + design[held] @ slopes
    return predicted


def _design(data: Observations) -> np.ndarray:
    columns = [np.ones((len(data), 1))]
    for axis, values in zip(data.axes, data.x.T, strict=True):
        if isinstance(axis, Categories):
            levels, counts = np.unique(values, return_counts=True)
            columns.append(values[:, None] == levels[np.argsort(-counts)[:_MOST_LEVELS]])
        else:
            columns.append(((values - values.mean()) / (values.std() or 1))[:, None])
    return np.hstack(columns)
