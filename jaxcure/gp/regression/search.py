"""Choosing blocks: each variable's own, then pairs, then products of many."""

import math
import time
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from jaxcure.gp.likelihoods import AnyLikelihood, Student
from jaxcure.gp.regression.blocks import Block, Effect, Levels, Rows
from jaxcure.gp.regression.design import Design
from jaxcure.gp.regression.factors import MOST_LEVELS, own_factors, pairing_factors
from jaxcure.gp.regression.functions import Functions
from jaxcure.gp.regression.joint import fit_joint
from jaxcure.gp.regression.laplace import Fit
from jaxcure.gp.regression.pairs import Candidate, likely_pairs
from jaxcure.gp.regression.variances import START

FEW_LEVELS = 12
_IDLE = 0.08
"""A block of which the rows determine fewer weights than this is dropped."""
_PAIRS_SCORED, _PAIRS_ADDED = 20, 6
_PAIR_HURDLE, _CROWDING = 3.5, 0.35
"""The log evidence that a pair must gain, and how that grows with the log of their number."""
_MOST_JOINED = 64
_FREE, _UNEVEN, _EVEN = 1.5, 0.7, 0.3
"""How far the logarithms of a product's rates may differ. Many rows can tell them apart."""
_ROWS_FOR_BOTH = 1500
"""With fewer, a product of many variables takes the place of the pairs."""


class Budget(NamedTuple):
    functions: int
    """Of the main effects, before any is dropped."""
    pair_rounds: int
    sample: int
    """The rows from which a product's lengthscales are learned. With none, there is no product."""
    anchors: int
    steps: int
    deadline: float = math.inf
    families: tuple[str, ...] = tuple(START)
    products: tuple[str, ...] = ("smooth", "rough", "even")

    @property
    def has_time(self) -> bool:
        return time.monotonic() < self.deadline


def main_effects(
    rows: Rows,
    y: np.ndarray,
    likelihood: AnyLikelihood,
    budget: Budget,
    variables: Collection[int],
) -> Fit:
    """Without room for every block, lines go first, and others by what they would gain."""
    blocks = [block for block in _own_blocks(rows, variables) if block.family in budget.families]
    room = min(budget.functions / likelihood.latents**0.3, 300 + 3 * len(rows))
    optional = [b for b in blocks if isinstance(b, Effect) and b.size > 1 and not _is_plain(b)]
    is_crowded = sum(block.size for block in optional) > room
    first = [block for block in blocks if not (is_crowded and block in optional)]
    fit = Fit.start(Design(first, rows), y, likelihood).improved(1, 0).improved(3)
    if is_crowded:
        ranked = sorted(
            (Candidate.of(b, fit) for b in optional), key=lambda c: -c.gain / c.block.size**0.5
        )
        fitting = ranked[: np.searchsorted(np.cumsum([each.block.size for each in ranked]), room)]
        added: dict[Block, float] = {each.block: START[each.block.family] for each in fitting}
        fit = fit.with_blocks({**fit.blocks, **added}).improved(3)
    return pruned(fit).improved(2)


def leading_blocks(fit: Fit) -> list[Block]:
    """Each variable's first line, or its few levels."""
    plain = [block for block in fit.design.blocks if _is_plain(block)]
    return list({block.variables: block for block in reversed(plain)}.values())


def _is_plain(block: Block) -> bool:
    """Whether it is a line or a few levels, which an ordinary regression would have."""
    return block.family == "line" or (block.family == "levels" and block.size < FEW_LEVELS)


def with_pairs(fit: Fit, budget: Budget, variables: Collection[int]) -> Fit:
    if len(variables) < 2 or not budget.pair_rounds:
        return fit
    forms = [pairing_factors(each, fit.design.rows.variables[each].column) for each in variables]
    hurdle = _PAIR_HURDLE + _CROWDING * math.log(math.comb(len(forms), 2))
    for _ in range(budget.pair_rounds):
        found = likely_pairs(fit, forms, _PAIRS_SCORED)[:_PAIRS_ADDED] if budget.has_time else []
        added: dict[Block, float] = {
            each.block: each.variance / 2 for each in found if each.gain > hurdle
        }
        if not added:
            break
        fit = pruned(fit.with_blocks({**fit.blocks, **added}).improved(2)).improved(1, 1)
    return fit


def with_products(fit: Fit, budget: Budget, variables: Collection[int]) -> Iterator[Fit]:
    """The fit with a smooth product of the variables, with a rough one, and a product alone."""
    rows, shrink = fit.design.rows, len(fit.weights) ** (1 / 3)
    sample, anchors = round(budget.sample / shrink), round(budget.anchors / shrink)
    if len(variables) < 2 or not sample:
        return
    functions, some = Functions.of([(fit.design, fit.weights[:, None])]), rows.take(slice(2000))

    def sway(variable: int) -> float:
        return float(functions.part(some, lambda own: variable in own).std(axis=-1).mean())

    ranked = sorted(((each, sway(each)) for each in variables), key=lambda item: -item[1])
    spread = _UNEVEN if len(rows) <= _ROWS_FOR_BOTH else _FREE
    for is_rough in (each == "rough" for each in budget.products if each != "even"):
        if not budget.has_time:
            return
        relevance = dict(ranked[:_MOST_JOINED])
        joint, variance, share, noise = fit_joint(
            fit, relevance, is_rough, sample, anchors, budget.steps, spread
        )
        kept = {
            block: own * (share if len(block.variables) == 1 else 1)
            for block, own in fit.blocks.items()
            if len(block.variables) == 1 or len(rows) > _ROWS_FOR_BOTH
        }
        start = fit.with_blocks({**kept, joint: variance})
        if isinstance(own := fit.likelihood, Student):
            start = replace(start, likelihood=Student(own.variance * noise, own.freedom))
        start = start.improved(1 if isinstance(own, Student) else 2, 0)
        yield start.improved(2, int(len(rows) > sample))
    if "even" in budget.products and len(rows) <= _ROWS_FOR_BOTH and budget.has_time:
        # Few rows cannot tell many inputs apart, so one that treats them alike may do best.
        kept = {b: own for b, own in fit.blocks.items() if b.family in ("levels", "gaps")}
        bare, alike = fit.with_blocks(dict(kept)), dict.fromkeys(dict(ranked[:_MOST_JOINED]), 1.0)
        joint, variance, _, _ = fit_joint(
            bare, alike, False, sample // 2, anchors, budget.steps // 2, _EVEN
        )
        yield bare.with_blocks({**kept, joint: max(variance, 0.3)}).improved(1, 0).improved(3)


def _own_blocks(rows: Rows, variables: Collection[int]) -> Iterator[Block]:
    columns = {each: rows.variables[each].column for each in variables}
    counts = {each: len(own.shares) for each, own in columns.items() if own.is_categorical}
    widest = max(counts, key=counts.__getitem__, default=None)
    for variable, column in columns.items():
        if variable == widest and column.occupied > MOST_LEVELS:
            yield Levels("levels", variable, len(column.shares))
        else:
            yield from (
                Effect(family, (own,)) for family, own in own_factors(variable, column, len(rows))
            )


def pruned(fit: Fit, idle: float = _IDLE) -> Fit:
    """Lines and levels stay, so that every input keeps an effect."""
    spent = dict(zip(fit.design.blocks, fit.spent.sum(axis=0), strict=True))
    kept = {
        b: own for b, own in fit.blocks.items() if spent[b] > idle or b.family in ("line", "levels")
    }
    return fit.with_blocks(dict(kept))
