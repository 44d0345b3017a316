"""A table's missing numbers: each could be any of its column's other values."""

from dataclasses import replace

import numpy as np

from jaxcure.statistician.inputs.inputs import Inputs
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.member import Member

_GUESSES = 8


def marginals_with_gaps(member: Member, new: Inputs) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of z, averaged over what the missing cells might be."""
    mean, variance = member.posterior.marginals(new.x)
    if len(rows := np.flatnonzero(new.missing.any(axis=1))):
        means, variances = _guessed(member, new.take(rows))
        mean[rows], variance[rows] = means.mean(axis=0), variances.mean(axis=0) + means.var(axis=0)
    return mean, variance


def with_gaps_as_noise(data: Observations, member: Member) -> Observations:
    """A row's known noise grows by how much `member` says that its missing cells could matter."""
    rows = np.flatnonzero(data.missing.any(axis=1))
    sample = replace(member, data=member.data.take(member.posterior.overview_rows))
    doubt = _guessed(sample, data.take(rows))[0].std(axis=0)
    noise = data.noise.copy()
    noise[rows] = np.hypot(noise[rows], doubt / member.link.slope(data.y[rows]))
    return replace(data, noise=noise)


def _guessed(member: Member, rows: Inputs) -> np.ndarray:
    """(mean or variance, guess, row), with each gap set to evenly spaced quantiles in turn."""
    data, x, rng = member.data, rows.x, np.random.default_rng(0)
    known = np.where(data.missing, np.nan, data.x)
    known[:, np.isnan(known).all(axis=0)] = 0
    quantiles = np.nanquantile(known, (np.arange(_GUESSES) + 0.5) / _GUESSES, axis=0)
    filled = np.where(rows.missing, rng.permuted(quantiles, axis=0)[:, None], x)
    return np.reshape(
        member.posterior.marginals(filled.reshape(-1, x.shape[1])), (2, _GUESSES, len(x))
    )
