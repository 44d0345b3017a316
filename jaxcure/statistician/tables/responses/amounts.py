"""Amounts and shares: a centre and noise, on a scale that suits them."""

from collections.abc import Sequence
from dataclasses import astuple
from dataclasses import replace as with_fields
from typing import Literal, NamedTuple, Self

import msgspec
import numpy as np
from msgspec.structs import replace
from scipy.special import ndtr, ndtri, stdtrit

from jaxcure.gp.likelihoods import Student
from jaxcure.gp.outcomes import Link, Outcome
from jaxcure.gp.outcomes.amount import Amount
from jaxcure.gp.outcomes.count import Count
from jaxcure.gp.outcomes.links import Identity, Log, Logit, SquareRoot
from jaxcure.gp.outcomes.share import Share
from jaxcure.gp.regression.laplace import Normal
from jaxcure.gp.regression.search import Budget
from jaxcure.gp.regression.stack import SEARCH_ROWS, Regression, Sample
from jaxcure.statistician.tables.responses.noise import Noise
from jaxcure.statistician.tables.responses.response import Response

_LINKS = {kind.name: kind for kind in (Identity, Log, Logit, SquareRoot)}
_KINDS = {kind.name: kind for kind in (Amount, Count, Share)}


class Scale(msgspec.Struct, frozen=True):
    """z = (link(y / unit) − centre) / width."""

    kind: Literal["amount", "count", "share"]
    lower: float
    upper: float
    link_name: str
    link_values: tuple[float, ...]
    unit: float
    centre: float = 0.0
    width: float = 1.0

    @classmethod
    def of(cls, y: np.ndarray, outcome: Outcome, link: Link, unit: float | None = None) -> Self:
        unit, values = unit or outcome.unit(y), tuple(map(float, astuple(link)))
        z = link.apply(y / unit)
        width = float(z.std()) or 1e-6
        ends = float(outcome.lower), float(outcome.upper)
        return cls(outcome.name, *ends, link.name, values, unit, float(z.mean()), width)  # type: ignore[arg-type]

    @property
    def outcome(self) -> Outcome:
        return _KINDS[self.kind](self.lower, self.upper)

    @property
    def link(self) -> Link:
        return _LINKS[self.link_name](*self.link_values)

    def z(self, y: np.ndarray) -> np.ndarray:
        return (self.link.apply(y / self.unit) - self.centre) / self.width

    def y(self, z: np.ndarray) -> np.ndarray:
        return (self.unit * self.link.invert(self.centre + self.width * z)).clip(
            self.lower, self.upper
        )

    def slope(self, y: np.ndarray) -> np.ndarray:
        return self.link.slope(y / self.unit) / self.unit / self.width


