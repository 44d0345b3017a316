"""Pooling the batches of jobs that run side by side and know nothing of each other."""

import threading
from collections import defaultdict
from concurrent.futures import Future
from itertools import islice
from typing import Any

from jaxcure.numerics.vectorised import Task, run_tasks


class Lockstep:
    """Each job's thread waits with its task until every unfinished job has brought one."""

    def __init__(self, jobs: int) -> None:
        self._places, self._unfinished, self._lock = jobs, jobs, threading.Lock()
        self._waiting: list[tuple[Task, Future[list[Any]]]] = []

    def run(self, task: Task) -> list[Any]:
        future: Future[list[Any]] = Future()
        with self._lock:
            self._waiting.append((task, future))
            self._run_if_all_wait()
        return future.result()

    def leave(self) -> None:
        with self._lock:
            self._unfinished -= 1
            self._run_if_all_wait()

    def _run_if_all_wait(self) -> None:
        if len(self._waiting) < self._unfinished:
            return
        by_program = defaultdict(list)
        while self._waiting:
            task, future = self._waiting.pop()
            by_program[task.program].append((task, future))
        for group in by_program.values():
            try:
                results = iter(list(run_tasks([task for task, _ in group], self._places)))
            except Exception as error:  # each job raises it in its own thread
                for _, future in group:
                    future.set_exception(error)
            else:
                for task, future in group:
                    future.set_result(list(islice(results, len(task.items))))
