"""The engines that condition a Gaussian process on data. Each returns a `Posterior`."""

import numpy as np

from jaxcure.gp.inference.exact import Exact
from jaxcure.gp.inference.posterior import Posterior
from jaxcure.gp.inference.subsets import Subsets
from jaxcure.gp.inference.vecchia import Vecchia
from jaxcure.kernels import Kernel

ENGINES: tuple[type[Posterior], ...] = (Exact, Vecchia, Subsets)
"""The first that suits the data is used."""


def infer(
    kernel: Kernel, x: np.ndarray, z: np.ndarray, noise: np.ndarray, in_sequence: bool
) -> Posterior:
    """`in_sequence` says that the rows are a series, in order of x."""
    engine = next(each for each in ENGINES if each.suits(len(z), in_sequence))
    return engine(kernel, x, z, noise)


__all__ = ["ENGINES", "Posterior", "infer"]
