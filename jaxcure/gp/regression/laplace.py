"""Fitting a design under any likelihood: Laplace's method, with MacKay's (1992) variances."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from jaxcure.gp.likelihoods import AnyLikelihood
from jaxcure.gp.regression.blocks import Block, Rows
from jaxcure.gp.regression.curvature import Covariance
from jaxcure.gp.regression.design import Design
from jaxcure.gp.regression.variances import START, revised

_LEVEL_VARIANCE = 100.0
_SETTLED = 1e-3
"""A gain in log density that is not worth another step."""
_COUPLED_STEPS = 8
_MOST_RECENTRINGS = 10
_MANY_ROWS = 20_000
_STEADY = 0.05


class Normal(NamedTuple):
    """Latent values as (latents, rows)."""

    mean: np.ndarray
    variance: np.ndarray


@dataclass(frozen=True, eq=False)
class Fit:
    design: Design
    y: np.ndarray
    likelihood: AnyLikelihood
    variances: np.ndarray
    """(latents, blocks)."""
    weights: np.ndarray
    """(latents, weights), at the mode."""
    doubt: np.ndarray | None = None
    """(latents, rows): variances over which the likelihood is averaged."""

    @classmethod
    def start(cls, design: Design, y: np.ndarray, likelihood: AnyLikelihood) -> "Fit":
        weights = np.zeros((likelihood.latents, design.size))
        weights[:, 0] = likelihood.level(y)
        variances = np.tile([START[block.family] for block in design.blocks], (len(weights), 1))
        return cls(design, y, likelihood, variances, weights)

    def with_blocks(self, blocks: dict[Block, np.ndarray | float]) -> "Fit":
        """Other blocks, with their variances. Those that stay keep their weights."""
        design = self.design.with_blocks(list(blocks))
        weights = np.zeros((len(self.weights), design.size))
        variances = np.zeros((len(weights), len(blocks)))
        weights[:, 0] = self.weights[:, 0]
        for number, (block, own) in enumerate(design.slices.items()):
            variances[:, number] = blocks[block]
            if block in self.design.slices:
                weights[:, own] = self.weights[:, self.design.slices[block]]
        return replace(self, design=design, variances=variances, weights=weights)

    def on(self, rows: Rows, y: np.ndarray) -> "Fit":
        """The same start for other rows."""
        return replace(self, design=Design(self.design.blocks, rows), y=y, doubt=None)

    @property
    def blocks(self) -> dict[Block, np.ndarray]:
        return dict(zip(self.design.blocks, self.variances.T, strict=True))

    @cached_property
    def values(self) -> np.ndarray:
        return self.design.apply(self.weights)

    @cached_property
    def scores(self) -> tuple[np.ndarray, np.ndarray]:
        return self._scores_at(self.values)

    def _scores_at(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self.doubt is None:
            return self.likelihood.scores(self.y, values)
        f, weights = self.likelihood.nodes(values, self.doubt)
        gradient, curvature = self.likelihood.scores(self.y, f)
        return weights @ gradient, weights @ curvature

    def _log_likelihood(self, values: np.ndarray) -> float:
        if self.doubt is None:
            return self.likelihood.log_density(self.y, values).sum()
        f, weights = self.likelihood.nodes(values, self.doubt)
        return weights @ self.likelihood.log_density(self.y, f).sum(axis=-1)

    def recentred(self) -> "Fit":
        """From the mode towards the mean, by Opper and Archambeau's (2009) variational steps.

        Where classes separate, the doubt overshoots in turns, so it moves only halfway.
        """
        fit = replace(self, doubt=self.doubts(self.design)[0])._round(1)
        for _ in range(_MOST_RECENTRINGS):
            ratios = (fit.doubts(fit.design)[0] + 0.1) / (fit.doubt + 0.1)  # type: ignore[operator]
            if np.abs(np.log(ratios)).mean() < _STEADY:
                break
            fit = replace(fit, doubt=(fit.doubt + 0.1) * ratios**0.5 - 0.1)._round(1)  # type: ignore[operator]
        return fit

    def prior(self, variances: np.ndarray) -> np.ndarray:
        """The variance of each weight."""
        each = np.repeat(variances, np.diff(self.design.ends), axis=1)
        return np.hstack([np.full((len(each), 1), _LEVEL_VARIANCE), each])

    @cached_property
    def covariances(self) -> list[Covariance]:
        """Of each latent's weights, given the other latents."""
        curvatures, _ = self.design.moments(self.scores[1], self.scores[0])
        return [
            c.covariance(p) for c, p in zip(curvatures, self.prior(self.variances), strict=True)
        ]

    def by_block(self, values: np.ndarray) -> np.ndarray:
        """Sums over each block's weights."""
        return np.add.reduceat(values, np.r_[0, self.design.ends[:-1]], axis=1)[:, 1:]

    def freedom(self, covariances: list[Covariance], variances: np.ndarray) -> np.ndarray:
        """How many of each block's weights the rows determine, as (latents, blocks)."""
        posterior = np.array([each.diagonal() for each in covariances])
        return self.by_block((1 - posterior / self.prior(variances)).clip(0))

    def improved(self, rounds: int, updates: int = 2) -> "Fit":
        """Each round takes one pass for the curvature, revises the variances, and steps."""
        fit = self
        for _ in range(rounds):
            fit = fit._round(updates)
        return fit

    def resolved(self) -> "Fit":
        """After a change of prior. Where the rows are many, it hardly moves the curvature."""
        if len(self.design.rows) < _MANY_ROWS:
            return self.improved(2, 0)
        return self._round(0, keeps_curvature=True)

    def _round(self, updates: int, keeps_curvature: bool = False) -> "Fit":
        (gradient, curvature), variances = self.scores, self.variances
        curvatures, target = self.design.moments(curvature, gradient + curvature * self.values)
        for updates_left in reversed(range(updates + 1)):
            priors = self.prior(variances)
            covariances = [c.covariance(p) for c, p in zip(curvatures, priors, strict=True)]
            means = np.array([c.times(own) for c, own in zip(covariances, target, strict=True)])
            freedom = self.freedom(covariances, variances)
            if updates_left:
                families = [block.family for block in self.design.blocks]
                variances = revised(families, self.by_block(means**2), freedom, variances)
        weights, values = self._climb(means - self.weights, priors, covariances)
        likelihood = self.likelihood
        if updates:
            likelihood = likelihood.refitted(self.y, values, (1 + freedom.sum()) / values.size)
        fit = Fit(self.design, self.y, likelihood, variances, weights, self.doubt)
        vars(fit).update(values=values, spent=freedom)
        if keeps_curvature:
            vars(fit).update(covariances=covariances)
        return fit

    @cached_property
    def spent(self) -> np.ndarray:
        return self.freedom(self.covariances, self.variances)

    def _climb(
        self, step: np.ndarray, priors: np.ndarray, covariances: list[Covariance]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Newton's step. Latents that compete, as classes do, go on by conjugate gradients."""

        def height(weights: np.ndarray, values: np.ndarray) -> float:
            return self._log_likelihood(values) - np.sum(weights**2 / priors) / 2

        weights, values, before = self.weights, self.values, None
        reached = height(weights, values)
        for steps_left in reversed(range(_COUPLED_STEPS if len(weights) > 1 else 1)):
            change, start = self.design.apply(step), reached
            for size in 0.5 ** np.arange(12):
                if (found := height(weights + size * step, values + size * change)) > reached:
                    weights, values, reached = weights + size * step, values + size * change, found
                    break
            if not steps_left or reached - start < _SETTLED:
                break
            slope = self.design.project(self._scores_at(values)[0]) - weights / priors
            ascent = np.array([c.times(own) for c, own in zip(covariances, slope, strict=True)])
            carried = 0 if before is None else np.sum(ascent * (slope - before[0])) / before[1]
            step, before = ascent + max(carried, 0) * size * step, (slope, np.sum(ascent * slope))
        return weights, values

    @property
    def bic(self) -> float:
        """With the weights that the rows determine as its parameters."""
        count = self.spent.sum() + len(self.weights)
        log_likelihood = self.likelihood.log_density(self.y, self.values).sum()
        return float(count * np.log(len(self.design.rows)) - 2 * log_likelihood)

    def left_out(self, count: int) -> Normal:
        """The latents of the first rows, each given the other rows, by one Newton step."""
        design = self.design
        if count < len(design.rows):
            design = Design(design.blocks, design.rows.take(slice(count)))
        gradient, curvature = (each[:, :count] for each in self.scores)
        variance, leftover = self.doubts(design)
        variance = variance / np.maximum(1 - variance * curvature, 1e-4)
        return Normal(self.values[:, :count] - variance * gradient, variance + leftover)

    def doubts(self, design: Design) -> np.ndarray:
        """At a design's rows: the variance due to the weights, and that which the blocks miss."""
        found = np.zeros((2, len(self.weights), len(design.rows)))
        for chunk in design.chunks():
            found[0, :, chunk.place] = [
                c.at(chunk.features, chunk.levels) for c in self.covariances
            ]
            for block, own in self.blocks.items():
                missed = block.leftover(chunk.rows, chunk.features[:, design.slices[block]])
                found[1, :, chunk.place] += own[:, None] * missed
        return found
