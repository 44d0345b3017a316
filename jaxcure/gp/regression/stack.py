"""A regression: several fits to the same rows, weighed by how they predict rows left out."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from jaxcure.gp.likelihoods import AnyLikelihood, Binary, Softmax
from jaxcure.gp.regression.blocks import Rows
from jaxcure.gp.regression.design import Design
from jaxcure.gp.regression.functions import Functions
from jaxcure.gp.regression.laplace import Fit, Normal
from jaxcure.gp.regression.search import (
    Budget,
    leading_blocks,
    main_effects,
    pruned,
    with_pairs,
    with_products,
)

SEARCH_ROWS = 20_000
"""Blocks are chosen and checked on this many rows, and then fitted to all."""
_ROWS_FOR_PRODUCTS = 100_000
_ROWS_FOR_SHARES = 5000
_NEGLIGIBLE_SHARE = 0.04
_WORTH_SCALING = 0.5
"""Weights that the first rows determine, for a block to be fitted to the rest."""
_SHARE_STEPS = 3
_SHAPING_DRAWS = 64
_OPEN = 1.0
"""A prior variance that says as much as a row or two."""


class Sample(NamedTuple):
    """The rows of a table that are to be fitted, and what is asked of their inputs."""

    table: Rows
    own: np.ndarray
    """Positions in `table`, in random order."""
    signs: Mapping[int, int]
    """Of the inputs whose effects are monotone."""
    unused: Collection[int] = ()
    """Inputs that take no part."""

    def where(self, is_kept: np.ndarray | slice) -> "Sample":
        return self._replace(own=self.own[is_kept])

    @property
    def free(self) -> list[int]:
        """The variables that may interact. A monotone one may not."""
        return [i for i in self.used if self.table.variables[i].input not in self.signs]

    @property
    def used(self) -> list[int]:
        return [i for i, each in enumerate(self.table.variables) if each.input not in self.unused]


class Regression:
    """The latents are the fits' own, averaged. The first fit has only main effects and pairs."""

    def __init__(
        self, sample: Sample, y: np.ndarray, fits: Sequence[Fit], shares: Sequence[float] = (1.0,)
    ) -> None:
        self.sample, self.y, self.fits, self.shares = sample, y, tuple(fits), np.array(shares)

    @classmethod
    def additive(
        cls,
        sample: Sample,
        y: np.ndarray,
        likelihood: AnyLikelihood,
        budget: Budget,
    ) -> "Regression":
        """A quick start, from the first rows. `y` is of the sample's rows."""
        rows = sample.table.take(sample.own[:SEARCH_ROWS])
        fit = main_effects(rows, y[..., :SEARCH_ROWS], likelihood, budget, sample.used)
        return cls(sample, y, [fit])

    def deepened(self, budget: Budget) -> "Regression":
        """With interactions, and fitted to every row."""
        count, free = len(self.sample.own), self.sample.free
        fits = [with_pairs(self.fits[0], budget, free)]
        if count <= _ROWS_FOR_PRODUCTS:
            fits += with_products(fits[0], budget, free)
        if count <= SEARCH_ROWS:
            fits = list(map(_settled, fits))
        shares = _shares(fits)
        kept = [i for i, share in enumerate(shares) if not i or share > _NEGLIGIBLE_SHARE]
        fits, shares = [fits[i] for i in kept], shares[kept] / shares[kept].sum()
        if count > SEARCH_ROWS:
            rows = self.sample.table.take(self.sample.own)
            fits = [pruned(fit, _WORTH_SCALING).on(rows, self.y).improved(2) for fit in fits]
        return Regression(self.sample, self.y, fits, shares.tolist())

    def opened(self, without: Collection[int] = ()) -> "Regression":
        """The first fit with wide priors on its lines and few levels, which then are not shrunk."""
        fit, leading = self.fits[0], leading_blocks(self.fits[0])
        blocks = {
            b: np.maximum(own, _OPEN * (b in leading))
            for b, own in fit.blocks.items()
            if set(without).isdisjoint(b.variables)
        }
        return self.with_fit(fit.with_blocks(dict(blocks)).resolved())

    def with_fit(self, fit: Fit) -> "Regression":
        return Regression(self.sample, self.y, [fit])

    @property
    def likelihood(self) -> AnyLikelihood:
        return self.fits[0].likelihood

    @cached_property
    def centre(self) -> Functions:
        """The posterior mean. That of a monotone curve is the mean of monotone draws."""
        centre = self._functions([fit.weights[:, None] * share for fit, share in self._each()])
        if signs := self.sample.signs:
            drawn = self.draws(_SHAPING_DRAWS, np.random.default_rng(0)).curves
            for variable, curves in drawn.items():
                if self.sample.table.variables[variable].input in signs:
                    centre.curves[variable] = curves.mean(axis=1, keepdims=True)
        return centre

    def draws(self, count: int, rng: np.random.Generator) -> Functions:
        """Their variance is the fits' own, averaged."""
        weights = []
        for fit, share in self._each():
            normals = rng.standard_normal((len(fit.weights), count, fit.design.size))
            away = [c.deviations(own) for c, own in zip(fit.covariances, normals, strict=True)]
            weights.append(share * fit.weights[:, None] + share**0.5 * np.array(away))
        return self._functions(weights)

    def at(self, rows: Rows) -> Normal:
        return Normal(self.centre.at(rows)[:, 0], self.doubts(rows).sum(axis=0))

    def doubts(self, rows: Rows) -> np.ndarray:
        """The variance of `draws` at some rows, and the variance that they leave out."""
        found = sum(
            share * fit.doubts(Design(fit.design.blocks, rows)) for fit, share in self._each()
        )
        return found + np.multiply.outer([0, 1], self._from_gaps(rows))

    def left_out(self, checked: np.ndarray) -> Normal:
        """At these rows of the table, of which the fitted ones must be the sample's first."""
        rows, is_own = (
            self.sample.table.take(checked),
            np.isin(checked, self.sample.own[: len(checked)]),
        )
        found = np.zeros((2, self.likelihood.latents, len(checked)))
        if not is_own.all():
            found[..., ~is_own] = self.at(rows.take(~is_own))
        count = int(is_own.sum())
        found[..., is_own] = [each[:, :count] for each in self._left_out]
        return Normal(*found)

    @cached_property
    def _left_out(self) -> Normal:
        count = min(len(self.sample.own), SEARCH_ROWS)
        rows = self.sample.table.take(self.sample.own[:count])
        mean, variance = np.tensordot(self.shares, [fit.left_out(count) for fit in self.fits], 1)
        if self.sample.signs:
            unshaped = sum(share * fit.values[:, :count] for fit, share in self._each())
            mean = mean + self.centre.at(rows)[:, 0] - unshaped
        return Normal(mean, variance)

    def _from_gaps(self, rows: Rows) -> np.ndarray:
        """A missing cell could be any. Where the fit saw gaps, it has allowed for that."""
        found = np.zeros((self.likelihood.latents, len(rows)))
        for variable, (own, column) in enumerate(rows.variables):
            if (
                own not in self.sample.unused
                and not column.shares[-1]
                and (is_missing := np.isnan(rows.x[:, own])).any()
            ):
                known = self.sample.table.take(self.sample.own[:500])
                part = self.centre.part(known, lambda variables, one=variable: one in variables)  # type: ignore[misc]
                found += part.var(axis=-1) * is_missing
        return found

    def _each(self) -> list[tuple[Fit, float]]:
        return list(zip(self.fits, self.shares, strict=True))

    def _functions(self, weights: Sequence[np.ndarray]) -> Functions:
        parts = zip((fit.design for fit in self.fits), weights, strict=True)
        return Functions.of(parts).shaped(self.sample.table, self.sample.signs)


