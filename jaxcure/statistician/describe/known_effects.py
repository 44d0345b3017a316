"""A series' drivers and named days in plain English. It speaks of association, never of cause."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from jaxcure.statistician.describe.drivers import DriverEffects
from jaxcure.statistician.describe.shapes import describe_curve, described_values
from jaxcure.statistician.describe.voice import Voice
from jaxcure.statistician.forecasting.forecaster import Forecaster
from jaxcure.statistician.inputs.axes import significant
from jaxcure.statistician.inputs.inputs import Inputs


@dataclass(frozen=True)
class KnownEffect:
    name: str
    text: str
    size: float
    """Its root mean square over the rows, in y's units."""

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, "text": self.text, "size": self.size}


def known_effects(forecaster: Forecaster, drivers: DriverEffects | None) -> list[KnownEffect]:
    """The largest first."""
    data, found, effects = forecaster.data, [], forecaster.effects(forecaster.data)
    columns = {data.axes[column].name: column for column in data.driver_columns}
    for name, effect in (dict.fromkeys(columns, np.zeros(len(data))) | effects).items():
        changes, text = data.y - forecaster.shifted(data.y, -effect), None
        if drivers and name in columns:
            text = _of_driver(drivers, columns[name])
        elif all(part in columns for part in name.split(" with ")):
            text = f"How {data.y_name} goes with {name.replace(' with ', ' depends on ')}."
        elif effect.any():
            # The rows that it affects most stand for the day itself.
            typical = np.median(changes[np.abs(effect) >= 0.7 * np.abs(effect).max()])
            text = f"{data.y_name} is about {_difference(typical)} around {name}."
        if text:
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


def _of_driver(drivers: DriverEffects, column: int) -> str | None:
    data = drivers.data
    axis, values = data.axes[column], described_values(data, column)
    text = describe_curve(Voice(data.y_name), axis, values, drivers.curve(column, values).output(0))
    if not text or (first := drivers.switch(column)) is None:
        return text
    actual, totals = data.y[first:].sum(), drivers.without(column).sum(axis=1)
    added, ends = (
        actual - totals[0],
        np.sort(np.abs(actual - np.quantile(totals[1:], [0.025, 0.975]))),
    )
    share = (
        f" ({abs(added) / totals[0]:.0%})" if data.y.min() >= 0 and abs(added) < totals[0] else ""
    )
    least, most = (significant(each, 2) for each in ends)
    return (
        f"Since {axis.name} changed in {data.place(first)}, {data.y_name} has been about "
        f"{_difference(added / (len(data) - first))}{share} than it would otherwise have been. "
        f"In all, that is {significant(abs(added), 2)} {'more' if added > 0 else 'less'} "
        f"(probably {least} to {most})."
    )


def _difference(change: float) -> str:
    return f"{significant(abs(change), 2)} {'higher' if change > 0 else 'lower'}"
