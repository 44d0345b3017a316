"""The prior of each block's variance: inverse gamma, about a size that its family shares."""

from collections.abc import Sequence

import numpy as np

START = {
    "line": 0.05,
    "levels": 0.05,
    "gaps": 0.05,
    "smooth": 0.02,
    "curved": 0.004,
    "rough": 0.004,
    "cycle": 0.02,
    "twist": 0.01,
    "pair": 0.01,
    "joint": 0.1,
}
"""For latents in log odds, logarithms, or standard deviations of y."""
_KINSHIP = 0.6
"""How many weights of its own a block's family is worth."""
_SCEPTICISM = 0.1
"""How many blocks the belief is worth that a family is small."""
_LARGEST = 100.0


def revised(
    families: Sequence[str], squares: np.ndarray, freedom: np.ndarray, variances: np.ndarray
) -> np.ndarray:
    """From each block's sum of squared weights, and how many of them the rows determine."""
    found, kinds = np.empty_like(variances), np.array(families)
    for family in set(families):
        own = kinds == family
        # Where the rows say nothing, the prior must not outvote them for ever.
        alone = (squares[:, own] + 1e-12) / (freedom[:, own] + 1e-6)
        say = freedom[:, own] / (freedom[:, own] + _KINSHIP)
        total = np.sum(say * np.log(alone)) + _SCEPTICISM * np.log(START[family] / 10)
        shared = np.exp(total / (say.sum() + _SCEPTICISM))
        found[:, own] = (squares[:, own] + _KINSHIP * shared) / (freedom[:, own] + _KINSHIP)
    return found.clip(1e-12, _LARGEST)
