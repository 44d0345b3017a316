"""The columns that a question involves: the pair, and what else is known about its rows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from jaxcure.causal.canonical import snap
from jaxcure.data.arrays import is_pandas, refuse_mismatch, to_frame, to_series
from jaxcure.data.reading.cells import as_written, quoted
from jaxcure.data.reading.numbers import refuse_missing_codes
from jaxcure.data.scaling import standardise
from jaxcure.errors import InputError
from jaxcure.stats.bases import Variable

Rows = Literal["auto", "independent", "series"]
MOST_GIVEN = 50


class Column(NamedTuple):
    """Numbers, with NaN for missing. Dates count in days since 1970, and labels by their place."""

    name: str
    values: np.ndarray
    is_dates: bool = False
    labels: tuple[str, ...] = ()
    is_nominal: bool = False
    """Whether it has more than two labels, in no order."""

    @classmethod
    def of(cls, column: pd.Series) -> "Column":
        if column.dtype == "category":
            used = column.cat.remove_unused_categories().cat
            codes, labels = used.codes.to_numpy(float), tuple(map(as_written, used.categories))
            is_nominal = len(labels) > 2 and not used.ordered
            return cls(
                str(column.name), np.where(codes < 0, np.nan, codes), False, labels, is_nominal
            )
        if is_dates := column.dtype.kind == "M":
            epoch = pd.Timestamp(0, tz=column.dt.tz).as_unit("s")
            column = (column - epoch) / pd.Timedelta(days=1)
        return cls(str(column.name), column.to_numpy(float), is_dates)

    @property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.values)

    def at(self, rows: np.ndarray | slice) -> "Column":
        return self._replace(values=self.values[rows])

    def variable(self) -> Variable:
        """On a scale that does not depend on its units. Gaps stay."""
        if self.is_nominal or not (known := self.known).any():
            return Variable(self.values, self.is_nominal)
        scaled = self.values.copy()
        scaled[known] = standardise(snap(scaled[known])[0])
        return Variable(scaled)

    def shown(self, value: float) -> float | str:
        """A value as the user wrote it."""
        if self.is_dates:
            return str(np.datetime64(round(value), "D"))
        return self.labels[round(value)] if self.labels else float(value)


@dataclass(frozen=True, eq=False)
class Study:
    """`given` are adjusted for together, and `others` are tried one at a time."""

    x: Column
    y: Column
    given: tuple[Column, ...] = ()
    cluster: Column | None = None
    rows: Rows = "auto"
    others: tuple[Column, ...] = ()

    @property
    def needed(self) -> list[Column]:
        return [self.x, self.y, *self.given, *filter(None, [self.cluster])]

    def complete_rows(self) -> np.ndarray:
        return np.logical_and.reduce([column.known for column in self.needed])

    def at(self, rows: np.ndarray | slice) -> "Study":
        return replace(
            self,
            x=self.x.at(rows),
            y=self.y.at(rows),
            given=tuple(column.at(rows) for column in self.given),
            cluster=self.cluster and self.cluster.at(rows),
            others=tuple(column.at(rows) for column in self.others),
        )


def study_of(
    x: Any, y: Any, given: Any = None, cluster: Any = None, rows: Rows = "auto", others: Any = None
) -> Study:
    """Check a caller's columns."""
    check_rows(rows)
    first, second = to_series(x, "x"), to_series(y, "y")
    refuse_mismatch(first, second, labelled=is_pandas(x) and is_pandas(y))

    def further(table: Any, name: str) -> list[pd.Series]:
        if table is None:
            return []
        if isinstance(table, str):
            raise InputError(f"{name} takes a column's values, not its name {quoted(table)}")
        if isinstance(table, list | tuple) and all(_is_column(own, first) for own in table):
            found = [(own, to_series(own, f"{name}{n + 1}")) for n, own in enumerate(table)]
        else:
            found = [(table, own) for _, own in to_frame(table, name).items()]
        for source, column in found:
            refuse_mismatch(first, column, labelled=is_pandas(x) and is_pandas(source))
        return [column for _, column in found]

    adjusted, keys = further(given, "given"), further(cluster, "cluster")
    if len(adjusted) > MOST_GIVEN:
        raise InputError(f"given has {len(adjusted)} columns; at most {MOST_GIVEN} fit")
    study = Study(
        Column.of(first),
        Column.of(second),
        tuple(map(Column.of, adjusted)),
        cluster_column(map(Column.of, keys)),
        rows,
        tuple(map(Column.of, further(others, "others"))),
    )
    complete = study.complete_rows()
    for own in (first, second, *adjusted):
        if own.dtype.kind == "f":
            refuse_missing_codes(own if complete.all() else own[complete])
    for column in study.given:
        if any(np.array_equal(column.values, own.values, True) for own in (study.x, study.y)):
            raise InputError(f"given column {quoted(column.name)} is one of the two compared")
    return study


def check_rows(rows: object) -> None:
    if not isinstance(rows, str) or rows not in get_args(Rows):
        raise InputError(f"rows must be one of {', '.join(get_args(Rows))}, not {rows!r}")


def cluster_column(keys: Iterable[Column]) -> Column | None:
    """One column that tells apart the combinations of several."""
    keys = list(keys)
    if len(keys) < 2:
        return keys[0] if keys else None
    cells = np.column_stack([key.values for key in keys])
    codes = np.unique(np.nan_to_num(cells), axis=0, return_inverse=True)[1]
    name = " and ".join(key.name for key in keys)
    return Column(name, np.where(np.isnan(cells).any(axis=1), np.nan, codes))


def _is_column(values: Any, like: pd.Series) -> bool:
    """Whether an item of a list is a whole column, not a row or a cell."""
    return not isinstance(values, str) and hasattr(values, "__len__") and len(values) == len(like)
