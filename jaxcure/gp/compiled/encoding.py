"""A kernel's structure as padded integer arrays, so that one compiled program fits them all.

The covariance is a sum over groups of  profile[lag] · envelope envelopeᵀ · dense factors.
Terms with the same envelope and dense factors share a group and are added up on the lags,
which is far cheaper than on the matrix.
"""

from collections.abc import Container, Iterable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import Bool, Int

from jaxcure.gp.compiled.blocks import Blocks
from jaxcure.kernels.algebra import term_count, terms
from jaxcure.kernels.atoms import SE, WN, C, Matern12
from jaxcure.kernels.base import Atom, Kernel, Separable, Stationary

MAX_PARAMETERS = 64
MAX_FACTORS = 30
MAX_TERMS = 48
MAX_GROUPS = 24
MAX_FACTORS_IN_TERM = 20
MAX_ATOM_PARAMETERS = 6
MAX_USES = 512

ONE = MAX_PARAMETERS
"""The slot of a constant 1, which follows the parameters."""


class Route(IntEnum):
    """Where a factor is evaluated."""

    LAGS = 0
    POINTS = 1
    PAIRS = 2
    RADIAL = 3
    """SE and Matérn ½ on a table's columns: a product of them costs little more than one."""


Kinds = tuple[tuple[type[Atom], ...], ...]
"""The classes of atom on each route. This, not the structure, is what a program compiles for."""


class Factors(NamedTuple):
    kind: Int[np.ndarray, "factors"]
    column: Int[np.ndarray, "factors"]
    slots: Int[np.ndarray, "factors atom_parameters"]
    """Where each parameter is in the vector. Factors that share a parameter share its slot."""
    size: Int[np.ndarray, ""]


class Products(NamedTuple):
    """Products of the factors of one route, each added into a group."""

    factors: Factors
    members: Int[np.ndarray, "products members"]
    length: Int[np.ndarray, "products"]
    group: Int[np.ndarray, "products"]
    size: Int[np.ndarray, ""]
    uses: Int[np.ndarray, "uses 3"]
    """Wherever a varied parameter stands: its slot, the product, and the position in that."""
    use_count: Int[np.ndarray, ""]


class Program(NamedTuple):
    profiles: Products
    """One product a term."""
    envelopes: Products
    """This and the rest have one product a group."""
    dense: Products
    radial: Products
    is_white: Bool[np.ndarray, "groups"]
    """Whether a group is noise under an envelope, whose matrix is diagonal."""


class TooComplexError(Exception):
    """The kernel does not fit the padded arrays."""


def route_kinds(atoms: Iterable[type[Atom]], blocks: Blocks) -> Kinds:
    """Send each class of atom down the cheapest route that the data allows."""
    routes: tuple[list[type[Atom]], ...] = tuple([] for _ in Route)
    for kind in sorted(set(atoms), key=lambda kind: kind.__qualname__):
        if kind in (WN, C) or (issubclass(kind, Stationary) and blocks.has_lags):
            routes[Route.LAGS].append(kind)
        elif kind in (SE, Matern12) and blocks.x.shape[-1] > 1:
            routes[Route.RADIAL].append(kind)
        else:
            routes[Route.POINTS if issubclass(kind, Separable) else Route.PAIRS].append(kind)
    return tuple(map(tuple, routes))


def encode(kernel: Kernel, kinds: Kinds, varied: Container[int] = range(ONE)) -> Program:
    """The program whose parameter vector is the kernel's pytree leaves. `varied` holds slots."""
    leaves, structure = jax.tree.flatten(kernel)
    if len(leaves) > MAX_PARAMETERS or term_count(kernel) > MAX_TERMS:
        raise TooComplexError
    route_of = {kind: (route, i) for route in Route for i, kind in enumerate(kinds[route])}
    factors: tuple[dict[tuple[int, ...], int], ...] = tuple({} for _ in Route)
    groups: dict[tuple[Any, ...], int] = {}
    profiles = []
    # With its slot numbers for values, expanding the kernel shows which parameters are shared.
    for term in terms(jax.tree.unflatten(structure, range(len(leaves)))):
        members: tuple[list[int], ...] = tuple([] for _ in Route)
        for atom in term:
            route, kind = route_of[type(atom)]
            slots = [slot if isinstance(slot, int) else ONE for slot in jax.tree.leaves(atom)]
            known = factors[route]
            members[route].append(known.setdefault((kind, atom.column, *slots), len(known)))
        is_white = any(type(atom) is WN for atom in term) and not any(members[Route.PAIRS :])
        key = *map(tuple, members[1:]), is_white
        profiles.append((members[Route.LAGS], groups.setdefault(key, len(groups))))
    envelopes, dense, radial = (
        _products(list(known), [(key[i], g) for key, g in groups.items()], MAX_GROUPS, varied)
        for i, known in enumerate(factors[1:])
    )
    whites = np.zeros(MAX_GROUPS, bool)
    whites[: len(groups)] = [key[-1] for key in groups]
    on_lags = _products(list(factors[Route.LAGS]), profiles, MAX_TERMS, varied)
    return Program(on_lags, envelopes, dense, radial, whites)


def _products(
    factors: list[tuple[int, ...]],
    products: Sequence[tuple[Sequence[int], int]],
    capacity: int,
    varied: Container[int],
) -> Products:
    table = _padded(factors, MAX_FACTORS, 2 + MAX_ATOM_PARAMETERS, ONE)
    members = _padded([members for members, _ in products], capacity, MAX_FACTORS_IN_TERM, 0)
    length, group = _padded([(len(m), group) for m, group in products], capacity, 2, 0).T
    described = Factors(table[:, 0], table[:, 1], table[:, 2:], np.array(len(factors), np.int32))
    uses = [
        (slot, row, position)
        for row, (own, _) in enumerate(products)
        for position, factor in enumerate(own)
        for slot in dict.fromkeys(factors[factor][2:])
        if slot in varied
    ]
    size, count = np.array(len(products), np.int32), np.array(len(uses), np.int32)
    return Products(described, members, length, group, size, _padded(uses, MAX_USES, 3, 0), count)


def _padded(rows: Sequence[Sequence[int]], height: int, width: int, fill: int) -> np.ndarray:
    if len(rows) > height or any(len(row) > width for row in rows):
        raise TooComplexError
    table = np.full((height, width), fill, np.int32)
    for target, row in zip(table, rows, strict=False):
        target[: len(row)] = row
    return table
