"""Exact conditioning on the prior's kernels, for many series at once."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from jaxcure.gp.inference.increments import Conditioned, Lags, condition_on_lags
from jaxcure.numerics import batching
from jaxcure.numerics.devices import batch_that_fits
from jaxcure.statistician.forecasting.population.prior import Prior
from jaxcure.statistician.forecasting.population.variograms import lag_table

Request = tuple[Prior, np.ndarray, np.ndarray, np.ndarray]
"""A prior, its forms' variances in each kernel, the places of rows and then of new points, and
columns of values at the rows."""

_CELLS_IN_CACHE = 2**16
_CELL_BYTES = 48


def condition_all(requests: Sequence[Request]) -> list[Conditioned]:
    if not batching.is_worth_sending(len(requests)):
        return [_joined(list(_in_parts(*request))) for request in requests]
    items = [_padded(*request) for request in requests]
    cells = max(len(variograms) * lags.among.size for variograms, lags, *_ in items)
    found = batching.map_arrays(condition_on_lags, items, batch_that_fits(_CELL_BYTES * cells, 256))
    return [_trimmed(*pair) for pair in zip(found, requests, strict=True)]


def _in_parts(
    prior: Prior, variances: np.ndarray, places: np.ndarray, columns: np.ndarray
) -> Iterator[Conditioned]:
    table, lags = lag_table(prior, places, columns.shape[1])
    variograms, size = variances @ table, max(1, _CELLS_IN_CACHE // lags.among.size)
    for start in range(0, len(variograms), size):
        yield condition_on_lags(variograms[start : start + size], lags, columns)


def _joined(parts: Sequence[Conditioned]) -> Conditioned:
    return Conditioned(*map(np.concatenate, zip(*parts, strict=True)))


def _padded(
    prior: Prior, variances: np.ndarray, places: np.ndarray, columns: np.ndarray
) -> tuple[Any, ...]:
    """To one of a few shapes, so that few programs compile."""
    rows = columns.shape[1]
    table, lags = lag_table(prior, places, rows)
    kernels, size, points = map(batching.bucket, (len(variances), rows, len(places) - rows))
    padded = Lags(
        *(np.zeros(shape, np.int32) for shape in (size + points - 1, (size + points - 1, size - 1)))
    )
    real = np.r_[: rows - 1, size - 1 : size - 1 + len(places) - rows]
    padded.from_first[real], padded.among[real, : rows - 1] = lags
    return (
        np.resize(variances @ table, (kernels, table.shape[1])),
        padded,
        np.pad(columns, ((0, 0), (0, size - rows))),
        (np.arange(size) < rows).astype(float),
    )


def _trimmed(found: Conditioned, request: Request) -> Conditioned:
    _, variances, places, columns = request
    rows, points = columns.shape[1], len(places) - columns.shape[1]
    ends = rows - 1, rows - 1, points, points
    return Conditioned(*(a[: len(variances), ..., :n] for a, n in zip(found, ends, strict=True)))
