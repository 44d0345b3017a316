"""Cutting jobs into batches of like size, and reading their data just ahead of its use."""

from collections.abc import Generator, Iterator
from concurrent.futures import Future
from contextlib import closing
from itertools import chain, pairwise
from typing import TYPE_CHECKING

import msgspec

from jaxcure.causal.judge import PAIRS_ON_CPU, PAIRS_ON_GPU
from jaxcure.runs.config.variants import Variant
from jaxcure.runs.planning import costs
from jaxcure.runs.planning.items import Item
from jaxcure.runs.planning.plan import Job, Plan
from jaxcure.runs.planning.reader import Reader
from jaxcure.runs.planning.samples import Sample

if TYPE_CHECKING:
    from jaxcure.runs.execution.devices import Device

_TARGET_SECONDS = 10.0  # about the most work that a crash loses on a CPU
_MOST_ROWS = 2_000_000
_ROUNDS = 16  # jobs for each core, where they are stored one by one: cores idle at a batch's end


class Work(msgspec.Struct):
    key: str
    seed: int
    sample: Sample | str
    """Or why it could not be read."""


class Batch(msgspec.Struct):
    """Jobs of one variant with their data: all that a worker needs."""

    variant: Variant
    extras: list[str]
    device: str
    works: list[Work]

    def of(self, works: list[Work]) -> "Batch":
        return msgspec.structs.replace(self, works=works)

    def halves(self) -> list["Batch"]:
        middle = len(self.works) // 2
        return [self.of(self.works[:middle]), self.of(self.works[middle:])]


def batch_size(variant: Variant, rows: int, device: "Device", is_remote: bool) -> int:
    """How many jobs of up to `rows` rows go together. Remote results come a batch at a time."""
    if variant.is_batched and device.memory:
        size = PAIRS_ON_GPU
    elif variant.is_batched or is_remote:
        each = min(_TARGET_SECONDS / costs.seconds(variant, rows), PAIRS_ON_CPU / device.cores)
        size = device.cores * max(1, int(each))
    else:
        size = _ROUNDS * device.cores
    if device.memory and not variant.function:
        fitting = device.memory // 2 // costs.device_bytes(variant, rows)
        if fitting < (size if variant.is_batched else min(size, device.cores)):  # at one time
            size = fitting
    return max(1, min(size, _MOST_ROWS // max(rows, 1)))


def batches_of(
    plan: Plan, jobs: list[Job], device: "Device", workers: int = 0
) -> Generator[Batch, None, None]:
    """Batches for this process, or for `workers` others. An item is read once for all variants."""
    by_item: dict[Item, list[Job]] = {}
    for job in jobs:
        by_item.setdefault(job.item, []).append(job)
    # Sorting brings like shapes together, and leaves the short jobs to fill the end.
    items = sorted(by_item, key=lambda item: -item.rows)
    fair_share = -(-len(items) // max(workers, 1))

    def size(variant: Variant, item: Item) -> int:
        return min(fair_share, batch_size(variant, item.rows, device, workers > 0))

    def windows() -> Iterator[dict[Item, Future[Sample | str]]]:
        start = 0
        while start < len(items):
            stop = start + max(size(variant, items[start]) for variant in plan.variants)
            yield {item: reader.submit(item) for item in items[start:stop]}
            start = stop

    with closing(Reader(len(items) if plan.config.data.files else 0)) as reader:
        for window, _ in pairwise(chain(windows(), [{}])):
            by_variant: dict[int, list[Job]] = {}
            for job in (job for item in window for job in by_item[item]):
                by_variant.setdefault(job.variant, []).append(job)
            for number, own in by_variant.items():
                variant = plan.variants[number]
                step = size(variant, own[0].item)
                for part in (own[start : start + step] for start in range(0, len(own), step)):
                    works = [Work(job.key, job.seed, window[job.item].result()) for job in part]
                    yield Batch(variant, plan.extras, plan.config.device, works)
