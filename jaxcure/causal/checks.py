"""What a pair shows before its shape is read, and whether it can show a direction at all."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from jaxcure.causal.pair import Pair
from jaxcure.causal.relation import LEVEL, Observations, in_turn, is_coarse, observations_of
from jaxcure.causal.third_columns import ThirdColumn, third_columns
from jaxcure.stats.dependence import gaussian_p_value
from jaxcure.stats.lags import Lead, leads
from jaxcure.stats.row_order import chance_of_plan, is_laid_out

ENOUGH_ROWS = 30
GAUSSIAN_LEVEL = 0.02
FAINTEST_DEPENDENCE = 0.1
COPY_CORRELATION = 0.9995
# Every table is tried for a lead, so one that does not look like a series needs more evidence.
_LEAD_LEVEL = 1e-4
_LEAD_LEVEL_IN_SERIES = 2e-3
_MARGIN_OVER_ECHO = 0.15
_CLEARLY_STRONGER = 2.5


@dataclass(frozen=True, eq=False)
class Findings:
    """Each finding is worked out when it is first needed."""

    source: Pair

    @cached_property
    def seen(self) -> Observations:
        return observations_of(self.source.study)

    @cached_property
    def pair(self) -> Pair:
        """The columns whose shape is read: one row for each unit, adjusted for any given ones."""
        adjusted = self.seen.adjusted()
        return (
            self.source.showing(*adjusted)
            if all(np.ptp(c.values / 2) for c in adjusted)
            else self.source
        )

    @cached_property
    def leads(self) -> tuple[Lead, Lead]:
        study = self.source.recent
        in_time = study.rows == "series" or (
            study.rows == "auto"
            and study.cluster is None
            and Observations(self.source.study).order in ("independent", "series")
        )
        if not in_time or study.x.is_nominal or study.y.is_nominal:
            return Lead(), Lead()
        segments = None
        if study.cluster is not None:
            rows, segments = in_turn(study.cluster)
            study = study.at(rows)
        controls = [own.variable().values for own in study.given if not own.is_nominal]
        return leads(study.x.variable().values, study.y.variable().values, controls, segments)

    @cached_property
    def leading(self) -> tuple[bool, bool]:
        """Whether x leads y, and y leads x. An echo of a link at the same time is no lead.

        Errors of measurement, and the joins of a panel, give any such link a fainter lagged twin.
        """
        level = _LEAD_LEVEL_IN_SERIES if self.seen.order == "series" else _LEAD_LEVEL
        margin = _MARGIN_OVER_ECHO * (self.seen.test.naive_p_value < _LEAD_LEVEL)
        if self.source.study.rows == "series":
            level, margin = LEVEL, 0.0
        x, y = (
            own.p_value < level
            and own.delay_p_value < LEVEL
            and own.correlation > own.same_row + margin
            for own in self.leads
        )
        return x, y

    @property
    def lag(self) -> int:
        """The rows by which x leads y, negative if y leads x, and 0 unless one alone does."""
        for sign in (1, -1):
            (own, other), (is_ahead, is_led) = self.leads[::sign], self.leading[::sign]
            if is_ahead and (not is_led or own.correlation > _CLEARLY_STRONGER * other.correlation):
                return sign * own.lag
        return 0

    @property
    def dependent(self) -> bool | None:
        test = self.seen.test
        if test.p_value <= LEVEL or any(self.leading):
            return True
        return None if test.naive_p_value <= LEVEL and self.seen.order == "series" else False

    @property
    def sign(self) -> int:
        if self.lag:
            return self.leads[self.lag < 0].sign
        return 0 if self.dependent is False else self.seen.test.sign

    @cached_property
    def plans(self) -> tuple[float, float]:
        """For x and y, the probability that its groups were made equal on purpose."""
        return chance_of_plan(self.seen.columns[0].values), chance_of_plan(
            self.seen.columns[1].values
        )

    def is_set(self, side: int) -> bool:
        """Whether x (0) or y (1) is a clock or a planned setting, which no other column causes."""
        own, other = self.seen.variables[:: 1 - 2 * side]
        return self.plans[side] > 0.5 or is_laid_out(own, other)

    def in_blocks(self, side: int) -> bool:
        """Whether it runs through its settings repeatedly, which mere sorting does not give."""
        own, other = self.seen.variables[:: 1 - 2 * side]
        steps = np.diff(own.values)
        return (
            self.seen.order == "design"
            and steps.min() < 0 < steps.max()
            and is_laid_out(own, other)
        )

    @cached_property
    def third_columns(self) -> tuple[ThirdColumn, ...]:
        return () if self.dependent is False or self.lag else third_columns(self.seen)

    @property
    def is_coarse(self) -> bool:
        return any(map(is_coarse, self.seen.columns))

    @cached_property
    def gaussian_p(self) -> float:
        return gaussian_p_value(*self.pair.untied_sample(2000))

    @property
    def correlation(self) -> float:
        return min(1.0, abs(float(self.pair.x @ self.pair.y)) / len(self.pair.x))

    def obstacle(self, cause: int) -> str | None:
        """One sentence on why the shape cannot show that x (0) or y (1) is the cause, or None."""
        seen, test = self.seen, self.seen.test
        if seen.count < ENOUGH_ROWS and not (self.is_coarse and self.dependent):
            what = "rows" if seen.merged is None else "clusters of rows"
            return (
                f"There are too few {what} to tell: {seen.count}, where {ENOUGH_ROWS} are needed."
            )
        if self.dependent is None:
            return (
                "The columns are related as they stand, and only the order of the rows casts "
                "doubt: they form a time series or come in runs, and unrelated trends often agree "
                f"as well (p = {test.p_value:.2g}). If the order means nothing, set rows to "
                '"independent".'
            )
        if not self.dependent:
            return f"{self._lack_of_link()} (p = {test.p_value:.2g})."
        if all(self.leading):
            return "Each column's past predicts the other, so influence may run both ways."
        if test.p_value > LEVEL:
            return "The columns are related across rows, but neither clearly comes first."
        if test.strength < FAINTEST_DEPENDENCE:
            return "The columns are related, but so faintly that the link has no readable shape."
        if self.correlation > COPY_CORRELATION:
            return (
                "One column is almost exactly a linear function of the other, which fits both ways."
            )
        if seen.trait == 1 - cause:
            varied, trait = (own.name for own in seen.columns[:: 1 - 2 * cause])
            return f"The shape points to {varied}, but {trait} stays the same while that varies."
        return None

    def figures(self) -> dict[str, Any]:
        """See `jaxcure.stats` for the tests."""
        seen, test = self.seen, self.seen.test
        is_clustered = seen.merged is not None or seen.clusters is not None
        groups = seen.merged if seen.clusters is None else seen.clusters
        return {
            "rows": seen.count,
            "fewest_values": min(len(np.unique(own.values)) for own in seen.columns),
            "dependence_p": test.p_value,
            "naive_dependence_p": test.naive_p_value,
            "strength": test.strength,
            "serial": seen.order == "series" or bool(self.lag),
            "correlation": self.correlation,
            "gaussian_p": self.gaussian_p,
            "order": "series" if self.lag else seen.order,
            "clusters": int(groups.max()) + 1 if is_clustered and groups is not None else None,
            "cluster": seen.cluster_name,
            "leads": dict(
                zip(("x->y", "y->x"), (own._asdict() for own in self.leads), strict=True)
            ),
        }

    def _lack_of_link(self) -> str:
        seen = self.seen
        if seen.merged is not None or seen.clusters is not None:
            return "No link is found once the rows of each cluster count as one"
        if seen.order == "series":
            return "The rows form a time series, and the columns move together no more than chance"
        if seen.study.given:
            return "With the given columns held fixed, the two look independent"
        return "The columns look independent"
