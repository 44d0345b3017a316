"""Does the sign or the size of the errors depend on an input, or on the prediction?"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri

from jaxcure.statistician.criticism.check import Check, smallest_of, two_sided
from jaxcure.statistician.criticism.distribution import normal_quantiles
from jaxcure.statistician.criticism.errors import Errors
from jaxcure.statistician.inputs.axes import Categories, Dates, significant
from jaxcure.stats.mmd import Mmd, mmd_test

_GROUPS = (4, 10)
_SMALLEST_GROUP = 5
_MMD_LENGTHSCALES = (0.1, 0.8)
"""As a share of the rows, and in standard deviations."""
WITNESS_RANGE = 4.0


def shares(values: np.ndarray) -> np.ndarray:
    """Ranks on (0, 1). Equal values get equal ranks."""
    return (pd.Series(values).rank().to_numpy() - 0.5) / len(values)


@dataclass(frozen=True, eq=False)
class Along:
    """The errors laid out along one input or, with no column, along the prediction."""

    errors: Errors
    column: int | None

    @cached_property
    def values(self) -> np.ndarray:
        if self.column is not None:
            return self.errors.data.x[:, self.column]
        # Finer differences between predictions are made of the errors that are being tested.
        predicted = self.errors.predicted
        return np.round((predicted - np.median(predicted)) / np.median(self.errors.spread))

    @property
    def name(self) -> str:
        return "the prediction" if self.column is None else self.errors.data.axes[self.column].name

    @property
    def is_ordered(self) -> bool:
        return self.column is None or not isinstance(self.errors.data.axes[self.column], Categories)

    @cached_property
    def shares(self) -> np.ndarray:
        return shares(self.values)

    @cached_property
    def groupings(self) -> list[list[np.ndarray]]:
        """Ways to cut the rows into two or more groups, the coarsest first."""
        labellings = [np.floor(self.shares * n) for n in _GROUPS] if self.is_ordered else []
        groupings = []
        for labels in labellings or [self.values]:
            groups = pd.Series(labels).groupby(labels).indices.values()
            groupings.append([rows for rows in groups if len(rows) >= _SMALLEST_GROUP])
        return [groups for groups in groupings if len(groups) > 1]

    def test(self, scores: np.ndarray) -> tuple[float, list[np.ndarray]]:
        """Whether the scores trend or differ by group, and the groups that show it best."""
        scores = (scores - scores.mean()) / (scores.std() or 1)
        p_values = [chdtrc(len(groups) - 1, _between(scores, groups)) for groups in self.groupings]
        clearest = self.groupings[int(np.argmin(p_values))]
        if self.is_ordered:
            trend = self.shares - self.shares.mean()
            p_values.append(two_sided(trend @ scores / np.linalg.norm(trend)))
        return smallest_of(*p_values), clearest

    def where(self, rows: np.ndarray) -> str:
        """A group of rows in words."""
        if self.column is None:
            share = self.shares[rows].mean()
            level = "low" if share < 0.35 else "high" if share > 0.65 else "middling"
            return f"where the prediction is {level}"
        axis, values = self.errors.data.axes[self.column], self.values[rows]
        if not self.is_ordered:
            return f"where {axis.name} is {axis.decode(values[:1])[0]}"
        step = max(self.errors.data.resolution(self.column), np.ptp(values) / 30)
        low, high = (axis.point(end, step) for end in (values.min(), values.max()))
        if isinstance(axis, Dates) or getattr(axis, "unit", None) == "years":
            return f"around {low}" if low == high else f"from {low} to {high}"
        return f"where {axis.name} is " + (low if low == high else f"from {low} to {high}")


def _between(scores: np.ndarray, groups: list[np.ndarray]) -> float:
    """The sum of squares between groups."""
    centre = scores[np.concatenate(groups)].mean()
    return sum(len(rows) * (scores[rows].mean() - centre) ** 2 for rows in groups)


def check_mean(along: Along) -> Check:
    errors = along.errors
    p_value, groups = along.test(errors.tamed)
    worst = max(groups, key=lambda rows: abs(errors.values[rows].sum()) / len(rows) ** 0.5)
    side = "low" if errors.values[worst].mean() > 0 else "high"
    return Check(
        "mean",
        f"Errors have no pattern along {along.name}",
        f"The model misses a pattern along {along.name}: it predicts too {side} "
        f"{along.where(worst)}.",
        p_value,
        along.column,
    )


def check_variance(along: Along) -> Check:
    """On the normal scores of Fligner and Killeen (1976), which heavy tails leave alone."""
    p_value, groups = along.test(ndtri(0.5 + shares(np.abs(along.errors.values)) / 2))
    sizes = np.abs(along.errors.values)
    calm, *_, wild = sorted(groups, key=lambda rows: sizes[rows].mean())
    ratio = sizes[wild].mean() / max(sizes[calm].mean(), 1e-3 * sizes.mean())
    return Check(
        "variance",
        f"The spread of errors is steady along {along.name}",
        f"The variance changes more than the model allows: errors {along.where(wild)} are "
        f"{significant(ratio, 2)} times the size of those {along.where(calm)}.",
        p_value,
        along.column,
    )


def discrepancy(along: Along) -> Mmd:
    """Between the data and the model, in the plane of (share of the rows, standardised error)."""
    values = along.errors.values.clip(-WITNESS_RANGE, WITNESS_RANGE)
    return mmd_test(along.shares, values, normal_quantiles(1000), _MMD_LENGTHSCALES)


def check_discrepancy(along: Along) -> Check:
    found = discrepancy(along)
    places, sizes = np.linspace(0, 1, 41), np.linspace(-WITNESS_RANGE, WITNESS_RANGE, 33)
    witness = found.witness(places, sizes)
    row, column = np.unravel_index(np.abs(witness).argmax(), witness.shape)
    distances = np.abs(along.shares - places[row])
    nearby = np.flatnonzero(distances <= np.quantile(distances, 0.15))
    side = "close to" if abs(sizes[column]) < 0.6 else "above" if sizes[column] > 0 else "below"
    return Check(
        "mmd",
        "The data looks like draws from the model",
        f"The data looks least like the model {along.where(nearby)}, where "
        f"{'more' if witness[row, column] > 0 else 'fewer'} values than expected lie {side} "
        "the predictions.",
        found.p_value,
        along.column,
    )
