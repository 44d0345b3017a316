"""Which terms of a fit have evidence enough to be described."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from jaxcure.gp.inference.ridge import survivors
from jaxcure.gp.regression.blocks import Levels
from jaxcure.gp.regression.laplace import Fit
from jaxcure.gp.regression.search import leading_blocks


class Term(NamedTuple):
    """One variable's own effect, or a pair's."""

    variables: tuple[int, ...]
    is_straight: bool
    margin: float
    """The log odds that it is there."""


def sure_terms(fits: Iterable[Fit], kept: Collection[int] = ()) -> list[Term]:
    """Those of any of the fits, and the own effects of the `kept` variables."""
    margins: dict[tuple[int, ...], float] = {(variable,): 0.0 for variable in kept}
    curved = set()
    for fit in fits:
        for (variables, is_leading), margin in _margins(fit, kept).items():
            margins[variables] = max(margin, margins.get(variables, 0.0))
            curved |= set() if is_leading else {variables}
    return [
        Term(variables, variables not in curved, margin) for variables, margin in margins.items()
    ]


def _margins(fit: Fit, kept: Collection[int]) -> dict[tuple[tuple[int, ...], bool], float]:
    """A variable's line, all its curves, and each pair are judged as one."""
    design, leading, priors = fit.design, leading_blocks(fit), fit.prior(fit.variances)
    places: dict[tuple[tuple[int, ...], bool], list[int]] = defaultdict(list)
    found = {}
    for block, own in design.slices.items():
        if isinstance(block, Levels):
            variances = np.array([each.diagonal()[own] for each in fit.covariances])
            gain = fit.weights[:, own] ** 2 / variances + np.log(variances / priors[:, own])
            found[block.variables, False] = float(gain.sum()) / 2 - 3
        else:
            places[block.variables, block in leading] += range(own.start, own.stop)
    crowd = math.log(len(design.rows.variables) + 1)

    def hurdle(variables: tuple[int, ...], is_leading: bool) -> float:
        """For being picked out of many and, unless leading, for a fitted variance."""
        if is_leading:
            return -math.inf if variables[0] in kept else 0.75 * crowd
        return 2 + crowd * (1 if len(variables) == 1 else 3)

    posteriors = [
        (weights[: design.dense].copy(), each.root.T @ each.root, prior)
        for weights, each, prior in zip(fit.weights, fit.covariances, priors, strict=True)
    ]
    # Curves first: one that stood in for its line could otherwise go after it, and leave neither.
    for are_leading in (False, True):
        members = {band: np.array(own) for band, own in places.items() if band[1] == are_leading}
        found |= survivors(posteriors, members, {band: hurdle(*band) for band in members})
    return {band: margin for band, margin in found.items() if margin >= 0}
