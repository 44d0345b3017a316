"""Scoring pairs with the weights that ship in the package."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from jaxcure.causal.canonical import canonicalise
from jaxcure.causal.methods.learned.features import Features, pair_features
from jaxcure.causal.methods.learned.network import Weights, log_odds
from jaxcure.causal.pair import Pair
from jaxcure.causal.verdict import Evidence

TRAINED_ROWS = 1000
_VIEWS = 6


def weigh(pairs: Sequence[Pair]) -> list[Evidence]:
    return [Evidence("learned", _score(pair)) for pair in pairs]


def _score(pair: Pair) -> float:
    """The mean log odds over the networks, and over views with other rows and other tie-breaks."""
    views = []
    for view, start in enumerate(np.linspace(0, len(pair.x), _VIEWS, endpoint=False, dtype=int)):
        sample = canonicalise(*(np.roll(part, -start)[:TRAINED_ROWS] for part in (pair.x, pair.y)))
        views.append(pair_features(sample.x, sample.y, pair.seed * _VIEWS + view))
    features = Features(*map(np.stack, zip(*views, strict=True)))
    # A matrix product may round differently from row to row. Both orders make a swap exact.
    swapped = Features(*(np.ascontiguousarray(part[:, ::-1]) for part in features))
    odds = [log_odds(weights, features) - log_odds(weights, swapped) for weights in _networks()]
    return float(np.mean(odds)) / 2


@cache
def _networks() -> list[Weights]:
    with files(__package__).joinpath("weights.npz").open("rb") as file, np.load(file) as stored:
        members = {name: array.astype(np.float32) for name, array in stored.items()}
    return [dict(zip(members, own, strict=True)) for own in zip(*members.values(), strict=True)]