class Amounts(Response, frozen=True, eq=False, tag="amounts"):
    scale: Scale
    centre: Regression
    noise: Noise
    known: np.ndarray
    """The variance of z that the user gave, for each row of the table."""

    @classmethod
    def start(
        cls,
        sample: Sample,
        y: np.ndarray,
        known: np.ndarray,
        scale: Scale,
        budget: Budget,
        freedom: float | None = None,
    ) -> Self:
        """`y` and its `known` standard deviation are for every row of the table."""
        own, variances = y[sample.own], np.zeros(len(y))
        variances[sample.own] = (known[sample.own] * scale.slope(own)) ** 2
        z = np.array([scale.z(own), variances[sample.own]])
        centre = _discounting_gaps(Regression.additive(sample, z, Student(freedom=freedom), budget))
        return cls(scale, centre, Noise.of(centre, variances, budget), variances)

    @property
    def regressions(self) -> tuple[Regression, ...]:
        return self.centre, self.noise.log_variance

    @property
    def locations(self) -> tuple[Regression, ...]:
        return (self.centre,)

    @property
    def outcome(self) -> Outcome:
        return self.scale.outcome

    @property
    def link(self) -> Link:
        return self.scale.link

    @property
    def bic(self) -> float:
        """Of y itself."""
        return (
            self.centre.fits[0].bic
            - 2 * np.log(self.scale.slope(self.scale.y(self.centre.y[0]))).sum()
        )

    @property
    def is_robust(self) -> bool:
        return getattr(self.centre.likelihood, "freedom", None) is not None

    def as_kind(self, kind: str) -> Self:
        return replace(self, scale=replace(self.scale, kind=kind))

    def given(self, latents: Sequence[Normal]) -> "Warped":
        centre, noise = latents
        return Warped(
            self, centre.mean[0], np.sqrt(centre.variance[0] + self.noise.variance(noise.mean))
        )

    def left_out(self, checked: np.ndarray) -> "Warped":
        centre, noise = (each.left_out(checked) for each in self.regressions)
        return self.given([Normal(centre.mean, centre.variance + self.known[checked]), noise])

    def expected(self, latents: Sequence[np.ndarray]) -> np.ndarray:
        return Warped(self, latents[0], np.array(self.noise.typical)).mean()

    def transformed(self, latent: np.ndarray, is_change: bool) -> np.ndarray:
        scale = self.scale
        z = scale.width * latent + scale.centre * (not is_change)
        if self.link.is_multiplicative:
            return z + np.log(scale.unit) * (not is_change)
        return z * scale.unit if isinstance(self.link, Identity) else z

    def deepened(self, budget: Budget) -> Self:
        centre = self.centre.deepened(budget)
        if centre.fits == self.centre.fits:
            return self
        return replace(self, centre=centre, noise=Noise.of(centre, self.known, budget))

    def opened(self) -> tuple[Regression, ...]:
        """By weighted least squares, or else intervals would be too narrow where noise is large."""
        fit = with_fields(self.centre.fits[0])  # without what the search cached, as when loaded
        rows = fit.design.rows
        assert isinstance(fit.likelihood, Student)
        shape = self.noise.variance(self.noise.log_variance.centre.at(rows)[:, 0])
        known, freedom = self.known[self.centre.sample.own], fit.likelihood.freedom
        if known.any():
            return (self.centre.opened(),)
        spent = (1 + fit.spent.sum()) / len(rows)
        y = np.array([fit.y[0] / shape**0.5, known])
        size = fit.likelihood.refitted(y, fit.values / shape**0.5, spent).variance
        size *= (
            (freedom + 3) / (freedom + 1) if freedom else 1
        )  # reweighting overstates information
        size *= (stdtrit(max(len(rows) * (1 - spent), 2), 0.975) / ndtri(0.975)) ** 2
        weighted = with_fields(
            fit, y=np.array([fit.y[0], size * shape]), likelihood=Student(0, freedom)
        )
        return (self.centre.with_fit(weighted).opened(),)


class Warped(NamedTuple):
    response: Amounts
    centres: np.ndarray
    spreads: np.ndarray

    def mean(self) -> np.ndarray:
        """By Duan's (1983) smearing."""
        scale, smears = self.response.scale, self.response.noise.smears
        total = sum(scale.y(self.centres + each * self.spreads) for each in smears)
        return np.asarray(total / len(smears))

    def quantiles(self, probabilities: np.ndarray) -> np.ndarray:
        errors = self.response.noise.error(ndtri(probabilities))
        return self.response.outcome.confine(
            self.response.scale.y(self.centres + errors * self.spreads)
        )

    def span(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scale = self.response.scale
        half = 0.5 * (scale.kind == "count")
        below, at_most = (
            ndtr(self.response.noise.score((scale.z(end) - self.centres) / self.spreads))
            for end in (y - half, y + half)
        )
        return np.where(y > scale.lower, below, 0), np.where(y < scale.upper, at_most, 1)


def _discounting_gaps(centre: Regression) -> Regression:
    """A row counts for less by the squared error that each of its missing cells brings."""
    fit = centre.fits[0]
    gaps = np.isnan(fit.design.rows.x)
    if not gaps.any():
        return centre
    from scipy.optimize import nnls

    squares = (fit.y[0] - fit.left_out(SEARCH_ROWS).mean[0]) ** 2
    columns = np.flatnonzero(gaps.any(axis=0))
    extra = nnls(np.c_[np.ones(len(gaps)), gaps[:, columns]], squares)[0][1:]
    y = centre.y.copy()
    y[1] += np.isnan(centre.sample.table.x[:, columns])[centre.sample.own] @ extra
    return Regression(centre.sample, y, [with_fields(fit, y=y[:, :SEARCH_ROWS]).improved(3)])
