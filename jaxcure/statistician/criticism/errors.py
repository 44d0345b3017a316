"""The model's prediction errors, which are independent standard normals if it is right."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from jaxcure.gp.inference.innovations import innovations
from jaxcure.statistician.inputs.axes import Dates
from jaxcure.statistician.inputs.observations import Observations

if TYPE_CHECKING:
    from jaxcure.statistician.searched import SearchedModel

MOST_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Errors:
    """Each row's error when it is predicted from the rows before it in `data`."""

    data: Observations
    values: np.ndarray
    """In units of `spread`."""
    spread: np.ndarray
    """The standard deviation of each prediction, on the scale of the transformed y."""
    predicted: np.ndarray
    sequence: int | None
    """The input that the rows are in order of: a series' own, or a date. None if shuffled."""
    left_out: int
    """How many outliers the fit did without."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def tamed(self) -> np.ndarray:
        """Standardised, with extremes pulled in, so that heavy tails do not pass for a pattern."""
        values = self.values.clip(-4 * self.values.std(), 4 * self.values.std())
        return (values - values.mean()) / values.std()


def prediction_errors(model: "SearchedModel") -> Errors:
    """Of a long series, the latest rows; of a long table, a sample."""
    best, data = model.best, model.best.data
    dates = (column for column, axis in enumerate(data.axes) if isinstance(axis, Dates))
    sequence = 0 if data.is_series else next(dates, None)
    rows = np.arange(len(data))[-MOST_ROWS:] if data.is_series else best.posterior.overview_rows
    # Rows with equal inputs are stored in order of y, which would look like a pattern.
    rows = np.random.default_rng(0).permutation(rows)
    if sequence is not None:
        rows = rows[np.argsort(data.x[rows, sequence], kind="stable")]
    if np.array_equal(rows, np.arange(len(data))):
        values, spread, _ = best.posterior.innovations
    else:
        values, spread, _ = innovations(best.kernel, data.x[rows], best.z[rows], best.noise[rows])
    left_out = len(model.outlier_rows) * len(rows) // len(data)
    return Errors(
        data.take(rows), values, spread, best.z[rows] - values * spread, sequence, left_out
    )
