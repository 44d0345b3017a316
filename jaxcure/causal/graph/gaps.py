"""Filling missing cells with draws from the graph so far, as stochastic EM does.

A fill that ignored the graph would blur a common cause, and so leave its effects linked.
"""

from collections.abc import Sequence

import numpy as np

from jaxcure.causal.graph.nodes import Node
from jaxcure.causal.graph.regression import Fit

_DONORS = 24


def first_donors(known: np.ndarray, in_time: bool, rng: np.random.Generator) -> np.ndarray:
    """For each row, one that has a value: itself, or else the last in a series or any other."""
    rows = np.arange(len(known))
    if in_time:
        return np.maximum.accumulate(np.where(known, rows, known.argmax()))
    return np.where(known, rows, rng.choice(rows[known], len(known)))


def refill(
    nodes: Sequence[Node],
    known: np.ndarray,
    parents: Sequence[Sequence[int]],
    fits: Sequence[Fit],
    rng: np.random.Generator,
) -> None:
    """One Gibbs sweep, in place. Each cell is offered the values of some rows that have one."""
    residuals = [
        node.targets[fit.scales]
        - sum(weights @ nodes[p].block for p, weights in zip(own, fit.weights, strict=True))
        for node, own, fit in zip(nodes, parents, fits, strict=True)
    ]
    for column in np.flatnonzero(~known.all(axis=1)).tolist():
        node, gaps, fit = nodes[column], np.flatnonzero(~known[column]), fits[column]
        donors = rng.choice(np.flatnonzero(known[column]), (len(gaps), _DONORS))
        donors[:, 0] = gaps
        targets, moved = node.targets[fit.scales][:, donors], node.block[:, donors]
        changes = {column: targets - targets[..., :1]}
        for child in (child for child, own in enumerate(parents) if column in own):
            weights = fits[child].weights[list(parents[child]).index(column)]
            changes[child] = np.tensordot(weights, moved[..., :1] - moved, 1)

        merits = (targets**2).sum(axis=0) / 2  # donors already follow the column's own law
        for child, change in changes.items():
            left = residuals[child][:, gaps, None] + change
            merits = merits - (left * np.tensordot(fits[child].precision, left, 1)).sum(axis=0) / 2
        picked = np.arange(len(gaps)), (merits + rng.gumbel(size=merits.shape)).argmax(axis=1)
        for child, change in changes.items():
            residuals[child][:, gaps] += change[:, *picked]
        for functions in (node.block, node.targets):
            functions[:, gaps] = functions[:, donors[picked]]
