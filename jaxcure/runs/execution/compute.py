"""Computing one batch in this process, so that a job's failure stays its own."""

import tempfile
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import jax

from jaxcure.numerics.batching import in_lockstep
from jaxcure.numerics.cores import core_count
from jaxcure.progress import Progress, silent
from jaxcure.runs.execution.deliveries import Deliver, Delivery, cause_of, is_out_of_memory
from jaxcure.runs.execution.devices import describe_device, find_device
from jaxcure.runs.execution.hosts import Hosts
from jaxcure.runs.execution.tasks import Solved, solve
from jaxcure.runs.folder.layout import PLACES, Record
from jaxcure.runs.planning.batches import Batch, Work


def compute(batch: Batch, hosts: Hosts, deliver: Deliver, progress: Progress = silent) -> None:
    """Deliver each job once. `progress` follows the jobs that share a single call."""
    for work in batch.works:
        if isinstance(work.sample, str):
            deliver(Delivery(work.key, Record(error=work.sample)))
    works = [work for work in batch.works if not isinstance(work.sample, str)]
    if not works:
        return
    solver = _Solver(batch, hosts, deliver, describe_device(batch.device).name)
    with jax.default_device(find_device(batch.device)):
        if batch.variant.is_batched or len(works) == 1:
            solver.attempt(works, progress)
        else:
            solver.attempt_each(works)


def deliveries_of(batch: Batch, hosts: Hosts | None = None) -> list[Delivery]:
    """`compute` for a caller in another process."""
    deliveries: list[Delivery] = []
    compute(batch, hosts or Hosts(), deliveries.append)
    return deliveries


@dataclass
class _Solver:
    batch: Batch
    hosts: Hosts
    deliver: Deliver
    device: str
    crowded_out: list[Work] = field(default_factory=list)

    def attempt(self, works: list[Work], progress: Progress, is_alone: bool = True) -> None:
        """Halving on any error finds a bad job, and also a size that fits in memory."""
        start = time.perf_counter()
        try:
            solved = solve(self.batch.variant, works, self.hosts, progress)
        except CancelledError:
            raise
        except Exception as error:
            cause, lacked_memory = cause_of(error), is_out_of_memory(error)
        else:
            seconds = (time.perf_counter() - start) / len(works)
            for work, own in zip(works, solved, strict=True):
                own.record.seconds, own.record.device = round(seconds, 4), self.device
                self.deliver(Delivery(work.key, own.record, self._files(own)))
            return
        # Out here the traceback, and the arrays that it holds, have been freed.
        if len(works) > 1:
            for half in self.batch.of(works).halves():
                self.attempt(half.works, silent)
        elif lacked_memory and not is_alone:
            self.crowded_out += works
        else:
            self.deliver(Delivery(works[0].key, Record(error=cause, device=self.device)))

    def attempt_each(self, works: list[Work]) -> None:
        def attempt(work: Work) -> None:
            self.attempt([work], silent, is_alone=False)

        if self.batch.variant.function is None:
            list(in_lockstep(attempt, works))
        else:
            with ThreadPoolExecutor(core_count()) as pool:
                try:
                    list(pool.map(attempt, works))
                except BaseException:  # or the pool would wait for the user's function
                    self.hosts.close()
                    raise
        for work in self.crowded_out:
            self.attempt([work], silent)

    def _files(self, solved: Solved) -> dict[str, bytes]:
        files = {}
        for kind in self.batch.extras:
            try:
                with tempfile.TemporaryDirectory(prefix="jaxcure-") as folder:
                    path = Path(folder, Path(PLACES[kind].format(kind)).name)
                    solved.writers[kind](path)
                    files[kind] = path.read_bytes()
            except CancelledError:
                raise
            except Exception as error:
                solved.record.error = f"cannot write its {kind}: {cause_of(error)}"
        return files
