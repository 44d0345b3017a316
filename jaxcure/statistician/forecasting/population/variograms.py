"""Semivariances γ(a, b) = var(z(a) − z(b)) / 2, from the kernel language's own formulas."""

from functools import cache, lru_cache

import numpy as np

from jaxcure.gp import OnHost
from jaxcure.gp.inference.increments import Lags
from jaxcure.kernels import Kernel, Product
from jaxcure.statistician.forecasting.population.prior import Prior

_FINE = 32
"""Times between the steps of the grid are rounded to this many to a step."""
_LONGEST_TABLE = 2**14


def lag_table(prior: Prior, places: np.ndarray, rows: int) -> tuple[np.ndarray, Lags]:
    """Each form's γ at some lags, and the lag of each place with each of the first `rows`."""
    fine = 1 if (places == np.round(places)).all() else _FINE
    ticks = np.round((places - places[0]) * fine).astype(int)
    if (longest := int(np.ptp(ticks)) + 1) < _LONGEST_TABLE:
        table = _even_table(prior, fine, max(256, 2 ** longest.bit_length()))
        return table, _even_lags(ticks.tobytes(), rows)
    distinct, index = np.unique(np.abs(ticks[:, None] - ticks[:rows]), return_inverse=True)
    return _tabulate(prior, distinct / fine), _lags(index)


@lru_cache(4)
def _even_lags(packed_ticks: bytes, rows: int) -> Lags:
    ticks = np.frombuffer(packed_ticks, int)
    return _lags(np.abs(ticks[:, None] - ticks[:rows]))


def _lags(index: np.ndarray) -> Lags:
    among = index[1:, 1:] + 1
    np.fill_diagonal(among, 0)
    return Lags(index[1:, 0] + 1, among)


def step_autocovariances(prior: Prior, count: int) -> np.ndarray:
    """(forms, count): of the differences between neighbouring rows on the grid."""
    table = _even_table(prior, 1, max(256, 2 ** (count + 1).bit_length()))
    gamma = np.hstack([table[:, 2:3], table[:, :1], table[:, 2 : count + 2]])
    return np.diff(gamma, 2)


def kernel_covariances(
    kernel: Kernel, times: np.ndarray, rows: int
) -> tuple[np.ndarray, np.ndarray]:
    """`increments.covariances` of any kernel, between each time and each of the first `rows`."""
    on_host = OnHost(kernel)
    half = on_host.diagonal(times) / 2
    gamma = half[:, None] + half[:rows] - on_host(times, times[:rows])
    np.fill_diagonal(gamma, 0)
    anchor = gamma[1:, 0]
    return anchor[:, None] + anchor[: rows - 1] - gamma[1:, 1:], 2 * anchor


@lru_cache(16)
def _even_table(prior: Prior, fine: int, count: int) -> np.ndarray:
    return _tabulate(prior, np.arange(count - 1) / fine)


def _tabulate(prior: Prior, lags: np.ndarray) -> np.ndarray:
    """Column 0 is a row with itself, and the rest are two rows at each lag. `lags` start at 0."""

    @cache
    def own_and_cross(factor: Kernel) -> np.ndarray:
        points = np.tile(lags, 2)[:, None]
        is_own = np.arange(len(points)) < len(lags)
        return OnHost(factor).between(points, points * is_own[:, None], is_own).reshape(2, -1)

    table = np.zeros((len(prior.forms), len(lags) + 1))
    for row, form in zip(table, prior.forms, strict=True):
        own, cross = np.prod([own_and_cross(factor) for factor in Product.split(form)], axis=0)
        row[1:] = (own + own[0]) / 2 - cross
    return table
