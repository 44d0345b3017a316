"""The normal posterior of a design's weights. A category's many levels are eliminated exactly."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack
from scipy.sparse import csr_array

from jaxcure.numerics.linalg import cholesky


class Curvature(NamedTuple):
    """ΦᵀWΦ in parts. Among the levels it is diagonal."""

    gram: np.ndarray
    cross: np.ndarray
    """(levels, dense functions)."""
    counts: np.ndarray

    def times(self, factor: float) -> "Curvature":
        return Curvature(*(factor * part for part in self))

    def covariance(self, prior: np.ndarray) -> "Covariance":
        """Given the prior variance of each weight."""
        dense = len(self.gram)
        gain, own = np.sqrt(prior[:dense]), 1 / (self.counts + 1 / prior[dense:])
        pull = own[:, None] * self.cross
        matrix = (self.gram - self.cross.T @ pull if len(own) else self.gram) * gain
        matrix *= gain[:, None]
        matrix.flat[:: dense + 1] += 1 + 1e-13 * matrix.diagonal()
        inverse = lapack.dtrtri(cholesky(matrix, overwrite=True).T, overwrite_c=True)[0].T
        inverse *= gain
        return Covariance(inverse, pull, own)


class Covariance(NamedTuple):
    root: np.ndarray
    """Lower triangular. rootᵀ·root is the covariance of the dense weights."""
    pull: np.ndarray
    """The levels' weights move by −pull times the dense ones."""
    own: np.ndarray
    """The levels' variances, given the dense weights."""

    def times(self, vector: np.ndarray) -> np.ndarray:
        top, bottom = np.split(vector, [len(self.root)])
        dense = self.root @ (top - bottom @ self.pull) @ self.root
        return np.concatenate([dense, self.own * bottom - self.pull @ dense])

    def diagonal(self) -> np.ndarray:
        dense = np.einsum("ij,ij->j", self.root, self.root)
        return np.concatenate([dense, self.own + self._squares(self.pull)])

    def at(self, features: np.ndarray, levels: csr_array) -> np.ndarray:
        """The variance of the function at some rows."""
        if not len(self.own):
            return self._squares(features)
        return self._squares(features - levels @ self.pull) + levels @ self.own

    def deviations(self, normals: np.ndarray) -> np.ndarray:
        """Draws less their mean, from standard normals of the same shape, (draws, weights)."""
        dense = normals[:, : len(self.root)] @ self.root
        return np.hstack(
            [dense, normals[:, len(self.root) :] * self.own**0.5 - dense @ self.pull.T]
        )

    def _squares(self, rows: np.ndarray) -> np.ndarray:
        if not len(rows):
            return np.zeros(0)
        whitened = blas.dtrmm(1.0, self.root.T, rows.T, trans_a=True)
        return np.einsum("ij,ij->j", whitened, whitened)
