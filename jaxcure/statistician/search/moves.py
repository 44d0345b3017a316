"""The neighbours of a kernel, by the moves of Lloyd et al. on each subexpression S."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from jaxcure.kernels import CP, CW, SE, WN, Atom, C, Change, Kernel, Lin, Product, Role, Sum
from jaxcure.kernels.algebra import signature
from jaxcure.kernels.units import amplify
from jaxcure.statistician.search.languages import Language
from jaxcure.statistician.search.starts import Starts


class Site(NamedTuple):
    """A subexpression, and the whole kernel with something else in its place."""

    part: Kernel
    put: Callable[[Kernel], Kernel]
    is_whole: bool = False
    in_product: bool = False


class Move(NamedTuple):
    kernel: Kernel
    rarity: float
    """Moves with a lower one are tried first when the budget does not cover them all."""


def neighbours(kernel: Kernel, language: Language, starts: Starts) -> Iterator[Move]:
    for site in _sites(Site(kernel, lambda new: new, is_whole=True)):
        for replacement in _replacements(site, language, starts):
            yield Move(site.put(replacement.kernel), replacement.rarity)


def _replacements(site: Site, language: Language, starts: Starts) -> Iterator[Move]:
    part, size = site.part, typical_size(site.part)
    if site.is_whole or language.open_ended:
        for template in language.addends:
            added = starts.addend(template)
            if site.in_product:
                added = (amplify(new, 0.3 * size) for new in starts.factor(template))
            yield from ranked((part + new for new in added), 0 if site.is_whole else 1.5)

    for template in language.factors:
        yield from ranked((part * new for new in starts.factor(template)), 1)
        yield from ranked((part * (amplify(new, 0.3) + C()) for new in starts.factor(template)), 2)

    if language.changes:
        constant = C(scale=size)
        is_likely = site.is_whole or isinstance(part, WN)
        if is_likely or not site.in_product:
            yield from (Move(each, -0.5 if is_likely else 0.3) for each in starts.spells(part))
        yield from ranked(starts.changes(part, part), 0.3 if is_likely else 1, step=0.4)
        yield from ranked(starts.windows(part, part), 1.5, step=0.4)
        if language.open_ended:
            yield from ranked(starts.windows(part, constant), 1.5, step=0.4)
            yield from ranked(starts.windows(constant, part), 2, step=0.4)
            if site.is_whole:  # a shift in level is two published moves, the first of no gain
                level = C(scale=0.5)
                yield from ranked((part + new for new in starts.changes(level, level)), 0, step=0.4)

    if language.open_ended and starts.problem.conventions.one_sided_changes:
        yield from _one_sided(site, language, starts)

    if language.open_ended:
        if not isinstance(part, Sum):
            templates = language.factors if site.in_product else language.addends
            for template in (t for t in templates if isinstance(t, Atom)):
                new = starts.factor(template, any_length=not site.in_product)
                yield from ranked((amplify(each, size) for each in new), 1.2)
        yield from (Move(shared, -0.3) for shared in _hoisted(part))
        yield from (Move(smaller, -1) for smaller in _deletions(part))
        yield from (Move(split, 1) for split in _moved_changes(part, starts))


def ranked(alternatives: Iterable[Kernel], rarity: float, step: float = 0.6) -> Iterator[Move]:
    return (Move(kernel, rarity + step * rank) for rank, kernel in enumerate(alternatives))


def _deletions(part: Kernel) -> Iterator[Kernel]:
    if isinstance(part, Change):
        yield from part.children
    elif isinstance(part, Sum | Product):
        for index, gone in enumerate(part.operands):
            rest = part.of(part.operands[:index] + part.operands[index + 1 :])
            yield amplify(rest, typical_size(gone)) if isinstance(part, Product) else rest


def _one_sided(site: Site, language: Language, starts: Starts) -> Iterator[Move]:
    """A term that only starts or only stops at a change, which lines would otherwise imitate."""
    part, nothing = site.part, C(scale=0.1)
    if site.is_whole:
        terms = [starts.brief(each) for each in language.factors if isinstance(each, SE)]
    else:
        kept = [factor for factor in Product.split(part) if not isinstance(factor, Lin)]
        if site.in_product or isinstance(part, Sum | Change) or not kept:
            return
        terms = [amplify(Product.of(kept), typical_size(part) / typical_size(Product.of(kept)))]
    for term in terms:
        quiet = amplify(term, 0.25) if isinstance(term, WN) else nothing
        for sides in ((term, quiet), (quiet, term)):
            changes = (part + new if site.is_whole else new for new in starts.changes(*sides))
            yield from ranked(
                changes, 0.4 if site.is_whole or len(part.children) else 0.8, step=0.2
            )


def _hoisted(part: Kernel) -> Iterator[Kernel]:
    """A change with one term moved outside, in place of its like on either side."""
    if not isinstance(part, Change):
        return
    sides = [Sum.split(child) for child in part.children]
    for term in sides[0] + sides[1]:
        rests = [list(side) for side in sides]
        for rest in rests:
            likes = [each for each in rest if signature(each) == signature(term)]
            if likes:
                rest.remove(term if term in likes else likes[0])
        yield term + part.with_children([Sum.of(rest or [C(scale=0.1)]) for rest in rests])


def _moved_changes(part: Kernel, starts: Starts) -> Iterator[Kernel]:
    """A change fitted to one place cannot slide far, so it is also started at others."""
    if isinstance(part, Change):
        for edge in part.gates[0].edges if isinstance(part, CW) else ():
            sides = part.children if edge < part.location else part.children[::-1]
            yield CP(sides[0], sides[1], edge, part.steepness)
        yield from starts.changes(*part.children)
        yield from starts.windows(*part.children)


def _sites(site: Site) -> Iterator[Site]:
    """Every subexpression, and the parts of a sum that leave out one term."""
    yield site
    part, children = site.part, site.part.children
    in_product = site.in_product or isinstance(part, Product)
    for index, child in enumerate(children):

        def put(new: Kernel, index: int = index) -> Kernel:
            return site.put(part.with_children([*children[:index], new, *children[index + 1 :]]))

        yield from _sites(Site(child, put, in_product=in_product))
        if isinstance(part, Sum) and len(children) > 2:

            def put_beside(new: Kernel, child: Kernel = child) -> Kernel:
                return site.put(new + child)

            yield Site(
                Sum.of([*children[:index], *children[index + 1 :]]),
                put_beside,
                in_product=in_product,
            )


def typical_size(kernel: Kernel) -> float:
    """Roughly the standard deviation of a draw on the unit interval."""
    if isinstance(kernel, Atom):
        levers = [abs(p.value - 0.5) + 0.2 for p in kernel.parameters() if p.role is Role.LOCATION]
        return kernel.scale * math.prod(levers) ** kernel.x_degree
    sizes = [typical_size(child) for child in kernel.children]
    return math.prod(sizes) if isinstance(kernel, Product) else math.hypot(*sizes)


def has_noise(kernel: Kernel) -> bool:
    """Whether there is white noise at every x."""
    if isinstance(kernel, Atom):
        return isinstance(kernel, WN)
    return (all if isinstance(kernel, Change) else any)(map(has_noise, kernel.children))
