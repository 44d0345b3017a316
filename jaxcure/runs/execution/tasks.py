"""The three tasks: from a batch's samples to results, through jaxcure's public calls."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import jaxcure
from jaxcure.progress import Progress
from jaxcure.runs.config.variants import Variant
from jaxcure.runs.execution.hosts import Hosts
from jaxcure.runs.folder.layout import Record
from jaxcure.runs.planning.batches import Work
from jaxcure.runs.planning.samples import Sample


class Solved(NamedTuple):
    record: Record
    writers: dict[str, Callable[[Path], object]]
    """How to write its "report" and "model"."""


def solve(variant: Variant, works: list[Work], hosts: Hosts, progress: Progress) -> list[Solved]:
    """Unless the variant is batched, `works` is a single job."""
    samples: list[Any] = [work.sample for work in works]
    seeds = [work.seed for work in works]
    if variant.task != "cause":
        return [_model(variant, samples[0], seeds[0], progress)]
    settings = dict(variant.given)
    if variant.function:
        settings["method"] = partial(hosts.call, variant.function, seeds[0])
        settings["method"].__name__ = variant.function.name
    pairs = [(sample.x, sample.y) for sample in samples]
    verdicts = jaxcure.cause_many(pairs, seed=seeds, progress=progress, **settings)
    return list(map(_verdict, verdicts, samples))


def _verdict(verdict: Any, sample: Sample) -> Solved:
    verdict = replace(verdict, rows_dropped=verdict.rows_dropped + sample.dropped)
    record = Record(verdict.to_dict(), notes=sample.notes)
    return Solved(record, {"report": lambda path: jaxcure.write_report(verdict, path)})


def _model(variant: Variant, sample: Sample, seed: int, progress: Progress) -> Solved:
    settings = dict(variant.given)
    horizon, level = settings.pop("horizon", None), settings.pop("level", 0.95)
    model = jaxcure.explain(sample.x, sample.y, seed=seed, progress=progress, **settings)
    result, forecast = model.to_dict() | {"seed": seed}, None
    if horizon is not None:
        table = model.forecast(horizon, level)
        forecast = _columns(table.index.to_frame(), table)
    elif sample.held_out is not None:
        x, actual = sample.held_out
        table = model.predict(x, level).assign(actual=actual)
        forecast = _columns(x, table)
        result |= _errors(table)

    def report(path: Path) -> None:
        jaxcure.write_report(model, path, horizon=horizon, level=level)

    return Solved(Record(result, forecast, sample.notes), {"report": report, "model": model.save})


def _columns(inputs: pd.DataFrame, table: pd.DataFrame) -> dict[str, list[Any]]:
    """Inputs are named by position, so that all items share the columns of one table."""
    names = ["x"] if inputs.shape[1] == 1 else [f"x{n + 1}" for n in range(inputs.shape[1])]
    return {
        name: (column if column.dtype.kind in "fi" else column.astype(str)).tolist()
        for name, (_, column) in zip(names, inputs.items(), strict=True)
    } | table.to_dict("list")


def _errors(table: pd.DataFrame) -> dict[str, float]:
    """Each error is that of the point forecast which minimises it."""
    actual = table["actual"]
    return {
        "rmse": float(np.sqrt(np.mean((actual - table["mean"]) ** 2))),
        "mae": float(np.mean(np.abs(actual - table["median"]))),
        "coverage": float(actual.between(table["lower"], table["upper"]).mean()),
    }
