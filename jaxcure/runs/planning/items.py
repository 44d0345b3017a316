"""The pairs or series that `[data]` names. Listing them is cheap; each is read when needed."""

import glob
import hashlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, product
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from jaxcure.data.limits import check_bytes
from jaxcure.data.pair_sets import load_pair_set
from jaxcure.data.simulate_paper import Setting, paper_grid, simulate_setting
from jaxcure.errors import InputError
from jaxcure.runs.config.file import Config, Data, Simulation, as_list, expanded
from jaxcure.runs.folder.layout import is_output
from jaxcure.runs.planning.samples import Sample, read, sample_of, split_table

MAX_JOBS = 1_000_000


@dataclass(frozen=True, eq=False, slots=True)
class Item:
    name: str
    identity: str
    """What its seed comes from. Unlike a path, it is the same on every machine."""
    digest: str
    """Changes whenever the data does."""
    rows: int
    """For a file, an estimate."""
    labels: dict[str, Any]
    load: Callable[[], Sample]


def items_of(config: Config, folder: Path, output: Path) -> tuple[list[Item], list[str]]:
    """The items, and notes on a table that they share."""
    data, notes = config.data, list[str]()
    if data.files:
        found = _files(config, folder, output)
    elif data.table:
        if is_output(table := folder / expanded(data.table), output):
            raise InputError("data.table is a file that this run writes; choose another output")
        found = _groups(config, table, notes)
    elif data.simulation:
        found = _simulated(data.simulation)
    else:
        found = _benchmarks(data, folder)
    items = list(islice(found, min(data.limit or MAX_JOBS + 1, MAX_JOBS + 1)))
    if not items:
        raise InputError("[data] holds no items")
    if (twice := pd.Index([item.name for item in items]).duplicated()).any():
        raise InputError(f"two items are named {items[twice.argmax()].name!r}")
    return items, notes


def check_job_count(count: int) -> None:
    if count > MAX_JOBS:
        raise InputError(f"the run has more results than the limit of {MAX_JOBS:,}; split it")


def fingerprint(*parts: Any) -> str:
    """A digest of JSON values. Stored results are found by it, so it must never change."""
    return _digest(msgspec.json.encode(parts, order="sorted"))[:24]


def _files(config: Config, folder: Path, output: Path) -> Iterator[Item]:
    names: dict[Path, str] = {}
    for pattern in map(expanded, as_list(config.data.files)):
        matches = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (absolute too)
        literal = [pattern] if os.path.isfile(folder / pattern) else []  # noqa: PTH113 (no errors)
        usable = [
            name
            for name in literal or sorted(matches)
            if not (folder / name).is_dir() and not is_output(folder / name, output)
        ]
        if not usable:
            raise InputError(f"data.files: nothing matches {pattern!r} from {folder}")
        for name in usable:
            names.setdefault(folder / name, name)
    options = _options(config.data)
    for path, name in names.items():
        content, rows = _survey(path)
        text = os.fsencode(Path(name).as_posix()).decode(errors="backslashreplace")
        load = partial(_read_unchanged, config, str(path), content)
        yield Item(text, text.rpartition("/")[2], fingerprint(content, options), rows, {}, load)


def _survey(path: Path) -> tuple[str, int]:
    """A file's digest and rough count of rows. One that cannot be read fails when it is loaded."""
    try:
        check_bytes(path.stat().st_size)
        content = path.read_bytes() if path.is_file() else b""
    except (OSError, InputError):
        return "", 0
    rows = len(content) // 12 if b"\0" in content[:4096] else content.count(b"\n")
    return _digest(content), rows


def _read_unchanged(config: Config, file: str, content: str) -> Sample:
    path = Path(file)
    if path.exists() and not path.is_file():
        raise InputError("it is not a regular file")
    sample = sample_of(config.task, config.data, read(config.task, config.data, path))
    if _survey(path)[0] != content:
        raise InputError("the file changed during the run; run again")
    return sample


def _groups(config: Config, path: Path, notes: list[str]) -> Iterator[Item]:
    table = read(config.task, config.data, path)
    whole = any(any(as_list(own.get("all_pairs"))) for own in (config.settings, *config.sweep))
    whole |= config.task == "complete"
    data, groups = split_table(config.task, config.data, table, notes, whole=whole)
    shared = fingerprint(list(table), list(map(str, table.dtypes)), _options(data))
    row_hashes = pd.util.hash_pandas_object(table, index=False).to_numpy()
    for label, rows in groups:
        digest = fingerprint(shared, _digest(row_hashes[rows.index].tobytes()))
        load = partial(sample_of, config.task, data, rows)
        yield Item(str(label), str(label), digest, len(rows), {}, load)


def _benchmarks(data: Data, folder: Path) -> Iterator[Item]:
    for path in (folder / expanded(own) for own in as_list(data.benchmark)):
        for pair in load_pair_set(path):
            name = f"{path.stem}/{pair.id}"
            labels = {"set": path.stem, "id": pair.id, "source": pair.source}
            labels |= {"weight": float(pair.weight), "truth": pair.truth}
            digest = _digest(np.array([pair.x, pair.y], "<f8").tobytes())
            yield Item(name, name, digest, len(pair.x), labels, partial(Sample, pair.x, pair.y))


def _simulated(simulation: Simulation) -> Iterator[Item]:
    axes = {key: as_list(getattr(simulation, key)) for key in Setting._fields}
    if simulation.grid and (given := [key for key in axes if axes[key]]):
        raise InputError(f'data.simulation.{given[0]} is fixed by grid = "paper"; leave one out')
    values = [dict.fromkeys(axes[key] or [default]) for key, default in Setting()._asdict().items()]
    check_job_count(simulation.repeats * int(np.prod([len(own) for own in values], dtype=float)))
    for setting in paper_grid() if simulation.grid else map(Setting._make, product(*values)):
        stem = " ".join(f"{k}={v}" for k, v in setting._asdict().items() if v is not None)
        for repeat in range(simulation.repeats):
            name = f"{stem} #{repeat}"
            digest = fingerprint(name, simulation.rows, simulation.seed)
            labels = setting._asdict() | {"repeat": repeat, "truth": 1}
            load = partial(_draw, setting, simulation.rows, digest)
            yield Item(name, name, digest, simulation.rows, labels, load)


def _draw(setting: Setting, rows: int, digest: str) -> Sample:
    return Sample(*simulate_setting(np.random.default_rng(int(digest, 16)), setting, rows))


def _options(data: Data) -> dict[str, Any]:
    """What decides how a table becomes a sample."""
    options = {key: getattr(data, key) for key in ("x", "y", "since", "until", "holdout")}
    options |= msgspec.structs.asdict(data.read) if data.read else {}
    return {key: value for key, value in options.items() if value is not None}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
