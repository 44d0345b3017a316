"""The device that this process computes on."""

import os
from typing import Any, NamedTuple

import jax

from jaxcure.errors import InputError
from jaxcure.numerics.backends import backend_failure
from jaxcure.numerics.cores import core_count


class Device(NamedTuple):
    name: str
    cores: int
    memory: int | None = None
    """An accelerator's, in bytes. A CPU holds one job a core, whatever the batch."""


def find_device(wanted: str) -> Any:
    """The JAX device for "auto", "cpu" or "gpu"."""
    return all_devices(wanted)[0]


def all_devices(wanted: str) -> list[Any]:
    try:
        return jax.local_devices(backend=None if wanted == "auto" else wanted)
    except (RuntimeError, AssertionError) as error:
        raise InputError(
            backend_failure(error)
            or f"the config asks for a {wanted.upper()}, but JAX finds none ({error}); a GPU needs "
            'jaxcure\'s cuda extra and a driver, and device = "auto" takes what there is'
        ) from error


def describe_device(wanted: str) -> Device:
    device, cores = find_device(wanted), core_count()
    if device.platform == "cpu":
        return Device(f"CPU, {cores} core{'s' * (cores > 1)}", cores)
    memory = (device.memory_stats() or {}).get("bytes_limit", 2**33)
    return Device(f"{device.device_kind}, {memory / 2**30:.0f} GiB", cores, memory)


def visible_gpus() -> list[str]:
    """For each GPU, the value of CUDA_VISIBLE_DEVICES that shows it alone."""
    count, listed = len(all_devices("gpu")), os.environ.get("CUDA_VISIBLE_DEVICES")
    return listed.split(",")[:count] if listed else [str(number) for number in range(count)]
