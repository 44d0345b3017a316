"""Running many independent items: `vmap` on a GPU, one thread a core on a CPU.

On a CPU, `vmap` over a Cholesky factorisation inside a loop is slow and can deadlock.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import cache, lru_cache, partial
from typing import Any, TypeVar

import jax
import numpy as np

from jaxcure.numerics.blas import one_blas_thread
from jaxcure.numerics.cores import core_count
from jaxcure.numerics.forks import refuse_if_forked
from jaxcure.numerics.precision import in_float64

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_PROGRAMS = 36
"""A CPU program holds hundreds of memory maps, and Linux allows a process 65,530."""

_WORTH_SENDING = 4e9
"""Multiplications."""

_worker = threading.local()


def on_cpu() -> bool:
    """Whether new computations go to the CPU."""
    device = jax.default_device.value
    return (getattr(device, "platform", device) or jax.default_backend()) == "cpu"


def bucket(size: int, smallest: int = 32) -> int:
    """The padded size for `size`: four steps to each doubling, so that few shapes compile."""
    step = max(smallest // 2, 2 ** (max(size - 1, 1).bit_length() - 3), 1)
    return max(smallest, -(-size // step) * step)


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield `function(item)` in order, computed in float64 on every core.

    A nested call runs in its caller's thread. On an error or Ctrl-C, waiting items are dropped
    and running ones stop at their next nested item.
    """
    items = list(items)
    if hasattr(_worker, "cancelled"):
        for item in items:
            if _worker.cancelled.is_set():
                raise CancelledError
            yield function(item)
        return
    if len(items) == 1:  # leaves the cores to any nested call
        with one_blas_thread():
            result = in_float64(function)(items[0])
        yield result
        return

    cancelled = threading.Event()
    device = jax.default_device.value

    @in_float64
    def work(item: Item) -> Result:
        _worker.cancelled = cancelled
        with jax.default_device(device):
            return function(item)

    with one_blas_thread(), ThreadPoolExecutor(core_count()) as pool:
        try:
            yield from pool.map(work, items)
        finally:
            cancelled.set()
            pool.shutdown(cancel_futures=True)


def map_batched(
    function: Callable[..., Result],
    items: Sequence[tuple[Any, ...]],
    gpu_batch: int = 256,
    shared: tuple[Any, ...] = (),
) -> Iterator[Result]:
    """Yield `function(*shared, *item)` as NumPy, in order. Items are pytrees of equal shapes.

    `function` is jitted here and cached by identity, so pass the same object each time.
    """
    refuse_if_forked()
    if on_cpu():
        compiled = _jitted(function, tuple(map(np.shape, jax.tree.leaves((shared, items[:1])))))
        yield from in_threads(lambda item: _to_numpy(compiled(*shared, *item)), items)
    else:
        yield from map_vectorised(function, items, gpu_batch, shared)


def map_arrays(
    function: Callable[..., Result], items: Sequence[tuple[Any, ...]], gpu_batch: int = 256
) -> list[Result]:
    """`function(*item)` for code that follows its arrays: NumPy on a CPU, with nothing to compile.

    On a GPU, items of equal shapes go through `vmap` together.
    """
    if on_cpu():
        return [function(*item) for item in items]
    by_shape = defaultdict(list)
    for position, item in enumerate(items):
        by_shape[tuple(map(np.shape, jax.tree.leaves(item)))].append(position)
    results: dict[int, Result] = {}
    for positions in by_shape.values():
        alike = [items[position] for position in positions]
        results.update(zip(positions, map_vectorised(function, alike, gpu_batch), strict=True))
    return [results[position] for position in range(len(items))]


def map_vectorised(
    function: Callable[..., Result],
    items: Sequence[tuple[Any, ...]],
    batch: int,
    shared: tuple[Any, ...] = (),
) -> Iterator[Result]:
    """`map_batched` through `vmap`, with batches padded to a power of two."""
    compiled = in_float64(_vectorised(function))
    for start in range(0, len(items), batch):
        chunk = list(items[start : start + batch])
        padding = min(batch, 2 ** (len(chunk) - 1).bit_length()) - len(chunk)
        stacked = jax.tree.map(lambda *leaves: np.stack(leaves), *chunk, *chunk[:1] * padding)
        leaves, structure = jax.tree.flatten(_to_numpy(compiled(shared, stacked)))
        for row in range(len(chunk)):
            yield jax.tree.unflatten(structure, [leaf[row] for leaf in leaves])


def _to_numpy(result: Result) -> Result:
    return jax.tree.map(np.asarray, result)


@lru_cache(_MOST_PROGRAMS)
def _jitted(function: Callable[..., Result], _shapes: tuple[Any, ...]) -> Callable[..., Result]:
    """JAX keeps a program as long as its function lives, so each shape gets a copy of its own."""
    return jax.jit(partial(function))


@cache
def _vectorised(function: Callable[..., Result]) -> Callable[..., Result]:
    return jax.jit(jax.vmap(lambda shared, item: function(*shared, *item), in_axes=(None, 0)))


def weighted_grams(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """ΦᵀWΦ for each row of `weights`: on a GPU, if there is one and the work is worth sending."""
    if features.size * features.shape[1] * len(weights) < _WORTH_SENDING or on_cpu():
        return np.stack([_weighted_gram(features, own) for own in weights])
    rows, columns = features.shape
    padding = (0, bucket(rows) - rows), (0, bucket(columns, 256) - columns)
    items = [(np.pad(own, padding[0]),) for own in weights]
    grams = map_vectorised(_weighted_gram, items, 8, (np.pad(features, padding),))
    return np.stack([gram[:columns, :columns] for gram in grams])


def _weighted_gram(features: Any, weights: Any) -> Any:
    root = features * weights[:, None] ** 0.5
    return root.T @ root
