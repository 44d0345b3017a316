"""Components as functions of some inputs, averaged over the others (partial dependence).

A term is a product of factors on single inputs, so averaging it is averaging the factors on the
other inputs. The result is again a Gaussian process, with an exact mean and band.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from jaxcure.gp import DensePosterior, OnHost
from jaxcure.kernels import Atom, C, Kernel, Product
from jaxcure.kernels.algebra import terms
from jaxcure.numerics.linalg import solve_lower

_BACKGROUND_ROWS = 300


class Curve(NamedTuple):
    mean: np.ndarray
    sd: np.ndarray


class Averages:
    """Averages run over a fixed sample of the rows, the background. `numbers` pick `kernels`."""

    def __init__(self, posterior: DensePosterior, kernels: Sequence[Kernel]) -> None:
        self._posterior, self._terms = posterior, [terms(kernel) for kernel in kernels]
        self._rows, self._alpha = np.asarray(posterior.x), np.asarray(posterior.alpha)
        self._background = np.random.default_rng(0).permutation(len(self._rows))[:_BACKGROUND_ROWS]
        self._known: dict[Atom, np.ndarray] = {}

    def mean(self, numbers: Sequence[int], columns: Collection[int], x: np.ndarray) -> np.ndarray:
        """At x's `columns`."""
        return self._covariances(numbers, columns, x)[0] @ self._alpha

    def at_rows(self, numbers: Sequence[int], columns: Collection[int]) -> np.ndarray:
        """`mean` at the background's own rows."""
        total = np.zeros(len(self._background))
        for own, weights in self._split(numbers, columns):
            total += self._with_background(own) @ (weights * self._alpha)
        return total

    def effect(self, numbers: Sequence[int], columns: Collection[int], x: np.ndarray) -> Curve:
        """At x's `columns`, less the mean over the rows.

        A component's own level trades off against the others'. Taking it away leaves the part
        that the data determines, and a band that shows it.
        """
        cross, prior = self._covariances(numbers, columns, x)
        mean_cross, mean_prior = self._covariances(numbers, (), x[:1])
        explained = np.asarray(solve_lower(self._posterior.factor, (cross - mean_cross).T))
        variance = prior - 2 * cross[:, self._background].mean(axis=1) + mean_prior
        variance -= (explained**2).sum(axis=0)
        return Curve(explained.T @ self._posterior.whitened, np.sqrt(variance.clip(min=0)))

    def _covariances(
        self, numbers: Sequence[int], columns: Collection[int], x: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Of the averaged function at x with the rows, and with itself."""
        cross, prior = np.zeros((len(x), len(self._rows))), np.zeros(len(x))
        for own, weights in self._split(numbers, columns):
            kernel = OnHost(Product.of(own or [C()]))
            cross += kernel(x, self._rows) * weights
            prior += kernel.diagonal(x) * weights[self._background].mean()
        return cross, prior

    def _split(
        self, numbers: Sequence[int], columns: Collection[int]
    ) -> Iterator[tuple[list[Atom], np.ndarray]]:
        """For each term, its factors on `columns`, and the average of the rest at each row."""
        for factors in (term for number in numbers for term in self._terms[number]):
            rest = [factor for factor in factors if factor.column not in columns]
            own = [factor for factor in factors if factor.column in columns]
            yield own, self._with_background(rest).mean(axis=0)

    def _with_background(self, factors: list[Atom]) -> np.ndarray:
        for factor in set(factors) - set(self._known):
            self._known[factor] = np.asarray(
                OnHost(factor)(self._rows[self._background], self._rows)
            )
        ones = np.ones((len(self._background), len(self._rows)))
        return math.prod((self._known[factor] for factor in factors), start=ones)
