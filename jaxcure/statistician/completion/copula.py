"""A Gaussian copula, which draws all the gaps of a row at once.

Drawn one at a time, two close columns that are both missing would hold each other in place.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtri

from jaxcure.statistician.completion.fields import Sheet

_MOST_LEVELS = 12
_FITTED_ROWS = 5000
_ROUNDS = 15
_CELLS_AT_ONCE = 2**22


class Copula:
    """A number has its normal score, and a category an indicator for each common level."""

    def __init__(self, sheet: Sheet, x: np.ndarray, rng: np.random.Generator) -> None:
        self._x, self._codes, parts = x, {}, [np.zeros((len(x), 0))]
        for column in sheet.modelled:
            is_known = ~np.isnan(x[:, column])
            levels, place, counts = np.unique(
                x[is_known, column], return_inverse=True, return_counts=True
            )
            if sheet.fields[column].is_categorical and len(levels) > 2:
                common = np.argsort(-counts, kind="stable")[:_MOST_LEVELS]
                scores, levels_told = (
                    1.0 * (np.arange(len(levels))[:, None] == common),
                    levels[common],
                )
            else:
                scores, levels_told = (
                    ndtri((counts.cumsum() - counts / 2) / counts.sum())[:, None],
                    levels,
                )
            centre = counts @ scores / counts.sum()
            parts.append(np.full((len(x), scores.shape[1]), np.nan))
            parts[-1][is_known] = (scores - centre)[place]
            start = sum(each.shape[1] for each in parts[:-1])
            self._codes[column] = (
                slice(start, start + scores.shape[1]),
                levels_told,
                scores[:, 0] - centre[0],
                centre,
            )
        self._z = np.hstack(parts)
        self._fit(self._z[rng.permutation(len(x))[:_FITTED_ROWS]], rng)

    def _fit(self, z: np.ndarray, rng: np.random.Generator) -> None:
        """By stochastic EM, with a prior that is worth a few rows of independent columns."""
        prior = np.diag(np.nanmean(self._z**2, axis=0))
        worth, covariance = 1 + z.shape[1] / 10, prior
        for done in range(_ROUNDS):
            self._precision = np.linalg.inv(covariance)
            [filled] = self._filled(z, 1, rng)
            found = (filled.T @ filled + worth * prior) / (len(z) + worth)
            covariance = covariance + (found - covariance) / max(1, done - _ROUNDS / 2)
        self._precision = np.linalg.inv(covariance)

    def _filled(self, z: np.ndarray, count: int, rng: np.random.Generator | None) -> np.ndarray:
        """(count, rows, scores)."""
        known = np.nan_to_num(z)
        filled, pulls = np.tile(known, (count, 1, 1)), -known @ self._precision
        for rows, gaps in _by_count(np.isnan(z)):
            precision = self._precision[gaps[:, :, None], gaps[:, None, :]]
            pull = np.repeat(pulls[rows[:, None], gaps][..., None], count, axis=2)
            if rng:
                pull = pull + np.linalg.cholesky(precision) @ rng.standard_normal(pull.shape)
            filled[:, rows[:, None], gaps] = np.linalg.solve(precision, pull).transpose(2, 0, 1)
        return filled

    def draws(self, rows: np.ndarray, count: int, rng: np.random.Generator | None) -> np.ndarray:
        """(count, rows, columns), of values that occur. Without `rng`, the middle ones."""
        z, x = self._filled(self._z[rows], count, rng), np.tile(self._x[rows], (count, 1, 1))
        for column, (own, levels, scores, centre) in self._codes.items():
            gaps = np.isnan(self._x[rows, column])
            drawn = z[:, gaps, own]
            if len(centre) > 1:
                x[:, gaps, column] = levels[(drawn + centre).argmax(axis=-1)]
            else:
                x[:, gaps, column] = levels[
                    np.searchsorted((scores[1:] + scores[:-1]) / 2, drawn[..., 0])
                ]
        return x


def _by_count(is_gap: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Rows with equally many gaps, and the positions of those."""
    counts = is_gap.sum(axis=1)
    for count in np.unique(counts[counts > 0]):
        alike = np.flatnonzero(counts == count)
        for rows in np.array_split(
            alike, min(len(alike), 1 + len(alike) * count**2 // _CELLS_AT_ONCE)
        ):
            yield rows, np.nonzero(is_gap[rows])[1].reshape(len(rows), count)
