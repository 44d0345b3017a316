"""The negative log evidence of an encoded kernel, and its gradient."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax.lax import fori_loop
from jaxtyping import Array, Float

from jaxcure.gp.compiled.blocks import Blocks
from jaxcure.gp.compiled.encoding import Kinds, Program, Route
from jaxcure.gp.compiled.products import Evaluator, add_row, multiply, tabulate
from jaxcure.gp.compiled.radial import radial_matrix, radial_table
from jaxcure.gp.evidence import nll_and_gradient
from jaxcure.kernels.base import Atom, Separable
from jaxcure.numerics.linalg import cholesky, matmul

_SMALLEST_PIVOT = 1e-13
"""A conditional variance below this share of the prior variance is rounding error."""
_UNCHECKED: dict[str, Any] = {"mode": "promise_in_bounds", "wrap_negative_indices": False}


class _Tables(NamedTuple):
    """What each group's matrix is built from; or, alike in shape, the gradient in it."""

    profiles: Float[Array, "groups lags"]
    envelopes: Float[Array, "groups blocks rows"]
    radial: Float[Array, "groups coefficients"]
    values: Float[Array, "parameters"]


def nll(kinds: Kinds, program: Program, blocks: Blocks, values: Array) -> tuple[Array, Array]:
    """−log p(y) and its gradient in `values`. NaN where the covariance is numerically singular."""
    values = jnp.append(values, 1.0)
    on_lags = Evaluator(
        kinds[Route.LAGS], program.profiles.factors, values, partial(_on_lags, blocks.lags)
    )
    on_points = Evaluator(
        kinds[Route.POINTS], program.envelopes.factors, values, partial(_on_points, blocks.x)
    )
    profiles, pull_profiles = tabulate(program.profiles, on_lags, blocks.lags.shape)
    envelopes, pull_envelopes = tabulate(program.envelopes, on_points, blocks.y.shape)
    radial, pull_radial = jax.vjp(
        partial(radial_table, kinds[Route.RADIAL], program.radial, blocks.x.shape[-1]), values
    )
    tables = _Tables(profiles, envelopes, radial, values)

    def add_block(number: Any, totals: tuple[Array, _Tables]) -> tuple[Array, _Tables]:
        value, bars = _Block(kinds, program, blocks, number, tables).nll(totals[1])
        return totals[0] + value, bars

    zeros = jax.tree.map(jnp.zeros_like, (values[0], tables))
    is_whole = len(blocks.y) == 1
    value, bars = add_block(0, zeros) if is_whole else fori_loop(0, blocks.used, add_block, zeros)
    gradient = bars.values + (pull_radial(bars.radial)[0] if kinds[Route.RADIAL] else 0)
    return value, pull_envelopes(bars.envelopes, pull_profiles(bars.profiles, gradient))[:-1]


class _Block:
    """The covariance of one block of rows, and the way back from it to the tables."""

    def __init__(
        self, kinds: Kinds, program: Program, blocks: Blocks, number: Any, tables: _Tables
    ) -> None:
        self.kinds, self.program, self.blocks = kinds, program, blocks
        self.number, self.tables, self.x = number, tables, blocks.x[number]
        self.on_pairs = Evaluator(
            kinds[Route.PAIRS], program.dense.factors, tables.values, partial(_on_pairs, self.x)
        )

    def nll(self, bars: _Tables) -> tuple[Array, _Tables]:
        groups, blocks, number = self.program.envelopes.size, self.blocks, self.number
        matrix = fori_loop(0, groups, self._add_group, jnp.diag(blocks.noise_variance[number]))
        factor = cholesky(matrix)
        value, matrix_bar = nll_and_gradient(factor, blocks.y[number], blocks.scored[number])
        trusted = jnp.all(jnp.diag(factor) ** 2 > _SMALLEST_PIVOT * jnp.diag(matrix))
        bars = fori_loop(0, groups, partial(self._pull_group, matrix_bar), bars)
        return jnp.where(trusted, value, jnp.nan), bars

    def _add_group(self, group: Array, matrix: Array) -> Array:
        envelope = self._envelope(group)
        product = self._spread(self.tables.profiles[group]) * self._radial(
            self.tables.radial[group]
        )
        return matrix + self._times_dense(group, product * jnp.outer(envelope, envelope))

    def _pull_group(self, matrix_bar: Array, group: Array, bars: _Tables) -> _Tables:
        profile, pull_profile = jax.vjp(self._spread, self.tables.profiles[group])
        radial, pull_radial = jax.vjp(self._radial, self.tables.radial[group])
        envelope, dense = self._envelope(group), self.program.dense
        outer, weighted = jnp.outer(envelope, envelope), self._times_dense(group, matrix_bar)

        def pull_dense(i: Array, gradient: Array) -> Array:
            others = self._times_dense(group, matrix_bar * profile * radial * outer, skip=i)
            return self.on_pairs.pull(dense.members[group, i], others, gradient)

        envelope_bar = 2 * matmul(weighted * profile * radial, envelope)
        return _Tables(
            add_row(bars.profiles, group, *pull_profile(weighted * outer * radial)),
            bars.envelopes.at[group, self.number].set(
                envelope_bar * self.blocks.present[self.number]
            ),
            add_row(bars.radial, group, *pull_radial(weighted * outer * profile)),
            fori_loop(0, dense.length[group], pull_dense, bars.values)
            if self.on_pairs.branches
            else bars.values,
        )

    def _envelope(self, group: Array) -> Array:
        return self.tables.envelopes[group, self.number] * self.blocks.present[self.number]

    def _spread(self, profile: Array) -> Array:
        if not self.blocks.has_lags:
            return jnp.where(jnp.eye(len(self.x), dtype=bool), profile[0], profile[1])
        return profile.at[self.blocks.lag_index[self.number]].get(**_UNCHECKED)

    def _radial(self, coefficients: Array) -> Array:
        if not self.kinds[Route.RADIAL]:
            return jnp.ones((len(self.x), len(self.x)))
        return radial_matrix(self.x, coefficients)

    def _times_dense(self, group: Array, matrix: Array, skip: Any = None) -> Array:
        if not self.on_pairs.branches:
            return matrix
        return multiply(self.program.dense, group, self.on_pairs, matrix, skip)


def _on_lags(lags: Any, atom: Atom, column: Array) -> Array:
    return atom.between(lags[:, None], jnp.zeros((1, 1)), jnp.arange(len(lags)) == 0)


def _on_points(x: Any, atom: Separable, column: Array) -> Array:
    return atom.scale * atom.envelope(x[..., column])


def _on_pairs(x: Array, atom: Atom, column: Array) -> Array:
    points = x[:, column, None]
    return atom.between(points[:, None], points[None], jnp.eye(len(x), dtype=bool))
