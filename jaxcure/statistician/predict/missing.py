"""A table's missing numbers: each could be any of its column's other values."""

from dataclasses import replace

import numpy as np

from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.member import Member
from jaxcure.statistician.transforms import TRANSFORMS

_GUESSES = 8


def marginals_with_gaps(member: Member, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`member.marginals`, averaged over what the missing cells of `x` might be."""
    mean, variance = member.marginals(x)
    if len(rows := np.flatnonzero(member.data.missing_cells(x).any(axis=1))):
        means, variances = _guessed(member, x[rows])
        mean[rows], variance[rows] = means.mean(axis=0), variances.mean(axis=0) + means.var(axis=0)
    return mean, variance


def with_gaps_as_noise(data: Observations, member: Member) -> Observations:
    """A row's known noise grows by how much `member` says that its missing cells could matter."""
    rows = np.flatnonzero(data.missing_cells(data.x).any(axis=1))
    sample = replace(member, data=member.data.take(member.overview_rows))
    doubt = _guessed(sample, data.x[rows])[0].std(axis=0)
    noise = data.noise.copy()
    noise[rows] = np.hypot(noise[rows], doubt / TRANSFORMS[member.transform].slope(data.y[rows]))
    return replace(data, noise=noise)


def _guessed(member: Member, x: np.ndarray) -> np.ndarray:
    """(mean or variance, guess, row), with each gap set to evenly spaced quantiles in turn."""
    data, rng = member.data, np.random.default_rng(0)
    known = np.where(data.missing_cells(data.x), np.nan, data.x)
    known[:, np.isnan(known).all(axis=0)] = 0
    quantiles = np.nanquantile(known, (np.arange(_GUESSES) + 0.5) / _GUESSES, axis=0)
    filled = np.where(data.missing_cells(x), rng.permuted(quantiles, axis=0)[:, None], x)
    return np.reshape(member.marginals(filled.reshape(-1, x.shape[1])), (2, _GUESSES, len(x)))
