"""Running jobs on Dask workers. Data goes out with each batch, and results come back."""

import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing, suppress
from typing import Any

from distributed import (
    Client,
    KilledWorker,
    WorkerPlugin,
    get_worker,
    wait,
)

import jaxcure
from jaxcure.data.reading.cells import counted
from jaxcure.errors import InputError
from jaxcure.numerics.cache import enable_compilation_cache
from jaxcure.numerics.cores import take_share
from jaxcure.runs.execution.compute import deliveries_of
from jaxcure.runs.execution.deliveries import Delivery, cause_of
from jaxcure.runs.execution.devices import Device, describe_device, visible_gpus
from jaxcure.runs.execution.hosts import Hosts
from jaxcure.runs.execution.ledger import Ledger
from jaxcure.runs.execution.local_cluster import local_cluster
from jaxcure.runs.folder.layout import Record
from jaxcure.runs.planning.batches import Batch, batches_of
from jaxcure.runs.planning.plan import Job, Plan

_POLL_SECONDS = 1.0


class OnDask:
    def __init__(self, plan: Plan, ledger: Ledger) -> None:
        self._plan, self._stack = plan, ExitStack()
        try:
            self._connect(ledger)
        except BaseException:
            self.close()
            raise

    def work_through(self, jobs: list[Job], ledger: Ledger) -> None:
        with closing(batches_of(self._plan, jobs, self._device, self._threads())) as batches:
            accused = self._feed(batches, ledger)
        # Dask blames every batch that a dead worker held, so each gets a last turn on its own.
        for batch in accused:
            if self._feed(iter([batch]), ledger):
                cause = "the workers that computed it kept dying, perhaps for lack of memory"
                ledger.deliver(Delivery(batch.works[0].key, Record(error=cause, crashed=True)))

    def close(self) -> None:
        self._stack.close()

    def _feed(self, batches: Iterator[Batch], ledger: Ledger) -> list[Batch]:
        """Keep two batches out for each worker thread. Return single jobs that workers died of.

        Dask moves a dead worker's batches to another. One that it gives up on is halved.
        """
        running: dict[Any, Batch] = {}
        halves, accused = list[Batch](), list[Batch]()
        while True:
            threads = self._threads()
            while len(running) < 2 * max(threads, 1):
                if (batch := halves.pop() if halves else next(batches, None)) is None:
                    break
                running[self._submit(_work, batch, self._plugin.name)] = batch
            if not running:
                return accused
            for future in _finished(running):
                batch = running.pop(future)
                try:
                    ledger.deliver(*_result(future))
                except KilledWorker:
                    if len(batch.works) > 1:
                        halves += batch.halves()
                    else:
                        accused.append(batch)
            ledger.report(remark="" if threads else ", waiting for a worker")

    def _connect(self, ledger: Ledger) -> None:
        config = self._plan.config
        assert config.cluster is not None
        address, workers = config.cluster.address, config.cluster.workers
        self._wanted = "gpu" if workers == "gpus" else config.device
        gpus = [] if address else _gpus_for(workers, self._wanted)
        count = 0 if address else len(gpus) if workers == "gpus" else int(workers or 0)
        security = None
        if not address:
            own = self._stack.enter_context(local_cluster(count, gpus))
            address, security = own.scheduler_address, own.security
        try:
            client = Client(address, security=security, set_as_default=False)
            self._client = self._stack.enter_context(client)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach the scheduler {address}: {cause_of(error)}") from error
        self._stack.enter_context(self._client.as_current())
        self._plugin = _Setup(count)
        self._client.register_plugin(self._plugin)
        self._stack.callback(self._unregister)

        asked = self._submit(_describe, self._wanted, jaxcure.__version__)
        while not _finished([asked]):
            ledger.report(remark=", waiting for a worker")
        self._device: Device = _result(asked)
        present = counted(len(self._client.nthreads()), "Dask worker")
        self.name = f"{present} at {address} ({self._device.name})"

    def _submit(self, function: Any, *arguments: Any) -> Any:
        return self._client.submit(function, *arguments, key=f"jaxcure-{uuid.uuid4().hex}")

    def _threads(self) -> int:
        try:
            return sum(self._client.nthreads().values())
        except (OSError, RuntimeError) as error:
            raise _lost(error) from error

    def _unregister(self) -> None:
        with suppress(Exception):  # the scheduler may be gone
            self._client.unregister_worker_plugin(self._plugin.name)


class _Setup(WorkerPlugin):
    """Runs on each worker, also on one that joins or restarts later."""

    def __init__(self, local_workers: int) -> None:
        self.name = f"jaxcure-{uuid.uuid4().hex}"
        self.version, self.local_workers = jaxcure.__version__, local_workers

    def setup(self, worker: Any) -> None:
        if self.local_workers:
            take_share(worker.name, self.local_workers)
        enable_compilation_cache()
        self.hosts = Hosts()

    def teardown(self, worker: Any) -> None:
        self.hosts.close()


def _gpus_for(workers: int | str | None, wanted: str) -> list[str]:
    try:
        return [] if wanted == "cpu" else visible_gpus()
    except InputError:
        if wanted == "gpu":
            raise
        return []


def _finished(futures: Any) -> set[Any]:
    with suppress(TimeoutError, CancelledError):
        wait(list(futures), _POLL_SECONDS, "FIRST_COMPLETED")
    return {future for future in futures if future.done()}


def _result(future: Any) -> Any:
    try:
        return future.result()
    except (CancelledError, OSError) as error:
        raise _lost(error) from error


def _lost(error: BaseException) -> InputError:
    return InputError(f"lost the Dask scheduler ({cause_of(error)}); running again resumes")


def _describe(wanted: str, version: str) -> Device:
    if version != jaxcure.__version__:
        raise InputError(f"a worker has jaxcure {jaxcure.__version__}; install {version} on it")
    return describe_device(wanted)


def _work(batch: Batch, plugin: str) -> list[Delivery]:
    setup: Any = get_worker().plugins[plugin]
    _describe(batch.device, setup.version)
    return deliveries_of(batch, setup.hosts)
