"""The rows that a model is fitted to, as numbers in order of the first input."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from jaxcure.data.arrays import line_up, to_frame
from jaxcure.data.calendars.zones import with_zone
from jaxcure.data.reading.cells import refuse_text
from jaxcure.data.reading.columns import as_labels
from jaxcure.errors import InputError
from jaxcure.statistician.inputs.axes import axis_of
from jaxcure.statistician.inputs.inputs import Inputs, encoded, is_named

Label = str | bool | int | float

FEWEST_ROWS = 5
MAX_INPUTS = 200
MAX_MODEL_ROWS = 1_000_000
_MOSTLY = 0.98
"""Of a series' times are distinct. A few may repeat, as when the clocks go back."""


@dataclass(frozen=True, eq=False)
class Observations(Inputs):
    y_name: str
    y: np.ndarray
    noise: np.ndarray
    """A known standard deviation for each row, or zeros."""
    labels: tuple[Label, ...] = field(default=(), kw_only=True)
    """If y is classes that are not plain numbers, it holds positions among these."""

    def in_order(self) -> "Observations":
        """Sorted by x, whatever order the rows came in. Ties are shuffled, or y would rise."""
        keys = [*self.x.T[::-1], *[self.times] * self.has_drivers]
        by_y = np.lexsort([self.y, *keys])
        shuffle = np.random.default_rng(0).random(len(self))
        return self.take(by_y[np.lexsort([shuffle, *(key[by_y] for key in keys)])])

    def in_time(self, y: np.ndarray) -> "Observations":
        """Other values against a series' time alone."""
        column = [self.time_column or 0]
        x, missing = self.x[:, column], self.missing[:, column]
        return replace(self, axes=(self.time_axis,), x=x, missing=missing, y=y, has_drivers=False)

    def among(self, other: "Observations") -> np.ndarray:
        """Whether each row is also one of `other`'s."""
        mine, theirs = (pd.MultiIndex.from_arrays([*rows.x.T, rows.y]) for rows in (self, other))
        return mine.isin(theirs)

    def to_frame(self) -> pd.DataFrame:
        """The inputs and y, in the user's terms."""
        x = np.where(self.missing, np.nan, self.x)
        columns = [axis.decode(column) for axis, column in zip(self.axes, x.T, strict=True)]
        names = [*(axis.name for axis in self.axes), self.y_name]
        y = np.array(self.labels)[self.y.astype(int)] if self.labels else self.y
        return pd.DataFrame(dict(enumerate([*columns, y]))).set_axis(names, axis=1)

    def extended(self, x: Any, y: Any, noise: Any = None) -> "Observations":
        """These rows and some new ones."""
        table, values, known = _complete_rows(x, y, noise)
        table, (numbers, labels) = self.matched(table, is_named(x)), _numbered(values, self.labels)
        if labels and not self.labels and not np.isin(labels, self.y).all():
            refuse_text(values)
        axes = self.axes
        if self.is_table:
            axes = tuple(axis.including(table.iloc[:, i]) for i, axis in enumerate(axes))
        inputs = encoded(axes, table)
        return replace(
            self,
            axes=axes,
            labels=labels if self.labels else (),
            x=np.vstack([self.x, inputs.x]),
            missing=np.vstack([self.missing, inputs.missing]),
            y=np.r_[self.y, numbers if self.labels else values.astype(float)],
            noise=np.r_[self.noise, known],
        ).in_order()


def observe(
    x: Any,
    y: Any,
    noise: Any = None,
    unit: str | None = None,
    as_drivers: bool = False,
    zone: str | None = None,
) -> Observations:
    """Check what a caller gave, and keep the complete rows.

    With `as_drivers`, a table with a row for each time is a series, and its other inputs drivers.
    """
    is_flag = (
        y is not None and np.ndim(y) == 1 and pd.api.types.infer_dtype(pd.Series(y)) == "boolean"
    )
    table, values, known = _complete_rows(x, y, noise)
    table = with_zone(table, zone)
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
    inputs = encoded(axes, table)
    numbers, labels = _numbered(values, (False, True) * is_flag)
    data = Observations(
        axes, inputs.x, inputs.missing, str(values.name), numbers, known, labels=labels
    )
    if as_drivers and (is_flag or not labels) and len(axes) > 1 and data.time_column is not None:
        times = table.iloc[:, data.time_column]
        if is_clock(times.dropna().to_numpy(getattr(times.dtype, "base", None)), len(times)):
            data = replace(data.take(times.notna().to_numpy()), has_drivers=True)
    return data.in_order()


def _numbered(y: pd.Series, labels: tuple[Label, ...]) -> tuple[np.ndarray, tuple[Label, ...]]:
    """y as numbers, and `labels` followed by any new ones."""
    if y.dtype != "category" and not labels:
        return y.to_numpy(), ()
    seen = y.astype("category").cat.remove_unused_categories()
    own = [each if isinstance(each, Label) else str(each) for each in seen.cat.categories.tolist()]
    places = {label: place for place, label in enumerate(dict.fromkeys([*labels, *own]))}
    return np.array([places[each] for each in own], float)[seen.cat.codes], tuple(places)


def is_clock(times: np.ndarray, rows: int) -> bool:
    """Whether there is a row for each time. Uneven numbers, such as travel times, are no clock."""
    distinct = np.unique(times)
    if len(distinct) < max(_MOSTLY * rows, FEWEST_ROWS):
        return False
    gaps = np.diff(distinct)
    return times.dtype.kind == "M" or np.mean(np.abs(gaps / np.median(gaps) - 1) < 0.1) > 0.7


def _with_labels_as_given(y: Any) -> Any:
    """Two texts are classes even if they could be read as numbers, as "01" and "02" could."""
    if np.ndim(y) == 1 and pd.api.types.infer_dtype(given := pd.Series(y)) == "string":
        return as_labels(given) if given.nunique() == 2 else y
    return y


def _complete_rows(x: Any, y: Any, noise: Any) -> tuple[pd.DataFrame, pd.Series, np.ndarray]:
    y = _with_labels_as_given(y)
    if noise is None:
        rows = line_up(x, y, keep_missing_inputs=True, classes=True)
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
    if rows.y.dtype.kind == "M":
        raise InputError(f"{rows.y.name!r} must be numbers, not dates")
    return rows.x, rows.y, known
