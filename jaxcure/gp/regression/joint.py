"""A product of one factor for each variable, for effects that many share.

On few rows it is the exact kernel. On more it is Nyström's approximation, from a sample of them.
"""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize
from scipy.spatial.distance import cdist, pdist, squareform

from jaxcure.gp.regression.blocks import Block, Levels, Rows
from jaxcure.gp.regression.laplace import Fit
from jaxcure.numerics.linalg import cholesky, solve_lower, whiten

_JITTER = 1e-6
_RATE_TAILS = 4
_COMMON_SPREAD, _SIZE_SPREAD = 1.5, 2.0
"""Of the priors of the mean log rate, and of the log variances."""
_LEAST_CURVATURE = 0.02


class Joint(Block, frozen=True, eq=False, tag="joint", dict=True):
    """SE or, if rough, Matérn ½ on each number, and C + Cat on each category."""

    is_rough: bool
    used: tuple[int, ...]
    rates: np.ndarray
    """The kernel is exp(−Σ rate · gap)."""
    is_category: np.ndarray
    anchors: np.ndarray
    """The `places` of the sample."""

    @property
    def variables(self) -> tuple[int, ...]:
        return self.used

    @property
    def size(self) -> int:
        return len(self.anchors)

    def _with_anchors(self, points: np.ndarray) -> np.ndarray:
        coded, scale = self.is_category, self.rates ** (1 if self.is_rough else 0.5)
        left, right = (each[:, ~coded] * scale[~coded] for each in (points, self.anchors))
        exponent = cdist(left, right, "cityblock" if self.is_rough else "sqeuclidean")
        for column in np.flatnonzero(coded):
            exponent += self.rates[column] * (points[:, column, None] != self.anchors[:, column])
        return np.exp(np.negative(exponent, out=exponent), out=exponent)

    @cached_property
    def _factor(self) -> np.ndarray:
        return cholesky(self._with_anchors(self.anchors) + _JITTER * np.eye(self.size), True)

    def features(self, rows: Rows) -> np.ndarray:
        return whiten(self._factor, self._with_anchors(places(rows, self.used, self.is_rough)))

    def values(self, rows: Rows, weights: np.ndarray) -> np.ndarray:
        flat = solve_lower(self._factor, weights.reshape(-1, self.size).T, transpose=True)
        near = self._with_anchors(places(rows, self.used, self.is_rough))
        return (near @ flat).T.reshape(*weights.shape[:-1], len(rows))

    def leftover(self, rows: Rows, features: np.ndarray) -> np.ndarray:
        return (1 - np.einsum("ij,ij->i", features, features)).clip(0)


def places(rows: Rows, variables: tuple[int, ...], is_rough: bool) -> np.ndarray:
    """Numbers on their unit scales, with a missing one in the middle, and categories' cells."""
    found = []
    for variable in variables:
        column = rows.variables[variable].column
        if _is_coded(rows, variable):
            found.append(column.cells(rows.values(variable)))
            continue
        if column.is_categorical:
            scale = np.r_[0, 1, np.full(len(column.shares) - 2, 0.5)]
        else:
            scale = column.positions.clip(-0.3, 1.3)
            scale = (column.ranks + scale) / 2 if is_rough else scale
            scale = np.r_[scale, column.shares[:-1] @ scale / column.shares[:-1].sum()]
        spread = np.sqrt(np.cov(scale, aweights=column.shares, bias=True))
        found.append(rows.look_up(variable, scale / max(spread, 0.15) / 3.5))
    return np.column_stack(found)


def _is_coded(rows: Rows, variable: int) -> bool:
    column = rows.variables[variable].column
    return column.is_categorical and len(column.shares) > 4


