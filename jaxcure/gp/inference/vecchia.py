"""One-step prediction errors of a fitted kernel, at any number of rows."""

from typing import NamedTuple

import numpy as np

from jaxcure.gp.compiled.blocks import vecchia_runs
from jaxcure.gp.evidence import row_surprises
from jaxcure.gp.host import OnHost
from jaxcure.gp.posterior import condition
from jaxcure.kernels.base import Kernel
from jaxcure.numerics.batching import in_threads

EXACT_ROWS = 3000
"""Up to here, the evidence and the posterior are exact."""
_BLOCK_ROWS = 512


class Innovations(NamedTuple):
    standardised: np.ndarray
    """Each row's error given the rows before it: independent N(0, 1) if the model is right."""
    spread: np.ndarray
    """The standard deviation that each error was divided by."""
    surprise: np.ndarray
    """These add up to the negative log evidence."""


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
        posterior = condition(OnHost(kernel), x[rows], y[rows], noise[rows])
        factor, whitened = posterior.factor, posterior.whitened
        columns = [whitened, factor.diagonal(), row_surprises(factor, whitened)]
        return np.stack(columns)[:, len(run[0]) :]

    runs = vecchia_runs(len(y), len(y) if len(y) <= exact_rows else _BLOCK_ROWS)
    return Innovations(*np.hstack(list(in_threads(of_run, runs))))
