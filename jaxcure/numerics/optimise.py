"""Box-bounded L-BFGS that spends exactly one evaluation a step and can be resumed.

Optax supplies the search direction. Its own line searches nest loops, which compile the objective
several times and make a `vmap` batch wait for its slowest member; here a rejected trial is just
another step.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, ArrayLike, Float

Vector = Float[Array, "p"]
ValueAndGrad = Callable[[Vector], tuple[Array, Vector]]

_LBFGS = optax.scale_by_lbfgs(memory_size=12)
_LONGEST_MOVE = 2.0
_SUFFICIENT_DECREASE = 1e-4
_PATIENCE = 3


class Descent(NamedTuple):
    """The state of a minimisation. `value` is infinite until a finite one is found."""

    position: Vector
    value: Array
    gradient: Vector
    direction: Vector
    step_size: Array
    stalls: Array
    memory: Any

    @property
    def converged(self) -> Array:
        return self.stalls >= _PATIENCE


def start_descent(position: Vector) -> Descent:
    """The state before the first evaluation."""
    zero = jnp.zeros_like(position)
    infinite, one = jnp.array(jnp.inf, zero.dtype), jnp.ones((), zero.dtype)
    return Descent(position, infinite, zero, zero, one, jnp.int32(0), _LBFGS.init(position))


def descend(
    value_and_grad: ValueAndGrad,
    state: Descent,
    evaluations: ArrayLike,
    lower: ArrayLike = -jnp.inf,
    upper: ArrayLike = jnp.inf,
    tolerance: ArrayLike = 1e-4,
) -> Descent:
    """Continue for at most `evaluations`, or until successive gains are below `tolerance`."""

    def accept(state: Descent, trial: Vector, value: Array, gradient: Vector) -> Descent:
        blocked = ((trial <= lower) & (gradient > 0)) | ((trial >= upper) & (gradient < 0))
        gradient = jnp.where(blocked, 0, gradient)
        uphill, memory = _LBFGS.update(gradient, state.memory, trial)
        uphill = jnp.where(blocked, 0, jnp.asarray(uphill))
        # Negative curvature spoils the estimate: forget it and follow the gradient.
        usable = uphill @ gradient > 0
        fresh = _LBFGS.update(gradient, _LBFGS.init(trial), trial)
        uphill, memory = optax.tree.where(usable, (uphill, memory), fresh)
        step_size = jnp.minimum(1, _LONGEST_MOVE / jnp.abs(uphill).max())
        stalls = jnp.where(state.value - value < tolerance, state.stalls + 1, 0)
        return Descent(trial, value, gradient, -uphill, step_size, stalls, memory)

    def retreat(state: Descent, value: Array, slope: Array) -> Descent:
        parabola_minimum = jnp.nan_to_num(-slope / (2 * (value - state.value - slope)))
        hopeless = (jnp.abs(slope) < 0.1 * tolerance) | jnp.isinf(state.value)
        return state._replace(
            step_size=state.step_size * jnp.clip(parabola_minimum, 0.1, 0.5),
            stalls=state.stalls + hopeless,
        )

    def step(carry: tuple[Array, Descent]) -> tuple[Array, Descent]:
        spent, state = carry
        trial = jnp.clip(state.position + state.step_size * state.direction, lower, upper)
        value, gradient = value_and_grad(trial)
        slope = jnp.minimum(state.gradient @ (trial - state.position), 0)
        better = value <= state.value + _SUFFICIENT_DECREASE * slope
        better &= jnp.isfinite(value) & jnp.isfinite(gradient).all()
        return spent + 1, jax.lax.cond(
            better,
            lambda: accept(state, trial, value, gradient),
            lambda: retreat(state, value, slope),
        )

    def unfinished(carry: tuple[Array, Descent]) -> Array:
        return (carry[0] < evaluations) & ~carry[1].converged

    return jax.lax.while_loop(unfinished, step, (jnp.int32(0), state))[1]


def minimise(
    objective: Callable[[Vector], Array],
    start: Vector,
    evaluations: ArrayLike = 200,
    lower: ArrayLike = -jnp.inf,
    upper: ArrayLike = jnp.inf,
    tolerance: ArrayLike = 1e-6,
) -> Descent:
    """Minimise `objective` inside a box. Works under `jit` and `vmap`."""
    state = start_descent(start)
    return descend(jax.value_and_grad(objective), state, evaluations, lower, upper, tolerance)
