"""A kernel as a NumPyro distribution, for use inside your own model."""

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import ArrayLike
from numpyro.distributions import MultivariateNormal

from jaxcure.errors import InputError
from jaxcure.gp.evidence import covariance
from jaxcure.kernels.base import Kernel, Points, as_rows
from jaxcure.numerics.linalg import cholesky

_ADVICE = "call numpyro.enable_x64() first"


def distribution(
    kernel: Kernel, x: Points, mean: ArrayLike = 0.0, noise: ArrayLike = 0.0
) -> MultivariateNormal:
    """The process at `x`. The kernel's parameters may be sampled values.

    `noise` is a known standard deviation. A kernel without `WN` needs a little, such as 1e-3.
    """
    _refuse_lost_digits(as_rows(x))
    factor = cholesky(covariance(kernel, x, noise))
    # A sampler may well try singular values, even in its first trace, and then tries others.
    may_be_sampled = any(isinstance(each, jax.Array) for each in jax.tree.leaves((kernel, noise)))
    if not (may_be_sampled or isinstance(factor, jax.core.Tracer) or jnp.isfinite(factor).all()):
        advice = "" if factor.dtype == jnp.float64 else f", or {_ADVICE}"
        raise InputError(f"the covariance is singular in {factor.dtype}; add WN or noise{advice}")
    location = jnp.asarray(mean, factor.dtype) + jnp.zeros(len(factor), factor.dtype)
    return MultivariateNormal(location, scale_tril=factor, validate_args=False)


def _refuse_lost_digits(x: np.ndarray) -> None:
    if isinstance(x, jax.core.Tracer) or jnp.result_type(x, float) == jnp.float64:
        return
    for column in np.asarray(x, float).T:
        gaps = np.diff(np.unique(column))
        if len(gaps) and np.spacing(np.float32(np.abs(column).max())) > 0.01 * np.median(gaps):
            raise InputError(f"float32 cannot resolve the steps in x; centre x, or {_ADVICE}")
