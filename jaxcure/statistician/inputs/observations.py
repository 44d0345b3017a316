"""The rows that a model is fitted to, as numbers in order of the first input."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from jaxcure.data.arrays import line_up, to_frame
from jaxcure.data.calendars.numeric import names_time
from jaxcure.errors import InputError
from jaxcure.statistician.inputs.axes import AnyAxis, Categories, Numbers, axis_of

FEWEST_ROWS = 5
MAX_INPUTS = 50
MAX_MODEL_ROWS = 1_000_000


@dataclass(frozen=True, eq=False)
class Observations:
    axes: tuple[AnyAxis, ...]
    y_name: str
    x: np.ndarray
    """(n, d), as the axes encode it."""
    y: np.ndarray
    noise: np.ndarray
    """A known standard deviation for each row, or zeros."""

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: np.ndarray) -> "Observations":
        return replace(self, x=self.x[rows], y=self.y[rows], noise=self.noise[rows])

    def in_order(self) -> "Observations":
        """Sorted by x, whatever order the rows came in. Ties are shuffled, or y would rise."""
        by_y = self.take(np.lexsort([self.y, *self.x.T[::-1]]))
        return by_y.take(np.lexsort([np.random.default_rng(0).random(len(self)), *by_y.x.T[::-1]]))

    def among(self, other: "Observations") -> np.ndarray:
        """Whether each row is also one of `other`'s."""
        mine, theirs = (pd.MultiIndex.from_arrays([*rows.x.T, rows.y]) for rows in (self, other))
        return mine.isin(theirs)

    def to_frame(self) -> pd.DataFrame:
        """The inputs and y, in the user's terms."""
        x = np.where(self.missing_cells(self.x), np.nan, self.x)
        columns = [axis.decode(column) for axis, column in zip(self.axes, x.T, strict=True)]
        names = [*(axis.name for axis in self.axes), self.y_name]
        return pd.DataFrame(dict(enumerate([*columns, self.y]))).set_axis(names, axis=1)

    @property
    def is_series(self) -> bool:
        """Whether there is one input, and it is ordered."""
        return len(self.axes) == 1 and not isinstance(self.axes[0], Categories)

    @property
    def time_column(self) -> int | None:
        """The input that may have cycles: a series' only one, or else dates, or a named time."""
        ordered = [
            (i, axis) for i, axis in enumerate(self.axes) if not isinstance(axis, Categories)
        ]
        dated = [i for i, axis in ordered if axis.cycles or self.is_series]
        return next(iter(dated + [i for i, axis in ordered if names_time(axis.name)]), None)

    @property
    def order(self) -> np.ndarray:
        """The order in which approximations take rows: a table's first rows are a fair sample."""
        rows = np.arange(len(self))
        return rows if self.is_series else np.random.default_rng(0).permutation(rows)

    def resolution(self, column: int = 0, share: float = 0.25) -> float:
        """A short but ordinary step between distinct values of an input: `share` are shorter."""
        gaps = np.diff(np.unique(self.x[:, column]))
        return float(np.quantile(gaps, share)) if len(gaps) else 1.0

    def shortest_period(self, column: int = 0) -> float:
        """Irregular rows show cycles shorter than their usual gap, as long as some are close."""
        return 2 * self.resolution(column, share=0.1)

    def missing_cells(self, x: np.ndarray) -> np.ndarray:
        """Which of these encoded inputs stand in for a missing number."""
        marks = [
            a.fill if isinstance(a, Numbers) and a.fill_is_unique else np.nan for a in self.axes
        ]
        return x == np.array(marks)

    def cycles(self, column: int = 0) -> list[float]:
        """The periods of the calendar that the rows are close and many enough to show."""
        shortest, longest = 0.995 * self.shortest_period(column), 0.7 * np.ptp(self.x[:, column])
        return [cycle for cycle in self.axes[column].cycles if shortest < cycle < longest]

    def encode(self, x_new: Any) -> np.ndarray:
        """New inputs as (m, d). Named columns are matched by name, and others by position."""
        table = to_frame([x_new] if pd.api.types.is_scalar(x_new) else x_new)
        return self._encode_table(table, _is_named(x_new))

    def _encode_table(self, table: pd.DataFrame, is_named: bool) -> np.ndarray:
        names = [axis.name for axis in self.axes]
        if set(names) <= set(table) and is_named:
            table = table[names]
        elif is_named and (len(names) > 1 or table.shape[1] > 1):
            absent = ", ".join(repr(name) for name in names if name not in table)
            raise InputError(f"the new rows lack the input {absent}")
        if table.shape[1] != len(names):
            raise InputError(f"the model has {len(names)} input(s), not {table.shape[1]}")
        if table.empty:
            return np.empty((0, len(names)))
        if len(names) == 1 and table.isna().any(axis=None):
            raise InputError(f"a new value of {names[0]!r} is missing")
        return _encode(self.axes, table)

    def index(self, x_new: Any, encoded: np.ndarray) -> pd.Index:
        """Row labels for predictions: a pandas input's own, or else the values of a series' x."""
        if isinstance(x_new, pd.Series | pd.DataFrame):
            return x_new.index
        return self.axes[0].decode(encoded[:, 0]) if self.is_series else pd.RangeIndex(len(encoded))

    def extended(self, x: Any, y: Any, noise: Any = None) -> "Observations":
        """These rows and some new ones."""
        table, values, known = _complete_rows(x, y, noise)
        inputs = self._encode_table(table, _is_named(x))
        return replace(
            self,
            x=np.vstack([self.x, inputs]),
            y=np.r_[self.y, values],
            noise=np.r_[self.noise, known],
        ).in_order()


