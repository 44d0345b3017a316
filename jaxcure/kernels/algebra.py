"""Rewriting a kernel as a sum of products. No rule changes the covariance."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence

from jaxcure.kernels.atoms import SE, WN, C, Matern12
from jaxcure.kernels.base import Atom, Kernel, Node, Product, Stationary, Sum
from jaxcure.kernels.changes import Change
from jaxcure.kernels.parameters import Role
from jaxcure.kernels.units import amplify

_DECAY_POWER: dict[type, int] = {SE: 2, Matern12: 1}
"""Atoms exp(−c·(d/ℓ)^power): the product of two of a kind is another one."""


def terms(kernel: Kernel) -> list[tuple[Atom, ...]]:
    """The factors of each term, once every product and change is multiplied out."""
    if isinstance(kernel, Atom):
        return [(kernel,)]
    parts = [terms(child) for child in kernel.children]
    if isinstance(kernel, Product):
        return [sum(choice, ()) for choice in itertools.product(*parts)]
    if isinstance(kernel, Change):
        sides = zip(parts, kernel.gates, strict=True)
        return [(*term, gate) for side, gate in sides for term in side]
    return [term for part in parts for term in part]


def term_count(kernel: Kernel) -> int:
    """`len(terms(kernel))`, without building them: it can be exponential."""
    counts = [term_count(child) for child in kernel.children]
    return math.prod(counts) if isinstance(kernel, Product) else max(1, sum(counts))


def normal_form(kernel: Kernel) -> Kernel:
    """A simplified sum of products of atoms, with gates in place of changes."""
    return _add([_multiply(term) for term in terms(kernel)])


def simplify(kernel: Kernel) -> Kernel:
    """Merge what is redundant, keeping products of sums and so their shared parameters."""
    children = [simplify(child) for child in kernel.children]
    if isinstance(kernel, Sum):
        return _add(children)
    if isinstance(kernel, Product):
        return _multiply(children)
    return kernel.with_children(children)


def expand(kernel: Kernel) -> Kernel:
    """Distribute products over sums and into changes, and simplify. Changes stay."""
    if not isinstance(kernel, Product):
        children = [expand(child) for child in kernel.children]
        return _add(children) if isinstance(kernel, Sum) else kernel.with_children(children)
    for index, operand in enumerate(kernel.operands):
        if operand.children:
            before, after = kernel.operands[:index], kernel.operands[index + 1 :]
            inner = [Product.of([*before, child, *after]) for child in operand.children]
            return expand(operand.with_children(inner))
    return _multiply(kernel.operands)


def signature(kernel: Kernel) -> str:
    """Equal for kernels of one structure, whatever the order of operands or the values."""
    parts = [signature(child) for child in kernel.children]
    if isinstance(kernel, Node):
        return f"{type(kernel).__name__}{kernel.column}({','.join(parts)})"
    return f"[{('+' if isinstance(kernel, Sum) else '*').join(sorted(parts))}]"


def parameter_count(kernel: Kernel) -> int:
    """The p of the BIC: parameters that are not frozen, with one scale for a product."""
    return sum(not each.frozen for each in kernel.parameters()) - len(redundant_scales(kernel))


def redundant_scales(kernel: Kernel) -> set[int]:
    """The positions in `parameters()` of scales that only repeat another factor's.

    In a product, the factor with most parameters keeps all of its scales if it is a sum or a
    change, and otherwise the first does. Each other factor that can be scaled gives up one.
    """
    redundant: set[int] = set()
    scalable: list[tuple[int, int]] = []
    start = 0
    for child in kernel.children:
        parameters, inner = child.parameters(), redundant_scales(child)
        if isinstance(kernel, Product) and _has_free_scale(child):
            free = [i for i, p in enumerate(parameters) if p.role is Role.SCALE and not p.frozen]
            last = max(set(free) - inner)
            scalable.append((len(parameters) * bool(child.children), start + last))
        redundant |= {start + position for position in inner}
        start += len(parameters)
    scalable.sort(key=lambda factor: -factor[0])
    return redundant | {position for _, position in scalable[1:]}


def _has_free_scale(kernel: Kernel) -> bool:
    if isinstance(kernel, Atom):
        return "scale" not in kernel.frozen
    return (any if isinstance(kernel, Product) else all)(map(_has_free_scale, kernel.children))


def _add(operands: Sequence[Kernel]) -> Kernel:
    """C + C is C, and WN + WN is WN."""
    kept: list[Kernel] = []
    merged_at: dict[type, tuple[int, float]] = {}
    for operand in Sum.split(Sum.of(operands)):
        if isinstance(operand, C | WN) and not operand.frozen:
            index, scale = merged_at.get(type(operand), (len(kept), 0.0))
            scale = math.hypot(scale, operand.scale)
            merged_at[type(operand)] = index, scale
            kept[index : index + 1] = [type(operand)(scale=scale)]
        else:
            kept.append(operand)
    return Sum.of(kept)


def _multiply(operands: Sequence[Kernel]) -> Kernel:
    """C only scales, WN absorbs stationary atoms, and SE × SE is SE."""
    factors = Product.split(Product.of(operands))
    has_noise = any(isinstance(factor, WN) for factor in factors)
    kept: list[Kernel] = []
    scale = 1.0
    for factor in factors:
        if not isinstance(factor, Atom) or factor.frozen:
            kept.append(factor)
        elif isinstance(factor, C) or (has_noise and isinstance(factor, Stationary)):
            scale *= factor.scale
        else:
            scale *= factor.scale
            _join(kept, factor.replace(scale=1.0))
    return amplify(Product.of(kept or [C()]), scale)


def _join(factors: list[Kernel], new: Atom) -> None:
    for index, old in enumerate(factors):
        if type(old) is not type(new) or not isinstance(old, Atom) or old.frozen:
            continue
        if isinstance(old, WN):
            return
        if old.column == new.column and (power := _DECAY_POWER.get(type(old))):
            rate = sum(getattr(atom, "lengthscale") ** -power for atom in (old, new))  # noqa: B009
            factors[index] = old.replace(lengthscale=rate ** (-1 / power))
            return
    factors.append(new)


def parameter_labels(kernel: Kernel) -> list[str]:
    """Such as Per.period, and SE2.scale for a second SE."""
    seen: Counter[tuple[str, str]] = Counter()
    labels = []
    for each in kernel.parameters():
        seen[key := (type(each.owner).__name__, each.name)] += 1
        labels.append(f"{key[0]}{seen[key] if seen[key] > 1 else ''}.{key[1]}")
    return labels
