"""Shocks: rare, large departures from a series' kernel, as in Chen and Liu (1993).

A shock is a spike, a spell, a blow that fades or a lasting step. Each is a column with a broad
prior, admitted where its Bayes factor beats the prior odds.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from jaxcure.statistician.forecasting.population.whitening import Whitener

_RATE = 0.003
"""Of spikes a row, in up to 100 rows. Steps have the same, and spells and blows share it."""
_LAST_ROW_ODDS = 2
"""A step in the last row stands for a spike as well."""
_SUSPECT = 3.0
_MOST = 10
_TAIL_FREEDOM = 30
"""Ordinary errors have heavy tails too, which a shock must lie beyond."""
_SPELLS = (2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 16, 18, 21, 24, 28, 48)
_DECAYS = (0.4, 0.6, 0.75, 0.85)
_FADED = 0.15
_FEWEST_ROWS = 12
_LASTING_ODDS = 0.5
"""That a jump in the last row is a new level. Those that pass outlast k rows one time in k²."""


class Shock(NamedTuple):
    row: int
    shape: np.ndarray
    """1 at `row`."""
    size: float

    @property
    def is_step(self) -> bool:
        return self.shape[-1] == 1

    @property
    def lasting(self) -> float:
        """The probability that a step is not a spell that has yet to end."""
        odds = _LASTING_ODDS * (len(self.shape) - self.row) ** 2
        return odds / (1 + odds)


def find_shocks(whitener: Whitener, errors: np.ndarray) -> list[Shock]:
    """From the one-step errors of z. Sizes are in z."""
    rows, sizes = len(errors) + 1, np.abs(errors)
    suspects = np.argsort(-sizes, kind="stable")[:_MOST]
    suspects = suspects[sizes[suspects] > _SUSPECT * np.median(sizes) / 0.6745] + 1
    if rows < _FEWEST_ROWS or not len(suspects):
        return []
    starts, shapes, log_priors = map(np.array, zip(*_candidates(suspects, rows), strict=True))
    columns = whitener(shapes)
    left, residual, chosen = columns.copy(), errors.copy(), []
    freedom = min(rows, _TAIL_FREEDOM)
    for _ in range(min(_MOST, rows // 8)):
        norms, total = (left**2).sum(axis=1), residual @ residual
        explained = (left @ residual) ** 2 / (norms + 1e-9 * (columns**2).sum(axis=1))
        ratio = explained / np.maximum(total - explained, 1e-12 * total + 1e-300)
        gain = (
            freedom / 2 * np.log1p(rows * ratio / freedom) - np.log1p(rows * ratio) / 2 + log_priors
        )
        if gain.max() <= 0 or total < 1e-12 * (errors @ errors):
            break
        chosen.append(best := int(gain.argmax()))
        direction = left[best] / math.sqrt(norms[best])
        left -= np.outer(left @ direction, direction)
        residual -= (residual @ direction) * direction
    found = np.linalg.lstsq(columns[chosen].T, errors)[0]
    shocks = (
        Shock(int(starts[i]), shapes[i], float(s)) for i, s in zip(chosen, found, strict=True)
    )
    return sorted(shocks, key=lambda shock: shock.row)


def _candidates(suspects: np.ndarray, rows: int) -> Iterator[tuple[int, np.ndarray, float]]:
    """A surprise is where a shock starts, or just after it ends."""
    log_rate, position = math.log(_RATE * min(1, 100 / rows)), np.arange(rows)
    for row in sorted({*suspects, *(suspects - 1)}):
        since = position - row
        if row > 1:
            yield row, (since >= 0) * 1.0, log_rate + (row == rows - 1) * math.log(_LAST_ROW_ODDS)
        if row < rows - 1:
            yield row, (since == 0) * 1.0, log_rate
        for length in _SPELLS if row in suspects else ():
            if row + length < rows and length < rows / 4:
                yield row, (since >= 0) * (since < length) * 1.0, log_rate - 2 * math.log(length)
        for decay in _DECAYS if row in suspects else ():
            if decay ** (rows - 1 - row) < _FADED:
                yield row, (since >= 0) * decay ** np.abs(since), log_rate - math.log(len(_DECAYS))
