"""The simulation grid of the CURE paper (Sgouritsa et al. 2015, section 6.1)."""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

_EXPONENTS = {"sub-gaussian": 0.7, "gaussian": 1.0, "super-gaussian": 1.3}
CAUSES = ("uniform", *_EXPONENTS)


class Setting(NamedTuple):
    """Y = cubic · X³ + X + E.

    `level` is the noise's standard deviation over that of f(X). With a `frequency`, the noise is
    not additive: its width follows a sine wave in X.
    """

    cubic: float = 2.0
    cause: str = "uniform"
    noise: str = "gaussian"
    level: float = 0.45
    frequency: float | None = None


def paper_grid() -> list[Setting]:
    """All 96 settings of the paper's figures 4 and 5."""
    noises: list[tuple] = [*product(_EXPONENTS, (0.25, 0.45, 0.8), [None])]
    noises += product(["gaussian"], [0.45], (4, 0.5, 0.25))  # the paper gives no level for these
    return [Setting(*shape, *noise) for shape in product((2.0, 0.0), CAUSES) for noise in noises]


def simulate_setting(
    rng: Generator, setting: Setting, rows: int = 200
) -> tuple[np.ndarray, np.ndarray]:
    """Draw `(cause, effect)`."""
    x = rng.random(rows) if setting.cause == "uniform" else _powered(rng, setting.cause, rows)
    signal = setting.cubic * x**3 + x
    noise = _powered(rng, setting.noise, rows)
    noise /= noise.std()
    if setting.frequency is not None:
        phase = 2 * np.pi * setting.frequency * x
        noise = (
            noise * np.abs(np.sin(phase)) + rng.normal(size=rows) * np.abs(np.sin(10 * phase)) / 4
        )
    return x, signal + setting.level * signal.std() * noise


def _powered(rng: Generator, shape: str, rows: int) -> np.ndarray:
    normal = rng.normal(size=rows)
    return np.sign(normal) * np.abs(normal) ** _EXPONENTS[shape]
