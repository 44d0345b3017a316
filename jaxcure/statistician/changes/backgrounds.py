"""What a series could be like if nothing changed: a fixed spread of kernels, with their priors."""

from collections.abc import Iterator

import numpy as np

from jaxcure.gp import OnHost
from jaxcure.kernels import RW, SE, Kernel, Matern12, Matern32


def backgrounds(x: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Covariances up to a scale, and their log priors. `noise` is each row's relative variance."""
    steps = (x - x[0]) / np.median(np.diff(x))
    span, white = float(steps[-1]), np.diag(noise)

    def gram(kernel: Kernel) -> np.ndarray:
        return OnHost(kernel).gram(steps)

    def beside(
        base: np.ndarray, others: list[np.ndarray], ratios: list[float]
    ) -> Iterator[np.ndarray]:
        return (base + ratio**2 * other for other in others for ratio in ratios)

    swings = [gram(Matern12(length)) for length in (1.2, 3.0, 9.0)]
    smooth = [
        gram(Matern32(span / 20)),
        gram(Matern32(span / 5)),
        gram(SE(span / 12)),
        gram(SE(span / 4)),
    ]
    families = {
        0.25: [white],
        0.2: [*beside(white, swings, [0.6, 1.5, 6])],
        0.19: [*beside(white, [gram(RW(origin=-1.0))], [0.06, 0.15, 0.35, 0.8, 2, 20])],
        0.24: [*beside(white, smooth, [0.7, 2, 6, 20]), *beside(white, smooth[1::2], [80])],
        0.12: [*beside(swings[1] + 0.05 * white, smooth[1:], [1.5, 6])],
    }
    priors = [share / len(own) for share, own in families.items() for _ in own]
    return np.array([each for own in families.values() for each in own]), np.log(priors)
