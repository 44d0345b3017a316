"""Many series under many stationary kernels, sharing each kernel's factorisation.

The Levinson-Durbin recursion gives the best predictor of each row from those before it, in O(n²).
The predictors do not depend on the data, so one matrix product a row serves every series.
"""

from typing import Any, NamedTuple

from jaxcure.numerics.linalg import matmul
from jaxcure.numerics.loops import fold

STRETCH = 16
"""Rows between widenings of the state, which keeps shapes fixed and skips most of the zeros."""


class _State(NamedTuple):
    forward: Any
    """(rows, kernels): the weights that turn the rows so far into the last one's error."""
    backward: Any
    """The same for the first row's error, given those after it."""
    variance: Any
    squares: Any
    log_variances: Any
    """Of the rows of this stretch."""


def weighted_sums(autocovariance: Any, values: Any, weights: Any) -> tuple[Any, Any]:
    """Σ w·e²/v and Σ w·log v, over the one-step errors e and their variances v.

    `autocovariance` is (rows + 2, kernels). `values` and `weights` are (rows, series), and a short
    series ends in weights of zero. Both results are (kernels, series).
    """
    xp, (rows, count) = values.__array_namespace__(), values.shape
    kernels = autocovariance.shape[1]
    values, zero = xp.concatenate([values, xp.zeros((1, count))]), xp.zeros((1, kernels))

    def advance(state: _State, weight: Any) -> _State:
        forward, backward, variance, squares, log_variances = state
        errors = matmul((forward / xp.sqrt(variance)).T, values[: len(forward)])
        errors *= errors
        errors *= weight
        squares += errors
        overlap = xp.einsum("tk,tk->k", forward, autocovariance[1 : len(forward) + 1])
        shifted, reflection = xp.concatenate([zero, forward[:-1]]), overlap / variance
        return _State(
            shifted - reflection * backward,
            backward - reflection * shifted,
            variance * (1 - reflection**2),
            squares,
            xp.concatenate([log_variances[1:], xp.log(variance)[None]]),
        )

    state = _State(zero + 1, zero + 1, autocovariance[0], xp.zeros((kernels, count)), None)
    log_variances = []
    for start in range(0, rows, STRETCH):
        stretch = weights[start : start + STRETCH]
        room = xp.zeros((len(stretch), kernels))
        forward, backward = (xp.concatenate([each, room]) for each in state[:2])
        state = fold(advance, _State(forward, backward, *state[2:4], room), stretch)
        log_variances.append(state.log_variances)
    return state.squares, matmul(xp.concatenate(log_variances).T, weights)
