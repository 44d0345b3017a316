"""How much of the data a model explains, and how well it predicts rows that it has not seen."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from jaxcure.statistician.inputs.axes import Categories
from jaxcure.statistician.inputs.observations import Observations

if TYPE_CHECKING:
    from jaxcure.statistician.describe.decomposition import Decomposition

FOLDS = 10
_MOST_LEVELS = 100


class Step(NamedTuple):
    """What adding one component achieves. `number` is None for the level alone."""

    number: int | None
    r_squared: float
    error: float
    """The cross-validated mean absolute error, in y's units."""


class Score(NamedTuple):
    name: str
    measures: dict[str, float]


def steps(parts: "Decomposition") -> list[Step]:
    y, variance = parts.data.y, np.var(parts.z) or 1.0
    found = [
        Step(None, 0.0, float(np.abs(y - _linear(y, np.ones((len(y), 1)), parts.folds)).mean()))
    ]
    for number in parts.patterns:
        numbers = parts.so_far(number)
        r_squared = 1 - np.var(parts.residuals(numbers)) / variance
        error = np.abs(y - parts.held_out(numbers)).mean()
        found.append(Step(number, float(r_squared), float(error)))
    return found


def error_scores(data: Observations, held_out: np.ndarray) -> list[Score]:
    """Of a model's predictions for rows left out, of least squares, and of the mean."""
    y, folds = data.y, folds_of(data)
    predictions = {
        "This model": held_out,
        "Linear regression": _linear(y, _design(data), folds),
        "The average alone": _linear(y, np.ones((len(y), 1)), folds),
    }
    scores = []
    for name, predicted in predictions.items():
        square, size = np.mean((y - predicted) ** 2), np.abs(y - predicted).mean()
        r_squared = 1 - square / (np.var(y) or 1.0)
        scores.append(
            Score(name, {"Average error": size, "RMS error": square**0.5, "R²": r_squared})
        )
    return scores


def folds_of(data: Observations) -> np.ndarray:
    """Stretches of a series, since filling a gap of one row is too easy. Otherwise random."""
    folds = np.arange(len(data)) * min(FOLDS, len(data)) // len(data)
    # A table's rows were sorted and then shuffled by its seed. That seed would sort them again.
    return folds if data.is_series else np.random.default_rng([1, FOLDS]).permutation(folds)


def _linear(y: np.ndarray, design: np.ndarray, folds: np.ndarray) -> np.ndarray:
    predicted = np.empty(len(design))
    for fold in np.unique(folds):
        held = folds == fold
        centre = y[~held].mean()
        slopes = np.linalg.lstsq(
            design[~held].T @ design[~held], (y[~held] - centre) @ design[~held]
        )[0]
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
