"""The scorer's network. It runs on NumPy as well as JAX arrays, so scoring compiles nothing."""

from collections.abc import Mapping
from typing import Any

from jaxcure.causal.methods.learned.features import Features

Weights = Mapping[str, Any]

_INPUT_LIMIT = 6.0


def log_odds(weights: Weights, features: Features) -> Any:
    """The log odds of x->y. Features may have leading batch axes; a swap negates the result."""
    merit = _judged(weights, features) @ weights["merit"]
    return merit[..., 0] - merit[..., 1]


def logits(weights: Weights, features: Features) -> Any:
    """Of x->y, y->x and neither, on the last axis, from a network that has the third output."""
    hidden = _judged(weights, features)
    merit = hidden @ weights["merit"]
    half = (merit[..., 0] - merit[..., 1]) / 2
    neither = (hidden @ weights["neither"]).sum(axis=-1) + weights["neither_bias"]
    return hidden.__array_namespace__().stack([half, -half, neither], axis=-1)


def _judged(weights: Weights, features: Features) -> Any:
    """The last hidden layer, for each direction."""
    summaries = _normalised(weights, "summary", features.summaries)
    xp = summaries.__array_namespace__()

    hidden = _normalised(weights, "profile", features.profiles)
    hidden = xp.concat([hidden[..., :-1, :], hidden[..., 1:, :]], axis=-1)
    hidden = _layer(weights, "local", hidden)
    pooled = [summaries, hidden.mean(axis=-2)]
    for name in ("near", "far"):
        count = hidden.shape[-2]
        hidden = xp.concat([hidden[..., 0 : count - 1 : 2, :], hidden[..., 1::2, :]], axis=-1)
        hidden = _layer(weights, name, hidden)
        pooled.append(hidden.mean(axis=-2))

    direction = _layer(weights, "direction", xp.concat(pooled, axis=-1))
    both = xp.concat([direction, xp.flip(direction, axis=-2)], axis=-1)
    return _layer(weights, "judge", _layer(weights, "compare", both))


def layer_shapes(profile_size: int, summary_size: int) -> dict[str, tuple[int, int]]:
    """The inputs and outputs of each layer."""
    width, wide = 48, 128
    return {
        "local": (2 * profile_size, width),
        "near": (2 * width, width),
        "far": (2 * width, width),
        "direction": (summary_size + 3 * width, wide),
        "compare": (2 * wide, wide),
        "judge": (wide, wide // 2),
    }


def _normalised(weights: Weights, name: str, values: Any) -> Any:
    scaled = (values - weights[f"{name}_mean"]) / weights[f"{name}_scale"]
    return scaled.clip(-_INPUT_LIMIT, _INPUT_LIMIT)


def _layer(weights: Weights, name: str, inputs: Any) -> Any:
    flat = inputs.reshape(-1, inputs.shape[-1]) @ weights[name] + weights[f"{name}_bias"]
    hard_swish = flat * (0.5 + flat / 4).clip(0, 1)
    return hard_swish.reshape(*inputs.shape[:-1], -1)
