"""Opening a run folder, and its results as users see them."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from jaxcure.causal.evaluation import accuracy
from jaxcure.errors import InputError
from jaxcure.files import PathLike
from jaxcure.runs.folder import tables
from jaxcure.runs.folder.layout import FORMAT, MANIFEST, VERSION, Contents, Header, Manifest


@dataclass(frozen=True, eq=False, repr=False)
class Run(Contents):
    """A run folder. `computed` counts the results that the call which returned it worked out."""

    computed: int = 0

    @cached_property
    def results(self) -> pd.DataFrame:
        """The table in `results.csv`."""
        return pd.concat(tables.results(self), ignore_index=True).infer_objects()

    @cached_property
    def forecasts(self) -> pd.DataFrame:
        """The table in `forecasts.csv`."""
        return pd.concat(tables.forecasts(self), ignore_index=True).infer_objects()

    @cached_property
    def links(self) -> pd.DataFrame:
        """The table in `links.csv`."""
        return pd.concat(tables.links(self), ignore_index=True).infer_objects()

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
            if record and record.result and entry.labels["truth"]:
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

    def __repr__(self) -> str:
        counts = Counter(tables.status(record) for _, record in self.records())
        return f"{self.folder}: " + ", ".join(f"{n:,} {word}" for word, n in sorted(counts.items()))


def open_run(folder: PathLike) -> Run:
    """Read a run folder, finished or not. Nothing in it is changed."""
    path = Path(folder, MANIFEST)
    try:
        content = path.read_bytes()
        header = msgspec.json.decode(content, type=Header)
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


def _check(manifest: Manifest) -> None:
    if manifest.config.get("task") not in tables.RESULT_COLUMNS or not manifest.items:
        raise msgspec.ValidationError("it has no task or no items")
    for entry in manifest.items:  # keys become file names and links
        if not (entry.key.isalnum() and 0 <= entry.variant < len(manifest.variants)):
            raise msgspec.ValidationError(f"the entry for {entry.name!r} is not valid")
