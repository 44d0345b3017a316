"""A checked pair of columns, in the form that every method starts from."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from jaxcure.causal.canonical import Units, canonicalise
from jaxcure.data.arrays import line_up, to_series
from jaxcure.data.cells import counted, quoted, refuse_text
from jaxcure.data.scaling import standardise
from jaxcure.errors import InputError
from jaxcure.stats.entropy import spread_ties

FEWEST_ROWS = 10
MOST_ROWS = 10_000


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
    inputs, output, dropped = line_up(to_series(x, "x"), to_series(y, "y"))
    columns = inputs.iloc[:, 0], output
    names = [str(column.name) for column in columns]
    if len(output) < FEWEST_ROWS:
        raise InputError(
            f"columns {quoted(names[0])} and {quoted(names[1])} have "
            f"{counted(len(output), 'complete row')}; at least {FEWEST_ROWS} are needed"
        )
    x, y = map(_numbers, columns)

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
        original=pd.DataFrame(np.column_stack([x, y]), columns=names),
        rows=canonical.rows[shuffle],
        rows_used=len(output),
        rows_dropped=dropped,
        seed=int(seed),
        date_columns=(columns[0].dtype.kind == "M", columns[1].dtype.kind == "M"),
    )


def check_seed(seed: Any) -> None:
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"seed must be a whole number that is not negative, not {seed!r}")


def _numbers(column: pd.Series) -> np.ndarray:
    """Dates count in days since 1970."""
    refuse_text(column)
    if column.dtype.kind == "M":
        column = (column - pd.Timestamp(0, tz=column.dt.tz).as_unit("s")) / pd.Timedelta(days=1)
    values = column.to_numpy(float)
    if values.min() == values.max():
        raise InputError(f"column {quoted(column.name)} is constant, so it cannot show a direction")
    return values
