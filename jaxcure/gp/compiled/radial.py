"""A product of SE and Matérn ½ factors over a table's columns, with a single `exp`."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxcure.gp.compiled.encoding import MAX_GROUPS, Products
from jaxcure.kernels.atoms import Matern12
from jaxcure.kernels.base import Atom
from jaxcure.numerics.linalg import matmul


def radial_table(
    kinds: tuple[type[Atom], ...], products: Products, columns: int, values: Array
) -> Float[Array, "groups coefficients"]:
    """For each group: its log variance, each column's 1/ℓ² for SE, then its 1/ℓ for Matérn ½."""
    factors, members = products.factors, products.members
    is_member = jnp.arange(members.shape[1]) < products.length[:, None]
    is_rough = factors.kind[members] == (kinds.index(Matern12) if Matern12 in kinds else -1)
    scale, length = jnp.where(is_member, values[factors.slots[members, :2]].transpose(2, 0, 1), 1)
    where = jnp.arange(MAX_GROUPS)[:, None], factors.column[members] + columns * is_rough
    rate = is_member / jnp.where(is_rough, length, length**2)
    rates = jnp.zeros((MAX_GROUPS, 2 * columns)).at[where].add(rate)
    return jnp.column_stack([2 * jnp.log(scale).sum(axis=1), rates])


def radial_matrix(x: Float[Array, "n d"], coefficients: Array) -> Float[Array, "n n"]:
    """The product for one row of `radial_table`. The squared distances are one matrix product."""
    smooth, rough = jnp.split(coefficients[1:], 2)
    scaled, ones = x * smooth, jnp.ones(len(x))
    half = (coefficients[0] - jnp.sum(scaled * x, axis=1)) / 2
    left, right = jnp.column_stack([scaled, half, ones]), jnp.column_stack([x, ones, half])
    return jnp.exp(_less_distances(matmul(left, right.T), x, rough))


@jax.custom_vjp
def _less_distances(matrix: Array, x: Array, rates: Array) -> Array:
    return _over_columns(lambda c, gap, total: total - rates[c] * gap, x, rates, matrix)


def _pull_distances(saved: tuple[Array, Array], bar: Array) -> tuple[Array, None, Array]:
    def pull(column: Array, gap: Array, rates_bar: Array) -> Array:
        return rates_bar.at[column].set(-jnp.sum(matmul(bar * gap, jnp.ones(len(gap)))))

    return bar, None, _over_columns(pull, *saved, jnp.zeros_like(saved[1]))


_less_distances.defvjp(lambda *given: (_less_distances(*given), given[1:]), _pull_distances)


def _over_columns(step: Callable[..., Array], x: Array, rates: Array, start: Array) -> Array:
    """Fold `step` over the distances in only those columns that have a rate."""
    used = jnp.nonzero(rates, size=len(rates))[0]

    def visit(i: Any, carry: Array) -> Array:
        points = x[:, used[i]]
        return step(used[i], jnp.abs(points[:, None] - points), carry)

    return jax.lax.fori_loop(0, jnp.count_nonzero(rates), visit, start)
