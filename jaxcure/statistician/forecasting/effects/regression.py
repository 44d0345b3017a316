"""Additive effects that are known ahead, as basis columns beside the kernel."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np

from jaxcure.gp.inference.ridge import Ridge
from jaxcure.gp.outcomes import Link
from jaxcure.statistician.inputs.inputs import Inputs

_TAIL_FREEDOM = 5


class Band(NamedTuple):
    """Some columns whose weights share a prior variance."""

    columns: np.ndarray
    """(columns, rows)."""
    names: str | Sequence[str]
    """What the band, or each column, is the effect of."""
    hurdle: float
    """The gain in log evidence that admits it."""
    pooled: bool = False
    """Whether the columns share one weight."""

    @property
    def design(self) -> np.ndarray:
        return self.columns.sum(axis=0, keepdims=True) if self.pooled else self.columns


class Term(Protocol):
    def bands(self, inputs: Inputs) -> list[Band]: ...


class Design(NamedTuple):
    """Some terms' columns at the rows."""

    terms: tuple[Term, ...]
    columns: np.ndarray
    band_of: np.ndarray
    term_of: np.ndarray
    hurdles: np.ndarray

    @classmethod
    def of(cls, terms: Sequence[Term], inputs: Inputs) -> Self:
        owners, bands = zip(
            *((i, b) for i, t in enumerate(terms) for b in t.bands(inputs)), strict=True
        )
        designs = [band.design for band in bands]
        band_of = np.repeat(np.arange(len(bands)), [len(each) for each in designs])
        hurdles = np.array([band.hurdle for band in bands])
        return cls(tuple(terms), np.vstack(designs), band_of, np.take(owners, band_of), hurdles)


@dataclass(frozen=True, eq=False)
class Regression:
    terms: tuple[Term, ...]
    """Those with a column that was kept."""
    link: Link
    weights: np.ndarray
    """Of all their columns, in z. The columns that were not kept have 0."""
    root: np.ndarray
    """rootᵀ·root is the weights' posterior covariance."""
    log_evidence: float

    def columns(self, inputs: Inputs) -> np.ndarray:
        return Design.of(self.terms, inputs).columns if self.terms else np.zeros((0, len(inputs)))

    def parts(self, inputs: Inputs, without: type | tuple[()] = ()) -> dict[str, np.ndarray]:
        """The effect on z of each thing that has one."""
        parts: dict[str, np.ndarray] = {}
        start = 0
        for term, band in ((own, band) for own in self.terms for band in own.bands(inputs)):
            count = 1 if band.pooled else len(band.columns)
            weights, start = self.weights[start : start + count], start + count
            if weights.any() and not isinstance(term, without):
                names = [band.names] * count if isinstance(band.names, str) else band.names
                for name, effect in zip(names, weights[:, None] * band.columns, strict=True):
                    parts[name] = parts.get(name, 0) + effect
        return parts


def regress(
    design: Design, white: np.ndarray, errors: np.ndarray, recency: np.ndarray, link: Link
) -> Regression:
    """From the one-step errors of the columns and of z. Rows that stay far off count for less."""
    weights, kept, variances = recency, np.flatnonzero(np.abs(white).max(axis=1) > 1e-9), None
    for is_first in (True, False, False):
        root = np.sqrt(weights)
        ridge = Ridge(white[kept] * root, errors * root, recency.sum(), design.band_of[kept])
        variances = ridge.tune(variances, len(design.hurdles))
        # Before far rows are discounted they may hide a band, so the first pass is lenient.
        is_useful = ridge.admitted(variances, design.hurdles * (0.3 if is_first else 1))
        fit, kept = ridge.solve(variances, is_useful), kept[is_useful]
        squares = (errors - fit.weights @ white[kept]) ** 2 / fit.scale
        weights = recency * (_TAIL_FREEDOM + 1) / (_TAIL_FREEDOM + squares)
    tails = (_TAIL_FREEDOM + 1) / 2 * recency @ np.log1p(squares / _TAIL_FREEDOM)

    used = np.unique(design.term_of[kept])
    is_used, whole = np.isin(design.term_of, used), np.zeros((len(kept) + 1, len(white)))
    whole[:, kept] = np.vstack([fit.weights, fit.root * fit.scale**0.5])
    terms = tuple(design.terms[position] for position in used)
    return Regression(terms, link, whole[0, is_used], whole[1:, is_used], fit.log_evidence - tails)
