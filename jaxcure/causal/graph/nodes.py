"""A column as a possible cause, and as a possible effect."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from jaxcure.causal.study import Column
from jaxcure.data.scaling import standardise
from jaxcure.gp.expansion import expand
from jaxcure.kernels import SE
from jaxcure.stats.bases import indicators, normal_scores, orthonormalised, tamed
from jaxcure.stats.entropy import entropy, spread_ties

MOST_LEVELS = 30
_BENDS = 6
_LENGTHSCALE = 0.2
# The prior's standard deviations, in units of the effect's noise.
_LINE_SCALE, _BEND_SCALE = 0.7, 0.5
_FEW_VALUES = 8


class Node(NamedTuple):
    block: np.ndarray
    """Functions of it, whose weights have a standard normal prior. The first is a line."""
    targets: np.ndarray
    """For a category, contrasts that are all predicted. For a number, scales to choose among."""
    is_nominal: bool
    offsets: np.ndarray
    """For each scale, the log likelihood of a row under a standard normal, less the best one's."""

    def at(self, rows: np.ndarray) -> "Node":
        return self._replace(block=self.block[:, rows], targets=self.targets[:, rows])

    def plain(self) -> "Node":
        """With a number's own scale alone."""
        if self.is_nominal:
            return self
        return self._replace(targets=self.targets[:1], offsets=np.zeros(1))


def node_of(column: Column) -> Node:
    """The column has no gaps, and varies. A number acts by Lin + SE, as basis functions."""
    values = column.variable().values
    if column.is_nominal:
        contrasts = orthonormalised(indicators(values, MOST_LEVELS), 1e-6).astype(np.float32)
        return Node(_LINE_SCALE / len(contrasts) ** 0.5 * contrasts, contrasts, True, np.zeros(1))

    line, normal, levels = tamed(values), normal_scores(values), len(np.unique(values))
    block = _LINE_SCALE * line[None]
    if levels > 2:  # halfway between value and rank, so that both the crowd and the tails can bend
        place = (ndtr(normal) + (line - line.min()) / np.ptp(line)) / 2
        bends = expand(SE(lengthscale=_LENGTHSCALE), _BENDS)(place).T
        block = np.vstack([block, _BEND_SCALE * (bends - bends.mean(axis=1, keepdims=True))])
    scales, offsets = [line], [0.0]
    if levels >= _FEW_VALUES:
        own, best = (entropy(standardise(spread_ties(scale, 0))) for scale in (line, normal))
        scales, offsets = [line, normal], [min(own - best, 0.0), 0.0]
    return Node(block.astype(np.float32), np.array(scales, np.float32), False, np.array(offsets))
