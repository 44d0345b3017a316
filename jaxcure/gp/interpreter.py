"""The negative log evidence of an encoded kernel, and its gradient.

Loops run only over the factors and terms that a kernel has. JAX cannot reverse a loop of
unknown length, so each stage returns its own pullback; the atoms' gradients are automatic.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax.lax import fori_loop
from jaxtyping import Array

from jaxcure.gp.blocks import Blocks
from jaxcure.gp.encoding import MAX_FACTORS, MAX_GROUPS, Factors, Kinds, Products, Program, Route
from jaxcure.gp.evidence import surprise_and_gradient
from jaxcure.kernels.base import Atom, Separable
from jaxcure.numerics.linalg import cholesky, matmul

_SMALLEST_PIVOT = 1e-13
"""A conditional variance below this share of the prior variance is rounding error."""


class _Evaluator:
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


def _multiply(
    products: Products, row: Array, lookup: Callable[[Array], Array], start: Array, skip: Any = None
) -> Array:
    """`start` times the members of one product, leaving out the one at position `skip`."""
    length = products.length[row] - (skip is not None)

    def times(i: Array, total: Array) -> Array:
        return total * lookup(products.members[row, i if skip is None else i + (i >= skip)])

    return fori_loop(0, length, times, start)


def _tabulate(
    products: Products, evaluator: _Evaluator, shape: tuple[int, ...]
) -> tuple[Array, Callable[[Array, Array], Array]]:
    """Each group's sum of products, and the pullback from those sums to the parameters."""
    empty = jnp.zeros((MAX_FACTORS, *shape))
    table = fori_loop(
        0, products.factors.size, lambda f, table: table.at[f].set(evaluator(f)), empty
    )

    def add_product(row: Array, sums: Array) -> Array:
        product = _multiply(products, row, table.__getitem__, jnp.ones(shape))
        return _add_row(sums, products.group[row], product)

    def pullback(sums_bar: Array, gradient: Array) -> Array:
        def pull_product(row: Array, table_bar: Array) -> Array:
            def pull_member(i: Array, table_bar: Array) -> Array:
                others = _multiply(
                    products, row, table.__getitem__, sums_bar[products.group[row]], i
                )
                return _add_row(table_bar, products.members[row, i], others)

            return fori_loop(0, products.length[row], pull_member, table_bar)

        table_bar = fori_loop(0, products.size, pull_product, empty)
        return fori_loop(
            0,
            products.factors.size,
            lambda f, total: evaluator.pull(f, table_bar[f], total),
            gradient,
        )

    return fori_loop(0, products.size, add_product, jnp.zeros((MAX_GROUPS, *shape))), pullback


def _add_row(table: Array, row: Array, values: Array) -> Array:
    return jax.lax.dynamic_update_index_in_dim(table, table[row] + values, row, 0)


def _on_lags(lags: Array, atom: Atom, column: Array) -> Array:
    return atom.between(lags[:, None], jnp.zeros((1, 1)), jnp.arange(len(lags)) == 0)


def _on_points(x: Array, atom: Separable, column: Array) -> Array:
    return atom.scale * atom.envelope(x[..., column])


def _on_pairs(x: Array, atom: Atom, column: Array) -> Array:
    points = x[:, column, None]
    return atom.between(points[:, None], points[None], jnp.eye(len(x), dtype=bool))


def surprise(kinds: Kinds, program: Program, blocks: Blocks, values: Array) -> tuple[Array, Array]:
    """−log p(y) and its gradient in `values`. NaN where the covariance is numerically singular."""
    values = jnp.append(values, 1.0)
    on_lags = _Evaluator(
        kinds[Route.LAGS], program.profiles.factors, values, partial(_on_lags, blocks.lags)
    )
    on_points = _Evaluator(
        kinds[Route.POINTS], program.envelopes.factors, values, partial(_on_points, blocks.x)
    )
    profiles, pull_profiles = _tabulate(program.profiles, on_lags, blocks.lags.shape)
    envelopes, pull_envelopes = _tabulate(program.envelopes, on_points, blocks.y.shape)
    groups = program.envelopes.size

    def add_block(b: Any, totals: tuple[Array, ...]) -> tuple[Array, ...]:
        index = blocks.lag_index[b]
        on_pairs = _Evaluator(
            kinds[Route.PAIRS], program.dense.factors, values, partial(_on_pairs, blocks.x[b])
        )

        def times_dense(group: Array, matrix: Array, skip: Any = None) -> Array:
            if not on_pairs.branches:
                return matrix
            return _multiply(program.dense, group, on_pairs, matrix, skip)

        def parts(group: Array) -> tuple[Array, Array]:
            profile = (
                profiles[group].at[index].get(mode="promise_in_bounds", wrap_negative_indices=False)
            )
            return profile, envelopes[group, b] * blocks.present[b]

        def add_group(group: Array, matrix: Array) -> Array:
            profile, envelope = parts(group)
            return matrix + times_dense(group, profile * jnp.outer(envelope, envelope))

        matrix = fori_loop(0, groups, add_group, jnp.diag(blocks.noise_variance[b]))
        factor = cholesky(matrix)
        value, matrix_bar = surprise_and_gradient(factor, blocks.y[b], blocks.scored[b])
        trusted = jnp.all(jnp.diag(factor) ** 2 > _SMALLEST_PIVOT * jnp.diag(matrix))

        def pull_group(group: Array, bars: tuple[Array, ...]) -> tuple[Array, ...]:
            profiles_bar, envelopes_bar, gradient = bars
            profile, envelope = parts(group)
            outer = jnp.outer(envelope, envelope)
            weighted = times_dense(group, matrix_bar)
            profile_bar = (
                jnp.zeros_like(blocks.lags)
                .at[index]
                .add(weighted * outer, mode="promise_in_bounds", wrap_negative_indices=False)
            )
            envelope_bar = 2 * matmul(weighted * profile, envelope) * blocks.present[b]

            def pull_dense(i: Array, gradient: Array) -> Array:
                others = times_dense(group, matrix_bar * profile * outer, i)
                return on_pairs.pull(program.dense.members[group, i], others, gradient)

            if on_pairs.branches:
                gradient = fori_loop(0, program.dense.length[group], pull_dense, gradient)
            envelopes_bar = envelopes_bar.at[group, b].set(envelope_bar)
            return _add_row(profiles_bar, group, profile_bar), envelopes_bar, gradient

        bars = fori_loop(0, groups, pull_group, totals[1:])
        return totals[0] + jnp.where(trusted, value, jnp.nan), *bars

    zeros = tuple(map(jnp.zeros_like, (values[0], profiles, envelopes, values)))
    totals = (
        add_block(0, zeros) if len(blocks.y) == 1 else fori_loop(0, blocks.count, add_block, zeros)
    )
    value, profiles_bar, envelopes_bar, gradient = totals
    return value, pull_envelopes(envelopes_bar, pull_profiles(profiles_bar, gradient))[:-1]
