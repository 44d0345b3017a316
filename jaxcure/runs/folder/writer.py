"""Writing a run folder. Every write is atomic, so a run may die at any moment."""

import platform
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

import filelock
import msgspec
import pandas as pd

import jaxcure
from jaxcure.data.export import to_csv
from jaxcure.data.printable import plain
from jaxcure.errors import InputError
from jaxcure.files import write_atomically
from jaxcure.runs.folder import layout, tables
from jaxcure.runs.folder.index import index_page
from jaxcure.runs.folder.layout import PLACES, Entry, Manifest, Record, Start, StoredVariant
from jaxcure.runs.folder.resume import State, survey
from jaxcure.runs.folder.run import Run
from jaxcure.runs.planning.plan import Plan


@contextmanager
def open_writer(plan: Plan) -> Iterator["FolderWriter"]:
    """Take the plan's output folder, which no other run can then use."""
    lock = filelock.FileLock(plan.output / ".lock", timeout=0)
    try:
        plan.output.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        # Where the file system has no flock, the file itself is the lock, and outlives its run.
        raise InputError(
            f"another run is using {plan.output}; wait, or change output. If that run was "
            f"killed, delete {lock.lock_file} and run again"
        ) from None
    except OSError as error:
        raise InputError(f"cannot write to {plan.output}: {error.strerror}") from error
    try:
        yield FolderWriter(plan, survey(plan))
    finally:
        lock.release()


class FolderWriter:
    def __init__(self, plan: Plan, state: State) -> None:
        self.folder, self.state = plan.output, state
        self.manifest = Manifest(
            layout.FORMAT,
            layout.VERSION,
            msgspec.to_builtins(plan.config),
            [StoredVariant(own.seed, own.resolved, own.swept) for own in plan.variants],
            list(state.starts),
            [Entry(job.key, job.item.name, job.variant, job.item.labels) for job in plan.jobs],
        )

    def begin(self, device: str | None) -> Path | None:
        """Write the manifest. Return where the earlier tables went, if they had to make way."""
        for folder in (Path(), *(Path(place).parent for place in PLACES.values())):
            for draft in (self.folder / folder).glob(f".{'[0-9a-f]' * 32}.draft"):
                draft.unlink()
        kept = self._keep(self.state.displaced) if self.state.displaced else None
        if device is not None:
            now = datetime.now(UTC).isoformat(timespec="seconds")
            self.manifest.starts.append(Start(now, device, _versions()))
        self._write(layout.MANIFEST, _json(self.manifest))
        for key in self.state.suspects:
            if layout.read_record(self.folder, key) is None:
                self.save(
                    key, Record(error="the run died while it computed this", crashed=True), {}
                )
        (self.folder / layout.RUNNING).unlink(missing_ok=True)
        return kept

    def save(self, key: str, record: Record, files: dict[str, bytes]) -> None:
        """The record goes last: it marks the job as finished."""
        earlier = None if record.result else layout.read_record(self.folder, key)
        if earlier and earlier.result:  # it was only computed again for a report or model
            record = msgspec.structs.replace(earlier, error=record.error, crashed=record.crashed)
        for kind, content in (files | {"result": _json(record)}).items():
            self._write(PLACES[kind].format(key), content)

    @contextmanager
    def running(self, keys: list[str]) -> Iterator[None]:
        """Leave a trace of these jobs if the process dies without warning."""
        self._write(layout.RUNNING, _json(keys))
        try:
            yield
        finally:
            (self.folder / layout.RUNNING).unlink(missing_ok=True)

    def summarise(self) -> None:
        """Write the tables, and the index page if there are reports."""
        run = Run(self.folder, self.manifest)
        self._write_tables(run, "")
        if self.manifest.config["reports"]:
            self._write(layout.INDEX, plain(index_page(run)).encode())
        elif layout.INDEX in run.summaries():
            (self.folder / layout.INDEX).unlink()

    def _keep(self, earlier: Run) -> Path:
        places = (f"{layout.EARLIER}/{number}/" for number in count(1))
        place = next(own for own in places if not (self.folder / own / layout.MANIFEST).exists())
        self._write_tables(earlier, place)
        self._write(place + layout.MANIFEST, _json(earlier.manifest))
        for name in earlier.summaries():
            (self.folder / name).unlink(missing_ok=True)
        return self.folder / place

    def _write_tables(self, run: Run, place: str) -> None:
        self._write(f"{place}results.csv", _csv(tables.results(run)))
        if run.task == "forecast":
            self._write(f"{place}forecasts.csv", _csv(tables.forecasts(run)))
        if any(run.asks_all_pairs):
            self._write(f"{place}links.csv", _csv(tables.links(run)))

    def _write(self, place: str, content: bytes) -> None:
        path = self.folder / place
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, content)
        except OSError as error:
            raise InputError(
                f"cannot write {path}: {error.strerror}; finished results are kept, "
                "and running again resumes"
            ) from error


def _csv(chunks: Iterable[pd.DataFrame]) -> bytes:
    return b"".join(to_csv(chunk, header=not n).encode() for n, chunk in enumerate(chunks))


def _json(value: Any) -> bytes:
    return msgspec.json.encode(value, enc_hook=lambda numpy_value: numpy_value.tolist())


def _versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("jax", "jaxlib", "numpy", "pandas", "scipy")}
    return {"jaxcure": jaxcure.__version__, "python": platform.python_version(), **libraries}
