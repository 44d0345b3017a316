"""The three classifiers of the default verdict. Each gives logits of x->y, y->x and neither."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from jaxcure.causal.methods.learned import scorer
from jaxcure.causal.methods.learned.features import Features
from jaxcure.causal.methods.learned.network import Weights, logits
from jaxcure.causal.methods.learned.recording import verdict_features
from jaxcure.causal.pair import Pair

FILE = "verdict.npz"
VIEWS = 4
LEAF_UNIT = 255
_INPUT_LIMIT = 4.0
_LEAST_SHARE = 0.01  # keeps a unanimous forest from overruling the others


class Classifiers:
    """Arrays are named `network.*`, `forest.*` and `linear.*`."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        def part(prefix: str) -> dict[str, np.ndarray]:
            return {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}

        self.networks = scorer.members(part("network."))
        self.forest, self.linear = part("forest."), part("linear.")

    def __call__(self, pair: Pair, views: int = VIEWS) -> dict[str, np.ndarray]:
        return self.votes(scorer.views(pair, verdict_features, views))

    def votes(self, features: Features) -> dict[str, np.ndarray]:
        """Each one's share of the mean logits, over a pair's views and both column orders."""
        forward, backward = self._logits(features), self._logits(scorer.swapped(features))
        return {
            name: (own + backward[name][[1, 0, 2]]) / (2 * len(forward))
            for name, own in forward.items()
        }

    def _logits(self, features: Features) -> dict[str, np.ndarray]:
        inputs = contrasts(self.networks[0], features.summaries)
        each = [logits(weights, features) for weights in self.networks]
        linear = with_gaps(inputs) @ self.linear["weights"] + self.linear["bias"]
        return {
            "network": np.mean(each, axis=(0, 1), dtype=float),
            "forest": np.log(leaf_shares(self.forest, inputs).mean(axis=(0, 1)) + _LEAST_SHARE),
            "linear": linear.mean(axis=0, dtype=float),
        }


def leaf_shares(forest: Mapping[str, np.ndarray], inputs: np.ndarray) -> np.ndarray:
    """(inputs, trees, outcomes). A node's left child follows it, and its right is `skip` on."""
    view, node = np.arange(len(inputs))[:, None], np.tile(forest["roots"], (len(inputs), 1))
    while (skip := forest["skip"][node]).any():
        goes_right = inputs[view, forest["feature"][node]] > forest["threshold"][node]
        node = node + np.where(goes_right, skip, skip > 0)
    return forest["shares"][node] / LEAF_UNIT


def contrasts(network: Weights, summaries: np.ndarray) -> np.ndarray:
    """The difference and the sum of the two directions' standardised summaries."""
    scaled = (summaries.astype(np.float32) - network["summary_mean"]) / network["summary_scale"]
    forward, backward = np.moveaxis(scaled.clip(-_INPUT_LIMIT, _INPUT_LIMIT), -2, 0)
    return np.concatenate([forward - backward, forward + backward], axis=-1)


def with_gaps(inputs: np.ndarray) -> np.ndarray:
    """`contrasts` and the size of each difference, which is small for two effects of one cause."""
    return np.concatenate([inputs, np.abs(inputs[..., : inputs.shape[-1] // 2])], axis=-1)


@cache
def shipped() -> Classifiers:
    return Classifiers(scorer.shipped_arrays(FILE))


def shape_votes(pair: Pair, views: int = VIEWS) -> dict[str, np.ndarray]:
    return shipped()(pair, views)
