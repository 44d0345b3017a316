"""The run folder's format. Every release must open every earlier version."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

FORMAT = "jaxcure-run"
VERSION = 1

MANIFEST, RUNNING, EARLIER = "run.json", "running.json", "earlier"
INDEX = "index.html"
SUMMARIES = ("results.csv", "forecasts.csv", "links.csv", INDEX)
PLACES = {"result": "items/{}.json", "report": "reports/{}.html", "model": "models/{}.json"}
PLACES |= {"table": "items/{}.csv", "cells": "items/{}.cells.csv"}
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


class Header(Struct):
    format: str
    version: int


class Manifest(Header):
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
class Contents:
    """The records and files of a run folder."""

    folder: Path
    manifest: Manifest

    @property
    def task(self) -> str:
        return self.manifest.config["task"]

    @property
    def asks_all_pairs(self) -> list[bool]:
        """For each variant, whether it finds the links of whole tables."""
        return [bool(own.settings.get("all_pairs")) for own in self.manifest.variants]

    def records(self) -> Iterator[tuple[Entry, Record | None]]:
        """Each row's full record, or None where it is still to do."""
        return ((entry, read_record(self.folder, entry.key)) for entry in self.manifest.items)

    def summaries(self) -> list[str]:
        """The summaries that a run wrote. A file of the user's may have the name of another."""
        names = ["results.csv", *["forecasts.csv"] * (self.task == "forecast")]
        names += ["links.csv"] * any(self.asks_all_pairs)
        page = self.folder / INDEX
        is_ours = page.is_file() and re.search(rb": jaxcure \w+</title>", page.read_bytes())
        return [*names, INDEX] if is_ours else names

    def file(self, kind: str, entry: Entry) -> str | None:
        """Where an entry's file, such as its "report", is within the folder, if it has one."""
        place = PLACES[kind].format(entry.key)
        return place if (self.folder / place).exists() else None


def extras_of(task: str, reports: bool, models: bool) -> list[str]:
    """The kinds of file that each job writes besides its result."""
    return ["table", "cells"] * (task == "complete") + ["report"] * reports + ["model"] * models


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
