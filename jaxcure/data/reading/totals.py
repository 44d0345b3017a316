"""Rows that sum other rows. A label only says where to look; the numbers decide."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from jaxcure.data.calendars.names import names_time
from jaxcure.data.reading.cells import LETTERS, MEAN_WORDS, TOTAL_WORDS, matches
from jaxcure.data.text import TEXT

_TOTAL = (
    rf"(?:.*[^{LETTERS}])?(?:{TOTAL_WORDS})(?:[^{LETTERS}].*)?|all(?: .*)?|overall|annual|year|m13"
)
_MEAN = rf"(?:overall |annual )?(?:{MEAN_WORDS}):?"
_LEEWAY = 0.02  # a published total may hold a little that its rows do not show
_ODDS = 100  # a sum that no label announces must be this many times what rounding could explain


def find_totals(columns: Mapping[str, pd.Series], series: Sequence[str] = ()) -> np.ndarray:
    """Which rows are totals. A label that recurs in a column of `series` is a series, and stays."""
    table = _Table(columns)
    if not table.measures or table.length < 3:
        return np.zeros(table.length, bool)
    totals = _announced(table)
    for rows, label in () if totals.any() else _suspects(table):
        if rows.any() and table.agree(rows, label, _sums_sharply, most=True)[rows].mean() >= 0.9:
            totals = rows
            break
    for name in {*series} & {*table.labels} if totals.any() else ():
        codes = table.labels[name].cat.codes.to_numpy()
        is_apart = ~np.isin(codes, codes[~totals]) & (codes >= 0)
        totals &= ~(is_apart & table.labels[name].duplicated(keep=False).to_numpy())
    return totals


class _Parts(NamedTuple):
    """For each possible total, the count and sum of its parts; and the column's rounding step."""

    size: np.ndarray
    total: np.ndarray
    unit: float

    @property
    def rounding(self) -> np.ndarray:
        return self.unit * np.sqrt(self.size) + 1e-9 * np.abs(self.total)


Test = Callable[[np.ndarray, _Parts], np.ndarray]


def _sums_roughly(values: np.ndarray, parts: _Parts) -> np.ndarray:
    size = np.abs(parts.total)
    leeway = np.minimum(parts.rounding, 0.1 * size) + _LEEWAY * size
    return (np.abs(values - parts.total) <= leeway) & (values != 0)


def _sums_sharply(values: np.ndarray, parts: _Parts) -> np.ndarray:
    miss = np.abs(values - parts.total)
    slack = np.where(miss < parts.unit / 2, parts.unit, 2 * parts.rounding)
    return (miss <= parts.rounding) & (parts.total >= _ODDS * slack) & (parts.size >= 2)


def _averages(values: np.ndarray, parts: _Parts) -> np.ndarray:
    step = max(parts.unit, min(_unit(values), 1))
    is_mean = np.abs(values - parts.total / parts.size.clip(1)) <= step / 2
    return is_mean & (parts.size >= 3) & (np.abs(values) > 20 * parts.unit)


class _Table:
    """The columns as measures, which can add up, and keys, which are labels and times."""

    def __init__(self, columns: Mapping[str, pd.Series]) -> None:
        self.length = len(next(iter(columns.values())))
        self.keys = {n: own for n, own in columns.items() if own.dtype.kind != "f" or names_time(n)}
        self.labels = {name: own for name, own in self.keys.items() if own.dtype == "category"}
        self.measures = [own.to_numpy() for name, own in columns.items() if name not in self.keys]

    def agree(self, rows: np.ndarray, label: str | None, test: Test, most: bool) -> np.ndarray:
        """Which of `rows` pass the test against some of the others, in one measure or in `most`."""
        agreed = np.zeros(self.length, bool)
        filled = sum(~np.isnan(values[rows]) for values in self.measures)
        for groups in self._groupings(rows, label):
            votes, own, count = np.zeros(rows.sum()), groups[rows], groups.max() + 1
            for values in self.measures:
                is_part = ~rows & ~np.isnan(values)
                size = np.bincount(groups[is_part], minlength=count)[own]
                total = np.bincount(groups[is_part], values[is_part], count)[own]
                votes += test(values[rows], _Parts(size, total, _unit(values)))
            agreed[rows] |= votes > (filled / 2 if most else 0)
        return agreed

    def _groupings(self, rows: np.ndarray, label: str | None) -> Iterator[np.ndarray]:
        """Numbers that a total may share with its parts: all, the block above or below, a key."""
        yield np.zeros(len(rows), int)
        yield np.cumsum(rows) - rows
        yield np.cumsum(rows)
        others = pd.DataFrame({n: own.array for n, own in self.keys.items() if n != label})
        for names in [[name] for name in others][:6] + [list(others)] * (others.shape[1] > 1):
            yield others.groupby(names, dropna=False, sort=False).ngroup().to_numpy()


