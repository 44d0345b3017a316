"""Evaluating and multiplying encoded factors. Loops run only over those that a kernel has."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax.lax import fori_loop
from jaxtyping import Array

from jaxcure.gp.compiled.encoding import MAX_FACTORS, MAX_GROUPS, Factors, Products
from jaxcure.kernels.base import Atom

Lookup = Callable[[Array], Array]


class Evaluator:
    """Evaluates the factors of one route, given how to evaluate an atom on a column."""

    def __init__(
        self,
        kinds: tuple[type[Atom], ...],
        factors: Factors,
        values: Array,
        evaluate: Callable[[Any, Array], Array],
    ) -> None:
        self.factors, self.values = factors, values
        self.branches = [
            lambda own, column, kind=kind: evaluate(kind.from_vector(own), column) for kind in kinds
        ]

    def __call__(self, factor: Array) -> Array:
        return self._at(factor, self.values[self.factors.slots[factor]])

    def slope(self, factor: Array, slot: Array) -> Array:
        """The factor's derivative in the parameter at `slot`."""
        slots = self.factors.slots[factor]
        own = self.values[slots]
        direction = (slots == slot).astype(own.dtype)
        return jax.jvp(lambda own: self._at(factor, own), (own,), (direction,))[1]

    def _at(self, factor: Array, own: Array) -> Array:
        kind, column = self.factors.kind[factor], self.factors.column[factor]
        return jax.lax.switch(kind, self.branches, own, column)


def multiply(
    products: Products, row: Array, lookup: Lookup, start: Array, skip: Any = None
) -> Array:
    """`start` times the members of one product, leaving out the one at position `skip`."""
    length = products.length[row] - (skip is not None)

    def times(i: Array, total: Array) -> Array:
        return total * lookup(products.members[row, i if skip is None else i + (i >= skip)])

    return fori_loop(0, length, times, start)


def product_slope(products: Products, use: Array, evaluator: Evaluator, lookup: Lookup) -> Array:
    """The derivative of a product, through one use of a parameter in it."""
    slot, row, position = use
    slope = evaluator.slope(products.members[row, position], slot)
    return multiply(products, row, lookup, slope, skip=position)


def tabulate(
    products: Products, evaluator: Evaluator, shape: tuple[int, ...]
) -> tuple[Array, Callable[[Array], Array]]:
    """Each group's sum of products, and a function from a use to its group's derivative."""
    table = fori_loop(
        0,
        products.factors.size,
        lambda factor, table: table.at[factor].set(evaluator(factor)),
        jnp.zeros((MAX_FACTORS, *shape)),
    )

    def add_product(row: Array, sums: Array) -> Array:
        product = multiply(products, row, table.__getitem__, jnp.ones(shape))
        group = products.group[row]
        return jax.lax.dynamic_update_index_in_dim(sums, sums[group] + product, group, 0)

    sums = fori_loop(0, products.size, add_product, jnp.zeros((MAX_GROUPS, *shape)))
    return sums, lambda use: product_slope(products, use, evaluator, table.__getitem__)
