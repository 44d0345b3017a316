"""Drivers as basis columns. Each effect is additive, and carries on straight beyond its range."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from jaxcure.statistician.forecasting.effects.regression import Band, Term
from jaxcure.statistician.inputs.axes import Categories
from jaxcure.statistician.inputs.inputs import Inputs

_KNOTS = np.array([0.03, 0.1, 0.25, 0.4, 0.6, 0.75, 0.9, 0.97])
_CURVES_ON = 0.15
"""Beyond this share of a driver's range past either end, its effect goes straight."""
_MOST_LEVELS = 60
_MOST_PAIRED = 4
_HURDLE = 1.0
_LAG_HURDLE = 4.0
"""For a straight line in an earlier value alone, which is tried for every driver."""


@dataclass(frozen=True, eq=False)
class Driver:
    """A line and a cubic spline's worth of bends, or a level for each category."""

    past: Inputs
    column: int
    is_kept: bool = False
    """Whether its line stays, whatever the evidence."""

    @property
    def name(self) -> str:
        return self.past.axes[self.column].name

    @property
    def is_ordered(self) -> bool:
        return not isinstance(self.past.axes[self.column], Categories)

    @cached_property
    def known(self) -> np.ndarray:
        """Its past values, with gaps bridged in time."""
        values, is_known = self.past.x[:, self.column], ~self.past.missing[:, self.column]
        if not is_known.any():
            return values
        return np.where(
            is_known,
            values,
            np.interp(self.past.times, self.past.times[is_known], values[is_known]),
        )

    def values(self, inputs: Inputs, lag: float = 0.0) -> np.ndarray:
        """At a `lag` in the units of time, from `inputs` where they reach, else from the past."""
        own = inputs.x[:, self.column]
        own = np.where(
            inputs.missing[:, self.column],
            np.interp(inputs.times, self.past.times, self.known),
            own,
        )
        if not lag or not len(own):
            return own
        earlier, order = (
            self.past.times < inputs.times.min(),
            np.argsort(inputs.times, kind="stable"),
        )
        times = np.r_[self.past.times[earlier], inputs.times[order]]
        values = np.r_[self.known[earlier], own[order]]
        return values[(times.searchsorted(inputs.times - 0.999 * lag, "right") - 1).clip(0)]

    def line(self, values: np.ndarray) -> np.ndarray:
        """(columns, rows), of mean zero over the past."""
        if self.is_ordered:
            return (values[None] - self.known.mean()) / (self.known.std() or 1)
        levels, shares = self._levels
        return (values == levels[:, None]) - shares[:, None] * np.isin(values, self.known)

    def bends(self, values: np.ndarray) -> np.ndarray:
        return self._hinges(values) - self._hinge_means

    def bands(self, inputs: Inputs) -> list[Band]:
        values = self.values(inputs)
        return [
            Band(self.line(values), self.name, -np.inf if self.is_kept else _HURDLE),
            Band(self.bends(values), self.name, 1.5 * _HURDLE),
        ]

    @cached_property
    def _levels(self) -> tuple[np.ndarray, np.ndarray]:
        levels, counts = np.unique(self.known, return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[:_MOST_LEVELS]
        return levels[commonest], counts[commonest] / len(self.known)

    @cached_property
    def _knots(self) -> np.ndarray:
        knots = np.unique(np.quantile(self.known, _KNOTS, method="nearest"))
        return knots[(knots > self.known.min()) & (knots < self.known.max()) & self.is_ordered]

    @cached_property
    def _hinge_means(self) -> np.ndarray:
        return self._hinges(self.known).mean(axis=1, keepdims=True)

    def _hinges(self, values: np.ndarray) -> np.ndarray:
        """Each changes the slope on the side away from the middle. The last is a parabola."""
        known, size = self.known, self.known.std()
        if not len(self._knots):
            return np.zeros((0, len(values)))
        outward = np.where(self._knots > np.median(known), 1, -1)[:, None]
        hinges = np.maximum(outward * (values - self._knots[:, None]), 0) / size
        reach = _CURVES_ON * np.ptp(known)
        bent = values.clip(known.min() - reach, known.max() + reach)
        return np.vstack(
            [hinges, (bent - known.mean()) * (2 * values - bent - known.mean()) / size**2]
        )


@dataclass(frozen=True)
class Lagged:
    """The mean of a driver's effect some steps earlier."""

    driver: Driver
    lags: tuple[float, ...]
    is_curved: bool

    def bands(self, inputs: Inputs) -> list[Band]:
        driver, earlier = self.driver, [self.driver.values(inputs, lag) for lag in self.lags]
        bases = (driver.line, driver.bends) if self.is_curved else (driver.line,)
        means = (np.mean([basis(values) for values in earlier], axis=0) for basis in bases)
        hurdle = _HURDLE if self.is_curved else _LAG_HURDLE
        return [Band(columns, driver.name, hurdle) for columns in means]


@dataclass(frozen=True)
class ByPhase:
    """A driver whose slope follows the hour or the weekday."""

    driver: Driver
    period: float

    def bands(self, inputs: Inputs) -> list[Band]:
        angles = 2 * np.pi * np.outer(np.arange(1, 4), inputs.times / self.period % 1)
        line = self.driver.line(self.driver.values(inputs))
        waves = np.vstack([np.cos(angles), np.sin(angles)])
        return [Band(_products(line, waves), self.driver.name, _HURDLE)]


@dataclass(frozen=True)
class Interaction:
    first: Driver
    second: Driver

    def bands(self, inputs: Inputs) -> list[Band]:
        a, b = (driver.values(inputs) for driver in (self.first, self.second))
        lines = self.first.line(a), self.second.line(b)
        pairs = lines, (self.first.bends(a), lines[1]), (lines[0], self.second.bends(b))
        name = f"{self.first.name} with {self.second.name}"
        return [Band(_products(*pair), name, _HURDLE) for pair in pairs]


def _products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Too many would be mostly noise, and slow."""
    if len(first) * len(second) > _MOST_LEVELS:
        first = first[:0]
    return (first[:, None] * second).reshape(len(first) * len(second), first.shape[1])


def main_effects(data: Inputs, step: float, kept: Sequence[int]) -> list[Term]:
    """Each driver now and just before, in case only its earlier values matter."""
    drivers = [Driver(data, column, column in kept) for column in data.driver_columns]
    return [*drivers, *(Lagged(d, (k * step,), False) for d in drivers for k in (1, 2, 3))]


def refinements(drivers: Sequence[Driver], step: float, periods: Sequence[float]) -> Iterator[Term]:
    """Of the drivers that matter, the strongest first."""
    for driver in drivers[: 2 * _MOST_PAIRED]:
        if len(driver.bends(driver.known[:1])):
            yield Lagged(driver, (step,), True)
        for steps in (7,) if step > 0.9 else (6, 24):  # the past week, or hours and day
            yield Lagged(driver, tuple(step * np.arange(1, steps + 1)), True)
        yield from (ByPhase(driver, period) for period in periods)
    yield from (Interaction(*pair) for pair in combinations(drivers[:_MOST_PAIRED], 2))
