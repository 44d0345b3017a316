"""Box-bounded descent that spends exactly one evaluation a step and can be resumed.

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

from jaxcure.numerics.newton import scale_by_curvature

Vector = Float[Array, "p"]
Objective = Callable[[Vector], tuple[Array, ...]]
"""The value and the gradient; and for Newton's method, the curvature."""

_SUFFICIENT_DECREASE = 1e-4
_PATIENCE = 3


class Method(NamedTuple):
    direction: optax.GradientTransformation
    longest_move: float
    longest_stride: float
    """As a multiple of the direction, after a step that fell short."""


LBFGS = Method(optax.scale_by_lbfgs(memory_size=12), 2.0, 1.0)
NEWTON = Method(scale_by_curvature(reach=3.0, ridge=0.02), 4.0, 1.7)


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

    @property
    def promise(self) -> Array:
        """What the next step would gain, were the objective quadratic."""
        share = self.step_size.clip(max=1)
        return -(self.gradient @ self.direction) * share * (1 - share / 2)


def start_descent(position: Vector, method: Method = LBFGS) -> Descent:
    """The state before the first evaluation."""
    zero = jnp.zeros_like(position)
    infinite, one = jnp.array(jnp.inf, zero.dtype), jnp.ones((), zero.dtype)
    memory = method.direction.init(position)
    return Descent(position, infinite, zero, zero, one, jnp.int32(0), memory)


def descend(
    objective: Objective,
    state: Descent,
    evaluations: ArrayLike,
    lower: ArrayLike = -jnp.inf,
    upper: ArrayLike = jnp.inf,
    tolerance: ArrayLike = 1e-4,
    method: Method = LBFGS,
) -> Descent:
    """Continue for at most `evaluations`, or until successive gains are below `tolerance`."""

    init, update = optax.with_extra_args_support(method.direction)

    def accept(state: Descent, trial: Vector, value: Array, gradient: Any, *bends: Any) -> Descent:
        free = ((trial > lower) | (gradient <= 0)) & ((trial < upper) | (gradient >= 0))
        gradient = jnp.where(free, gradient, 0)
        extra = {"curvature": bends[0] * jnp.outer(free, free)} if bends else {}
        uphill, memory = update(gradient, state.memory, trial, **extra)
        uphill = jnp.where(free, jnp.asarray(uphill), 0)
        stalls = jnp.where(state.value - value < tolerance, state.stalls + 1, 0)
        if bends:  # it knows how little is left, without having to try
            stalls = jnp.where(uphill @ gradient > 2 * tolerance, stalls, _PATIENCE)
        else:  # negative curvature spoils the estimate: forget it and follow the gradient
            fresh = update(gradient, init(trial), trial)
            uphill, memory = optax.tree.where(uphill @ gradient > 0, (uphill, memory), fresh)
        moved = trial - state.position
        slope_left = jnp.nan_to_num((gradient @ moved) / (state.gradient @ moved))
        stride = (state.step_size / jnp.maximum(1 - slope_left, 0.1)).clip(1, method.longest_stride)
        step_size = jnp.minimum(stride, method.longest_move / jnp.abs(uphill).max())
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
        value, gradient, *bends = objective(trial)
        slope = jnp.minimum(state.gradient @ (trial - state.position), 0)
        better = value <= state.value + _SUFFICIENT_DECREASE * slope
        better &= jnp.isfinite(value) & jnp.isfinite(gradient).all()
        return spent + 1, jax.lax.cond(
            better,
            lambda: accept(state, trial, value, gradient, *bends),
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
