"""Checks of a table's own predictions, each row being left out in turn."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import chdtrc, logit, ndtri

from jaxcure.statistician.criticism import Check, Criticism, dependence
from jaxcure.statistician.criticism.check import smallest_of
from jaxcure.statistician.criticism.errors import Errors
from jaxcure.statistician.criticism.result import checks_of, judged
from jaxcure.statistician.describe.voice import Voice
from jaxcure.statistician.inputs.axes import Dates
from jaxcure.statistician.tables.responses.classes import Chances

if TYPE_CHECKING:
    from jaxcure.statistician.tables.model import TableModel

_CHECKED_ROWS = 5000
_BINS = 10


def criticise_table(model: "TableModel", significance: float) -> Criticism:
    """The errors are randomised quantile residuals (Dunn and Smyth 1996)."""
    rows = model.fitted_rows[:_CHECKED_ROWS]
    data, y, predicted = model.data.take(rows), model.targets[rows], model.response.left_out(rows)
    below, at_most = predicted.span(y)
    places = below + np.random.default_rng(0).random(len(y)) * (at_most - below)
    means = predicted.mean()
    sequence = next((i for i, axis in enumerate(data.axes) if isinstance(axis, Dates)), None)
    order = (
        np.arange(len(y)) if sequence is None else np.argsort(data.x[:, sequence], kind="stable")
    )
    # Finer differences between predictions are made of the errors of the rows left out.
    step = 0.25 if isinstance(predicted, Chances) else float(np.std(y - means)) or 1.0
    values, steps = ndtri(places.clip(1e-9, 1 - 1e-9)), np.full(len(y), step)
    left_out = len(model.outlier_rows) * len(y) // len(model.data)
    errors = Errors(data.take(order), values[order], steps, means[order], sequence, left_out)
    if isinstance(predicted, Chances):
        return judged(errors, _of_classes(model, errors, predicted, y), significance)
    return judged(errors, checks_of(errors), significance, np.abs(y - means) / (y.std() or np.inf))


def _of_classes(
    model: "TableModel", errors: Errors, chances: Chances, y: np.ndarray
) -> Iterator[Check]:
    first = len(chances.table) - len(model.voices)
    for number, voice in enumerate(model.voices, first):
        yield check_calibration(voice, chances.table[number], 1.0 * (y == number))
    for column in range(len(errors.data.axes)) if first else ():
        if (along := dependence.Along(errors, column)).groupings:
            yield dependence.check_mean(along)


def calibration_bins(chances: np.ndarray) -> list[np.ndarray]:
    """Rows of like chances."""
    return np.array_split(
        np.argsort(chances, kind="stable"), int(np.clip(len(chances) // 20, 2, _BINS))
    )


def check_calibration(voice: Voice, chances: np.ndarray, happened: np.ndarray) -> Check:
    """In bins of the chance (Hosmer and Lemeshow 1980), and along its log odds (Cox 1958)."""
    bins, variances = calibration_bins(chances), chances * (1 - chances)
    # One more in the variance keeps a lone surprise among rare classes from failing it.
    misses = np.array(
        [(happened - chances)[own].sum() ** 2 / (variances[own].sum() + 1) for own in bins]
    )
    odds = logit(chances.clip(1e-4, 1 - 1e-4))
    odds -= np.average(odds, weights=variances + 1e-12)
    slope = (odds @ (happened - chances)) ** 2 / (odds**2 @ variances + np.max(odds**2) + 1e-12)
    worst = bins[misses.argmax()]
    said, seen = voice.levels(chances[worst].mean(), happened[worst].mean())
    return Check(
        "calibration",
        f"Stated chances of {voice.label} are borne out",
        f"Where the model puts {voice.subject} at about {said}, it is so in {seen} of the rows.",
        smallest_of(chdtrc(len(bins), misses.sum()), chdtrc(1, slope)),
    )
