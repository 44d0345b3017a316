"""The numbers behind the figures of a table's model, on a sample of its rows."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from jaxcure.statistician.criticism.cross_validation import Score, error_scores
from jaxcure.statistician.tables.fitting import BUDGETS
from jaxcure.statistician.tables.responses import Classes
from jaxcure.statistician.tables.responses.classes import Chances

if TYPE_CHECKING:
    from jaxcure.statistician.tables.model import TableModel


class View:
    """Arrays over rows are (outputs, rows): one output, or one for each of several classes."""

    def __init__(self, model: "TableModel") -> None:
        self.model, self.averages = model, model.averages
        self._rows = model.fitted_rows[: len(self.averages.rows)]
        self.data = model.data.take(self._rows)
        self.fitted = self.averages.fitted()
        self._left_out = model.response.left_out(self._rows)

    @cached_property
    def target(self) -> np.ndarray:
        if not isinstance(self._left_out, Chances):
            return self.data.y[None]
        is_own = self.model.targets[self._rows] == np.arange(len(self._left_out.table))[:, None]
        return 1.0 * is_own[-len(self.fitted) :]

    @cached_property
    def held_out(self) -> np.ndarray:
        """Each row's prediction from the other rows."""
        if isinstance(self._left_out, Chances):
            return self._left_out.table[-len(self.fitted) :]
        return self._left_out.mean()[None]

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """Rows are true classes, and columns the likeliest ones."""
        assert isinstance(self._left_out, Chances)
        classes = list(self.model.classes)
        counts = np.zeros((len(classes), len(classes)), int)
        np.add.at(
            counts,
            (self.model.targets[self._rows].astype(int), self._left_out.table.argmax(axis=0)),
            1,
        )
        return pd.DataFrame(counts, classes, classes)

    @cached_property
    def importance(self) -> dict[int, float]:
        """By input, largest first: how far the expected y typically moves without it."""
        sizes = {}
        for column in range(len(self.data.axes)):
            without = self.averages.fitted(self.averages.variables_of([column]).isdisjoint)
            sizes[column] = float(np.sqrt(np.mean((self.fitted - without) ** 2, axis=1)).max())
        return dict(sorted(sizes.items(), key=lambda item: -item[1]))

    @property
    def interactions(self) -> list[tuple[int, ...]]:
        return list(
            dict.fromkeys(each.inputs for each in self.model.components if len(each.inputs) == 2)
        )

    def band(self, column: int, values: np.ndarray, level: float) -> np.ndarray:
        """(3, outputs, values): the low end, the estimate and the high end of the average y."""
        curve = self.averages.curve({column: values})
        low, high = curve.band(level).clip(*self.model.range)
        return np.array([low, curve.estimate, high])

    def surface(self, held: Mapping[int, np.ndarray]) -> np.ndarray:
        return self.averages.estimate(held)

    def scores(self) -> list[Score]:
        """Of the model and of plain rivals, on rows left out."""
        response = self.model.response
        if not isinstance(response, Classes):
            return error_scores(self.data, self.held_out[0])
        codes, sample = self.model.targets[self._rows].astype(int), response.odds.sample
        budget = BUDGETS["quick"]._replace(families=("line", "levels"))
        lines = Classes.start(sample, self.model.targets, budget)
        shares = np.bincount(codes, minlength=len(self.model.classes)) / len(codes)
        rivals = {"This model": response, "Logistic regression": lines}
        tables = {name: each.left_out(self._rows).table for name, each in rivals.items()}  # type: ignore[attr-defined]
        tables["The overall shares alone"] = np.tile(shares[:, None], len(codes))
        return [
            Score(
                name,
                {
                    "Right": float(np.mean(table.argmax(axis=0) == codes)),
                    "Log loss": float(-np.log(table[codes, np.arange(len(codes))]).mean()),
                },
            )
            for name, table in tables.items()
        ]
