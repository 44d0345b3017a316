"""Scoring pairs with a JAX function that prices one direction."""

from collections.abc import Callable, Sequence

import numpy as np
from jax import Array

from jaxcure.causal.pair import Pair
from jaxcure.causal.verdict import Evidence
from jaxcure.numerics.batching import map_batched

Price = Callable[[Array, Array, Array], dict[str, Array]]
"""From a standardised cause, effect and padding mask to a "cost" and any other figures."""

_SIZES = (250, 500, 1000)


def compare_directions(method: str, price: Price, pairs: Sequence[Pair]) -> list[Evidence]:
    """Price both directions on up to 1,000 rows, with ties spread. The cheaper one wins."""
    samples = [pair.untied_sample(_SIZES[-1]) for pair in pairs]
    sizes = [min(size for size in _SIZES if size >= len(x)) for x, _ in samples]
    evidence = {}
    for size in set(sizes):
        members = [position for position, own in enumerate(sizes) if own == size]
        items = []
        for x, y in (samples[position] for position in members):
            x, y, mask = (np.pad(part, (0, size - len(x))) for part in (x, y, np.ones(len(x))))
            items += [(x, y, mask), (y, x, mask)]
        prices = list(map_batched(price, items, gpu_batch=64))
        for position, forward, backward in zip(members, prices[::2], prices[1::2], strict=True):
            details = {
                direction: {name: float(value) for name, value in figures.items()}
                for direction, figures in (("x->y", forward), ("y->x", backward))
            }
            evidence[position] = Evidence(
                method, float(backward["cost"] - forward["cost"]), details
            )
    return [evidence[position] for position in range(len(pairs))]


def average(values: Array, mask: Array) -> Array:
    """The mean along the last axis, without the padding."""
    return values @ mask / mask.sum()
