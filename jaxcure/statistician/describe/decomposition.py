"""The numbers behind the figures of a model's components. All are on the scale of the kernel."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from weakref import WeakKeyDictionary

import numpy as np
import scipy.linalg

from jaxcure.gp import OnHost
from jaxcure.kernels import C, Kernel, Sum
from jaxcure.statistician.describe.partial_dependence import Averages
from jaxcure.statistician.model import Model

FOLDS = 10
_MOST_PAIRED = 10


class Decomposition:
    """The best model's components at its overview rows: every row, unless the data is long."""

    def __init__(self, model: Model) -> None:
        self.member, self.components = model.best, model.components
        self.posterior = self.member.posterior.overview
        rows = self.member.posterior.overview_rows
        self.data, self.z = self.member.data.take(rows), self.member.z[rows]
        self.alpha = np.asarray(self.posterior.alpha)
        numbered = list(enumerate(self.components))
        self.levels = [i for i, each in numbered if each.kind == "level" and not each.inputs]
        self.patterns = [i for i, each in numbered if each.kind != "noise" and each.inputs]
        """Positions of the components that are neither the plain level nor noise."""
        self.averages = Averages(self.posterior, [each.kernel for each in self.components])

    def so_far(self, number: int) -> list[int]:
        """The level, and the patterns up to component `number`."""
        return self.levels + [i for i in self.patterns if i <= number]

    def kernel(self, numbers: Sequence[int]) -> Kernel:
        return OnHost(Sum.of([self.components[i].kernel for i in numbers] or [C(scale=0.0)]))

    def in_y(self, z: np.ndarray) -> np.ndarray:
        return self.member.y_of(z)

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

    def involving(self, *columns: int) -> list[int]:
        """The patterns that depend on every one of these inputs."""
        return [i for i in self.patterns if set(columns) <= set(self.components[i].inputs)]

    @cached_property
    def importance(self) -> dict[int, float]:
        """By input, largest first: how far the fit typically moves when it is averaged out."""
        everything, at_rows = set(range(len(self.data.axes))), self.averages.at_rows
        sizes = {}
        for column in sorted(everything):
            numbers = self.involving(column)
            change = at_rows(numbers, everything) - at_rows(numbers, everything - {column})
            sizes[column] = float(np.sqrt(np.mean(change**2)))
        return dict(sorted(sizes.items(), key=lambda item: -item[1]))

    @cached_property
    def interactions(self) -> dict[tuple[int, int], float]:
        """By pair, largest first: the typical size of their joint effect beyond their own ones."""
        sizes, at_rows = {}, self.averages.at_rows
        for a, b in combinations(list(self.importance)[:_MOST_PAIRED], 2):
            if numbers := self.involving(a, b):
                beyond = at_rows(numbers, {a, b}) - at_rows(numbers, {a}) - at_rows(numbers, {b})
                sizes[a, b] = float(beyond.std())
        return dict(sorted(sizes.items(), key=lambda item: -item[1]))


_known: WeakKeyDictionary[Model, Decomposition] = WeakKeyDictionary()


def decomposition_of(model: Model) -> Decomposition:
    """Shared between a model's figures, and dropped with the model."""
    if model not in _known:
        _known[model] = Decomposition(model)
    return _known[model]