def fit_joint(
    fit: Fit,
    relevance: dict[int, float],
    is_rough: bool,
    sample: int,
    anchors: int,
    steps: int,
    spread: float,
) -> tuple[Joint, float, float, float]:
    """The product that best adds to a fit's main effects, its variance, and a factor on theirs.

    The evidence is that of Laplace's normal stand-ins for the first `sample` rows.
    `spread` is that of the prior of a log rate, about the others'.
    """
    rows, used = fit.design.rows, tuple(relevance)
    points = places(rows.take(slice(max(sample, 4 * anchors))), used, is_rough)
    coded = np.array([_is_coded(rows, variable) for variable in used])
    metrics = np.where(coded, "hamming", "cityblock" if is_rough else "sqeuclidean")
    gaps = np.array(
        [pdist(own[:sample, None], how) for own, how in zip(points.T, metrics, strict=True)],
        np.float32,
    )
    typical = gaps.mean(axis=1) + 1e-3
    sizes = np.array(list(relevance.values())) + 1e-9
    sizes = sizes / sizes.mean() + 0.3
    centre = np.log(sizes / sizes.sum() / typical)
    gradient, curvature = (each[:, :sample] for each in fit.scores)
    curvature = np.maximum(curvature, _LEAST_CURVATURE * curvature.mean())
    targets = fit.values[:, :sample] - fit.weights[:, :1] + gradient / curvature
    mains = _main_covariances(fit, rows.take(slice(sample)))
    has_noise = hasattr(fit.likelihood, "variance")
    signal = max(fit.values.var(axis=1).mean(), 0.01)
    mean = np.r_[centre, np.log([0.5 * signal, 0.3, 1.0])]

    def objective(position: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = _evidence(gaps, mains, 1 / curvature, targets, np.exp(position))
        penalty, push = _prior(position - mean, spread)
        return value + penalty, slope + push

    bounds = [(each - 9, each + 7) for each in mean[:-1]] + [(-8, 1) if has_noise else (0, 0)]
    found = minimize(
        objective,
        mean,
        jac=True,
        bounds=bounds,
        options={"maxfun": steps, "maxiter": steps, "ftol": 2e-4},
    )
    rates, (variance, share, noise) = np.exp(found.x[:-3]), np.exp(found.x[-3:])
    distinct = np.sort(np.unique(points, axis=0, return_index=True)[1])[:anchors]
    return Joint("joint", is_rough, used, rates, coded, points[distinct]), variance, share, noise


def _prior(away: np.ndarray, spread: float) -> tuple[float, np.ndarray]:
    """−log p of the log parameters less their means, and its gradient. Rates move together."""
    common, sizes = away[:-3].mean(), away[-3:] / _SIZE_SPREAD
    own = (away[:-3] - common) / spread
    value = (_RATE_TAILS + 1) * np.log1p(own**2 / _RATE_TAILS).sum() + sizes @ sizes
    push = (_RATE_TAILS + 1) * own / (_RATE_TAILS + own**2) / spread
    push += common / _COMMON_SPREAD**2 / len(own) - push.mean()
    return (value + (common / _COMMON_SPREAD) ** 2) / 2, np.r_[push, sizes / _SIZE_SPREAD]


def _main_covariances(fit: Fit, rows: Rows) -> np.ndarray:
    """(latents, rows, rows)."""
    total = np.zeros((len(fit.weights), len(rows), len(rows)))
    parts, scales = [np.zeros((len(rows), 0))], [np.zeros((len(total), 0))]
    for block, variances in fit.blocks.items():
        if isinstance(block, Levels):
            total += variances[:, None, None] * np.equal.outer(*[block.cells(rows)] * 2)
        elif len(block.variables) == 1:
            parts.append(block.features(rows))
            scales.append(np.repeat(variances[:, None], block.size, axis=1))
    features = np.hstack(parts)
    return total + (features * np.hstack(scales)[:, None]) @ features.T


def _evidence(gaps: Any, mains: Any, noises: Any, targets: Any, values: Any) -> tuple[Any, Any]:
    """−log p(targets), and its gradient in the logarithms of `values`.

    Those are the rates, the product's variance, and factors on `mains` and on `noises`.
    """
    rates, (variance, share, noise) = values[:-3], values[-3:]
    condensed = variance * np.exp(-(rates.astype(np.float32) @ gaps).astype(float))
    product = squareform(condensed, checks=False)
    product.flat[:: len(product) + 1] = variance
    value, total, on_mains, on_noise = 0.0, np.zeros_like(product), 0.0, 0.0
    for main, own, target in zip(mains, noises, targets, strict=True):
        matrix = product + share * main + 1.0
        matrix.flat[:: len(matrix) + 1] += noise * own + _JITTER * variance
        factor = cholesky(matrix, overwrite=True)
        value += np.log(factor.diagonal()).sum()
        upper = lapack.dpotri(factor.T, overwrite_c=True)[0]
        inverse = upper + upper.T
        inverse.flat[:: len(inverse) + 1] /= 2
        alpha = inverse @ target
        value += alpha @ target / 2
        inverse -= np.outer(alpha, alpha)
        total += inverse
        on_mains += share * np.vdot(inverse, main) / 2
        on_noise += noise * inverse.diagonal() @ own / 2
    weighted = squareform(total, checks=False) * condensed
    on_variance = weighted.sum() + variance * total.trace() / 2
    return value, np.r_[
        -rates * (gaps @ weighted.astype(np.float32)), on_variance, on_mains, on_noise
    ]
