"""Where work runs, and how much of it fits there at once."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import jax

_MEMORY_SHARE = 0.5
_ASSUMED_MEMORY = 2**33


def on_cpu() -> bool:
    """Whether new computations go to the CPU."""
    device = jax.default_device.value
    return (getattr(device, "platform", device) or jax.default_backend()) == "cpu"


def kept_on_cpu() -> AbstractContextManager[Any]:
    """For work too small to be worth sending, unless the user has ruled the CPU out."""
    is_allowed = "cpu" in (jax.config.values["jax_platforms"] or "cpu")
    return jax.default_device("cpu") if is_allowed and not on_cpu() else nullcontext()


def memory_budget() -> float:
    """The bytes that one batch may take on the device."""
    device = jax.default_device.value
    if device is None or isinstance(device, str):
        device = jax.local_devices(backend=device)[0]
    return _MEMORY_SHARE * (device.memory_stats() or {}).get("bytes_limit", _ASSUMED_MEMORY)


def batch_that_fits(item_bytes: float, most: int) -> int:
    """A power of two, or `most`."""
    return min(most, 2 ** (max(1, int(memory_budget() / item_bytes)).bit_length() - 1))
