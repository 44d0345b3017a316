"""The numbers behind the figures of a model's components. All are on the scale of the kernel."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import scipy.linalg

from jaxcure.gp import OnHost
from jaxcure.kernels import Atom, C, Kernel, Product, Sum
from jaxcure.kernels.algebra import terms
from jaxcure.numerics.linalg import solve_lower
from jaxcure.statistician.model import Model
from jaxcure.statistician.transforms import TRANSFORMS

FOLDS = 10
_BACKGROUND_ROWS = 400


class Curve(NamedTuple):
    mean: np.ndarray
    sd: np.ndarray


class Decomposition:
    """The best model's components at its overview rows: every row, unless the data is long."""

    def __init__(self, model: Model) -> None:
        self.member, self.components = model.best, model.components
        self.posterior = self.member.overview
        rows = self.member.overview_rows
        self.data, self.z = self.member.data.take(rows), self.member.z[rows]
        self.alpha = np.asarray(self.posterior.alpha)
        numbered = list(enumerate(self.components))
        self.levels = [i for i, each in numbered if each.kind == "level" and not each.inputs]
        self.patterns = [i for i, each in numbered if each.kind != "noise" and each.inputs]
        """Positions of the components that are neither the plain level nor noise."""
        self._background = np.random.default_rng(0).permutation(len(rows))[:_BACKGROUND_ROWS]

    def so_far(self, number: int) -> list[int]:
        """The level, and the patterns up to component `number`."""
        return self.levels + [i for i in self.patterns if i <= number]

    def kernel(self, numbers: Sequence[int]) -> Kernel:
        return OnHost(Sum.of([self.components[i].kernel for i in numbers] or [C(scale=0.0)]))

    def in_y(self, z: np.ndarray) -> np.ndarray:
        return TRANSFORMS[self.member.transform].invert(z + self.member.offset)

    def residuals(self, numbers: Sequence[int]) -> np.ndarray:
        return self.z - self._fits[list(numbers), :, 0].sum(axis=0)

    def held_out(self, numbers: Sequence[int]) -> np.ndarray:
        """These components' prediction of y at each row, from the folds that do not hold it."""
        return self.in_y(self._fits[list(numbers), :, 1].sum(axis=0))

    @cached_property
    def folds(self) -> np.ndarray:
        """Stretches of a series, since filling a gap of one row is too easy. Otherwise random."""
        count = len(self.z)
        folds = np.arange(count) * min(FOLDS, count) // count
        return folds if self.data.is_series else np.random.default_rng(0).permutation(folds)

    @cached_property
    def _fits(self) -> np.ndarray:
        """(components, rows, 2): the posterior mean given every row, and given the other folds."""
        count, factor = len(self.z), np.asarray(self.posterior.factor)
        inverse = scipy.linalg.lapack.dtrtri(factor, lower=True)[0]
        weights = [self.alpha]
        for fold in np.unique(self.folds):
            # With P = K⁻¹, leaving out a fold B turns α into α − P[:, B] P[B, B]⁻¹ α[B].
            columns = inverse[:, self.folds == fold]
            errors = np.linalg.solve(columns.T @ columns, self.alpha[self.folds == fold])
            weights.append(self.alpha - inverse.T @ (columns @ errors))
        fits = np.zeros((len(self.components), count, 2))
        for number in self.levels + self.patterns:
            means = self.kernel([number]).gram(self.data.x) @ np.transpose(weights)
            fits[number] = np.column_stack([means[:, 0], means[np.arange(count), self.folds + 1]])
        return fits

    def effect(self, numbers: Sequence[int], columns: Sequence[int], x: np.ndarray) -> Curve:
        """These components at x's `columns`, averaged over the other inputs, less their mean.

        A component's own level trades off against the others'. Taking its mean away leaves the
        part that the data determines, and a band that shows it.
        """
        background = self._background
        cross, prior = self._averaged(numbers, columns, x)
        mean_cross, mean_prior = self._averaged(numbers, (), x[:1])
        explained = solve_lower(self.posterior.factor, (cross - mean_cross).T)
        variance = prior - 2 * cross[:, background].mean(axis=1) + mean_prior
        variance -= (explained**2).sum(axis=0)
        return Curve(self.posterior.whitened @ explained, np.sqrt(variance.clip(min=0)))

    def average(self, numbers: Sequence[int], columns: Sequence[int], x: np.ndarray) -> np.ndarray:
        """The mean of these components at x's `columns`, averaged over the other inputs."""
        return self._averaged(numbers, columns, x)[0] @ self.alpha

    def involving(self, *columns: int) -> list[int]:
        return [i for i in self.patterns if set(columns) & set(self.components[i].inputs)]

    @cached_property
    def importance(self) -> dict[int, float]:
        """By input, largest first: how far the fit typically moves when it is averaged out."""
        x, everything, sizes = self.data.x[self._background], range(len(self.data.axes)), {}
        for column in everything:
            numbers, others = self.involving(column), [c for c in everything if c != column]
            change = self.average(numbers, everything, x) - self.average(numbers, others, x)
            sizes[column] = float(np.sqrt(np.mean(change**2)))
        return dict(sorted(sizes.items(), key=lambda item: -item[1]))

    def _averaged(
        self, numbers: Sequence[int], columns: Sequence[int], x: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The averaged function's covariance with the rows, and its prior variance."""
        rows = self.data.x
        cross, prior = np.zeros((len(x), len(rows))), np.zeros(len(x))
        for factors in (term for i in numbers for term in terms(self.components[i].kernel)):
            own = _product([factor for factor in factors if factor.column in columns])
            rest = _product([factor for factor in factors if factor.column not in columns])
            weights = rest(rows[self._background], rows).mean(axis=0)
            cross += own(x, rows) * weights
            prior += own.diagonal(x) * weights[self._background].mean()
        return cross, prior


def _product(factors: list[Atom]) -> OnHost:
    return OnHost(Product.of(factors or [C()]))


_known: WeakKeyDictionary[Model, Decomposition] = WeakKeyDictionary()


def decomposition_of(model: Model) -> Decomposition:
    """Shared between a model's figures, and dropped with the model."""
    if model not in _known:
        _known[model] = Decomposition(model)
    return _known[model]
