"""A blocked slice sampler for the GP-LVM's posterior (Eq. 3 of Sgouritsa et al. 2015).

Given the curves f, the latent inputs are independent, so all N of them move in one vector step.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxcure.errors import InputError
from jaxcure.gp.inference.basis import Weights
from jaxcure.gp.latent.curves import Curves, Moments
from jaxcure.gp.latent.moves import Proposal, fold, warp
from jaxcure.gp.latent.splines import Bounds, Splines
from jaxcure.kernels import Kernel, Role, parse
from jaxcure.mcmc import slice_independent, slice_joint
from jaxcure.numerics.linalg import solve_lower

_SLICE_SHARE = 0.3
"""Of a parameter's range, where a slice starts under a larger kernel, whose trials are dear."""


class Latent(NamedTuple):
    """A state of the chain."""

    x: Array
    theta: tuple[Any, ...]
    """The kernel's free parameters, and then the noise's standard deviation."""


def _flat(values: Any) -> float:
    return 0.0


@dataclass(frozen=True)
class GPLVM:
    """Each output is its own curve of x, plus noise of one size. Methods are pure."""

    curves: Curves
    noise: Bounds
    log_prior: Callable[[Mapping[str, Array]], Any] = _flat
    log_latent_prior: Callable[[Array], Any] = _flat
    sweeps: int = 5
    """In one step."""

    @classmethod
    def of(
        cls,
        kernel: Kernel | str,
        bounds: Mapping[Any, Bounds] | None = None,
        noise: Bounds = (0.05, 0.5),
        log_prior: Callable[[Mapping[str, Array]], Any] = _flat,
        log_latent_prior: Callable[[Array], Any] = _flat,
        size: int | None = None,
    ) -> Self:
        """The model under any kernel of the language. Frozen parameters stay as they are.

        Args:
            bounds: Of the free parameters, by `Role` or by a name such as "Per.period".
            noise: The bounds of its standard deviation.
            log_prior: Within those bounds, of a dict by `names`. By default it is uniform.
            log_latent_prior: Of each latent input on [0, 1], element by element.
            size: The number of basis functions.
        """
        kernel = parse(kernel) if isinstance(kernel, str) else kernel
        if not isinstance(kernel, Kernel):
            raise InputError(f"kernel must be a kernel or its text, not {type(kernel).__name__}")
        if not 0 < noise[0] < noise[1]:
            raise InputError(f"noise needs bounds with 0 < low < high, not {noise}")
        if size is not None and not 6 <= size <= 512:
            raise InputError(f"size must be from 6 to 512, not {size}")
        limits: Mapping[str | Role, Bounds] = bounds or {}
        curves = Splines.of(kernel, limits, size)
        return cls(curves, (float(noise[0]), float(noise[1])), log_prior, log_latent_prior)

    @property
    def names(self) -> tuple[str, ...]:
        """Of `Latent.theta`."""
        return *self.curves.names, "noise"

    @property
    def bounds(self) -> np.ndarray:
        return np.c_[self.curves.bounds, self.noise]

    def start(self, y: Any) -> Latent:
        """x from the ranks along y's widest direction, and θ in the middle of its bounds."""
        table = jnp.reshape(y, (len(y), -1))
        table -= table.mean(axis=0)
        direction = jnp.linalg.eigh(table.T @ table)[1][:, -1]
        along = table @ (direction * jnp.where(direction.sum() < 0, -1, 1))
        x = (jnp.argsort(jnp.argsort(along)) + 0.5) / len(table)
        return Latent(x, tuple(jnp.asarray(self.bounds.mean(axis=0))))

    def weights(self, factor: Array, noise: Array, data: Moments) -> Weights:
        """The Gaussian posterior of z given x, y and θ."""
        return Weights.of(factor.T @ data.gram @ factor, factor.T @ data.projection, noise)

    def log_likelihood(self, factor: Array, noise: Array, data: Moments) -> Array:
        """Eq. 1: log N(y; 0, K + σn² I), over the outputs."""
        return self.weights(factor, noise, data).log_evidence(data.energy, data.rows, noise)

    def log_posterior(self, state: Latent, y: Array) -> Array:
        """Eq. 3: log p(x, θ | y), up to a constant."""
        x, theta = jnp.asarray(state.x), jnp.stack(state.theta)
        inside = ((x >= 0) & (x <= 1)).all() & (
            (theta >= self.bounds[0]) & (theta <= self.bounds[1])
        ).all()
        data = self.curves.moments(x, y, jnp.ones_like(x))
        found = self.log_likelihood(self.curves.factor(theta[:-1]), theta[-1], data)
        return jnp.where(
            inside, found + self._log_prior(theta) + jnp.sum(self.log_latent_prior(x)), -jnp.inf
        )

    def step(self, key: Array, state: Latent, y: Array, mask: Array | None = None) -> Latent:
        """Update the kernel, move x, then sweep. y may have columns; `mask` is 0 for padding."""
        keys = jax.random.split(key, 2 + self.sweeps)
        mask = jnp.ones(len(y)) if mask is None else mask
        x, theta = jnp.asarray(state.x), jnp.stack(state.theta)
        data = self.curves.moments(x, y, mask)
        theta = self.update_kernel(keys[0], theta, data)
        x, theta, factor = self.rearrange(keys[1], x, theta, data, y, mask)

        def sweep(carried: tuple[Array, Array], key: Array) -> tuple[tuple[Array, Array], None]:
            (x, theta), (curve_key, noise_key, input_key) = carried, jax.random.split(key, 3)
            data = self.curves.moments(x, y, mask)
            coefficients = self.draw_curves(curve_key, factor, theta[-1], data)
            noise = self.update_noise(noise_key, theta, coefficients, data)
            x = self.update_inputs(input_key, x, coefficients, noise, y)
            return (x, theta.at[-1].set(noise)), None

        x, theta = jax.lax.scan(sweep, (x, theta), keys[2:])[0]
        return Latent(x, jax.tree.unflatten(jax.tree.structure(state.theta), list(theta)))

    def update_kernel(self, key: Array, theta: Array, data: Moments) -> Array:
        """Its parameters given x and σn, with f integrated out. Of many, a random two."""
        (lower, upper), count = self.curves.bounds, len(theta) - 1
        if not count:
            return theta
        if count > 2:
            key, choice, place = jax.random.split(key, 3)
            width = (jax.random.permutation(choice, count) < 2) * (upper - lower) * _SLICE_SHARE
            start = theta[:-1] - width * jax.random.uniform(place, (count,))
            lower, upper = jnp.maximum(lower, start), jnp.minimum(upper, start + width)

        def log_density(parameters: Array) -> Array:
            found = self.log_likelihood(self.curves.factor(parameters), theta[-1], data)
            return found + self._log_prior(theta.at[:-1].set(parameters))

        return theta.at[:-1].set(slice_joint(key, log_density, theta[:-1], lower, upper)[0])

    def rearrange(
        self, key: Array, x: Array, theta: Array, data: Moments, y: Array, mask: Array
    ) -> tuple[Array, Array, Array]:
        """Metropolis moves of all inputs at once: x, θ and the factor after a warp and a fold.

        f is integrated out, so that it follows. Otherwise x and f pin each other down.
        """
        (lower, upper), is_length = self.bounds, np.array([*self.curves.lengths, False])

        def score(x: Array, theta: Array, factor: Array, data: Moments) -> Array:
            priors = self._log_prior(theta) + jnp.sum(mask * self.log_latent_prior(x))
            return self.log_likelihood(factor, theta[-1], data) + priors

        def attempt(current: tuple, move: Proposal, threshold: Array, stretches: bool) -> tuple:
            _, theta, factor, level = current
            if stretches:
                theta = jnp.where(is_length, move.stretch * theta, theta)
                factor = self.curves.factor(theta.clip(lower, upper)[:-1])
            found = score(move.x, theta, factor, self.curves.moments(move.x, y, mask))
            gain = found - level + move.log_slopes @ mask + is_length.sum() * jnp.log(move.stretch)
            accepted = (jnp.log(threshold) < gain) & ((lower <= theta) & (theta <= upper)).all()
            return jax.tree.map(
                partial(jnp.where, accepted), (move.x, theta, factor, found), current
            )

        warp_key, fold_key, test_key = jax.random.split(key, 3)
        factor, thresholds = self.curves.factor(theta[:-1]), jax.random.uniform(test_key, (2,))
        current = x, theta, factor, score(x, theta, factor, data)
        current = attempt(current, warp(warp_key, x, data.rows), thresholds[0], stretches=False)
        return attempt(current, fold(fold_key, current[0]), thresholds[1], stretches=True)[:3]

    def draw_curves(self, key: Array, factor: Array, noise: Array, data: Moments) -> Array:
        """The coefficients of f given x and θ."""
        cholesky, centre = self.weights(factor, noise, data)
        normal = jax.random.normal(key, centre.shape, jnp.float32).astype(centre.dtype)
        return factor @ solve_lower(cholesky, centre + normal, transpose=True)

    def update_noise(self, key: Array, theta: Array, coefficients: Array, data: Moments) -> Array:
        """σn given f and x."""
        misfit = data.energy + jnp.vdot(
            coefficients, data.gram @ coefficients - 2 * data.projection
        )
        values = data.rows * (coefficients.size // len(coefficients))

        def log_density(noise: Array) -> Array:
            return (
                self._log_prior(theta.at[-1].set(noise))
                - values * jnp.log(noise)
                - misfit / (2 * noise**2)
            )

        return slice_independent(key, log_density, theta[-1], *self.noise, shrinks=20)[0]

    def update_inputs(
        self, key: Array, x: Array, coefficients: Array, noise: Array, y: Array
    ) -> Array:
        """Every xᵢ given f and σn."""

        def log_density(x: Array) -> Array:
            squares = (
                ((y - self.curves.curve(coefficients, x)) ** 2).reshape(len(x), -1).sum(axis=1)
            )
            return squares * (-0.5 / noise**2) + self.log_latent_prior(x)

        return slice_independent(key, log_density, x, 0.0, 1.0, shrinks=8)[0]

    def _log_prior(self, theta: Array) -> Any:
        return self.log_prior(dict(zip(self.names, theta, strict=True)))
