"""The Hilbert-Schmidt independence criterion with Gaussian kernels (Gretton et al. 2008)."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.scipy.special import gammaincc

_LANDMARKS = 40


class Hsic(NamedTuple):
    """n times the biased estimate, its mean under independence, and a p-value from a gamma law."""

    statistic: Array
    null_mean: Array
    p_value: Array


def hsic(x: Array, y: Array, mask: Array | None = None) -> Hsic:
    """Test whether two vectors are independent. Rows where `mask` is 0 are padding."""
    mask = jnp.ones_like(x) if mask is None else mask
    n = mask.sum()
    (x_gram, x_spread), (y_gram, y_spread) = _centred_gram(x, mask), _centred_gram(y, mask)
    product = x_gram * y_gram
    statistic = product.sum() / n
    mean = x_spread * y_spread
    off_diagonal = ((product**2).sum() - (jnp.diag(product) ** 2).sum()) / (n * (n - 1))
    variance = 2 * n * (n - 4) * (n - 5) / ((n - 1) * (n - 2) * (n - 3)) * off_diagonal
    p_value = gammaincc(mean**2 / variance, statistic * mean / variance)
    return Hsic(statistic, mean, jnp.where(variance > 0, p_value, 1))


def _centred_gram(values: Array, mask: Array) -> tuple[Array, Array]:
    """HKH, and one minus the mean of K off its diagonal."""
    n = mask.sum()
    gram = jnp.exp(-(((values[:, None] - values) / _median_distance(values, mask)) ** 2))
    row_means = gram @ mask / n
    mean = row_means @ mask / n
    centred = (gram - row_means[:, None] - row_means + mean) * mask[:, None] * mask
    return centred, (1 - mean) * n / (n - 1)


def _median_distance(values: Array, mask: Array) -> Array:
    """Among evenly spaced quantiles, which spares sorting n² distances. Ties do not count."""
    places = (np.arange(_LANDMARKS) + 0.5) / _LANDMARKS * mask.sum()
    landmarks = jnp.sort(jnp.where(mask > 0, values, jnp.inf))[places.astype(int)]
    later, earlier = np.tril_indices(_LANDMARKS, -1)
    distances = landmarks[later] - landmarks[earlier]
    return jnp.nan_to_num(jnp.nanmedian(jnp.where(distances > 0, distances, jnp.nan)), nan=1.0)
