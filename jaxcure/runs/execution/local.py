"""Running jobs in this process, on every core."""

from contextlib import closing

from jaxcure.runs.execution.compute import compute
from jaxcure.runs.execution.deliveries import Delivery
from jaxcure.runs.execution.devices import describe_device
from jaxcure.runs.execution.hosts import Crashed, Function, Hosts
from jaxcure.runs.execution.ledger import Ledger
from jaxcure.runs.folder.layout import Record
from jaxcure.runs.planning.batches import Batch, batches_of
from jaxcure.runs.planning.plan import Job, Plan

_DELIVERIES_OF = Function("jaxcure.runs.execution.compute:deliveries_of")


class Local:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._device = describe_device(plan.config.device)
        self.name = self._device.name

    def work_through(self, jobs: list[Job], ledger: Ledger) -> None:
        """Jobs that were under way when a run died go first, in a process that may die again."""
        plan, suspects = self._plan, ledger.writer.state.suspects
        risky, safe = list[Job](), list[Job]()
        for job in jobs:  # a user's function always has a process of its own
            is_risky = job.key in suspects and not plan.variants[job.variant].function
            (risky if is_risky else safe).append(job)

        with (
            closing(Hosts()) as hosts,
            closing(batches_of(plan, risky, self._device, 1)) as batches,
        ):
            for batch in batches:
                _compute_apart(batch, hosts, ledger)
        with closing(Hosts()) as hosts, closing(batches_of(plan, safe, self._device)) as batches:
            for batch in batches:
                keys = [work.key for work in batch.works]
                with ledger.writer.running(keys):
                    compute(batch, hosts, ledger.deliver, ledger.progress_of(keys))

    def close(self) -> None:
        """Nothing outlives `work_through`."""


def _compute_apart(batch: Batch, hosts: Hosts, ledger: Ledger) -> None:
    try:
        deliveries = hosts.call(_DELIVERIES_OF, 0, batch)
    except Crashed as error:
        if len(batch.works) > 1:
            for half in batch.halves():
                _compute_apart(half, hosts, ledger)
            return
        deliveries = [Delivery(batch.works[0].key, Record(error=str(error), crashed=True))]
    ledger.deliver(*deliveries)
