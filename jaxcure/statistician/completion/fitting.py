"""From a sheet to its chains: a copula fills the gaps for quick models, and those for full ones."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from jaxcure.gp.regression.search import Budget
from jaxcure.numerics.batching import in_threads
from jaxcure.progress import Progress
from jaxcure.statistician.completion.chains import Chains
from jaxcure.statistician.completion.conditionals import Conditional, Target
from jaxcure.statistician.completion.copula import Copula
from jaxcure.statistician.completion.fields import Sheet
from jaxcure.statistician.completion.relations import Relation, deduced, find_relations
from jaxcure.statistician.completion.surprises import surprises

QUICK = Budget(200, 0, 0, 0, 0, families=("line", "levels", "gaps", "smooth", "cycle"))
_FULL = Budget(functions=300, pair_rounds=1, sample=300, anchors=400, steps=6, products=("rough",))
_PLAIN = _FULL._replace(sample=0)
"""For a column without gaps, or a long table."""
_ROWS_FOR_PRODUCTS = 10_000
_ROWS_AT_FIRST = 4000
_MOST_INPUTS = 20


def each_column(
    function: Callable[[Any], Any],
    items: Sequence[Any],
    progress: Progress,
    start: float,
    end: float,
) -> Iterator[Any]:
    for done, result in enumerate(in_threads(function, items), 1):
        progress(start + (end - start) * done / len(items), f"column {done} of {len(items)}")
        yield result


def fit_chains(
    sheet: Sheet, targets: list[Target], rng: np.random.Generator, progress: Progress
) -> Chains:
    """The full models learn from drawn values. Best guesses would make columns seem closer."""

    everything = np.arange(len(sheet.x))
    copula = Copula(sheet, sheet.x, rng)
    relations = find_relations(sheet, copula.draws(everything, 1, None)[0], rng)
    known = deduced(sheet, relations)
    copula = Copula(sheet, known, rng) if relations else copula
    gaps = np.isnan(known) & np.isin(np.arange(known.shape[1]), sheet.modelled)
    [start] = copula.draws(everything, 1, rng)
    rough = sheet.rows(start.copy())

    unused = {
        each.column: _totals_of(relations, each.column) | copula.furthest(each.column, _MOST_INPUTS)
        for each in targets
    }

    def first(target: Target) -> Conditional:
        few = target.without(target.own[_ROWS_AT_FIRST:], unused[target.column])
        return Conditional.first(few, rough, QUICK)

    firsts = list(each_column(first, targets, progress, 0.0, 0.25))
    odd = surprises(sheet, firsts, relations, rough.x, is_final=False)
    if odd:  # so that a likely mistake misleads no model or fill; the result keeps it as it is
        rows, columns = np.array([(each.row, each.column) for each in odd]).T
        trusted = known.copy()
        trusted[rows, columns] = [each.expected if each.size == np.inf else np.nan for each in odd]
        [start[rows]] = Copula(sheet, trusted, rng).draws(rows, 1, rng)
    for own in firsts:
        if len(rows := np.flatnonzero(gaps[:, own.target.column])):
            predicted = own.response.at(own.rows(start[rows], rows))
            start[rows, own.target.column] = own.drawn(predicted, rng.random(len(rows)), rng)
    table = sheet.rows(start)

    def full(position: int) -> Conditional:
        target = targets[position]
        rows = np.array([each.row for each in odd if each.column == target.column], int)
        is_worth_it = gaps[:, target.column].any() and len(start) <= _ROWS_FOR_PRODUCTS
        target = target.without(rows, unused[target.column])
        return firsts[position].refitted(target, table, _FULL if is_worth_it else _PLAIN)

    fitted = each_column(full, range(len(targets)), progress, 0.25, 0.8)
    return Chains(
        sheet, gaps, start, {each.target.column: each for each in fitted}, relations, copula
    )


def _totals_of(relations: list[Relation], column: int) -> set[int]:
    """The totals that a column is part of. As its inputs, they would pin its draws in place."""
    totals: set[int] = set()
    for relation in relations * len(relations):
        if {column, *totals} & set(relation.columns[1:]):
            totals.add(relation.columns[0])
    return totals
