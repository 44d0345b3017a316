"""The expected y of a table's rows, had some inputs been otherwise (partial dependence)."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property

import numpy as np

from jaxcure.gp.regression.blocks import Rows
from jaxcure.gp.regression.functions import Functions
from jaxcure.gp.regression.stack import Regression
from jaxcure.statistician.describe.curves import Curve
from jaxcure.statistician.tables.responses import Amounts, Counts, Response

_DRAWS, _WEIGHTS_IN_ALL = 600, 5_000_000
_ROWS_SHOWN, _ROWS_FOR_DOUBT = 2000, 24
_CELLS_AT_ONCE = 2**21

Wanted = Callable[[tuple[int, ...]], bool]


class Averages:
    """From main effects and pairs, with priors as wide as an ordinary regression's."""

    def __init__(self, response: Response, regressions: Sequence[Regression], rows: Rows) -> None:
        """`regressions` are the response's, opened. `rows` are in random order."""
        self.response, self.all_rows, self.rows = response, rows, rows.take(slice(_ROWS_SHOWN))
        self.regressions = regressions
        self.centres = [each.centre for each in self.regressions]
        self._latents = [each.at(self.rows) for each in self.centres]

    @cached_property
    def draws(self) -> list[Functions]:
        size = sum(each.fits[0].weights.size for each in self.regressions)
        count, rng = max(100, min(_DRAWS, _WEIGHTS_IN_ALL // size)), np.random.default_rng(0)
        return [each.draws(count, rng) for each in self.regressions]

    def variables_of(self, inputs: Collection[int]) -> set[int]:
        return {i for i, each in enumerate(self.rows.variables) if each.input in inputs}

    def fitted(self, is_wanted: Wanted = lambda variables: True) -> np.ndarray:
        """(outputs, rows), from some of the terms."""
        latents = [each.level + each.part(self.rows, is_wanted) for each in self.centres]
        return self.response.expected(latents)[:, 0]

    def estimate(
        self, held: Mapping[int, np.ndarray], variables: Collection[int] | None = None
    ) -> np.ndarray:
        """(outputs, points), with inputs held at these values. Only `variables` follow them."""
        count = max(_ROWS_FOR_DOUBT, 40_000 // len(next(iter(held.values()))))
        return self._mean(self.centres, self._spread_rows(count), held, variables)[:, 0]

    def curve(
        self, held: Mapping[int, np.ndarray], variables: Collection[int] | None = None
    ) -> Curve:
        """The doubt comes from a few rows, and is laid about the estimate from many."""
        points = len(next(iter(held.values())))
        # A chance moves only at the rows where it is open, so more are needed.
        more = 1 if isinstance(self.response, Amounts | Counts) else 4
        few = self._spread_rows(more * int(np.clip(600 // points, 4, _ROWS_FOR_DOUBT)))
        estimate, rough = (
            self.estimate(held, variables),
            self._mean(self.centres, few, held, variables),
        )
        return Curve(
            estimate, self._mean(self.draws, few, held, variables) - rough + estimate[:, None]
        )

    def _spread_rows(self, count: int) -> Rows:
        """Evenly through the fitted values."""
        if count >= len(self.rows):
            return self.all_rows.take(slice(count))
        order = np.argsort(self._latents[0][-1, 0] - self._latents[0][:-1, 0].sum(axis=0))
        return self.rows.take(order[((np.arange(count) + 0.5) * len(order) / count).astype(int)])

    def _mean(
        self,
        functions: Sequence[Functions],
        rows: Rows,
        held: Mapping[int, np.ndarray],
        variables: Collection[int] | None,
    ) -> np.ndarray:
        """(outputs, draws, points)."""
        moving = self.variables_of(held) if variables is None else set(variables)
        still = [each.level + each.part(rows, moving.isdisjoint) for each in functions]
        points, means = np.transpose(list(held.values())), []
        step = max(1, _CELLS_AT_ONCE // still[0].size)
        for some in np.split(points, range(step, len(points), step)):
            x = np.tile(rows.x, (len(some), 1))
            x[:, list(held)] = np.repeat(some, len(rows), axis=0)
            moved, latents = rows.at(x), []
            for each, rest in zip(functions, still, strict=True):
                shape = *rest.shape[:2], len(some), -1
                whole = each.part(moved, moving.issuperset).reshape(shape)
                shared = each.part(moved, lambda own: 0 < len(moving.intersection(own)) < len(own))
                # Over all rows, a pair with one side held averages zero. Over a sample it must too.
                shared = shared.reshape(shape) - shared.reshape(shape).mean(axis=-1, keepdims=True)
                latents.append(rest[:, :, None] + whole + shared)
            means.append(self.response.expected(latents).mean(axis=-1))
        return np.concatenate(means, axis=-1)
