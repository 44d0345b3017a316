"""Ridge regression in which the evidence sets each band's prior variance (MacKay 1992)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from jaxcure.gp.inference.basis import Weights
from jaxcure.numerics.linalg import solve_lower

Band = TypeVar("Band")

_UPDATES = 8


class RidgeFit(NamedTuple):
    weights: np.ndarray
    root: np.ndarray
    """rootᵀ·root · scale is their covariance."""
    scale: float
    """The variance of the noise."""
    log_evidence: float
    """Up to a constant."""


class Ridge:
    """Columns come in bands that share a prior variance, relative to the noise's own."""

    def __init__(
        self, columns: np.ndarray, y: np.ndarray, rows: float, band_of: np.ndarray
    ) -> None:
        """`columns` is (columns, rows). `rows` is their number, less any discount."""
        self.gram, self.projection = columns @ columns.T, columns @ y
        self.energy, self.rows, self.band_of = y @ y + 1e-300, rows, band_of

    def solve(self, variances: np.ndarray, among: np.ndarray | slice = slice(None)) -> RidgeFit:
        gain = np.sqrt(variances[self.band_of[among]])
        factor, centre, root = np.eye(0), np.zeros(0), np.eye(0)
        if len(gain):
            gram = gain[:, None] * self.gram[among][:, among] * gain
            factor, centre = Weights.of(gram, gain * self.projection[among])
            root = solve_lower(factor, np.diag(gain))
        scale = max(self.energy - centre @ centre, 1e-12 * self.energy) / self.rows
        evidence = -self.rows / 2 * np.log(scale) - np.log(factor.diagonal()).sum()
        return RidgeFit(centre @ root, root, scale, evidence)

    def tune(self, variances: np.ndarray | None, bands: int) -> np.ndarray:
        """Each band's variance, from scratch or from an earlier estimate."""

        def by_band(values: np.ndarray) -> np.ndarray:
            return np.bincount(self.band_of, values, bands)

        # The variance at which a typical weight would be one standard error from zero.
        resolved = (by_band(np.ones(len(self.gram))) + 1e-9) / (
            by_band(self.gram.diagonal()) + 1e-9
        )
        updates = _UPDATES if variances is None else _UPDATES // 4
        variances = 10 * resolved if variances is None else variances
        for _ in range(updates):
            weights, root, scale, _ = self.solve(variances)
            determined = 1 - (root**2).sum(axis=0) / variances[self.band_of]
            variances = by_band(weights**2) / scale / (by_band(determined) + 1e-9)
            variances = variances.clip(1e-3 * resolved, 1e9 * resolved)
        return variances

    def admitted(self, variances: np.ndarray, hurdles: np.ndarray) -> np.ndarray:
        """Which columns' bands gain more log evidence than their hurdles."""
        weights, root, scale, _ = self.solve(variances)
        members = {band: np.flatnonzero(self.band_of == band) for band in np.unique(self.band_of)}
        posterior = weights / scale**0.5, root.T @ root, variances[self.band_of]
        kept = survivors([posterior], members, dict(enumerate(hurdles)))
        return np.isin(self.band_of, list(kept))


def survivors(
    posteriors: Sequence[tuple[np.ndarray, np.ndarray, np.ndarray]],
    members: Mapping[Band, np.ndarray],
    hurdles: Mapping[Band, float],
) -> dict[Band, float]:
    """The bands of weights that gain more log evidence than their hurdles, and by how much.

    The weakest go first, as one band may stand in for another. Each posterior is a mean, a
    covariance and the prior variances, and is conditioned in place on what is dropped.
    """

    def margin(band: Band) -> float:
        """By the Savage-Dickey ratio."""
        own, gain = members[band], 0.0
        for mean, covariance, prior in posteriors:
            scale = prior[own] ** -0.5
            block = covariance[own[:, None], own] * scale * scale[:, None]
            centre = mean[own] * scale
            gain += (centre @ np.linalg.solve(block, centre) + np.linalg.slogdet(block)[1]) / 2
        return gain - hurdles[band]

    kept = {}
    for band in sorted(members, key=margin):
        if (found := margin(band)) >= 0:
            kept[band] = found
            continue
        own = members[band]
        for mean, covariance, _ in posteriors:
            pull = np.linalg.solve(covariance[own[:, None], own], covariance[own]).T
            mean -= pull @ mean[own]
            covariance -= pull @ covariance[own]
    return kept
