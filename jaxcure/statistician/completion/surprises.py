"""Known cells that the rest of their row makes very unlikely."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from jaxcure.numerics.batching import in_threads
from jaxcure.statistician.completion.conditionals import Conditional
from jaxcure.statistician.completion.fields import Sheet
from jaxcure.statistician.completion.relations import Relation
from jaxcure.statistician.inputs.axes import Numbers
from jaxcure.statistician.tables.responses import Predictive
from jaxcure.statistician.tables.responses.classes import Chances

_FAR, _ABSURD = 5.0, 25.0
"""In standard deviations, as the middle 90% of a prediction implies them."""
_RARE = 1e-3
_RARE_CLASS = 5e-5
_SLIPS = np.array([10.0, 0.1, 100.0, 0.01, 1000.0, 0.001, -1.0])
_MOST_SUSPECT = 0.05


class Surprise(NamedTuple):
    row: int
    column: int
    expected: float
    lower: float
    upper: float
    size: float
    """In standard deviations."""
    is_slip: bool = False


def surprises(
    sheet: Sheet,
    conditionals: Iterable[Conditional],
    relations: list[Relation],
    x: np.ndarray,
    is_final: bool,
) -> list[Surprise]:
    """The oddest first. One wrong cell makes its whole row look odd, so only one a row is named."""
    totals = [relation.columns[0] for relation in relations]
    judged = [own for own in conditionals if own.target.column not in totals]
    found = [each for relation in relations for each in _breaches(sheet, relation)]
    for own in in_threads(lambda own: _suspects(own, sheet, x, is_final), judged):
        found += own
    oddest: dict[int, Surprise] = {}
    for each in sorted(found, key=lambda each: (not each.is_slip, -each.size)):
        oddest.setdefault(each.row, each)
    return list(oddest.values())


def _suspects(
    conditional: Conditional, sheet: Sheet, x: np.ndarray, is_final: bool
) -> list[Surprise]:
    """Among a column's known cells, fitted or not, given the other columns of `x`."""
    target = conditional.target
    found = _among(conditional, target.own, conditional.left_out, is_final)
    others = np.setdiff1d(np.flatnonzero(~np.isnan(sheet.x[:, target.column])), target.own)
    if len(others):
        predicted = conditional.response.at(conditional.rows(x[others], others))
        found += _among(conditional, others, predicted, is_final)
    return found if len(found) <= max(2, _MOST_SUSPECT * (len(others) + len(target.own))) else []


def _among(
    conditional: Conditional, rows: np.ndarray, predicted: Predictive, is_final: bool
) -> list[Surprise]:
    """Far out, and either by a slipped decimal point or sign, or absurdly so.

    Until such cells are left out they lengthen the model's tails, which only the final test uses.
    """
    target = conditional.target
    y = target.y[rows]
    below, at_most = predicted.span(y)
    if isinstance(predicted, Chances):
        is_common = np.bincount(
            target.y[target.own].astype(int), minlength=len(predicted.table)
        ) > 0.02 * len(target.own)
        found = np.flatnonzero(
            (at_most - below < _RARE_CLASS) & is_common[y.astype(int)] & is_final
        )
        return [
            Surprise(
                rows[i],
                target.column,
                conditional.likeliest(predicted.table[:, [i]])[0][0],
                np.nan,
                np.nan,
                _FAR,
            )
            for i in found
        ]
    least, low, middle, high, most = predicted.quantiles(
        np.array([[0.005], [0.05], [0.5], [0.95], [0.995]])
    )
    spreads = np.maximum(np.where(y > middle, high - middle, middle - low), (high - low) / 4)
    sizes = 1.645 * np.abs(y - middle) / (spreads + target.field.grain + 1e-300)
    mended = _SLIPS[:, None] * y
    is_slip = (
        ((least <= mended) & (mended <= most)).any(axis=0)
        & (least * most > 0)
        & isinstance(target.field.axis, Numbers)
    )
    is_rare = np.minimum(at_most, 1 - below) < _RARE
    found = np.flatnonzero((sizes > np.where(is_slip, _FAR, _ABSURD)) & (is_rare | (not is_final)))
    expected = target.field.possible(middle)
    return [
        Surprise(rows[i], target.column, expected[i], low[i], high[i], sizes[i], is_slip[i])
        for i in found
    ]


def _breaches(sheet: Sheet, relation: Relation) -> Iterator[Surprise]:
    """Where a relation fails, the cell that is off by a power of ten, or else the total."""
    values = sheet.x[:, relation.columns]
    usual, spreads = np.nanmedian(relation.f(values), axis=0), np.nanstd(relation.f(values), axis=0)
    for row in np.flatnonzero(np.abs(relation.excess(values)) > 3 * relation.tolerance):
        implied = np.array([relation.implied(values[row], i) for i in range(len(relation.columns))])
        misfits = np.abs(_SLIPS[:, None] * values[row] - implied).min(axis=0) / (
            np.abs(implied) + 1e-300
        )
        # In a product, any could be. It is the one that mending brings closest to its column.
        gains = (
            np.abs(relation.f(values[row]) - usual) - np.abs(relation.f(implied) - usual)
        ) / spreads
        member = int(np.where(misfits < 0.02, gains, -np.inf).argmax())
        expected = float(sheet.fields[relation.columns[member]].possible(implied[member]))
        yield Surprise(
            int(row), relation.columns[member], expected, expected, expected, np.inf, True
        )
