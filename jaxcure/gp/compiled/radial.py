"""A product of SE and Matérn ½ factors over a table's columns, with a single `exp`."""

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


def radial_exponent(x: Float[Array, "n d"], coefficients: Array) -> Float[Array, "n n"]:
    """The log of the product for one row of `radial_table`, in which it is linear."""
    smooth, rough = jnp.split(coefficients[1:], 2)
    scaled, ones = x * smooth, jnp.ones(len(x))
    half = (coefficients[0] - jnp.sum(scaled * x, axis=1)) / 2
    left, right = jnp.column_stack([scaled, half, ones]), jnp.column_stack([x, ones, half])
    used = jnp.nonzero(rough, size=len(rough))[0]

    def less_distance(i: Array, total: Array) -> Array:
        points = x[:, used[i]]
        return total - rough[used[i]] * jnp.abs(points[:, None] - points)

    return jax.lax.fori_loop(0, jnp.count_nonzero(rough), less_distance, matmul(left, right.T))
