"""One-step prediction errors of a fitted kernel, at any number of rows."""

from typing import NamedTuple, Self

import numpy as np

from jaxcure.gp.compiled.blocks import vecchia_runs
from jaxcure.gp.dense import DensePosterior
from jaxcure.gp.evidence import row_nll
from jaxcure.gp.host import OnHost
from jaxcure.kernels.base import Kernel
from jaxcure.numerics.batching import in_threads
from jaxcure.numerics.sizes import BLOCK_ROWS, EXACT_ROWS


class Innovations(NamedTuple):
    standardised: np.ndarray
    """Each row's error given the rows before it: independent N(0, 1) if the model is right."""
    spread: np.ndarray
    """The standard deviation that each error was divided by."""
    nll: np.ndarray
    """These add up to the negative log evidence."""

    @classmethod
    def of(cls, dense: DensePosterior) -> Self:
        spread = dense.factor.diagonal().copy()
        return cls(dense.whitened, spread, row_nll(spread, dense.whitened))


def innovations(
    kernel: Kernel,
    x: np.ndarray,
    y: np.ndarray,
    noise: np.ndarray,
    exact_rows: int = EXACT_ROWS,
) -> Innovations:
    """For rows in order of x. Beyond `exact_rows`, by the block Vecchia approximation."""

    def of_run(run: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        rows = np.concatenate(run)
        dense = DensePosterior.of(OnHost(kernel), x[rows], y[rows], noise[rows])
        return np.stack(Innovations.of(dense))[:, len(run[0]) :]

    runs = vecchia_runs(len(y), len(y) if len(y) <= exact_rows else BLOCK_ROWS)
    return Innovations(*np.hstack(list(in_threads(of_run, runs))))
