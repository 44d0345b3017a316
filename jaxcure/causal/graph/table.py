"""A table's columns in the form that the search for links works on."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from jaxcure.causal.study import Column
from jaxcure.data.scaling import standardise
from jaxcure.stats.bases import indicators, orthonormalised, rank_waves, tamed
from jaxcure.stats.entropy import entropy, spread_ties

BENDS = 6
MOST_LEVELS = 30
LINE_SCALE, BEND_SCALE, BEND_DECAY = 0.7, 0.3, 1.0
_FEW_VALUES = 8
_GAUSSIAN_ENTROPY = np.log(2 * np.pi * np.e) / 2
MODE = "both"


@dataclass(frozen=True, eq=False)
class Node:
    """A column as a possible cause, and as a possible effect."""

    block: np.ndarray
    """Functions of it, scaled by the prior's standard deviation of their weights."""
    targets: np.ndarray
    """For a category, contrasts that are all predicted. For a number, scales to choose among."""
    is_nominal: bool
    offsets: np.ndarray
    """For each scale, the log likelihood of a row under a standard normal, less the best one's."""
    entropy: float
    """The most that can be learned of a row: infinite, unless it has few values."""


def node_of(column: Column) -> Node:
    """The column has no gaps."""
    values = column.variable().values
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    shares = counts / len(values)
    most = float(-shares @ np.log(shares))
    if column.is_nominal:
        contrasts = orthonormalised(indicators(values, MOST_LEVELS), 1e-6)
        scale = LINE_SCALE / len(contrasts) ** 0.5
        return Node(scale * contrasts, contrasts, True, np.zeros(1), most)

    line = tamed(values)
    functions = orthonormalised(np.vstack([line, rank_waves(values, BENDS + 1)[1:]]), 0.02)
    scales = np.r_[LINE_SCALE, BEND_SCALE / np.arange(1, len(functions)) ** BEND_DECAY]
    block = scales[:, None] * functions
    if len(counts) < _FEW_VALUES:
        return Node(block, line[None], False, np.zeros(1), most)
    normal = standardise(ndtri(shares.cumsum() - shares / 2)[level])
    untied = entropy(standardise(spread_ties(line, 0))) - entropy(
        standardise(spread_ties(normal, 0))
    )
    if MODE == "normal":
        return Node(block, normal[None], False, np.zeros(1), np.inf)
    if MODE == "line":
        return Node(block, line[None], False, np.zeros(1), np.inf)
    return Node(block, np.array([line, normal]), False, np.array([min(untied, 0.0), 0.0]), np.inf)
