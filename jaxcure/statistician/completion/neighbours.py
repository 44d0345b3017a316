"""In a table with a time axis, what the rows before and after say of a cell."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from jaxcure.data.choosing.choice import is_dates, is_time, splitters
from jaxcure.statistician.completion.fields import Sheet
from jaxcure.statistician.inputs.observations import is_clock

_MOST_COMPANIONS = 3
_FEWEST_TIMES = 4


@dataclass(frozen=True, eq=False)
class Timeline:
    time: int
    groups: list[int]
    order: np.ndarray
    """The rows that have a time, by group and then by time."""
    series: np.ndarray
    """The group of each of `order`."""

    @classmethod
    def of(cls, sheet: Sheet) -> Self | None:
        """None unless a column of times tells the rows apart, alone or within groups."""
        table, names = sheet.typed, list(sheet.typed)
        times = [
            name
            for name in names
            if is_time(table, name) and table[name].nunique() >= _FEWEST_TIMES
        ]
        for name in sorted(
            times, key=lambda name: (not is_dates(table, name), -table[name].nunique())
        ):
            keys, time = splitters(table.dropna(subset=name), name, [], []), names.index(name)
            rows = table.dropna(subset=[name, *keys])
            distinct = np.unique(sheet.x[rows.index, time])
            is_even = is_dates(table, name) or is_clock(distinct, len(distinct))
            if len(rows) and is_even and rows.duplicated([name, *keys]).mean() < 0.05:
                series = (
                    rows.groupby(keys).ngroup().to_numpy() if keys else np.zeros(len(rows), int)
                )
                order = np.lexsort([sheet.x[rows.index, time], series])
                return cls(
                    time, list(map(names.index, keys)), rows.index.to_numpy()[order], series[order]
                )
        return None

    def features(
        self, sheet: Sheet, column: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, list[bool]]:
        """(rows, features), and whether each is a category. No row sees its own value.

        A known row looks as far as a missing one must, lest neighbours be trusted too much.
        """
        values, times = sheet.x[self.order, column], sheet.x[self.order, self.time]
        known, place = np.flatnonzero(~np.isnan(values)), np.arange(len(values))
        reach = np.ones((2, len(values)), int)
        if len(gaps := np.flatnonzero(np.isnan(values))):
            after = known.searchsorted(gaps)
            needed = np.abs(known[np.clip([after - 1, after], 0, len(known) - 1)] - gaps)
            reach[:, known] = needed[:, rng.integers(len(gaps), size=len(known))]
        sides = np.array(
            [
                known.searchsorted(place - reach[0], "right") - 1,
                known.searchsorted(place + reach[1]),
            ]
        )
        rows = known[sides.clip(0, len(known) - 1)]
        is_there = (sides >= 0) & (sides < len(known)) & (self.series[rows] == self.series)
        weights = is_there / np.maximum(np.abs(times[rows] - times), 1e-9)
        weights = np.where(is_there.any(axis=0), weights, np.nan) / (weights.sum(axis=0) + 1e-300)
        distance = np.log(np.where(is_there, np.abs(rows - place), len(values)).min(axis=0))
        if sheet.fields[column].is_categorical:
            found = [*np.where(is_there, values[rows], np.nan), distance]
        else:
            # Where a companion departs from its own neighbours, this column may as well.
            others = (
                self._bridged(sheet.x[self.order, each])
                for each in _companions(sheet, column, self.time)
            )
            found = [
                (weights * values[rows]).sum(axis=0),
                *((weights * own[rows]).sum(axis=0) for own in others),
                distance,
            ]
        table = np.full((len(sheet.x), len(found)), np.nan)
        table[self.order] = np.transpose(found)
        return table, [sheet.fields[column].is_categorical and i < 2 for i in range(len(found))]

    def _bridged(self, values: np.ndarray) -> np.ndarray:
        known = np.flatnonzero(~np.isnan(values))
        return np.interp(np.arange(len(values)), known, values[known]) if len(known) else values


def _companions(sheet: Sheet, column: int, time: int) -> list[int]:
    """The numbers that go most closely with a column."""
    others = [
        c for c in sheet.modelled if c not in (column, time) and not sheet.fields[c].is_categorical
    ]
    some = sheet.x[:: 1 + len(sheet.x) // 5000]
    likeness = pd.DataFrame(some[:, others], columns=others).corrwith(pd.Series(some[:, column]))
    return list(likeness.abs().nlargest(_MOST_COMPANIONS).index) if others else []
