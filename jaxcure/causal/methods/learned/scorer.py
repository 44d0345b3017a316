"""Scoring pairs with the weights that ship in the package."""

from collections.abc import Callable, Mapping, Sequence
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


def views(pair: Pair, describe: Callable[..., Features], count: int) -> Features:
    """The features of `count` samples, with other rows and other tie-breaks."""
    found = []
    for view, start in enumerate(np.linspace(0, len(pair.x), count, endpoint=False, dtype=int)):
        sample = canonicalise(*(np.roll(part, -start)[:TRAINED_ROWS] for part in (pair.x, pair.y)))
        found.append(describe(sample.x, sample.y, pair.seed * count + view))
    return Features(*map(np.stack, zip(*found, strict=True)))


def swapped(features: Features) -> Features:
    """A matrix product may round differently from row to row. Both orders make a swap exact."""
    return Features(*(np.ascontiguousarray(part[:, ::-1]) for part in features))


def shipped_arrays(name: str) -> dict[str, np.ndarray]:
    with files(__package__).joinpath(name).open("rb") as file, np.load(file) as stored:
        return dict(stored)


def members(stacked: Mapping[str, np.ndarray]) -> list[Weights]:
    """The networks whose weights are stacked on the first axis."""
    each = zip(*(array.astype(np.float32) for array in stacked.values()), strict=True)
    return [dict(zip(stacked, own, strict=True)) for own in each]


@cache
def networks() -> list[Weights]:
    return members(shipped_arrays("weights.npz"))


def _score(pair: Pair) -> float:
    """The mean log odds over the networks and the views."""
    features = views(pair, pair_features, _VIEWS)
    mirrored = swapped(features)
    odds = [log_odds(weights, features) - log_odds(weights, mirrored) for weights in networks()]
    return float(np.mean(odds)) / 2
