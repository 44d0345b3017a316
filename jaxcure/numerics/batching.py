"""Running many independent items: `vmap` on a GPU, one thread a core on a CPU.

On a CPU, `vmap` over a Cholesky factorisation inside a loop is slow and can deadlock.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import lru_cache, partial
from typing import Any, TypeVar

import jax
import numpy as np

from jaxcure.numerics.blas import one_blas_thread
from jaxcure.numerics.cores import core_count
from jaxcure.numerics.devices import on_cpu
from jaxcure.numerics.forks import refuse_if_forked
from jaxcure.numerics.lockstep import Lockstep
from jaxcure.numerics.precision import in_float64
from jaxcure.numerics.vectorised import Task, run_tasks

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_PROGRAMS = 36
"""A CPU program holds hundreds of memory maps, and Linux allows a process 65,530."""

_WORTH_SENDING = 4e9
"""Multiplications."""
_FEWEST_SENT = 8
_JOBS_IN_LOCKSTEP = 16

_worker = threading.local()


def bucket(size: int, smallest: int = 32) -> int:
    """The padded size for `size`: four steps to each doubling, so that few shapes compile."""
    step = max(smallest // 2, 2 ** (max(size - 1, 1).bit_length() - 3), 1)
    return max(smallest, -(-size // step) * step)


def in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int = 0
) -> Iterator[Result]:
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

    with one_blas_thread(), ThreadPoolExecutor(threads or core_count()) as pool:
        try:
            yield from pool.map(work, items)
        finally:
            cancelled.set()
            pool.shutdown(cancel_futures=True)


def in_lockstep(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """`in_threads` for long jobs. On a GPU, their calls that fill a batch fill it together."""
    if on_cpu() or hasattr(_worker, "cancelled") or len(items) == 1:
        yield from in_threads(function, items)
        return

    def work(lockstep: Lockstep, item: Item) -> Result:
        _worker.lockstep = lockstep
        try:
            return function(item)
        finally:
            del _worker.lockstep
            lockstep.leave()

    for start in range(0, len(items), _JOBS_IN_LOCKSTEP):
        wave = items[start : start + _JOBS_IN_LOCKSTEP]
        yield from in_threads(partial(work, Lockstep(len(wave))), wave, len(wave))


def map_batched(
    function: Callable[..., Result],
    items: Sequence[tuple[Any, ...]],
    gpu_batch: int = 256,
    shared: tuple[Any, ...] = (),
    fills_batch: bool = False,
) -> Iterator[Result]:
    """Yield `function(*shared, *item)` as NumPy, in order. Items are pytrees of equal shapes.

    `function` is jitted here and cached by identity, so pass the same object each time.
    """
    refuse_if_forked()
    if on_cpu():
        compiled = _jitted(function, tuple(map(np.shape, jax.tree.leaves((shared, items[:1])))))
        yield from in_threads(lambda item: _to_numpy(compiled(*shared, *item)), items)
    else:
        yield from map_vectorised(function, items, gpu_batch, shared, fills_batch)


def map_arrays(
    function: Callable[..., Result], items: Sequence[tuple[Any, ...]], gpu_batch: int = 256
) -> list[Result]:
    """`function(*item)` for code that follows its arrays: NumPy, with nothing to compile.

    On a GPU, enough items of equal shapes go through `vmap` together.
    """
    if not is_worth_sending(len(items)):
        return [function(*item) for item in items]
    by_shape = defaultdict(list)
    for position, item in enumerate(items):
        by_shape[tuple(map(np.shape, jax.tree.leaves(item)))].append(position)
    results: dict[int, Result] = {}
    for positions in by_shape.values():
        alike = [items[position] for position in positions]
        results.update(zip(positions, map_vectorised(function, alike, gpu_batch), strict=True))
    return [results[position] for position in range(len(items))]


def is_worth_sending(count: int) -> bool:
    """Whether that many small items should go to a GPU, where they would first have to compile."""
    return count >= _FEWEST_SENT and not on_cpu()


def map_vectorised(
    function: Callable[..., Result],
    items: Sequence[tuple[Any, ...]],
    batch: int,
    shared: tuple[Any, ...] = (),
    fills_batch: bool = False,
) -> Iterator[Result]:
    """`map_batched` through `vmap`. Inside `in_lockstep`, with the other jobs' items."""
    task = Task(function, items, batch, shared, fills_batch)
    if items and fills_batch and (lockstep := getattr(_worker, "lockstep", None)):
        return iter(lockstep.run(task))
    return run_tasks([task])


def _to_numpy(result: Result) -> Result:
    return jax.tree.map(np.asarray, result)


@lru_cache(_MOST_PROGRAMS)
def _jitted(function: Callable[..., Result], _shapes: tuple[Any, ...]) -> Callable[..., Result]:
    """JAX keeps a program as long as its function lives, so each shape gets a copy of its own."""
    return jax.jit(partial(function))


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
