"""The inputs of some rows: an optional time axis, and any number of other columns."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from jaxcure.data.arrays import to_frame
from jaxcure.data.calendars.names import names_time
from jaxcure.errors import InputError
from jaxcure.statistician.inputs.axes import AnyAxis, Categories


@dataclass(frozen=True, eq=False)
class Inputs:
    axes: tuple[AnyAxis, ...]
    x: np.ndarray
    """(n, d), as the axes encode it. A missing number holds its column's median."""
    missing: np.ndarray
    """(n, d): which numbers are missing."""
    has_drivers: bool = field(default=False, kw_only=True)
    """Whether the rows are a series in one column, with the others as its drivers."""
    is_table: bool = field(default=False, kw_only=True)
    """Whether even a lone input is like any other, and no time."""
    periods: tuple[float, ...] = field(default=(), kw_only=True)
    """Of cycles in time that the user has declared."""

    def __len__(self) -> int:
        return len(self.x)

    def take(self, rows: np.ndarray) -> Self:
        by_row = {each.name: getattr(self, each.name) for each in fields(self)}
        return replace(self, **{k: v[rows] for k, v in by_row.items() if isinstance(v, np.ndarray)})

    def at(self, x: np.ndarray) -> "Inputs":
        """Other, complete rows that are encoded already."""
        return self._alike(Inputs(self.axes, x, np.zeros(x.shape, bool)))

    def _alike(self, other: "Inputs") -> "Inputs":
        return replace(other, has_drivers=self.has_drivers, is_table=self.is_table)

    @property
    def is_series(self) -> bool:
        """Whether there is one input and it is ordered, or else time and its drivers."""
        return self.has_drivers or (self.has_one_axis and not self.is_table)

    @property
    def has_one_axis(self) -> bool:
        return len(self.axes) == 1 and not isinstance(self.axes[0], Categories)

    @property
    def driver_columns(self) -> list[int]:
        return [i for i in range(len(self.axes)) if self.has_drivers and i != self.time_column]

    @cached_property
    def time_column(self) -> int | None:
        """The input that may have cycles: a series' only one, or else dates, or a named time."""
        ordered = [
            (i, axis) for i, axis in enumerate(self.axes) if not isinstance(axis, Categories)
        ]
        dated = [i for i, axis in ordered if axis.cycles or len(self.axes) == 1]
        return next(iter(dated + [i for i, axis in ordered if names_time(axis.name)]), None)

    @property
    def time_axis(self) -> AnyAxis:
        return self.axes[self.time_column or 0]

    @property
    def times(self) -> np.ndarray:
        return self.x[:, self.time_column or 0]

    @property
    def order(self) -> np.ndarray:
        """The order in which approximations take rows: a table's first rows are a fair sample."""
        rows = np.arange(len(self))
        return rows if self.is_series else np.random.default_rng(0).permutation(rows)

    def column_of(self, which: int | str) -> int:
        """The position of an input that is given by its name or its position."""
        names = [axis.name for axis in self.axes]
        if which not in (*names, *range(len(names))):
            raise InputError(
                f"the model has no input {which!r}; it has {', '.join(map(repr, names))}"
            )
        return names.index(which) if isinstance(which, str) else which

    def resolution(self, column: int = 0, share: float = 0.25) -> float:
        """A short but ordinary step between distinct values of an input: `share` are shorter."""
        gaps = np.diff(np.unique(self.x[:, column]))
        return float(np.quantile(gaps, share)) if len(gaps) else 1.0

    def shortest_period(self, column: int = 0) -> float:
        """Irregular rows show cycles shorter than their usual gap, as long as some are close."""
        return 2 * self.resolution(column, share=0.1)

    def cycles(self, column: int = 0) -> list[float]:
        """The periods of the calendar that the rows are close and many enough to show."""
        shortest, longest = 0.995 * self.shortest_period(column), 0.7 * np.ptp(self.x[:, column])
        return [
            cycle
            for cycle in (*self.periods, *self.axes[column].cycles)
            if shortest < cycle < longest
        ]

    def place(self, row: int) -> str:
        """Where a row is, in words."""
        if self.is_series:
            return self.time_axis.point(self.times[row], self.resolution(self.time_column or 0))
        return f"{self.axes[0].name} {self.axes[0].cell(self.x[row, 0], self.resolution())}"

    def encode(self, x_new: Any) -> np.ndarray:
        """New inputs as (m, d)."""
        return self.read(x_new)[0].x

    def read(self, x_new: Any) -> tuple["Inputs", pd.Index]:
        """New inputs, and labels for their rows: a pandas input's own, or else a series' x."""
        table = self.read_table(x_new)
        labels: pd.Index = pd.RangeIndex(len(table))
        if isinstance(x_new, pd.Series | pd.DataFrame):
            labels = x_new.index
        elif self.is_series or self.has_one_axis:
            labels = pd.Index(table.iloc[:, self.time_column or 0], name=self.time_axis.name)
        new = self._alike(encoded(self.axes, table))
        for column in self.driver_columns:
            new.missing[:, column] |= table.iloc[:, column].isna().all()
        return new, labels

    def read_table(self, x_new: Any) -> pd.DataFrame:
        """New inputs as a typed column for each axis."""
        given = getattr(x_new, "columns", x_new) if is_named(x_new) else ()
        labels = [a.name for a in self.axes if isinstance(a, Categories) and a.name in given]
        table = to_frame([x_new] if pd.api.types.is_scalar(x_new) else x_new, labels=labels)
        if self.has_drivers:
            return self._with_every_driver(table, is_named(x_new))
        return self.matched(table, is_named(x_new))

    def _with_every_driver(self, table: pd.DataFrame, by_name: bool) -> pd.DataFrame:
        """Drivers that are left out are missing. Time may not be."""
        names, time = [axis.name for axis in self.axes], self.time_axis.name
        if not by_name and table.shape[1] in (1, len(names)):
            table = table.set_axis(names if table.shape[1] > 1 else [time], axis=1)
        if time not in table or table[time].isna().any():
            raise InputError(f"each new row needs a value of {time!r}")
        return table.reindex(columns=names)

    def matched(self, table: pd.DataFrame, by_name: bool) -> pd.DataFrame:
        """A column for each axis. Named columns are matched by name, and others by position."""
        names = [axis.name for axis in self.axes]
        if set(names) <= set(table) and by_name:
            table = table[names]
        elif by_name and (len(names) > 1 or table.shape[1] > 1):
            absent = ", ".join(repr(name) for name in names if name not in table)
            raise InputError(f"the new rows lack the input {absent}")
        if table.shape[1] != len(names):
            raise InputError(f"the model has {len(names)} input(s), not {table.shape[1]}")
        if len(names) == 1 and table.isna().any(axis=None):
            raise InputError(f"a new value of {names[0]!r} is missing")
        return table


def is_named(x: Any) -> bool:
    return hasattr(x, "columns") or isinstance(x, dict)


def encoded(axes: tuple[AnyAxis, ...], table: pd.DataFrame) -> Inputs:
    """`table` has a typed column for each axis."""
    is_blank = table.isna().to_numpy()
    x = np.column_stack(
        [
            np.full(len(table), axis.fill)
            if is_blank[:, i].all()
            else axis.encode(table.iloc[:, i])
            for i, axis in enumerate(axes)
        ]
    )
    return Inputs(axes, x, is_blank & [axis.masks_gaps for axis in axes])
