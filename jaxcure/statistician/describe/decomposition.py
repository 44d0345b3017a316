"""The numbers behind the figures of a model's components. All are on the scale of the kernel."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import combinations
from weakref import WeakKeyDictionary

import numpy as np
import scipy.linalg
from scipy.special import ndtri

from jaxcure.gp import OnHost
from jaxcure.kernels import C, Kernel, Sum
from jaxcure.statistician.criticism.cross_validation import Score, error_scores, folds_of
from jaxcure.statistician.describe.partial_dependence import Averages
from jaxcure.statistician.searched import SearchedModel

_MOST_PAIRED = 10


class Decomposition:
    """The best model's components at its overview rows: every row, unless the data is long."""

    def __init__(self, model: SearchedModel) -> None:
        self.member, self.components = model.best, model.components
        self.posterior = self.member.posterior.overview
        rows = self.member.posterior.overview_rows
        self.data, self.z = self.member.data.take(rows), self.member.z[rows]
        self.folds = folds_of(self.data)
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
    def view(self) -> "KernelView":
        return KernelView(self)


class KernelView:
    """What the figures of a table need, from a kernel. `tables.view.View` documents it."""

    def __init__(self, parts: Decomposition) -> None:
        self._parts, self.data, self._all = parts, parts.data, parts.levels + parts.patterns
        self._z = parts.z - parts.residuals(self._all)
        self.target, self.fitted = parts.data.y[None], parts.in_y(self._z)[None]
        self.held_out = parts.held_out(self._all)[None]

    @cached_property
    def importance(self) -> dict[int, float]:
        parts, everything, sizes = self._parts, set(range(len(self.data.axes))), {}
        for column in sorted(everything):
            numbers, at_rows = parts.involving(column), parts.averages.at_rows
            change = at_rows(numbers, everything) - at_rows(numbers, everything - {column})
            moves = parts.in_y(self._z.mean() + change) - parts.in_y(self._z.mean())
            sizes[column] = float(np.sqrt(np.mean(moves**2)))
        return dict(sorted(sizes.items(), key=lambda item: -item[1]))

    @cached_property
    def interactions(self) -> list[tuple[int, ...]]:
        """By the typical size of their joint effect beyond their own ones."""
        at_rows = self._parts.averages.at_rows
        sizes: dict[tuple[int, ...], float] = {}
        for a, b in combinations(list(self.importance)[:_MOST_PAIRED], 2):
            if numbers := self._parts.involving(a, b):
                beyond = at_rows(numbers, {a, b}) - at_rows(numbers, {a}) - at_rows(numbers, {b})
                sizes[a, b] = float(beyond.std())
        return sorted(sizes, key=lambda pair: -sizes[pair])

    def band(self, column: int, values: np.ndarray, level: float) -> np.ndarray:
        parts = self._parts
        mean, sd = parts.averages.effect(
            parts.involving(column), [column], self._points({column: values})
        )
        widths = ndtri((1 + level) / 2) * np.outer([-1, 0, 1], sd)
        return parts.in_y(self._z.mean() + mean + widths)[:, None]

    def surface(self, held: Mapping[int, np.ndarray]) -> np.ndarray:
        return self._parts.in_y(self._parts.averages.mean(self._all, held, self._points(held)))[
            None
        ]

    def scores(self) -> list[Score]:
        return error_scores(self.data, self.held_out[0])

    def _points(self, held: Mapping[int, np.ndarray]) -> np.ndarray:
        points = np.zeros((len(next(iter(held.values()))), len(self.data.axes)))
        points[:, list(held)] = np.transpose(list(held.values()))
        return points


_known: WeakKeyDictionary[SearchedModel, Decomposition] = WeakKeyDictionary()


def decomposition_of(model: SearchedModel) -> Decomposition:
    """Shared between a model's figures, and dropped with the model."""
    if model not in _known:
        _known[model] = Decomposition(model)
    return _known[model]