def _announced(table: _Table) -> np.ndarray:
    """The rows that are labelled as totals or means, and are."""
    claims = [
        (rows, name, test)
        for name, column in table.labels.items()
        for pattern, test in ((_TOTAL, _sums_roughly), (_MEAN, _averages))
        if (rows := _labelled(column, pattern)).any()
    ]
    totals = np.zeros(table.length, bool)
    claimed = np.logical_or.reduce([totals, *(rows for rows, _, _ in claims)])
    for rows, name, test in claims:
        codes = table.labels[name].cat.codes.to_numpy()[rows]
        agreed = table.agree(claimed, name, test, most=test is _averages)[rows]
        # One rating of "Average" among many may be the mean by chance.
        totals[rows] |= (np.bincount(codes, agreed) >= 0.8 * np.bincount(codes))[codes]
    for row in np.flatnonzero(claimed & ~totals)[-1:] if totals.any() else ():
        # A spreadsheet's SUM over the whole column counts the subtotals too.
        totals |= table.agree(np.arange(table.length) == row, None, _sums_roughly, most=False)
    return totals


def _labelled(column: pd.Series, pattern: str) -> np.ndarray:
    found = matches(pd.Series(column.cat.categories, dtype=TEXT), pattern).to_numpy()
    return np.append(found, False)[column.cat.codes]


def _suspects(table: _Table) -> Iterator[tuple[np.ndarray, str | None]]:
    """Rows that may be totals under no name or any name, each set with its column of labels."""
    keys, labels = table.keys, table.labels
    for name, column in keys.items():
        if column.hasnans:
            yield column.isna().to_numpy(), name
    is_timed = any(own.dtype != "category" and own.iloc[0] != own.iloc[-1] for own in keys.values())
    if is_timed and not labels:
        return
    for values in (np.nan_to_num(own) for own in table.measures[:5]):
        if values.min() < 0:
            continue
        half = values.sum() / 2
        for name, column in labels.items():  # such as World, among the countries of each year
            codes = column.cat.codes.to_numpy() + 1
            by_label = np.bincount(codes, values)
            if _is_half(by_label, half):
                yield codes == by_label.argmax(), name
        if is_timed:
            continue
        if _is_half(values, half):
            yield np.arange(len(values)) == values.argmax(), None
        for step in (1, -1) if labels or len(table.measures) > 1 else ():
            if values[::step][0] > values[::step][1:3].sum() / 1.01:  # or it heads no block
                yield _heads_of_blocks(values[::step])[::step], None


def _is_half(values: np.ndarray, half: float) -> bool:
    """Whether the largest is about the sum of four others or more, and no mere doubling."""
    if len(values) < 5 or abs(values.max() - half) > _LEEWAY * half:
        return False
    third, second, first = np.sort(values)[-3:]
    is_doubling = np.allclose([first, second], [2 * second, 2 * third], rtol=_LEEWAY)
    return bool(np.count_nonzero(values) > 4 and first > 1.2 * second and not is_doubling)


def _heads_of_blocks(values: np.ndarray) -> np.ndarray:
    """The first rows of blocks, if the whole column falls into blocks that those rows sum."""
    heads, running, unit = np.zeros(len(values), bool), np.cumsum(values), _unit(values)
    # A grand total at either end is twice a third of everything, and belongs to no block.
    ends = [
        end
        for end in (0, len(values) - 1)
        if abs(3 * values[end] - running[-1]) < running[-1] / 1000
    ]
    row, stop = int(0 in ends), len(values) - (len(values) - 1 in ends)
    if len(ends) == 2:
        row, stop, ends = 0, len(values), []
    while row < stop:
        target = running[row] + values[row]
        last = int(np.searchsorted(running, target + 2.5 * unit, "right")) - 1
        if last <= row or target - running[last] > 2.5 * unit:
            return np.zeros_like(heads)
        heads[row], row = True, last + 1
    heads[ends] = True
    return heads if 2 <= heads.sum() <= len(values) / 3 else np.zeros_like(heads)


def _unit(values: np.ndarray) -> float:
    """The step to which the values are rounded."""
    sample = np.abs(values[:1000][~np.isnan(values[:1000])])
    for scale in 10.0 ** np.arange(7) if len(sample) and sample.max() < 1e12 else ():
        steps = np.round(sample * scale)
        if np.abs(steps - sample * scale).max() < 1e-3:
            return max(np.gcd.reduce(steps.astype(np.int64)), 1) / scale
    return 1e-12 * sample.max(initial=0)