def observe(x: Any, y: Any, noise: Any = None, unit: str | None = None) -> Observations:
    """Check what a caller gave, and keep the complete rows."""
    table, values, known = _complete_rows(x, y, noise)
    if not FEWEST_ROWS <= len(values) <= MAX_MODEL_ROWS:
        raise InputError(
            f"a model needs from {FEWEST_ROWS} to {MAX_MODEL_ROWS:,} complete rows, "
            f"but there are {len(values):,}"
        )
    if table.shape[1] > MAX_INPUTS:
        raise InputError(f"there are {table.shape[1]} inputs; the limit is {MAX_INPUTS}")
    if (table.nunique() < 2).all():
        raise InputError(f"{', '.join(map(repr, table))} has the same value in every row")
    axes = tuple(axis_of(table[name], unit) for name in table)
    return Observations(
        axes, str(values.name), _encode(axes, table), values.to_numpy(), known
    ).in_order()


def _is_named(x: Any) -> bool:
    return hasattr(x, "columns") or isinstance(x, dict)


def _complete_rows(x: Any, y: Any, noise: Any) -> tuple[pd.DataFrame, pd.Series, np.ndarray]:
    if noise is None:
        rows = line_up(x, y, keep_missing_inputs=True)
        known = np.zeros(len(rows.y))
    else:
        # Numbering the rows shows which of them are kept.
        output = to_frame(x if y is None else y, "y")
        inputs = to_frame(output.index if y is None else x)
        rows = line_up(
            inputs.reset_index(drop=True), output.reset_index(drop=True), keep_missing_inputs=True
        )
        known = to_frame(np.full(len(output), noise) if np.ndim(noise) == 0 else noise, "noise")
        if known.shape != (len(output), 1) or known.dtypes.iloc[0].kind != "f":
            raise InputError(f"noise must be one number, or one for each of the {len(output)} rows")
        known = known.to_numpy()[rows.y.index, 0]
        if not (known >= 0).all():
            raise InputError("noise is a standard deviation: it cannot be missing or negative")
    if rows.y.dtype.kind != "f":
        raise InputError(f"{rows.y.name!r} must be numbers, not dates")
    return rows.x, rows.y, known


def _encode(axes: tuple[AnyAxis, ...], table: pd.DataFrame) -> np.ndarray:
    columns = [table.iloc[:, i] for i in range(len(axes))]
    return np.column_stack(
        [
            axis.encode(column)
            if column.notna().any()
            else np.full(len(column), getattr(axis, "fill", -1))
            for axis, column in zip(axes, columns, strict=True)
        ]
    )
