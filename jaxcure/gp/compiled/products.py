"""Evaluating and multiplying encoded factors, with hand-made pullbacks.

Loops run only over the factors and terms that a kernel has. JAX cannot reverse a loop of unknown
length, so each step supplies its own pullback; the atoms' gradients are automatic.
"""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax.lax import fori_loop
from jaxtyping import Array

from jaxcure.gp.compiled.encoding import MAX_FACTORS, MAX_GROUPS, Factors, Products
from jaxcure.kernels.base import Atom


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
        return self._switch(self.branches, factor)

    def pull(self, factor: Array, cotangent: Array, gradient: Array) -> Array:
        """Add what `cotangent` on this factor contributes to the gradient of the parameters."""
        pullbacks = [
            jax.grad(lambda own, column, branch=branch: jnp.sum(branch(own, column) * cotangent))
            for branch in self.branches
        ]
        return gradient.at[self.factors.slots[factor]].add(self._switch(pullbacks, factor))

    def _switch(self, branches: list[Any], factor: Array) -> Array:
        own = self.values[self.factors.slots[factor]]
        return jax.lax.switch(self.factors.kind[factor], branches, own, self.factors.column[factor])


def multiply(
    products: Products, row: Array, lookup: Callable[[Array], Array], start: Array, skip: Any = None
) -> Array:
    """`start` times the members of one product, leaving out the one at position `skip`."""
    length = products.length[row] - (skip is not None)

    def times(i: Array, total: Array) -> Array:
        return total * lookup(products.members[row, i if skip is None else i + (i >= skip)])

    return fori_loop(0, length, times, start)


def tabulate(
    products: Products, evaluator: Evaluator, shape: tuple[int, ...]
) -> tuple[Array, Callable[[Array, Array], Array]]:
    """Each group's sum of products, and the pullback from those sums to the parameters."""
    empty = jnp.zeros((MAX_FACTORS, *shape))
    table = fori_loop(
        0, products.factors.size, lambda f, table: table.at[f].set(evaluator(f)), empty
    )

    def add_product(row: Array, sums: Array) -> Array:
        product = multiply(products, row, table.__getitem__, jnp.ones(shape))
        return add_row(sums, products.group[row], product)

    def pullback(sums_bar: Array, gradient: Array) -> Array:
        def pull_product(row: Array, table_bar: Array) -> Array:
            def pull_member(i: Array, table_bar: Array) -> Array:
                others = multiply(
                    products, row, table.__getitem__, sums_bar[products.group[row]], i
                )
                return add_row(table_bar, products.members[row, i], others)

            return fori_loop(0, products.length[row], pull_member, table_bar)

        table_bar = fori_loop(0, products.size, pull_product, empty)
        return fori_loop(
            0,
            products.factors.size,
            lambda f, total: evaluator.pull(f, table_bar[f], total),
            gradient,
        )

    return fori_loop(0, products.size, add_product, jnp.zeros((MAX_GROUPS, *shape))), pullback


def add_row(table: Array, row: Array, values: Array) -> Array:
    return jax.lax.dynamic_update_index_in_dim(table, table[row] + values, row, 0)
