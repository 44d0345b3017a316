"""What `complete` returns."""

import textwrap
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from jaxcure.data.export import write_csv
from jaxcure.data.reading.cells import as_written
from jaxcure.errors import InputError
from jaxcure.files import PathLike
from jaxcure.statistician.completion.chains import Chains, Fills
from jaxcure.statistician.completion.fields import Sheet
from jaxcure.statistician.completion.findings import Finding
from jaxcure.statistician.completion.neighbours import Timeline
from jaxcure.statistician.completion.surprises import Surprise
from jaxcure.statistician.inputs.axes import json_cell, listed

MAX_SAMPLES = 1000
_MOST_PRINTED = 10


@dataclass(frozen=True, eq=False, repr=False)
class Completion:
    """Rows are named by the labels of the table's index."""

    original: pd.DataFrame
    sheet: Sheet
    chains: Chains
    fills: Fills
    findings: list[Finding]
    odd_cells: list[Surprise]
    timeline: Timeline | None
    level: float
    seed: int

    @cached_property
    def filled(self) -> np.ndarray:
        """(rows, columns): which cells were missing and now have a value."""
        return np.isnan(self.sheet.x) & ~np.isnan(self.fills.value)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The table as it was given, with its gaps filled."""
        return self._with(self.fills.value)

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Each filled cell. A number or date has an interval, and a category a probability."""
        rows, columns = np.nonzero(self.filled)
        parts = {
            name: self._decoded(getattr(self.fills, name)[rows, columns], columns)
            for name in ("value", "lower", "upper")
        }
        return self._frame(
            rows, columns, **parts, probability=self.fills.probability[rows, columns]
        )

    @cached_property
    def surprises(self) -> pd.DataFrame:
        """Known cells that the rest of their row makes very unlikely, the oddest first."""
        table = pd.DataFrame(self.odd_cells, columns=Surprise._fields)
        rows, columns = (table[name].to_numpy(int) for name in ("row", "column"))
        numbers = {"value": self.sheet.x[rows, columns]} | {
            n: table[n].to_numpy(float) for n in ("expected", "lower", "upper")
        }
        return self._frame(
            rows, columns, **{name: self._decoded(own, columns) for name, own in numbers.items()}
        )

    @property
    def columns(self) -> pd.DataFrame:
        """For each column: what predicts it, how well, and what its gaps depend on."""
        return pd.DataFrame(self.findings).set_index("column")

    @property
    def relations(self) -> list[str]:
        """Such as "total = a + b"."""
        return [each.words(list(self.sheet.typed)) for each in self.chains.relations]

    @property
    def notes(self) -> list[str]:
        if not (timeline := self.timeline):
            return []
        time, *groups = (
            self.sheet.fields[each].axis.name for each in (timeline.time, *timeline.groups)
        )
        within = f", within each {listed(groups)}" if groups else ""
        return [f"Gaps are also filled from the rows before and after in {time}{within}."]

    def sample(self, count: int = 1, seed: int | None = None) -> list[pd.DataFrame]:
        """Tables completed by random draws, for multiple imputation."""
        if not 1 <= count <= MAX_SAMPLES:
            raise InputError(f"count must be from 1 to {MAX_SAMPLES:,}, not {count}")
        rng = np.random.default_rng([1, self.seed if seed is None else seed])
        return [self._with(self.chains.sample(rng)) for _ in range(count)]

    def to_dict(self) -> dict[str, Any]:
        """What `jaxcure complete --json` prints."""
        return {
            "rows": len(self.original),
            "filled": int(self.filled.sum()),
            "level": self.level,
            "columns": [
                {
                    k: list(v) if isinstance(v, tuple) else json_cell(v)
                    for k, v in each._asdict().items()
                }
                for each in self.findings
            ],
            "relations": self.relations,
            "surprises": [
                {k: json_cell(v) for k, v in row.items()}
                for row in self.surprises.to_dict("records")
            ],
            "notes": self.notes,
        }

    @property
    def headline(self) -> str:
        missing, filled = int(np.isnan(self.sheet.x).sum()), int(self.filled.sum())
        if not missing:
            return "No cell is missing."
        share = f"{missing / self.sheet.x.size:.1%}"
        return (
            f"{missing:,} of the {self.sheet.x.size:,} cells ({share}) were missing, and "
            f"{'all' if filled == missing else f'{filled:,}'} are now filled."
        )

    def surprise_texts(self, most: int) -> list[str]:
        """Rows count from 1."""
        texts = []
        for row, column, expected, *_ in self.odd_cells[:most]:
            field, values = (
                self.sheet.fields[column],
                np.array([self.sheet.x[row, column], expected]),
            )
            actual, usual = map(as_written, self._cells(column, values))
            about = "" if field.is_class else "about "
            texts.append(
                f"{field.axis.name} is {actual} in row {row + 1:,}, "
                f"where {about}{usual} was expected."
            )
        return texts

    @property
    def exported(self) -> pd.DataFrame:
        """`table` for a file: whole numbers without a point, and no date that the reader joined."""
        table = self.table.iloc[:, : -1 if self.original.attrs.get("date_parts") else None].copy()
        for position, (_, cells) in enumerate(table.items()):
            if (
                cells.dtype.kind == "f"
                and (cells.dropna() % 1 == 0).all()
                and cells.abs().max() < 2**53
            ):
                table.isetitem(position, cells.astype("Int64"))
        return table

    def write_table(self, path: PathLike) -> None:
        """As CSV whose text stays text in a spreadsheet."""
        write_csv(self.exported, path)

    def write_cells(self, path: PathLike) -> None:
        """`cells` as CSV, with rows counted from 1."""
        write_csv(self.cells.assign(row=np.nonzero(self.filled)[0] + 1), path)

    def __repr__(self) -> str:
        lines = [
            *(each.text for each in self.findings),
            *(f"Exactly, {each}." for each in self.relations),
            *self.notes,
        ]
        lines += [f"Surprising: {text}" for text in self.surprise_texts(_MOST_PRINTED)]
        if (more := len(self.surprises) - _MOST_PRINTED) > 0:
            lines.append(f"{more:,} more cells are surprising.")
        wrapper = textwrap.TextWrapper(96, initial_indent="  - ", subsequent_indent="    ")
        return "\n".join([self.headline, *map(wrapper.fill, lines)])

    def _frame(self, rows: np.ndarray, columns: np.ndarray, **more: Any) -> pd.DataFrame:
        labels = {
            "row": self.original.index[rows].to_flat_index(),
            "column": self.original.columns[columns].to_flat_index(),
        }
        return pd.DataFrame(labels | more).infer_objects()

    def _decoded(self, values: np.ndarray, columns: np.ndarray) -> np.ndarray:
        found = np.full(len(values), np.nan, object)
        for column in np.unique(columns[~np.isnan(values)]):
            is_own = (columns == column) & ~np.isnan(values)
            found[is_own] = self._cells(int(column), values[is_own]).to_numpy(object)
        return found

    def _cells(self, column: int, values: np.ndarray) -> pd.Series:
        """A category is copied from a row that has it, and so is written as the user writes it."""
        field, known = self.sheet.fields[column], self.sheet.x[:, column]
        if not (field.is_class or field.role == "constant"):
            return field.axis.decode(values).to_series()
        levels, donors = np.unique(known, return_index=True)
        return self.original.iloc[donors[levels.searchsorted(values)], column]

    def _with(self, values: np.ndarray) -> pd.DataFrame:
        table = self.original.copy()
        for column in np.flatnonzero(self.filled.any(axis=0)):
            rows, cells = np.flatnonzero(self.filled[:, column]), table.iloc[:, column].copy()
            new = self._cells(int(column), values[rows, column]).to_numpy(object)
            if cells.dtype.kind == "m":
                new = pd.to_timedelta(new.astype(float), "D").round("us")
            try:
                cells.iloc[rows] = pd.array(new, cells.dtype)
            except (TypeError, ValueError):  # its type cannot hold them, so it holds anything
                cells = cells.astype(object)
                cells.iloc[rows] = new
            table.isetitem(int(column), cells)
        return table
