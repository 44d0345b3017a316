"""Conditioning a series whose level is unknown, for a batch of kernels.

With a flat prior on the level, only the changes since the first row matter. Their covariance
follows from the semivariance γ(a, b) = var(z(a) − z(b)) / 2, which random walks and lines have too.
"""

from typing import Any, NamedTuple

from jaxcure.numerics.linalg import cholesky, matmul, whiten


class Conditioned(NamedTuple):
    """Each array has a leading axis of kernels."""

    errors: Any
    """(columns, rows − 1): each row's error given the earlier ones, over its spread."""
    spreads: Any
    """(rows − 1)."""
    means: Any
    """(columns, points)."""
    variances: Any
    """(points)."""


class Lags(NamedTuple):
    """Places in a table of γ, for the rows after the first and then any new points."""

    from_first: Any
    among: Any
    """Against the first so many of them."""


def covariances(variograms: Any, lags: Lags) -> tuple[Any, Any]:
    """Of the changes since the first row, and their variances. The last axis is the lags'."""
    xp = variograms.__array_namespace__()
    anchor = xp.take(variograms, lags.from_first, axis=-1)
    total = xp.take(-variograms, lags.among, axis=-1, mode="clip")
    total += anchor[..., None]
    total += anchor[..., None, : total.shape[-1]]
    return total, 2 * anchor


def changes(columns: Any) -> Any:
    return columns[..., 1:] - columns[..., :1]


def condition(covariance: Any, variances: Any, columns: Any, present: Any = None) -> Conditioned:
    """From `covariances`, which it uses up, for a batch of kernels. `columns` is (columns, rows).

    `present` is 0 for any padding at the end of the rows.
    """
    xp, given = covariance.__array_namespace__(), changes(columns)
    count, rows = given.shape
    past, cross = covariance[:, :rows], covariance[:, rows:]
    if present is not None:
        mask = present[1:]
        past = past * xp.outer(mask, mask) + xp.diag(1 - mask)
        cross, given = cross * mask, given * mask
    factor, given = cholesky(past, overwrite=True), xp.broadcast_to(given, (len(past), count, rows))
    white = whiten(factor, xp.concatenate([given, cross], axis=1))
    errors, explained = white[:, :count], white[:, count:]
    return Conditioned(
        errors.copy(),  # views would keep the large arrays alive
        xp.diagonal(factor, axis1=1, axis2=2).copy(),
        columns[:, :1] + matmul(errors, explained.mT),
        variances[:, rows:] - (explained**2).sum(axis=2),
    )


def condition_on_lags(variograms: Any, lags: Lags, *rest: Any) -> Conditioned:
    return condition(*covariances(variograms, lags), *rest)


def joint_covariance(covariance: Any, rows: int) -> Any:
    """Of the points that follow `rows` in a square matrix of `covariances`, given those rows."""
    known = rows - 1
    explained = whiten(cholesky(covariance[:known, :known]), covariance[known:, :known])
    return covariance[known:, known:] - matmul(explained, explained.T)
