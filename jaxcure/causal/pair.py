"""A checked pair of columns, in the form that every method starts from."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from jaxcure.causal.canonical import Units, canonicalise
from jaxcure.data.arrays import is_pandas, refuse_mismatch, to_series
from jaxcure.data.reading.cells import counted, quoted, refuse_text
from jaxcure.data.reading.numbers import refuse_missing_codes
from jaxcure.data.scaling import standardise
from jaxcure.errors import InputError
from jaxcure.stats.entropy import spread_ties

FEWEST_ROWS = 10
MOST_ROWS = 10_000


class Column(NamedTuple):
    """Numbers, with NaN for missing. Dates count in days since 1970."""

    name: str
    values: np.ndarray
    is_dates: bool

    @classmethod
    def of(cls, column: pd.Series) -> "Column":
        refuse_text(column)
        if is_dates := column.dtype.kind == "M":
            epoch = pd.Timestamp(0, tz=column.dt.tz).as_unit("s")
            column = (column - epoch) / pd.Timedelta(days=1)
        return cls(str(column.name), column.to_numpy(float), is_dates)


@dataclass(frozen=True, eq=False)
class Pair:
    """`x` and `y` are canonical and shuffled, so that their first rows are a random sample.

    `original` holds the same rows as the caller gave them, and `rows` says where each one is there.
    """

    x: np.ndarray
    y: np.ndarray
    x_units: Units
    y_units: Units
    original: pd.DataFrame
    rows: np.ndarray
    rows_used: int
    rows_dropped: int
    seed: int
    date_columns: tuple[bool, bool]

    def sample(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """At most `size` rows, standardised."""
        return standardise(self.x[:size]), standardise(self.y[:size])

    def untied_sample(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """The same rows with repeated values spread out, for methods that assume a density."""
        x, y = (standardise(spread_ties(column, self.seed)) for column in self.sample(size))
        return x, y

    def in_row_order(self) -> tuple[np.ndarray, np.ndarray]:
        order = self.rows.argsort()
        return self.x[order], self.y[order]


def prepare(x: Any, y: Any, seed: int = 0, most_rows: int = MOST_ROWS) -> Pair:
    """Check two columns, drop incomplete rows, and keep a random `most_rows` of the rest."""
    check_seed(seed)
    first, second = to_series(x, "x"), to_series(y, "y")
    refuse_mismatch(first, second, labelled=is_pandas(x) and is_pandas(y))
    columns = [Column.of(own) for own in (first, second)]
    complete = complete_rows(*columns)
    for own in (first, second):
        if own.dtype.kind == "f":
            refuse_missing_codes(own if complete.all() else own[complete])
    return pair_of(columns[0], columns[1], seed, most_rows)


def pair_of(first: Column, second: Column, seed: int, most_rows: int = MOST_ROWS) -> Pair:
    """`prepare` for columns that have been checked one by one."""
    complete = complete_rows(first, second)
    x, y = first.values[complete], second.values[complete]
    if len(x) < FEWEST_ROWS:
        raise InputError(
            f"columns {quoted(first.name)} and {quoted(second.name)} have "
            f"{counted(len(x), 'complete row')}; at least {FEWEST_ROWS} are needed"
        )
    for name, values in ((first.name, x), (second.name, y)):
        if values.min() == values.max():
            raise InputError(f"column {quoted(name)} is constant, so it cannot show a direction")

    rng = np.random.default_rng(seed)
    if len(x) > most_rows:
        chosen = np.sort(rng.choice(len(x), most_rows, replace=False, shuffle=False))
        x, y = x[chosen], y[chosen]
    canonical, shuffle = canonicalise(x, y), rng.permutation(len(x))
    return Pair(
        x=canonical.x[shuffle],
        y=canonical.y[shuffle],
        x_units=canonical.x_units,
        y_units=canonical.y_units,
        original=pd.DataFrame(np.column_stack([x, y]), columns=[first.name, second.name]),
        rows=canonical.rows[shuffle],
        rows_used=int(complete.sum()),
        rows_dropped=int((~complete).sum()),
        seed=int(seed),
        date_columns=(first.is_dates, second.is_dates),
    )


def check_seed(seed: Any) -> None:
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"seed must be a whole number that is not negative, not {seed!r}")


def complete_rows(first: Column, second: Column) -> np.ndarray:
    return ~(np.isnan(first.values) | np.isnan(second.values))
