"""Cause-effect benchmark sets, from a folder or a zip file.

Two layouts are read: `pairNNNN.txt` with `pairmeta.txt` (Mooij et al. 2016), and `pair_i.txt` with
`pairs_gt.txt` (Tagasovska et al. 2020).
"""

import csv
import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jaxcure.errors import InputError
from jaxcure.files import PathLike

_INDEXES = ("pairmeta.txt", "pairs_gt.txt")


class LabelledPair(NamedTuple):
    """Two columns in file order. `truth` is 1 if x causes y and -1 if y causes x.

    Pairs with the same `source` come from one data set, so they are not independent cases.
    """

    id: int
    x: np.ndarray
    y: np.ndarray
    truth: int
    weight: float
    source: str


def load_pair_set(path: PathLike) -> list[LabelledPair]:
    """Read every pair whose cause and effect are single columns."""
    path = Path(path)
    try:
        with ExitStack() as stack:
            root: Traversable = path
            if not path.is_dir():
                root = zipfile.Path(stack.enter_context(zipfile.ZipFile(path)))
            folder = _indexed_folder(root)
            read = _read_mooij if (folder / "pairmeta.txt").is_file() else _read_tagasovska
            return list(read(folder))
    except (OSError, ValueError, IndexError, KeyError, zipfile.BadZipFile) as error:
        raise InputError(f"cannot read the pair set {path}: {error}") from error


def _indexed_folder(root: Traversable) -> Traversable:
    for folder in [root, *(entry for entry in root.iterdir() if entry.is_dir())]:
        if any((folder / name).is_file() for name in _INDEXES):
            return folder
    raise FileNotFoundError("it has neither pairmeta.txt nor pairs_gt.txt")


def _read_mooij(folder: Traversable) -> Iterator[LabelledPair]:
    sources = _sources(folder)
    for entry in np.loadtxt(_lines(folder / "pairmeta.txt"), ndmin=2):
        number, cause, last_cause, effect, last_effect = map(int, entry[:5])
        if (cause, effect) == (last_cause, last_effect):
            lines = _lines(folder / f"pair{number:04}.txt")
            x, y = np.loadtxt(lines, usecols=sorted([cause - 1, effect - 1]), unpack=True)
            truth = 1 if cause < effect else -1
            yield LabelledPair(number, x, y, truth, entry[5], sources.get(number, str(number)))


def _read_tagasovska(folder: Traversable) -> Iterator[LabelledPair]:
    for number, first_causes in enumerate(np.loadtxt(_lines(folder / "pairs_gt.txt"), ndmin=1), 1):
        lines = _lines(folder / f"pair_{number}.txt")
        x, y = np.loadtxt(lines, delimiter=",", skiprows=1, usecols=(1, 2), unpack=True)
        yield LabelledPair(number, x, y, 1 if first_causes else -1, 1.0, str(number))


def _sources(folder: Traversable) -> dict[int, str]:
    """Data set names from `pairs.csv`, or from the table in Tübingen's README."""
    if (folder / "pairs.csv").is_file():
        rows = csv.DictReader(_lines(folder / "pairs.csv"))
        return {int(row["id"]): f"{row['package']}/{row['dataset']}" for row in rows}
    if (folder / "README").is_file():
        table_row = re.compile(r"pair(\d{4})\s.*\t([^\t]+?)\s*\t(?:->|<-)")
        matches = map(table_row.match, _lines(folder / "README"))
        return {int(match[1]): match[2].strip() for match in matches if match}
    return {}


def _lines(file: Traversable) -> list[str]:
    return file.read_text(encoding="utf-8-sig").splitlines()