def _settled(fit: Fit) -> Fit:
    """With classes, the mode lies well short of the mean."""
    return fit.recentred() if isinstance(fit.likelihood, Binary | Softmax) else fit


def _shares(fits: Sequence[Fit]) -> np.ndarray:
    """Stacking, with a Dirichlet prior that keeps a small table from staking all on one fit."""
    if len(fits) == 1:
        return np.ones(1)
    means, variances = np.swapaxes([fit.left_out(_ROWS_FOR_SHARES) for fit in fits], 0, 1)
    likelihood, y = fits[0].likelihood, fits[0].y[..., :_ROWS_FOR_SHARES]
    shares = np.full(len(fits), 1 / len(fits))
    for _ in range(_SHARE_STEPS):
        mean, variance = np.tensordot(shares, means, 1), np.tensordot(shares, variances, 1)
        gradient, curvature = likelihood.refitted(y, mean, 0).mean_scores(y, mean, variance)
        away = (means - mean).reshape(len(fits), -1)
        shares = _on_simplex(away @ gradient.ravel(), (away * curvature.ravel()) @ away.T)
    return shares


def _on_simplex(slope: np.ndarray, curvature: np.ndarray) -> np.ndarray:
    """The shares w with the largest slope·w − wᵀ·curvature·w / 2 + Σ log w."""

    def loss(logits: np.ndarray) -> tuple[float, np.ndarray]:
        shares = softmax(logits)
        pull = curvature @ shares - slope
        value = shares @ (pull - slope) / 2 - log_softmax(logits).sum()
        return value, shares * (pull - shares @ pull + len(shares)) - 1

    return softmax(minimize(loss, np.zeros(len(slope)), jac=True, method="L-BFGS-B").x)
