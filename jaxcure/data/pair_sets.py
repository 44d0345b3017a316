"""Cause-effect benchmark sets, from a folder or a zip file.

Three layouts are read: `pairNNNN.txt` with `pairmeta.txt` (Mooij et al. 2016), `pair_i.txt` with
`pairs_gt.txt` (Tagasovska et al. 2020), and `NNNN.csv` with `pairs.csv`, which has a third label.
"""

import csv
import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from jaxcure.errors import InputError
from jaxcure.files import PathLike


class LabelledPair(NamedTuple):
    """Two columns in file order. `truth` is 1 if x causes y, -1 if y causes x, and 0 if neither.

    Pairs with the same `source` come from one data set, so they are not independent cases.
    In a `designed` pair, the cause was set by someone, as a dose or a time is.
    """

    id: int
    x: np.ndarray
    y: np.ndarray
    truth: int
    weight: float
    source: str
    designed: bool = False
    sure: bool = True


def load_pair_set(path: PathLike) -> list[LabelledPair]:
    """Read every pair whose cause and effect are single columns."""
    path = Path(path)
    try:
        with ExitStack() as stack:
            root: Traversable = path
            if not path.is_dir():
                root = zipfile.Path(stack.enter_context(zipfile.ZipFile(path)))
            return list(_read(root))
    except (OSError, ValueError, IndexError, KeyError, zipfile.BadZipFile) as error:
        raise InputError(f"cannot read the pair set {path}: {error}") from error


def _read(root: Traversable) -> Iterator[LabelledPair]:
    readers = {"pairmeta.txt": _read_mooij, "pairs_gt.txt": _read_tagasovska}
    for index, read in (readers | {"pairs.csv": _read_relations}).items():
        for folder in [root, *(entry for entry in root.iterdir() if entry.is_dir())]:
            if (folder / index).is_file():
                return read(folder)
    raise FileNotFoundError("it has neither pairmeta.txt nor pairs_gt.txt nor pairs.csv")


def _read_relations(folder: Traversable) -> Iterator[LabelledPair]:
    for row in csv.DictReader(_lines(folder / "pairs.csv")):
        number, truth = int(row["id"]), {"causes": 1, "neither": 0}[row["relation"]]
        lines = _lines(folder / f"{number:04}.csv")
        x, y = np.loadtxt(lines, delimiter=",", skiprows=1, unpack=True)
        labels = row["source"], row["kind"] == "designed", row["sure"] == "1"
        yield LabelledPair(number, x, y, truth, float(row["weight"]), *labels)


def _read_mooij(folder: Traversable) -> Iterator[LabelledPair]:
    labels = _labels(folder)
    for entry in np.loadtxt(_lines(folder / "pairmeta.txt"), ndmin=2):
        number, cause, last_cause, effect, last_effect = map(int, entry[:5])
        if (cause, effect) == (last_cause, last_effect):
            lines = _lines(folder / f"pair{number:04}.txt")
            x, y = np.loadtxt(lines, usecols=sorted([cause - 1, effect - 1]), unpack=True)
            truth = 1 if cause < effect else -1
            yield LabelledPair(number, x, y, truth, entry[5], *labels.get(number, (str(number),)))


def _read_tagasovska(folder: Traversable) -> Iterator[LabelledPair]:
    for number, first_causes in enumerate(np.loadtxt(_lines(folder / "pairs_gt.txt"), ndmin=1), 1):
        lines = _lines(folder / f"pair_{number}.txt")
        x, y = np.loadtxt(lines, delimiter=",", skiprows=1, usecols=(1, 2), unpack=True)
        yield LabelledPair(number, x, y, 1 if first_causes else -1, 1.0, str(number))


def _labels(folder: Traversable) -> dict[int, tuple[Any, ...]]:
    """Each pair's source and further labels, from `pairs.csv` or from Tübingen's README."""
    if (folder / "pairs.csv").is_file():
        rows = csv.DictReader(_lines(folder / "pairs.csv"))
        return {
            int(row["id"]): (
                f"{row['package']}/{row['dataset']}",
                row.get("kind") == "designed",
                row.get("weaker_label") != "True",
            )
            for row in rows
        }
    if (folder / "README").is_file():
        table_row = re.compile(r"pair(\d{4})\s.*\t([^\t]+?)\s*\t(?:->|<-)")
        matches = map(table_row.match, _lines(folder / "README"))
        return {int(match[1]): (match[2].strip(),) for match in matches if match}
    return {}


def _lines(file: Traversable) -> list[str]:
    return file.read_text(encoding="utf-8-sig").splitlines()
