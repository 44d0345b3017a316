"""Squared-exponential GP regression in a sine basis (Solin and Särkkä 2020), linear in the rows."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxcure.gp.inference.basis import Weights
from jaxcure.numerics.optimise import minimise

# The data span [-1, 1] inside a basis that spans [-_REACH, _REACH].
_REACH = 2.0
_FREQUENCIES = np.pi * np.arange(1, 63) / (2 * _REACH)
_LOWER, _UPPER = np.log([0.05, 0.01, 0.001]), np.log([1.5, 30.0, 1.5])
_STARTS = np.log([[length, 1, noise] for length in (0.08, 0.25, 0.8) for noise in (0.1, 0.6)])


class Regression(NamedTuple):
    """The prior is f = features.T @ standard normal. The features are orthogonal over the sample,
    with squared norms `strengths`, so the posterior of their weights is diagonal."""

    features: Array
    strengths: Array
    noise: Array

    def weights(self, y: Array) -> Array:
        return self.features @ y / (self.strengths + self.noise**2)

    def residuals(self, y: Array) -> Array:
        return y - self.weights(y) @ self.features


def fit_regression(x: Array, y: Array, mask: Array) -> Regression:
    """Maximise the evidence in lengthscale, scale and noise. A line covers the longest scales."""
    unit = 2 * (x - x.min()) / jnp.maximum(jnp.ptp(x), 1e-12) - 1
    sines = jnp.sin(_FREQUENCIES[:, None] * (unit + _REACH)) / np.sqrt(_REACH)
    basis = jnp.vstack([jnp.ones_like(x), unit, sines]) * mask
    gram, projection = basis @ basis.T, basis @ y

    def amplitudes(lengthscale: Array, scale: Array) -> Array:
        spectrum = (2 * np.pi * lengthscale**2) ** 0.25 * jnp.exp(
            -((_FREQUENCIES * lengthscale) ** 2) / 4
        )
        return scale * jnp.concatenate([jnp.full(2, 0.3), spectrum])

    def nll(log_theta: Array) -> Array:
        lengthscale, scale, noise = jnp.exp(log_theta)
        gain = amplitudes(lengthscale, scale)
        weights = Weights.of(gain[:, None] * gram * gain, gain * projection, noise)
        return -weights.log_evidence(y @ y, mask.sum(), noise)

    start = jnp.asarray(_STARTS)[jax.lax.map(nll, _STARTS).argmin()]
    lengthscale, scale, noise = jnp.exp(minimise(nll, start, 40, _LOWER, _UPPER, 0.01).position)
    features = amplitudes(lengthscale, scale)[:, None] * basis
    strengths, rotation = jnp.linalg.eigh(features @ features.T)
    return Regression(rotation.T @ features, strengths.clip(0), noise)
