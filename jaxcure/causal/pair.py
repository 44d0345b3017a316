"""A checked pair of columns, in the form that every method starts from."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from jaxcure.causal.canonical import Units, canonicalise
from jaxcure.causal.study import Column, Study, study_of
from jaxcure.data.reading.cells import counted, quoted
from jaxcure.data.scaling import standardise
from jaxcure.errors import InputError
from jaxcure.stats.entropy import spread_ties

FEWEST_ROWS = 10
MOST_ROWS = 10_000

_Form = tuple[np.ndarray, np.ndarray, Units, Units, pd.DataFrame, np.ndarray]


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
    study: Study
    recent: Study
    """The last rows without thinning, and with their gaps, in which lags keep their length."""
    rows_used: int
    rows_dropped: int
    seed: int

    def showing(self, first: Column, second: Column) -> "Pair":
        """The same question, to be judged on adjusted or averaged columns."""
        if first is self.study.x and second is self.study.y:
            return self
        form = _shuffled(first, second, np.random.default_rng(self.seed))
        return Pair(*form, self.study, self.recent, self.rows_used, self.rows_dropped, self.seed)

    def sample(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """At most `size` rows, standardised."""
        return standardise(self.x[:size]), standardise(self.y[:size])

    def untied_sample(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """The same rows with repeated values spread out, for methods that assume a density."""
        x, y = (standardise(spread_ties(column, self.seed)) for column in self.sample(size))
        return x, y


def prepare(x: Any, y: Any, seed: int = 0, most_rows: int = MOST_ROWS, **context: Any) -> Pair:
    """Check two columns, drop incomplete rows, and keep a random `most_rows` of the rest."""
    check_seed(seed)
    return pair_of(study_of(x, y, **context), seed, most_rows)


def pair_of(whole: Study, seed: int, most_rows: int = MOST_ROWS) -> Pair:
    """`prepare` for columns that have been checked one by one."""
    complete = np.flatnonzero(whole.complete_rows())
    if len(complete) < FEWEST_ROWS:
        names = " and ".join(quoted(column.name) for column in whole.needed)
        raise InputError(
            f"columns {names} have {counted(len(complete), 'complete row')}; "
            f"at least {FEWEST_ROWS} are needed"
        )
    for column in (whole.x, whole.y):
        if (values := column.values[complete]).min() == values.max():
            raise InputError(
                f"column {quoted(column.name)} is constant, so it cannot show a direction"
            )
        if column.is_nominal and len(column.labels) > len(complete) / 2:
            raise InputError(
                f"column {quoted(column.name)} holds text such as {quoted(column.labels[0])}, with "
                f"too many different labels to be a category: {len(column.labels):,}"
            )

    rng, kept = np.random.default_rng(seed), complete
    if len(kept) > most_rows:
        kept = kept[np.sort(rng.choice(len(kept), most_rows, replace=False, shuffle=False))]
    study, end = whole.at(kept), complete[-1] + 1
    return Pair(
        *_shuffled(study.x, study.y, rng),
        study=study,
        recent=replace(whole, others=()).at(np.arange(max(complete[0], end - MOST_ROWS), end)),
        rows_used=len(complete),
        rows_dropped=len(whole.x.values) - len(complete),
        seed=int(seed),
    )


def _shuffled(first: Column, second: Column, rng: np.random.Generator) -> _Form:
    canonical = canonicalise(first.values, second.values)
    shuffle = rng.permutation(len(first.values))
    original = np.column_stack([first.values, second.values])
    return (
        canonical.x[shuffle],
        canonical.y[shuffle],
        canonical.x_units,
        canonical.y_units,
        pd.DataFrame(original, columns=[first.name, second.name]),
        canonical.rows[shuffle],
    )


def check_seed(seed: Any) -> None:
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"seed must be a whole number that is not negative, not {seed!r}")
