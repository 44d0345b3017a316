"""The space that a fit moves in: each parameter's bounds, natural step and weak prior."""

import math
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from jaxcure.gp.compiled.encoding import MAX_PARAMETERS, TooComplexError
from jaxcure.kernels import Kernel, Role
from jaxcure.kernels.algebra import redundant_scales
from jaxcure.kernels.base import Parameter

SMALLEST_SCALE = 1e-4
LONGEST_PERIOD = 0.55
"""A period must come round about twice to be one."""


class Coordinates(NamedTuple):
    """Position 0 is the starting kernel, and a move of 1 changes the fit about equally.

    Everything but `step` is of the parameter's logarithm, where that is positive.
    """

    start: np.ndarray
    step: np.ndarray
    """Zero for a frozen parameter."""
    is_log: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray
    prior_mean: np.ndarray
    prior_precision: np.ndarray

    def values(self, position: Array) -> Array:
        xp = position.__array_namespace__()
        moved = self.start + self.step * position
        return xp.where(self.is_log > 0, xp.exp(moved * self.is_log), moved)

    def penalty(self, position: Array) -> Array:
        """The negative log prior, up to a constant."""
        distance = self.start + self.step * position - self.prior_mean
        return (self.prior_precision * distance**2).sum() / 2

    @property
    def box(self) -> tuple[Array, Array]:
        step = jnp.where(self.step > 0, self.step, 1)
        return (self.lowest - self.start) / step, (self.highest - self.start) / step


def coordinates(kernel: Kernel, resolution: list[float], with_priors: bool) -> np.ndarray:
    """The fields of `Coordinates` as the rows of one array, for a kernel in search units."""
    table = np.zeros((len(Coordinates._fields), MAX_PARAMETERS))
    parameters, redundant = kernel.parameters(), redundant_scales(kernel)
    if len(parameters) > MAX_PARAMETERS:
        raise TooComplexError
    for slot, parameter in enumerate(parameters):
        finest = resolution[parameter.owner.column]
        is_log = parameter.role.is_positive
        warp = math.log if is_log else float
        start = warp(parameter.value)
        if parameter.frozen or slot in redundant:
            table[:5, slot] = start, 0, is_log, start, start
            continue
        lowest, highest, step = _range_and_step(parameter, finest)
        if parameter.role is Role.PERIOD and not 0.9 * lowest < parameter.value < 1.1 * highest:
            lowest, highest = parameter.value / 2, parameter.value * 2  # a user's own choice
        lowest, highest = warp(lowest), warp(highest)
        table[:5, slot] = min(max(start, lowest), highest), step, is_log, lowest, highest
        if with_priors and parameter.role in _PRIORS:
            median, log_spread = _PRIORS[parameter.role]
            table[5:, slot] = math.log(median), log_spread**-2
    return table


_PRIORS = {Role.LENGTH: (0.3, 2.0), Role.SHAPE: (0.7, 1.5)}
"""The median and the standard deviation of the logarithm."""


def _range_and_step(parameter: Parameter, finest: float) -> tuple[float, float, float]:
    value = parameter.value
    match parameter.role:
        case Role.SCALE:
            return SMALLEST_SCALE, 1e6, 0.5
        case Role.LENGTH:
            return finest / 2, 100, 0.5
        case Role.PERIOD:  # a small change shifts the phase across the whole series
            shortest = min(1.999 * finest, LONGEST_PERIOD)
            return shortest, LONGEST_PERIOD, 0.05 * min(max(value, shortest), 1)
        case Role.SHAPE:
            return 0.02, 100, 0.5
        case Role.EXPONENT:
            return 0.1, 2, 0.1
        case Role.LOCATION:
            return -100, 100, 0.2 + 0.3 * abs(value - 0.5)
        case Role.CHANGE:
            return 0, 1, _change_step(parameter, finest)
        case Role.WIDTH:
            return finest, 1, min(0.5, 2 * _change_step(parameter, finest) / value)
        case Role.STEEPNESS:
            return 2, 20 / finest, 0.7


def _change_step(parameter: Parameter, finest: float) -> float:
    return min(0.03, max(0.3 * finest, 0.5 / getattr(parameter.owner, "steepness", 1)))
