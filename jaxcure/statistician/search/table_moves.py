"""The language and the moves for a table of many inputs.

Trying every atom on every column at every subexpression would be thousands of moves. A table's
search starts from models of all inputs at once, prunes them, and then edits one term at a time.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import TypeGuard

import numpy as np

from jaxcure.kernels import (
    RW,
    SE,
    WN,
    Atom,
    C,
    Cat,
    Cyclic,
    Kernel,
    Lin,
    Local,
    Matern12,
    Matern32,
    Product,
    Sum,
)
from jaxcure.kernels.units import amplify
from jaxcure.statistician.inputs.axes import Categories
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.search.languages import Language
from jaxcure.statistician.search.moves import Move, ranked, typical_size
from jaxcure.statistician.search.starts import Starts

_MOST_AT_ONCE = 20
"""Inputs in a starting kernel. Others come in by moves."""
_MOST_IN_BOTH = 12
_FOR_TIME = (Cyclic, RW, Matern32)
"""Atoms for the time column alone. Nor is a rough factor for others: it would imitate noise."""


def over_columns(language: Language, data: Observations) -> Language:
    """The language with a copy of each atom for each input that it suits."""
    columns = sorted(most_promising(data))
    is_linear = not any(issubclass(kind, Local) for kind in language.atoms)
    smooth, straight = ([on_column(atom, c, data) for c in columns] for atom in (SE(), Lin()))
    starts = [WN(), Sum.of(straight) + WN()]
    if not is_linear:
        starts += [Sum.of(smooth) + WN(), Product.of(smooth) + WN()]
        starts += [starts[-1] + Sum.of(smooth)] if len(columns) <= _MOST_IN_BOTH else []

    def copies(templates: tuple[Kernel, ...], for_time: tuple[type, ...]) -> tuple[Kernel, ...]:
        found = [
            on_column(template, column, data)
            for template in templates
            for column in range(len(data.axes))
            if _suits(template, column, data, for_time)
        ]
        return tuple(dict.fromkeys(found))

    return replace(
        language,
        starts=tuple(starts),
        addends=copies(language.addends, _FOR_TIME),
        factors=copies(language.factors, (*_FOR_TIME, Matern12)),
    )


def table_neighbours(kernel: Kernel, language: Language, starts: Starts) -> Iterator[Move]:
    terms = [Product.split(term) for term in Sum.split(kernel)]
    used = {atom.column for atom in kernel.walk() if _is_input(atom)}
    yield from (Move(smaller, -1) for smaller in _pruned(terms))
    crowding = _crowding(starts.problem.data)
    for template in language.addends:
        yield from ranked(
            (kernel + new for new in starts.addend(template)), 0.3 + crowding, step=1.2
        )

    for index, term in enumerate(terms):
        others = Sum.split(kernel)[:index] + Sum.split(kernel)[index + 1 :]
        if others:
            yield Move(Sum.of(others), -0.5)
        if not has_noise_factor(Product.of(term)):
            edits = _edits(term, used, language, starts)
            yield from (Move(Sum.of([*others, new]), rarity) for new, rarity in edits)


def noise_neighbours(kernel: Kernel, language: Language, starts: Starts) -> Iterator[Move]:
    """Noise that varies with the inputs. It comes last, or it would hide effects yet unfound."""
    for noise in (term for term in Sum.split(kernel) if has_noise_factor(term)):
        others = [term for term in Sum.split(kernel) if term is not noise]
        for template in (each for each in language.factors if isinstance(each, Lin)):
            varied = (Sum.of([*others, noise * new]) for new in starts.factor(template))
            yield from ranked(varied, 0)


def _edits(
    term: tuple[Kernel, ...], used: set[int], language: Language, starts: Starts
) -> Iterator[Move]:
    whole, own = Product.of(term), {factor.column for factor in term if _is_input(factor)}
    for template in (t for t in language.factors if isinstance(t, Atom)):
        if template.column not in own:
            rarity = 0.3 + 0.4 * (template.column not in used) + 0.6 * isinstance(template, Lin)
            rarity += _crowding(starts.problem.data)
            for new in islice(starts.factor(template), 1):
                yield Move(whole * new, rarity)
                yield Move(whole + amplify(whole * new, 0.3), rarity + 0.3)
    for position, factor in enumerate(term):
        rest, size = term[:position] + term[position + 1 :], typical_size(factor)
        if rest:
            yield Move(amplify(Product.of(rest), size), -0.3)
            yield Move(amplify(Product.of(rest), size) + amplify(factor, 0.3 / size), -0.1)
        for other in language.addends:
            if _is_rival(other, factor):
                for new in islice(starts.factor(other), 1):
                    yield Move(Product.of([*rest, amplify(new, size)]), 0.2)


def _crowding(data: Observations) -> float:
    """Moves that add an input multiply with the columns, and must not crowd out all the others."""
    return 0.5 * math.log2(max(1, len(data.axes) / 10))


def _is_rival(template: Kernel, factor: Kernel) -> bool:
    if not (_is_input(template) and _is_input(factor)):
        return False
    return template.column == factor.column and type(template) is not type(factor)


def _pruned(terms: list[tuple[Kernel, ...]]) -> Iterator[Kernel]:
    """The kernel without its one, two, three... factors that vary least."""

    def influence(place: tuple[int, int]) -> float:
        factor = terms[place[0]][place[1]]
        flatness = max(1.0, factor.lengthscale) if isinstance(factor, Local) else 1.0
        return typical_size(Product.of(terms[place[0]])) / flatness

    places = [(i, j) for i, term in enumerate(terms) for j, f in enumerate(term) if _is_input(f)]
    places.sort(key=influence)
    for count in range(2, len(places)):
        kept = [
            [f for j, f in enumerate(term) if (i, j) not in places[:count]]
            for i, term in enumerate(terms)
        ]
        yield Sum.of(
            amplify(
                Product.of(left), typical_size(Product.of(term)) / typical_size(Product.of(left))
            )
            for left, term in zip(kept, terms, strict=True)
            if left
        )


def has_noise_factor(term: Kernel) -> bool:
    return any(isinstance(factor, WN) for factor in Product.split(term))


def _is_input(kernel: Kernel) -> TypeGuard[Atom]:
    return isinstance(kernel, Atom) and not isinstance(kernel, WN | C)


def _suits(template: Kernel, column: int, data: Observations, for_time: tuple[type, ...]) -> bool:
    atoms = [node for node in template.walk() if _is_input(node)]
    if not atoms or np.ptp(data.x[:, column]) == 0:
        return False
    if isinstance(data.axes[column], Categories):
        return isinstance(template, SE | Lin)
    return column == data.time_column or not any(isinstance(a, for_time) for a in atoms)


def on_column(template: Kernel, column: int, data: Observations) -> Kernel:
    if not _is_input(template):
        return template.with_children(
            [on_column(child, column, data) for child in template.children]
        )
    return (
        Cat(column=column)
        if isinstance(data.axes[column], Categories)
        else template.replace(column=column)
    )


def most_promising(data: Observations) -> list[int]:
    """The inputs whose deciles differ most in the mean or the spread of y."""
    y = (data.y - data.y.mean()) / (data.y.std() or 1)

    def promise(column: int) -> float:
        x = data.x[:, column]
        decile = np.searchsorted(np.quantile(x, np.arange(1, 10) / 10), x)
        counts = np.bincount(decile).clip(min=1)
        return sum(np.sum(np.bincount(decile, v - v.mean()) ** 2 / counts) for v in (y, np.abs(y)))

    varying = np.flatnonzero(np.ptp(data.x, axis=0)).tolist()
    return sorted(varying, key=promise, reverse=True)[:_MOST_AT_ONCE]
