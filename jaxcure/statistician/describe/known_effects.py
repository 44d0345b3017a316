"""A series' drivers and named days in plain English. It speaks of association, never of cause."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from jaxcure.statistician.forecasting.forecaster import Forecaster
from jaxcure.statistician.inputs.axes import Categories, significant
from jaxcure.statistician.inputs.inputs import Inputs

_GRID = 25
_ROWS = 1500


@dataclass(frozen=True)
class KnownEffect:
    name: str
    text: str
    size: float
    """Its root mean square over the rows, in y's units."""

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, "text": self.text, "size": self.size}


def known_effects(forecaster: Forecaster) -> list[KnownEffect]:
    """The largest first."""
    data, found = forecaster.data, []
    columns = {data.axes[column].name: column for column in data.driver_columns}
    for name, effect in forecaster.effects(data).items():
        changes = data.y - forecaster.shifted(data.y, -effect)
        if name in columns:
            text = _of_driver(forecaster, columns[name])
        elif all(part in columns for part in name.split(" with ")):
            text = f"How {data.y_name} goes with {name.replace(' with ', ' depends on ')}."
        elif effect.any():
            # The rows that it affects most stand for the day itself.
            typical = np.median(changes[np.abs(effect) >= 0.7 * np.abs(effect).max()])
            text = f"{data.y_name} is about {_difference(typical)} around {name}."
        else:
            continue
        found.append(KnownEffect(name, text, float(np.sqrt(np.mean(changes**2)))))
    return sorted(found, key=lambda each: -each.size)


class Share(NamedTuple):
    """What one driver or named day adds to a forecast, in y's units."""

    name: str
    average: float
    of_total: float
    largest: float
    place: str
    """Where it is largest."""


def forecast_shares(forecaster: Forecaster, new: Inputs, medians: np.ndarray) -> list[Share]:
    """The largest first. A driver without future values has none."""
    shares, unknown = (
        [],
        {axis.name for axis, gaps in zip(new.axes, new.missing.T, strict=True) if gaps.all()},
    )
    place = partial(new.time_axis.point, resolution=forecaster.timeline.step)
    for name, effect in forecaster.effects(new).items():
        if effect.any() and name not in unknown:
            added = medians - forecaster.shifted(medians, -effect)
            row, total = int(np.abs(added).argmax()), np.abs(medians).sum() or 1
            shares.append(
                Share(name, added.mean(), added.sum() / total, added[row], place(new.times[row]))
            )
    return sorted(shares, key=lambda share: -abs(share.largest))


def response(forecaster: Forecaster, column: int) -> tuple[np.ndarray, np.ndarray]:
    """Values of a driver, and the average y of the latest rows had it been held at each."""
    data = forecaster.data.take(np.arange(len(forecaster.data))[-_ROWS:])
    known = forecaster.data.x[~forecaster.data.missing[:, column], column]
    values = np.unique(known)
    if len(values) > _GRID and not isinstance(data.axes[column], Categories):
        values = np.linspace(np.quantile(known, 0.002), np.quantile(known, 0.998), _GRID)
    values, actual = values[: 2 * _GRID], sum(forecaster.effects(data).values())
    is_own, means = np.arange(len(data.axes)) == column, []
    for value in values:
        held = replace(data, x=np.where(is_own, value, data.x), missing=data.missing & ~is_own)
        means.append(
            forecaster.shifted(data.y, sum(forecaster.effects(held).values()) - actual).mean()
        )
    return values, np.array(means)


def _of_driver(forecaster: Forecaster, column: int) -> str:
    axis, y_name = forecaster.data.axes[column], forecaster.data.y_name
    values, means = response(forecaster, column)
    low, high, size = means.argmin(), means.argmax(), np.ptp(means)

    def at(position: Any) -> str:
        is_few = len(values) < _GRID or isinstance(axis, Categories)
        return axis.cell(values[position], 1) if is_few else significant(values[position])

    if isinstance(axis, Categories) or len(values) == 2:
        first, second = (low, high) if len(values) > 2 else (0, 1)
        change = _difference(means[second] - means[first])
        contrast = f"when {axis.name} is {at(second)} than when it is {at(first)}"
        return f"{y_name} tends to be {change} {contrast}."
    for turn, word in ((low, "lowest"), (high, "highest")):
        left, right = means[[0, -1]] - means[turn]
        if min(abs(left), abs(right)) > 0.15 * size:
            return (
                f"{y_name} tends to be {word} where {axis.name} is near {at(turn)}: it is "
                f"{_difference(left)} at {at(0)}, and {_difference(right)} at {at(-1)}."
            )
    net = means[-1] - means[0]
    return (
        f"{y_name} tends to {'rise' if net > 0 else 'fall'} with {axis.name}, by "
        f"{significant(abs(net), 2)} as that goes from {at(0)} to {at(-1)}."
    )


def _difference(change: float) -> str:
    return f"{significant(abs(change), 2)} {'higher' if change > 0 else 'lower'}"
