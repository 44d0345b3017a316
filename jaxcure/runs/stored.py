"""The run folder's format, and reading one. Every release must open every earlier version."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd
from msgspec import Struct

from jaxcure.causal.evaluation import accuracy
from jaxcure.errors import InputError
from jaxcure.files import PathLike
from jaxcure.runs import tables

FORMAT = "jaxcure-run"
VERSION = 1

MANIFEST, RUNNING, EARLIER = "run.json", "running.json", "earlier"
SUMMARIES = ("results.csv", "forecasts.csv", "index.html")
PLACES = {"result": "items/{}.json", "report": "reports/{}.html", "model": "models/{}.json"}
OWN_NAMES = (MANIFEST, RUNNING, EARLIER, *SUMMARIES, *(p.split("/")[0] for p in PLACES.values()))


class Entry(Struct, omit_defaults=True):
    """A row of the results, finished or not."""

    key: str
    name: str
    variant: int = 0
    labels: dict[str, Any] = {}


class StoredVariant(Struct):
    seed: int
    settings: dict[str, Any]
    swept: dict[str, Any]


class Start(Struct):
    """One time that the run was started or resumed."""

    time: str
    device: str
    versions: dict[str, str]


class _Header(Struct):
    format: str
    version: int


class Manifest(_Header):
    config: dict[str, Any]
    variants: list[StoredVariant]
    starts: list[Start]
    items: list[Entry]


class Record(Struct, omit_defaults=True):
    """What became of one entry. With a `result`, an `error` is about its report or model."""

    result: dict[str, Any] | None = None
    forecast: dict[str, list[Any]] | None = None
    notes: tuple[str, ...] = ()
    error: str | None = None
    crashed: bool = False
    seconds: float = 0.0
    device: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """A run folder. `computed` counts the results that the call which returned it worked out."""

    folder: Path
    manifest: Manifest
    computed: int = 0

    @property
    def task(self) -> str:
        return self.manifest.config["task"]

    def records(self) -> Iterator[tuple[Entry, Record | None]]:
        """Each row's full record, or None where it is still to do."""
        return ((entry, read_record(self.folder, entry.key)) for entry in self.manifest.items)

    @cached_property
    def results(self) -> pd.DataFrame:
        """The table in `results.csv`."""
        return pd.concat(tables.results(self), ignore_index=True).infer_objects()

    @cached_property
    def forecasts(self) -> pd.DataFrame:
        """The table in `forecasts.csv`."""
        return pd.concat(tables.forecasts(self), ignore_index=True).infer_objects()

    @cached_property
    def failures(self) -> list[tuple[str, str]]:
        """The name and cause of each failed row."""
        return [
            (tables.title(self, entry), record.error)
            for entry, record in self.records()
            if record and record.error
        ]

    def accuracy(self) -> pd.DataFrame:
        """For pairs with a known direction: each variant's weighted share of right leans."""
        if "truth" not in self.manifest.items[0].labels:
            raise InputError("only benchmark sets and simulations have known directions")
        groups: dict[tuple[str, int], list[tuple[Any, ...]]] = {}
        for entry, record in self.records():
            if record and record.result:
                own: dict[str, Any] = {"set": "simulation", "weight": 1.0, "source": entry.name}
                own |= entry.labels
                case = record.result["score"], own["truth"], own["weight"], own["source"]
                groups.setdefault((own["set"], entry.variant), []).append(case)
        rows = []
        for (name, variant), cases in groups.items():
            scores, truth, weights, sources = zip(*cases, strict=True)
            if sum(weights):
                value, low, high = accuracy(scores, truth, weights, sources)
                figures = {"pairs": len(cases), "accuracy": value, "low": low, "high": high}
                rows.append({"set": name} | self.manifest.variants[variant].swept | figures)
        return pd.DataFrame(rows)

    def file(self, kind: str, entry: Entry) -> str | None:
        """Where an entry's "report" or "model" is within the folder, if it has one."""
        place = PLACES[kind].format(entry.key)
        return place if (self.folder / place).exists() else None

    def __repr__(self) -> str:
        counts = Counter(tables.status(record) for _, record in self.records())
        return f"{self.folder}: " + ", ".join(f"{n:,} {word}" for word, n in sorted(counts.items()))


def open_run(folder: PathLike) -> Run:
    """Read a run folder, finished or not. Nothing in it is changed."""
    path = Path(folder, MANIFEST)
    try:
        content = path.read_bytes()
        header = msgspec.json.decode(content, type=_Header)
        if header.format != FORMAT:
            raise msgspec.ValidationError(f"its format is {header.format!r}")
        if header.version > VERSION:
            raise InputError(f"{path} is format {header.version}, from a newer jaxcure; upgrade")
        manifest = msgspec.json.decode(content, type=Manifest)
        _check(manifest)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not from a jaxcure run: {error}") from error
    return Run(Path(folder), manifest)


def read_record(folder: Path, key: str) -> Record | None:
    """None if there is none, or if it is damaged and so has to be computed again."""
    try:
        return msgspec.json.decode(
            (folder / PLACES["result"].format(key)).read_bytes(), type=Record
        )
    except (FileNotFoundError, msgspec.MsgspecError, UnicodeError, RecursionError):
        return None


def is_output(path: Path, folder: Path) -> bool:
    """Whether a run in `folder` writes `path`."""
    place = os.path.relpath(path, folder) if path.drive == folder.drive else ""
    return place.split(os.sep)[0] in OWN_NAMES and (folder / MANIFEST).exists()  # noqa: PTH206


def _check(manifest: Manifest) -> None:
    if manifest.config.get("task") not in tables.RESULT_COLUMNS or not manifest.items:
        raise msgspec.ValidationError("it has no task or no items")
    for entry in manifest.items:  # keys become file names and links
        if not (entry.key.isalnum() and 0 <= entry.variant < len(manifest.variants)):
            raise msgspec.ValidationError(f"the entry for {entry.name!r} is not valid")
