"""The negative log evidence of an encoded kernel, with its gradient and curvature."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax.lax import fori_loop
from jaxtyping import Array, Float

from jaxcure.gp.compiled.blocks import Blocks
from jaxcure.gp.compiled.encoding import Kinds, Products, Program, Route
from jaxcure.gp.compiled.products import Evaluator, multiply, product_slope, tabulate
from jaxcure.gp.compiled.radial import radial_exponent, radial_table
from jaxcure.gp.evidence import Sensitivity, sensitivity
from jaxcure.kernels.base import Atom, Separable
from jaxcure.numerics.linalg import cholesky, matmul

_SMALLEST_PIVOT = 1e-13
"""A conditional variance below this share of the prior variance is rounding error."""
_UNCHECKED: dict[str, Any] = {"mode": "promise_in_bounds", "wrap_negative_indices": False}


class Slope(NamedTuple):
    """A derivative of each block's covariance: the symmetric part of core(block) · left rightᵀ."""

    core: Callable[[Any], Float[Array, "n n"]]
    left: Float[Array, "blocks n"]
    right: Float[Array, "blocks n"]
    variance: Any = 0.0
    """Of a white group, whose core is this times the identity."""


class Fit(NamedTuple):
    value: Array
    """−log p(y). NaN where the covariance is numerically singular."""
    gradient: Float[Array, "p"]
    information: Float[Array, "p p"]
    """The average information (Gilmour et al. 1995), whose expectation is Fisher's."""


def nll(kinds: Kinds, program: Program, blocks: Blocks, values: Array) -> Fit:
    """Derivatives are in the parameters that the program was encoded to vary, and else zero."""
    covariance = _Covariance(kinds, program, blocks, values)
    count, rows = blocks.y.shape

    def over_blocks(step: Callable[[Any, Any], Any], start: Any) -> Any:
        return step(0, start) if count == 1 else fori_loop(0, blocks.used, step, start)

    def factorise(block: Any, found: Sensitivity) -> Sensitivity:
        matrix = covariance.matrix(block)
        factor = cholesky(matrix)
        own = sensitivity(factor, blocks.y[block], blocks.scored[block])
        trusted = jnp.all(factor.diagonal() ** 2 > _SMALLEST_PIVOT * matrix.diagonal())
        own = own._replace(value=jnp.where(trusted, own.value, jnp.nan))
        return jax.tree.map(lambda each, one: each.at[block].set(one), found, own)

    shapes = (), (rows, rows), (rows, rows), (rows,)
    found = over_blocks(factorise, Sensitivity(*(jnp.zeros((count, *own)) for own in shapes)))

    diagonal = jnp.diagonal(found.gradient, axis1=1, axis2=2)

    def add_use(products: Products, slope_of: Callable, number: Array, totals: tuple) -> tuple:
        use = products.uses[number]
        slot, group = use[0], products.group[use[1]]
        slope, is_white = slope_of(use, group), program.is_white[group]

        def add_block(block: Any, own: tuple[Array, Array]) -> tuple[Array, Array]:
            left, right, probe = (_row(each, block) for each in (*slope[1:3], found.probe))
            core = slope.core(block)
            shift = (left * matmul(core, right * probe) + right * matmul(core, left * probe)) / 2
            trace = left @ matmul(core * _row(found.gradient, block), right)
            return own[0] + trace, jax.lax.dynamic_update_index_in_dim(own[1], shift, block, 0)

        white = is_white * slope.variance * slope.left * slope.right
        start = jnp.sum(white * diagonal), white * found.probe
        trace, shift = fori_loop(0, blocks.used * ~is_white, add_block, start)
        return totals[0].at[slot].add(trace), totals[1].at[slot].add(shift)

    totals = jnp.zeros_like(values), jnp.zeros((len(values), count, rows))
    for own, products, slope_of in zip(kinds, program[:4], covariance.slopes, strict=True):
        if own:
            totals = fori_loop(0, products.use_count, partial(add_use, products, slope_of), totals)
    gradient, shifts = totals

    def add_information(block: Any, total: Array) -> Array:
        whitened = matmul(shifts[:, block], found.whitener[block].T)
        return total + matmul(whitened, whitened.T) / 2

    information = over_blocks(add_information, jnp.zeros((len(values),) * 2))
    return Fit(found.value.sum(), gradient, information)


def working_bytes(blocks: Blocks) -> int:
    """What one kernel's `nll` takes under `vmap`, which holds both sides of every choice."""
    count, rows = blocks.y.shape
    return 8 * ((6 * count + 12) * rows**2 + 300 * count * rows + 200 * len(blocks.lags))


