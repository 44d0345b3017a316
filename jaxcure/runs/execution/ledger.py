"""Taking in deliveries: store each, and say how far the run has come."""

import threading

from jaxcure.progress import Progress
from jaxcure.runs.execution.deliveries import Delivery
from jaxcure.runs.folder.writer import FolderWriter
from jaxcure.runs.planning import costs
from jaxcure.runs.planning.plan import Plan


class Ledger:
    """The fraction done is of the work left at the start, by cost, so it forecasts the end."""

    def __init__(self, plan: Plan, writer: FolderWriter, progress: Progress) -> None:
        self.writer, self._progress = writer, progress
        self._left = {
            job.key: costs.seconds(plan.variants[job.variant], job.item.rows)
            for job in writer.state.to_do
        }
        self._count, self._total = len(plan.jobs), sum(self._left.values())
        self._spent = self._fraction = 0.0
        self._lock = threading.Lock()
        self.computed = self._failed = 0

    def deliver(self, *deliveries: Delivery) -> None:
        for delivery in deliveries:
            self.writer.save(delivery.key, delivery.record, delivery.files)
        with self._lock:
            for delivery in deliveries:
                self._spent += self._left.pop(delivery.key)
                self.computed += delivery.record.result is not None
                self._failed += delivery.record.error is not None
            self.report()

    def progress_of(self, keys: list[str]) -> Progress:
        """For a call that works on these jobs together."""
        cost = sum(self._left[key] for key in keys)
        return lambda fraction, step: self.report(fraction * cost)

    def report(self, under_way: float = 0.0, remark: str = "") -> None:
        reached = min((self._spent + under_way) / self._total, 1.0) if self._left else 1.0
        self._fraction = max(self._fraction, reached)
        failed = f", {self._failed:,} failed" if self._failed else ""
        step = f"{self._count - len(self._left):,} of {self._count:,}{failed}{remark}"
        self._progress(self._fraction, step)
