"""An input column as a few cells, between which every function of it is interpolated."""

from typing import Self

import msgspec
import numpy as np
from scipy.sparse import csr_array

_QUANTILES, _EVEN_STEPS = 96, 48
_BEYOND = np.array([0.1, 0.3, 1.0, 3.0, 1e6])
"""Knots outside the rows, as multiples of their range."""
_WIDTHS = 0.3, 0.1, 0.03, 0.01, 0.002, 1e-4
_EVEN_ENOUGH = 0.04


class Column(msgspec.Struct, frozen=True, eq=False):
    """The last cell is for a missing value. Of categories, the one before is for an unseen one."""

    knots: np.ndarray
    """Empty for categories, whose codes count from 0."""
    shares: np.ndarray
    """Of the rows, in each cell."""
    positions: np.ndarray
    """Each knot on a smooth scale over which the rows spread from 0 to 1."""
    period: float | None = None
    """If given, the knots cover one turn of a cycle."""

    @classmethod
    def of_categories(cls, codes: np.ndarray, count: int) -> Self:
        return cls(np.zeros(0), np.zeros(count + 2), np.zeros(0))._counting(codes)

    @classmethod
    def of_numbers(cls, values: np.ndarray) -> Self:
        known = np.sort(values[~np.isnan(values)])
        low, span = known[0], np.ptp(known) or 1.0
        picks = known[np.linspace(0, len(known) - 1, _QUANTILES).round().astype(int)]
        centre, width = _evenest(picks)
        ends = np.arcsinh((np.array([low, low + span]) - centre) / width)
        even = centre + width * np.sinh(np.linspace(ends[0], ends[1], _EVEN_STEPS)[1:-1])
        distinct = np.unique(known)
        inside = [distinct if len(distinct) <= _QUANTILES else picks, even, [low + span]]
        knots = np.unique(
            np.concatenate([*inside, low - span * _BEYOND, low + span * (1 + _BEYOND)])
        )
        positions = (np.arcsinh((knots - centre) / width) - ends[0]) / np.ptp(ends)
        return cls(knots, np.zeros(len(knots) + 1), positions)._counting(values)

    @classmethod
    def of_cycle(cls, values: np.ndarray, period: float) -> Self:
        positions = np.linspace(0, 1, 169)
        return cls(period * positions, np.zeros(170), positions, period)._counting(values)

    def _counting(self, values: np.ndarray) -> Self:
        return msgspec.structs.replace(self, shares=self.locate(values).mean(axis=0))

    @property
    def is_categorical(self) -> bool:
        return not len(self.knots)

    @property
    def ranks(self) -> np.ndarray:
        """The share of the known values below each knot."""
        shares = self.shares[:-1] / self.shares[:-1].sum()
        return shares.cumsum() - shares / 2

    @property
    def occupied(self) -> int:
        """How many cells of known values hold rows."""
        return int(np.count_nonzero(self.shares[:-1] > 1e-9))

    def cells(self, codes: np.ndarray) -> np.ndarray:
        """Of categories. An unseen one has a negative code."""
        count = len(self.shares)
        return np.where(np.isnan(codes), count - 1, np.where(codes < 0, count - 2, codes)).astype(
            int
        )

    def locate(self, values: np.ndarray) -> csr_array:
        """(rows, cells): the weights that interpolate a function of the cells."""
        rows, count = len(values), len(self.shares)
        if self.is_categorical:
            return csr_array(
                (np.ones(rows), self.cells(values), np.arange(rows + 1)), (rows, count)
            )
        values = values if self.period is None else values % self.period
        place = np.nan_to_num(np.interp(values, self.knots, np.arange(count - 1)), nan=count - 1)
        left = np.minimum(place.astype(int), count - 2)
        weights, cells = np.c_[left + 1 - place, place - left], np.c_[left, left + 1]
        return csr_array((weights.ravel(), cells.ravel(), 2 * np.arange(rows + 1)), (rows, count))

    def centred(self, table: np.ndarray) -> np.ndarray:
        """Functions of the knots as functions of the cells, with a mean of zero over the rows."""
        mean = self.shares[:-1] @ table / self.shares[:-1].sum()
        return np.vstack([table - mean, np.zeros_like(mean)])


def _evenest(quantiles: np.ndarray) -> tuple[float, float]:
    """The mildest asinh((x − centre) / width) that spreads the rows about as evenly as any."""
    distinct, span = np.unique(quantiles), np.ptp(quantiles) or 1.0
    centres = quantiles[[0, len(quantiles) // 2, -1]]
    options = [(centres[1], 1e3 * span), *((c, span * w) for w in _WIDTHS for c in centres)]
    if len(distinct) < 4:
        return options[0]
    ranks = np.searchsorted(quantiles, quantiles) + np.searchsorted(quantiles, quantiles, "right")
    warped = [np.arcsinh((quantiles - centre) / width) for centre, width in options]
    unevenness = 1 - np.corrcoef(ranks, warped)[0, 1:]
    return options[np.argmax(unevenness <= max(_EVEN_ENOUGH, unevenness.min() + 0.02))]