class _Covariance:
    """A kernel's matrix on each block of rows, and its derivatives."""

    def __init__(self, kinds: Kinds, program: Program, blocks: Blocks, values: Array) -> None:
        self.kinds, self.program, self.blocks = kinds, program, blocks
        self.values = values = jnp.append(values, 1.0)
        on_lags = Evaluator(
            kinds[Route.LAGS], program.profiles.factors, values, partial(_on_lags, blocks.lags)
        )
        on_points = Evaluator(
            kinds[Route.POINTS], program.envelopes.factors, values, partial(_on_points, blocks.x)
        )
        self.profiles, self._of_profile = tabulate(program.profiles, on_lags, blocks.lags.shape)
        envelopes, self._of_envelope = tabulate(program.envelopes, on_points, blocks.y.shape)
        self.envelopes = envelopes * blocks.present
        whites = program.is_white * self.profiles[:, 0]
        self.noise = blocks.noise_variance + jnp.tensordot(whites, self.envelopes**2, 1)
        self._radial_table = partial(
            radial_table, kinds[Route.RADIAL], program.radial, blocks.x.shape[-1]
        )
        self.radial = self._radial_table(values)
        self.slopes = self._by_profile, self._by_envelope, self._by_dense, self._by_radial
        """For each route, from a use of a parameter and its group to its `Slope`."""

    def matrix(self, block: Any) -> Array:
        is_white = self.program.is_white
        coloured = jnp.argsort(is_white, stable=True)

        def add_group(i: Array, total: Array) -> Array:
            envelope = _row(self.envelopes[coloured[i]], block)
            return total + self._core(block, coloured[i]) * jnp.outer(envelope, envelope)

        count = self.program.envelopes.size - is_white.sum(dtype=jnp.int32)
        return fori_loop(0, count, add_group, jnp.diag(_row(self.noise, block)))

    def _by_profile(self, use: Array, group: Array) -> Slope:
        profile, envelope = self._of_profile(use), self.envelopes[group]
        return Slope(
            partial(self._core, group=group, profile=profile), envelope, envelope, profile[0]
        )

    def _by_envelope(self, use: Array, group: Array) -> Slope:
        ends = 2 * self._of_envelope(use) * self.blocks.present, self.envelopes[group]
        return Slope(partial(self._core, group=group), *ends, self.profiles[group, 0])

    def _by_dense(self, use: Array, group: Array) -> Slope:
        def core(block: Any) -> Array:
            on_pairs = self._on_pairs(block)
            dense = product_slope(self.program.dense, use, on_pairs, on_pairs)
            return self._sparse(block, group) * dense

        return Slope(core, self.envelopes[group], self.envelopes[group])

    def _by_radial(self, use: Array, group: Array) -> Slope:
        direction = jnp.zeros_like(self.values).at[use[0]].set(1)
        rates = jax.jvp(self._radial_table, (self.values,), (direction,))[1][group]

        def core(block: Any) -> Array:
            return self._core(block, group) * radial_exponent(self.blocks.x[block], rates)

        return Slope(core, self.envelopes[group], self.envelopes[group])

    def _core(self, block: Any, group: Array, profile: Any = None) -> Array:
        """A group's matrix without its envelope, and perhaps with another profile."""
        matrix = self._sparse(block, group, profile)
        if not self.kinds[Route.PAIRS]:
            return matrix
        return multiply(self.program.dense, group, self._on_pairs(block), matrix)

    def _sparse(self, block: Any, group: Array, profile: Any = None) -> Array:
        """The same, without its dense factors."""
        blocks = self.blocks
        profile = _row(self.profiles, group) if profile is None else profile
        if blocks.has_lags:
            matrix = profile.at[_row(blocks.lag_index, block)].get(**_UNCHECKED)
        else:
            matrix = jnp.where(jnp.eye(blocks.y.shape[1], dtype=bool), profile[0], profile[1])
        if self.kinds[Route.RADIAL]:
            matrix *= jnp.exp(radial_exponent(blocks.x[block], self.radial[group]))
        return matrix

    def _on_pairs(self, block: Any) -> Evaluator:
        evaluate = partial(_on_pairs, _row(self.blocks.x, block))
        return Evaluator(self.kinds[Route.PAIRS], self.program.dense.factors, self.values, evaluate)


def _row(table: Any, row: Any) -> Array:
    """Unchecked, and kept out of the loop that reads it, which XLA could then not vectorise."""
    picked = jax.lax.dynamic_index_in_dim(table, row, keepdims=False, allow_negative_indices=False)
    return jax.lax.optimization_barrier(picked)


def _on_lags(lags: Any, atom: Atom, column: Array) -> Array:
    return atom.between(lags[:, None], jnp.zeros((1, 1)), jnp.arange(len(lags)) == 0)


def _on_points(x: Any, atom: Separable, column: Array) -> Array:
    return atom.scale * atom.envelope(x[..., column])


def _on_pairs(x: Array, atom: Atom, column: Array) -> Array:
    points = _row(x.T, column)[:, None]
    return atom.between(points[:, None], points[None], jnp.eye(len(x), dtype=bool))
