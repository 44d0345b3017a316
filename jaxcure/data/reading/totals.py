"""Rows that sum other rows. A label only says where to look; the numbers decide."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from jaxcure.data.calendars.names import names_time
from jaxcure.data.reading.cells import LETTERS, MEAN_WORDS, TOTAL_WORDS, matches

_TOTAL = (
    rf"(?:.*[^{LETTERS}])?(?:{TOTAL_WORDS})(?:[^{LETTERS}].*)?|all(?: .*)?|overall|annual|year|m13"
)
_MEAN = rf"(?:overall |annual )?(?:{MEAN_WORDS}):?"
_LEEWAY = 0.02  # a published total may hold a little that its rows do not show
_ODDS = 100  # a sum that no label announces must be this many times what rounding could explain


def find_totals(columns: Mapping[str, pd.Series], series: Sequence[str] = ()) -> np.ndarray:
    """Which rows are totals. A label that recurs in a column of `series` is a series, and stays."""
    is_key = {name: own.dtype.kind != "f" or names_time(name) for name, own in columns.items()}
    keys = {name: column for name, column in columns.items() if is_key[name]}
    measures = [column.to_numpy() for name, column in columns.items() if not is_key[name]]
    totals = np.zeros(len(next(iter(columns.values()))), bool)
    if not measures or len(totals) < 3:
        return totals
    sums = _Sums(measures, keys)
    labels = {name: column for name, column in keys.items() if column.dtype == "category"}
    claims = [
        (rows, name, pattern == _MEAN)
        for name, column in labels.items()
        for pattern in (_TOTAL, _MEAN)
        if (rows := _labelled(column, pattern)).any()
    ]
    claimed = np.logical_or.reduce([totals, *(rows for rows, _, _ in claims)])
    for rows, name, is_mean in claims:
        codes = labels[name].cat.codes.to_numpy()
        holds = sums.hold(claimed, name, announced=not is_mean, mean=is_mean)
        # One rating of "Average" among many may be the mean by chance.
        share = np.bincount(codes[rows], holds[rows]) / np.bincount(codes[rows]).clip(1)
        totals[rows] |= share[codes[rows]] >= 0.8
    for row in np.flatnonzero(claimed & ~totals)[-1:] if totals.any() else ():
        # A spreadsheet's SUM over the whole column counts the subtotals too.
        totals[row] = sums.hold(np.arange(len(totals)) == row, None, announced=True)[row]
    for rows, label in () if totals.any() else _unannounced(sums, keys, labels):
        if rows.any() and sums.hold(rows, label, announced=False)[rows].mean() >= 0.9:
            totals = rows
            break
    for name in series:
        if totals.any() and name in labels:
            codes = labels[name].cat.codes.to_numpy()
            whole = ~np.isin(codes, codes[~totals]) & (codes >= 0)
            totals &= ~(whole & labels[name].duplicated(keep=False).to_numpy())
    return totals


class _Sums:
    """Whether rows sum the block above or below them, all others, or those that share a key."""

    def __init__(self, measures: list[np.ndarray], keys: Mapping[str, pd.Series]) -> None:
        self.measures, self._keys = measures, keys

    def hold(
        self, rows: np.ndarray, label: str | None, announced: bool, mean: bool = False
    ) -> np.ndarray:
        """An announced total needs one column that adds up. Any other needs most, and sharply."""
        holds = np.zeros(len(rows), bool)
        for groups in self._groupings(rows, label):
            votes, cast = np.zeros((2, rows.sum()))
            for values in self.measures:
                is_part = ~rows & ~np.isnan(values)
                own, size = groups[rows], groups.max() + 1
                count = np.bincount(groups[is_part], minlength=size)[own]
                total = np.bincount(groups[is_part], values[is_part], size)[own]
                unit, value = _unit(values), values[rows]
                rounding = unit * np.sqrt(count) + 1e-9 * np.abs(total)
                if mean:
                    close = (
                        np.abs(value - total / count.clip(1)) <= max(unit, min(_unit(value), 1)) / 2
                    )
                    votes += close & (count >= 3) & (np.abs(value) > 20 * unit)
                elif announced:
                    leeway = np.minimum(rounding, 0.1 * np.abs(total)) + _LEEWAY * np.abs(total)
                    votes += (np.abs(value - total) <= leeway) & (count > 0) & (value != 0)
                else:
                    miss = np.abs(value - total)
                    is_sharp = total >= _ODDS * np.where(miss < unit / 2, unit, 2 * rounding)
                    votes += (miss <= rounding) & is_sharp & (count >= 2)
                cast += ~np.isnan(value)
            holds[rows] |= votes > (0 if announced else cast / 2)
        return holds

    def _groupings(self, rows: np.ndarray, label: str | None) -> Iterator[np.ndarray]:
        """Ways to number the rows so that a total shares its number with its parts."""
        yield np.zeros(len(rows), int)
        yield np.cumsum(rows) - rows
        yield np.cumsum(rows)
        others = pd.DataFrame({n: own.array for n, own in self._keys.items() if n != label})
        for names in [[name] for name in others][:6] + [list(others)] * (others.shape[1] > 1):
            yield others.groupby(names, dropna=False, sort=False).ngroup().to_numpy()


def _labelled(column: pd.Series, pattern: str) -> np.ndarray:
    found = matches(pd.Series(column.cat.categories, dtype=str), pattern).to_numpy()
    return np.append(found, False)[column.cat.codes]


def _unannounced(
    sums: _Sums, keys: Mapping[str, pd.Series], labels: Mapping[str, pd.Series]
) -> Iterator[tuple[np.ndarray, str | None]]:
    """Rows that may be totals under no name or any name, each set with its column of labels."""
    for name, column in keys.items():
        if column.hasnans:
            yield column.isna().to_numpy(), name
    is_timed = any(own.dtype != "category" and own.iloc[0] != own.iloc[-1] for own in keys.values())
    if is_timed and not labels:
        return
    for values in (np.nan_to_num(own) for own in sums.measures[:5]):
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
        for step in (1, -1) if labels or len(sums.measures) > 1 else ():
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
