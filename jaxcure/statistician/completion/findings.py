"""What the model of a column says: what predicts it, how well, and where its gaps fall."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from jaxcure.gp.regression.blocks import Rows
from jaxcure.gp.regression.search import Budget
from jaxcure.statistician.completion.conditionals import Conditional
from jaxcure.statistician.completion.fields import Sheet
from jaxcure.statistician.describe.voice import distance_words
from jaxcure.statistician.inputs.axes import listed
from jaxcure.statistician.tables.responses import Classes
from jaxcure.statistician.tables.responses.classes import Chances
from jaxcure.statistician.tables.selection import sure_terms

_NOTHING = 0.02
_MOST_NAMED = 3
_FEWEST_GAPS = 8
_ROWS_FOR_GAPS = 5000
_ROLES = {
    "modelled": "tells the rows apart, and has no gaps.",
    "empty": "is empty, so it stays empty.",
    "sparse": "has too few values to learn from, so its gaps stay.",
    "text": "is an ID or free text, so it is left as it is.",
    "constant": "has one value throughout, which fills any gaps.",
}


class Finding(NamedTuple):
    column: str
    missing: int
    outcome: str | None = None
    explained: float = np.nan
    """Of its variation, for known cells hidden one at a time."""
    error: float = np.nan
    """Their mean absolute error or, of classes, the share that is wrong."""
    predictors: tuple[str, ...] = ()
    gaps_depend_on: tuple[str, ...] = ()
    text: str = ""


def unmodelled(sheet: Sheet, column: int) -> Finding:
    field = sheet.fields[column]
    return Finding(
        field.axis.name,
        int(np.isnan(sheet.x[:, column]).sum()),
        text=f"{field.axis.name} {_ROLES[field.role]}",
    )


def finding_of(sheet: Sheet, conditional: Conditional, budget: Budget) -> Finding:
    left_out = conditional.left_out
    target, names = conditional.target, [field.axis.name for field in sheet.fields]
    name, y = names[target.column], target.y[target.own]
    if isinstance(left_out, Chances):
        truth, predicted = 1.0 * (y == np.arange(len(left_out.table))[:, None]), left_out.table
        error = float(np.mean(predicted.argmax(axis=0) != y))
        quality = f"the right value is picked for {int(100 * (1 - error))}% of hidden cells"
    else:
        truth, predicted = y[None], left_out.mean()[None]
        error = float(np.abs(truth - predicted).mean())
        miss = distance_words(target.field.axis, float(f"{error:.2g}"))
        quality = f"hidden cells are missed by {miss} on average"
    explained = float(1 - np.mean((truth - predicted) ** 2) / (truth.var(axis=1).mean() or 1))
    predictors = _predictors(conditional, names) if explained >= _NOTHING else ()
    text = (
        f"{name} is predicted by {listed(predictors)}: {quality}, and "
        f"{int(100 * explained + 0.01)}% of its variation is explained."
        if predictors
        else f"Nothing predicts {name}, so any gaps get its usual value, and all of its doubt."
    )
    if causes := _gap_causes(sheet, conditional, budget):
        text += f" Its gaps are not spread evenly: they depend on {listed(causes)}."
    missing = int(np.isnan(sheet.x[:, target.column]).sum())
    return Finding(
        name, missing, conditional.response.outcome.name, explained, error, predictors, causes, text
    )


def _predictors(conditional: Conditional, names: list[str]) -> tuple[str, ...]:
    """Those whose own terms and pairs move the prediction most."""
    sizes: dict[str, float] = {}
    for regression in conditional.response.locations:
        rows = regression.sample.table.take(regression.sample.own[:500])
        functions = regression.with_fit(regression.fits[0]).centre
        for variable in functions.curves:
            column = rows.variables[variable].input
            name = names[column] if column < len(names) else "neighbouring rows"
            part = functions.part(rows, lambda own, one=variable: one in own)  # type: ignore[misc]
            sizes[name] = sizes.get(name, 0) + float(part.std(axis=-1).mean())
    ranked = sorted(sizes, key=lambda name: -sizes[name])[:_MOST_NAMED]
    return tuple(name for name in ranked if sizes[name] > 0.2 * sizes[ranked[0]])


def _gap_causes(sheet: Sheet, conditional: Conditional, budget: Budget) -> tuple[str, ...]:
    target = conditional.target
    is_missing = np.isnan(sheet.x[:, target.column])
    rows = np.random.default_rng(0).permutation(len(is_missing))[:_ROWS_FOR_GAPS]
    if not _FEWEST_GAPS <= is_missing[rows].sum() <= len(rows) - _FEWEST_GAPS:
        return ()
    sample = (
        replace(target, own=rows, extra=Rows(target.extra.x[:, :0], []))
        .task(sheet.with_gaps, budget)
        .sample
    )
    odds = Classes.start(
        sample, 1.0 * is_missing, budget._replace(families=("line", "levels", "smooth"))
    ).odds
    terms = sorted(sure_terms(odds.opened().fits), key=lambda term: -term.margin)
    inputs = (
        sheet.with_gaps.variables[term.variables[0]].input for term in terms if term.margin > 1
    )
    return tuple(dict.fromkeys(sheet.fields[column].axis.name for column in inputs))[:_MOST_NAMED]
