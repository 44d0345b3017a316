"""CURE's sampler as the paper describes it: the baseline for speed.

Each of the N + 3 coordinates takes a slice step, and each evaluation factors a dense N × N matrix.
"""

import numpy as np
from numpy.random import Generator
from scipy.linalg import cho_factor, solve_triangular

from jaxcure.causal.cure import Prior


def log_likelihood(state: np.ndarray, y: np.ndarray) -> float:
    """Eq. 1 up to a constant. `state` is x, then ℓ, σf and σn."""
    x, (lengthscale, scale, noise) = state[:-3], state[-3:]
    matrix = scale**2 * np.exp(np.subtract.outer(x, x) ** 2 * (-0.5 / lengthscale**2))
    matrix[np.diag_indices(len(x))] += noise**2
    factor, _ = cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False)
    whitened = solve_triangular(factor, y, lower=True, check_finite=False)
    return -whitened @ whitened / 2 - np.log(factor.diagonal()).sum()


def sweep(rng: Generator, prior: Prior, state: np.ndarray, y: np.ndarray) -> None:
    """Update `state` in place, shrinking from the prior's whole range."""
    bounds = [(0.0, 1.0)] * len(y) + [prior.lengthscale, prior.scale, prior.noise]
    current = log_likelihood(state, y)
    for position, (low, high) in enumerate(bounds):
        level, start = current + np.log(rng.random()), state[position]
        while True:
            state[position] = trial = rng.uniform(low, high)
            if (current := log_likelihood(state, y)) > level:
                break
            low, high = (trial, high) if trial < start else (low, trial)
