"""A table's columns as numbers, and which values each can hold."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pandas as pd

from jaxcure.data.arrays import to_frame
from jaxcure.data.choosing.names import refuse_faults
from jaxcure.data.reading.numbers import refuse_missing_codes
from jaxcure.errors import InputError
from jaxcure.gp.regression.blocks import Rows
from jaxcure.statistician.inputs.axes import AnyAxis, Categories, Dates, Numbers, axis_of
from jaxcure.statistician.inputs.inputs import Inputs, encoded
from jaxcure.statistician.inputs.observations import FEWEST_ROWS, MAX_INPUTS, MAX_MODEL_ROWS
from jaxcure.statistician.tables.variables import cells_of, identifiers, variables_of

Role = Literal["modelled", "constant", "empty", "sparse", "text"]
MAX_CELLS = 20_000_000
_FEW_VALUES = 12
_MOST_DECIMALS = 9


@dataclass(frozen=True, eq=False)
class Field:
    axis: AnyAxis
    role: Role
    levels: np.ndarray | None
    """The only values that it can hold, if they are categories or few."""
    grain: float
    """Its values are multiples of this, or else it is 0."""

    @property
    def is_categorical(self) -> bool:
        return isinstance(self.axis, Categories)

    @property
    def is_class(self) -> bool:
        return self.is_categorical or (self.levels is not None and len(self.levels) == 2)

    def possible(self, values: np.ndarray) -> np.ndarray:
        """The nearest values that the column could hold."""
        if self.levels is not None:
            return self.levels[np.searchsorted((self.levels[1:] + self.levels[:-1]) / 2, values)]
        return (
            np.round(np.round(values / self.grain) * self.grain, 12) + 0 if self.grain else values
        )


@dataclass(frozen=True, eq=False)
class Sheet:
    """`x` has NaN in each gap, and in every row of a column that is empty."""

    fields: list[Field]
    inputs: Inputs
    x: np.ndarray
    typed: pd.DataFrame

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        refuse_faults(table, list(table))
        typed = to_frame(table, "table").reset_index(drop=True)
        rows, width = typed.shape
        if (
            not FEWEST_ROWS <= rows <= MAX_MODEL_ROWS
            or width > MAX_INPUTS
            or typed.size > MAX_CELLS
        ):
            raise InputError(
                f"a table to complete has {FEWEST_ROWS} to {MAX_MODEL_ROWS:,} rows, and at most "
                f"{MAX_INPUTS} columns and {MAX_CELLS:,} cells, but this is {rows:,} by {width:,}"
            )
        for name in typed.select_dtypes(float):
            refuse_missing_codes(typed[name])
        axes = tuple(
            Numbers(name) if typed[name].isna().all() else axis_of(typed[name]) for name in typed
        )
        inputs = encoded(axes, typed)
        x = np.where(typed.isna(), np.nan, cells_of(inputs))
        numberings = identifiers(inputs)
        return cls(
            [_field(axis, x[:, i], i in numberings) for i, axis in enumerate(axes)],
            inputs,
            x,
            typed,
        )

    def rows(self, x: np.ndarray) -> Rows:
        return Rows(x, variables_of(self.inputs, x, self.modelled, ()))

    @cached_property
    def with_gaps(self) -> Rows:
        return self.rows(self.x)

    @property
    def modelled(self) -> list[int]:
        return [column for column, field in enumerate(self.fields) if field.role == "modelled"]


def _field(axis: AnyAxis, values: np.ndarray, is_identifier: bool) -> Field:
    known = values[~np.isnan(values)]
    distinct, is_text = np.unique(known), isinstance(axis, Categories)
    role: Role = "modelled"
    if len(known) < FEWEST_ROWS:
        role = "sparse" if len(known) else "empty"
    elif len(distinct) == 1:
        role = "constant"
    elif is_identifier or (is_text and len(distinct) > max(_FEW_VALUES, len(known) / 2)):
        role = "text"
    is_few = len(distinct) <= min(_FEW_VALUES, max(2, len(known) / 5)) and not isinstance(
        axis, Dates
    )
    return Field(axis, role, distinct if is_text or is_few else None, _grain(axis, distinct))


def _grain(axis: AnyAxis, distinct: np.ndarray) -> float:
    if isinstance(axis, Dates) and axis.month_anchor is not None:
        return 365.2425 / 12
    grains = (
        (1.0, 1 / 24, 1 / 1440, 1 / 86_400)
        if isinstance(axis, Dates)
        else 0.1 ** np.arange(_MOST_DECIMALS)
    )
    steps = distinct[:: 1 + len(distinct) // 5000]
    fitting = (
        g
        for g in grains
        if np.abs(steps / g - np.round(steps / g)).max(initial=0) < 1e-5
        and np.abs(steps).max(initial=0) > g / 2
    )
    return float(next(fitting, 0.0))
