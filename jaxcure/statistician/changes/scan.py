"""The evidence for a step or a bend at every row at once, averaged over background kernels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from jaxcure.gp.likelihoods.student import log_student, scale_of, tails
from jaxcure.numerics.linalg import cholesky, whiten

_LEVEL = 1e4
"""The prior variance of the level, in the variance of z. Every other column has 1."""


class Additions(NamedTuple):
    """For each kernel and column: the log evidence with that column added, and its weight."""

    before: np.ndarray
    """(kernels): the log evidence without any, and with the kernel's prior."""
    after: np.ndarray
    sizes: np.ndarray

    @property
    def gains(self) -> np.ndarray:
        """(columns), over all kernels."""
        return logsumexp(self.after, axis=0) - logsumexp(self.before)


class Scan:
    """Some of `columns` add to z, each with a normal weight. The kernel's scale is estimated."""

    def __init__(
        self, z: np.ndarray, columns: np.ndarray, grams: np.ndarray, log_priors: np.ndarray
    ) -> None:
        factors, self.rows = cholesky(grams, overwrite=True), len(z)
        is_sound = np.isfinite(factors[:, -1, -1])
        factors, rest = factors[is_sound], np.vstack([np.ones(len(z)), (z - z.mean()) / z.std()])
        white = np.stack([whiten(each, np.vstack([rest, columns])) for each in factors])
        self._level, self._z, self._columns = white[:, :1], white[:, 1], white[:, 2:]
        self._squares = np.einsum("kcn,kcn->kc", self._columns, self._columns)
        self._start = log_priors[is_sound] - np.log(factors.diagonal(axis1=1, axis2=2)).sum(axis=1)

    def _given(
        self, chosen: Sequence[int]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Each kernel's scale, log evidence and errors, and the chosen columns made orthonormal."""
        known = np.concatenate([self._level, self._columns[:, list(chosen)]], axis=1)
        gram, priors = known @ known.mT, np.r_[_LEVEL, np.ones(len(chosen))]
        scale = np.full(len(known), 1e-9)
        for _ in range(2):
            factor = np.linalg.cholesky(
                gram
                + (scale[:, None] / priors + 1e-12 * gram.diagonal(axis1=1, axis2=2))[:, None]
                * np.eye(len(priors))
            )
            basis = np.linalg.solve(factor, known)
            errors = self._z - np.einsum(
                "kp,kpn->kn", np.einsum("kpn,kn->kp", basis, self._z), basis
            )
            energy = np.einsum("kn,kn->k", errors, self._z).clip(1e-10)
            scale = energy / (self.rows - 1)
        volume = np.log(factor.diagonal(axis1=1, axis2=2) / np.sqrt(scale[:, None] / priors)).sum(
            axis=1
        )
        return scale, self._start - self.rows / 2 * np.log(energy) - volume, errors, basis

    def additions(self, chosen: Sequence[int]) -> Additions:
        scale, before, errors, basis = self._given(chosen)
        products = self._columns @ np.concatenate([errors[:, None], basis], axis=1).mT
        pulls, strengths = (
            products[..., 0],
            (self._squares - (products[..., 1:] ** 2).sum(axis=2)).clip(0),
        )
        energy = (self.rows - 1) * scale[:, None]
        left = np.maximum(1 - pulls**2 / (strengths + 1e-9 * self._squares) / energy, 1e-9)
        ridge = scale[:, None] * left
        explained = (pulls**2 / (strengths + ridge) / energy).clip(max=1 - 1e-9)
        after = (
            before[:, None] - self.rows / 2 * np.log1p(-explained) - np.log1p(strengths / ridge) / 2
        )
        return Additions(before, after, pulls / (strengths + ridge))

    def owed_to_tails(self, chosen: Sequence[int], column: int, found: Additions) -> float:
        """How much of a column's gain goes if errors have heavy tails, as one large one may be."""
        kernel = int(found.after[:, column].argmax())
        without, with_it = (self._given(own)[2][kernel, 1:] for own in (chosen, [*chosen, column]))
        freedom = tails(with_it)
        normal, student = (
            sum(
                sign * log_student(each, scale_of(each, own) ** 2, own).sum()
                for sign, each in ((1, with_it), (-1, without))
            )
            for own in (1e4, freedom)
        )
        return max(normal - student, 0.0)
