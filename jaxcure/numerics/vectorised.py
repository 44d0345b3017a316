"""Many items as a few large computations of fixed shape, through `vmap`."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import jax
import numpy as np

from jaxcure.numerics.precision import in_float64

Arguments = tuple[Any, ...]


class Task(NamedTuple):
    """`function(*shared, *item)` for each item. Items are pytrees of equal shapes."""

    function: Callable[..., Any]
    items: Sequence[Arguments]
    batch: int
    shared: Arguments = ()
    fills_batch: bool = False
    """Whether a short batch is padded to the full size, so that one program serves every call."""

    @property
    def program(self) -> tuple[Any, ...]:
        """Equal for tasks that can share a batch."""
        leaves, structure = jax.tree.flatten((self.shared, self.items[0]))
        return self.function, self.batch, structure, *map(np.shape, leaves)


def run_tasks(tasks: Sequence[Task], places: int = 1) -> Iterator[Any]:
    """The results of up to `places` tasks of one program, as NumPy and in order.

    A batch that runs out of memory is tried again at half the size.
    """
    function, _, batch, shared, fills_batch = tasks[0]
    if places > 1:
        shared = jax.device_put(_stacked([task.shared for task in tasks], places))
    items = [(np.int32(place), item) for place, task in enumerate(tasks) for item in task.items]
    done = 0
    while done < len(items):
        chunk = items[done : done + batch]
        size = batch if fills_batch else min(batch, 2 ** (len(chunk) - 1).bit_length())
        try:
            found = launch(_vectorised(function, places > 1), shared, _stacked(chunk, size))
        except jax.errors.JaxRuntimeError as error:
            if size == 1 or "RESOURCE_EXHAUSTED" not in str(error):
                raise
            batch = size // 2
            continue
        leaves, structure = jax.tree.flatten(found)
        for row in range(len(chunk)):
            yield jax.tree.unflatten(structure, [leaf[row] for leaf in leaves])
        done += len(chunk)


@in_float64
def launch(program: Any, *arguments: Any) -> Any:
    """One trip to the device and back."""
    return jax.device_get(program(*arguments))


def _stacked(trees: Sequence[Any], size: int) -> Any:
    def stack(*leaves: Any) -> np.ndarray:
        return np.stack([*leaves, *leaves[:1] * (size - len(leaves))])

    return jax.tree.map(stack, *trees)


@cache
def _vectorised(function: Callable[..., Any], is_pooled: bool) -> Callable[..., Any]:
    def one(shared: Arguments, placed: tuple[Any, Arguments]) -> Any:
        place, item = placed
        own = jax.tree.map(lambda leaf: leaf[place], shared) if is_pooled else shared
        return function(*own, *item)

    return jax.jit(jax.vmap(one, in_axes=(None, 0)))
