"""Loading items in the background. Parsing holds the GIL, so many files get processes."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from jaxcure.numerics.cores import core_count
from jaxcure.runs.execution.deliveries import cause_of
from jaxcure.runs.execution.hosts import Crashed, Function, Hosts
from jaxcure.runs.planning.items import Item
from jaxcure.runs.planning.samples import Sample

_FILES_PER_PROCESS = 250  # enough to repay its start
_MOST_PROCESSES = 8
_ATTEMPT = Function(f"{__name__}:attempt")


class Reader:
    def __init__(self, files: int) -> None:
        self._count = reader_count(files)
        self._threads, self._hosts = ThreadPoolExecutor(self._count), Hosts()

    def submit(self, item: Item) -> Future[Sample | str]:
        """The item's sample, or why there is none."""
        return self._threads.submit(attempt if self._count == 1 else self._apart, item.load)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._hosts.close()
        self._threads.shutdown()

    def _apart(self, load: Callable[[], Sample]) -> Sample | str:
        try:
            return self._hosts.call(_ATTEMPT, 0, load)
        except Crashed as error:
            return str(error)


def attempt(load: Callable[[], Sample]) -> Sample | str:
    try:
        return load()
    except Exception as error:
        return cause_of(error)


def reader_count(files: int) -> int:
    return max(1, min(core_count(), _MOST_PROCESSES, files // _FILES_PER_PROCESS))
