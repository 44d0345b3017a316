"""The base kernels. The first five follow Lloyd et al., AAAI 2014."""

import math
from collections.abc import Iterable
from typing import ClassVar

import jax.numpy as jnp
from jax.lax import bessel_i0e
from jaxtyping import Array

from jaxcure.kernels.base import Atom, Kernel, Product, Separable, Stationary
from jaxcure.kernels.parameters import Role, parameter


class WN(Atom):
    """White noise, by row: observations at the same x get independent noise."""

    noun: ClassVar[str] = "uncorrelated noise"

    def formula(self, a: Array, b: Array, same: Array) -> Array:
        return jnp.asarray(same, a.dtype)


class C(Stationary):
    """A constant function."""

    noun: ClassVar[str] = "constant"

    def correlation(self, distance: Array) -> Array:
        return jnp.ones_like(distance)


class Lin(Separable):
    """A straight line through zero at `location`."""

    location: float = parameter(Role.LOCATION, 0.0)
    x_degree: ClassVar[float] = 1
    noun: ClassVar[str] = "linear function"

    def envelope(self, x: Array) -> Array:
        return x - self.location


class Local(Stationary):
    """An atom whose correlation fades over a `lengthscale`."""

    lengthscale: float = parameter(Role.LENGTH)

    @classmethod
    def per_column(cls, lengthscales: Iterable[float], scale: float = 1.0) -> Kernel:
        """A product over the input's columns, with a lengthscale for each and one free scale."""
        first, *others = (cls(lengthscale=own, column=i) for i, own in enumerate(lengthscales))
        return Product.of([first.replace(scale=scale), *(each.freeze("scale") for each in others)])


class SE(Local):
    """Squared exponential: a smooth function."""

    noun: ClassVar[str] = "smooth function"

    def correlation(self, distance: Array) -> Array:
        return jnp.exp(-0.5 * (distance / self.lengthscale) ** 2)


class Cyclic(Stationary):
    """An atom that repeats after a `period`."""

    period: float = parameter(Role.PERIOD)


class Per(Cyclic):
    """A periodic function of mean zero: [exp(a cos θ) − I₀(a)] / [exp(a) − I₀(a)], a = 1/ℓ².

    `lengthscale` has no units. As it grows, the kernel tends to `Cos`.
    """

    lengthscale: float = parameter(Role.SHAPE)
    noun: ClassVar[str] = "periodic function"

    def correlation(self, distance: Array) -> Array:
        a = jnp.asarray(self.lengthscale**-2)
        versine = 2 * jnp.sin(math.pi * distance / self.period) ** 2
        return 1 + jnp.expm1(-a * versine) / _one_minus_i0e(a)


def _one_minus_i0e(a: Array) -> Array:
    """1 − exp(−a)·I₀(a), by the series of I₀ where the subtraction would cancel."""
    q = jnp.minimum(a, 0.1) ** 2 / 4
    i0_minus_one = q * (1 + q / 4 * (1 + q / 9 * (1 + q / 16)))
    return jnp.where(a < 0.1, -jnp.expm1(-a) - jnp.exp(-a) * i0_minus_one, 1 - bessel_i0e(a))


class Cos(Cyclic):
    """A sinusoid."""

    noun: ClassVar[str] = "sinusoid"

    def correlation(self, distance: Array) -> Array:
        return jnp.cos(2 * math.pi * distance / self.period)


class PowExp(Local):
    """Exponentiated distance, exp(−(|d|/ℓ)^exponent): rough at 1, smooth at 2."""

    exponent: float = parameter(Role.EXPONENT, 1.5)
    noun: ClassVar[str] = "rough function"

    def correlation(self, distance: Array) -> Array:
        apart = distance > 0  # the power has no gradient at zero
        ratio = jnp.where(apart, distance, 1) / self.lengthscale
        return jnp.where(apart, jnp.exp(-(ratio**self.exponent)), 1)


class Matern12(Local):
    """Matérn ½, the Ornstein-Uhlenbeck process: rough, and drawn back to its mean."""

    noun: ClassVar[str] = "rough function"

    def correlation(self, distance: Array) -> Array:
        return jnp.exp(-distance / self.lengthscale)


class Matern32(Local):
    """Matérn 3/2: once differentiable."""

    noun: ClassVar[str] = "fairly smooth function"

    def correlation(self, distance: Array) -> Array:
        r = math.sqrt(3) * distance / self.lengthscale
        return (1 + r) * jnp.exp(-r)


class Matern52(Local):
    """Matérn 5/2: twice differentiable."""

    noun: ClassVar[str] = "smooth function"

    def correlation(self, distance: Array) -> Array:
        r = math.sqrt(5) * distance / self.lengthscale
        return (1 + r + r**2 / 3) * jnp.exp(-r)


class RW(Atom):
    """A random walk (Brownian motion) that runs both ways from zero at `origin`."""

    origin: float = parameter(Role.LOCATION, 0.0)
    x_degree: ClassVar[float] = 0.5
    noun: ClassVar[str] = "random walk"

    def formula(self, a: Array, b: Array, same: Array) -> Array:
        return (jnp.abs(a - self.origin) + jnp.abs(b - self.origin) - jnp.abs(a - b)) / 2


class IOU(Atom):
    """An integrated Ornstein-Uhlenbeck process: a slope that wanders, and fades over `lengthscale`.

    It is the damped trend of exponential smoothing, and runs both ways from zero at `origin`.
    """

    lengthscale: float = parameter(Role.LENGTH)
    origin: float = parameter(Role.LOCATION, 0.0)
    x_degree: ClassVar[float] = 1
    noun: ClassVar[str] = "trend with a wandering slope"

    def formula(self, a: Array, b: Array, same: Array) -> Array:
        def semivariance(distance: Array) -> Array:
            r = jnp.abs(distance) / self.lengthscale
            return self.lengthscale**2 * (jnp.expm1(-r) + r)

        return semivariance(a - self.origin) + semivariance(b - self.origin) - semivariance(a - b)


class Cat(Stationary):
    """An independent level for each value of a column of category codes."""

    noun: ClassVar[str] = "level for each category"

    def correlation(self, distance: Array) -> Array:
        return (distance == 0).astype(distance.dtype)
