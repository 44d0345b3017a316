"""A kernel on [0, 1] as a few basis functions with standard normal weights (Karhunen-Loève)."""

from functools import cache
from typing import NamedTuple

import numpy as np

from jaxcure.gp.host import OnHost
from jaxcure.kernels import Kernel

_GRID = np.linspace(0, 1, 144)


class Expansion(NamedTuple):
    """Of draws less their mean, scaled to an average variance of 1. The strongest come first."""

    modes: np.ndarray
    """(grid, functions)."""
    scale: float
    """What the kernel's draws were multiplied by."""

    def __call__(self, x: np.ndarray) -> np.ndarray:
        """(points, functions). Beyond [0, 1], the functions keep the values at its ends."""
        from scipy.interpolate import make_interp_spline

        return make_interp_spline(_GRID, self.modes)(x.clip(0, 1))


@cache
def expand(kernel: Kernel, rank: int) -> Expansion:
    gram = OnHost(kernel).gram(_GRID)
    gram = gram - gram.mean(axis=0) - gram.mean(axis=1)[:, None] + gram.mean()
    variances, modes = (each[..., ::-1][..., :rank] for each in np.linalg.eigh(gram))
    scale = (len(_GRID) / variances.sum()) ** 0.5
    return Expansion(modes * np.sqrt(variances.clip(0)) * scale, float(scale))
