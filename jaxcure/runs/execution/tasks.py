"""The tasks: from a batch's samples to results."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import jaxcure
from jaxcure.causal.choosing import Question, question_of
from jaxcure.data.choosing.select import Selection
from jaxcure.data.text import TEXT
from jaxcure.errors import InputError
from jaxcure.progress import Progress
from jaxcure.runs.config.variants import Variant
from jaxcure.runs.execution.hosts import Hosts
from jaxcure.runs.folder.layout import Record
from jaxcure.runs.planning.batches import Work
from jaxcure.runs.planning.samples import Sample
from jaxcure.statistician.predict.columns import Columns
from jaxcure.statistician.predict.request import Job, Preparer


class Solved(NamedTuple):
    record: Record
    writers: dict[str, Callable[[Path], object]]
    """How to write each of its files, such as "report"."""


def solve(variant: Variant, works: list[Work], hosts: Hosts, progress: Progress) -> list[Solved]:
    """Unless the variant is batched, `works` is a single job."""
    samples: list[Any] = [work.sample for work in works]
    seeds = [work.seed for work in works]
    if variant.task == "explain":
        return [_model(variant, samples[0], seeds[0], progress)]
    if variant.task == "complete":
        return [_completion(variant, samples[0], seeds[0], progress)]
    if variant.task == "forecast":
        return _forecasts(
            variant, samples, seeds[0] if variant.searches else variant.seed, progress
        )
    settings = dict(variant.given)
    if variant.function:
        settings["method"] = partial(hosts.call, variant.function, seeds[0])
        settings["method"].__name__ = variant.function.name
    if settings.pop("all_pairs", False):
        return [_links(samples[0], seeds[0], settings, progress)]
    roles: dict[str, Any] = {
        key: settings.pop(key) for key in ("given", "cluster", "others") if key in settings
    }
    if settings["method"] != "auto":
        roles["others"] = False
    questions = [_question(sample, roles) for sample in samples]
    pairs = [(own.x, own.y, own.context) for own in questions]
    verdicts = jaxcure.cause_many(pairs, seed=seeds, progress=progress, **settings)
    return list(map(_verdict, verdicts, questions))


def _links(sample: Sample, seed: int, settings: dict[str, Any], progress: Progress) -> Solved:
    options = settings | sample.stretch
    pairs = jaxcure.cause_all_pairs(sample.table, seed=seed, progress=progress, **options)
    result = {"method": pairs.attrs["method"], "seed": seed, "pairs": pairs.to_dict("records")}
    result |= {"rows_used": int(pairs["rows_used"].max())}
    result |= {"links": int((pairs["link"] == "direct").sum())}
    result |= {"arrows": int((pairs["direction"] != "undecided").sum())}
    record = Record(result, notes=tuple(pairs.attrs["notes"]))
    return Solved(record, {"report": partial(jaxcure.write_report, pairs)})


def _question(sample: Sample, roles: dict[str, Any]) -> Question:
    if sample.table is None:
        return Question(sample.x, sample.y, {}, (), 0)
    return question_of(sample.table, sample.x, sample.y, **roles, **sample.stretch)


def _verdict(verdict: Any, question: Question) -> Solved:
    verdict = replace(verdict, rows_dropped=verdict.rows_dropped + question.left_out)
    record = Record(verdict.to_dict(), notes=question.notes)
    return Solved(record, {"report": lambda path: jaxcure.write_report(verdict, path)})


def _model(variant: Variant, sample: Sample, seed: int, progress: Progress) -> Solved:
    model = jaxcure.explain(sample.x, sample.y, seed=seed, progress=progress, **variant.given)
    record = Record(model.to_dict() | {"seed": seed}, notes=sample.notes)
    return Solved(record, {"report": partial(jaxcure.write_report, model), "model": model.save})


def _completion(variant: Variant, sample: Sample, seed: int, progress: Progress) -> Solved:
    found = jaxcure.complete(sample.table, seed=seed, progress=progress, **variant.given)
    result = found.to_dict() | {"surprising": len(found.odd_cells), "seed": seed}
    writers = {"table": found.write_table, "cells": found.write_cells}
    record = Record(result, notes=sample.notes)
    return Solved(record, {**writers, "report": partial(jaxcure.write_report, found)})


def _forecasts(
    variant: Variant, samples: list[Sample], seed: int, progress: Progress
) -> list[Solved]:
    """Without a search, all share one seed and so their factorisations."""
    from jaxcure.statistician.analysis import analysis_for
    from jaxcure.statistician.predict.panel import Forecast, Method

    settings = dict(variant.given)
    horizon, level, unit = (settings.pop(name, None) for name in ("horizon", "level", "unit"))
    columns = Columns.of(level or 0.95, settings.pop("quantiles", ()))
    method = Method(analysis_for(seed=seed, **settings), variant.searches)
    preparer = Preparer(
        method.analysis.settings, unit, method.analysis.is_free, horizon is not None
    )

    def job_of(sample: Sample) -> Job:
        data = preparer.rows(Selection(sample.x, sample.y, None, ()))
        return preparer.job(data, horizon, sample.held_out and sample.held_out[0])

    def solved(sample: Sample, job: Job, found: Forecast | InputError) -> Solved:
        if isinstance(found, InputError):
            raise found
        result, table = (
            found.to_dict(job.data) | {"seed": seed},
            pd.DataFrame(found.table.T, columns=columns.names),
        )
        table = pd.concat([table, found.classes], axis=1)
        if sample.held_out is not None:
            table["actual"] = sample.held_out[1].to_numpy()
            is_class = found.model and found.model.classes
            result |= _class_errors(found.model, *sample.held_out) if is_class else _errors(table)
        model = cache(partial(method.model, job, found))

        def report(path: Path) -> None:
            jaxcure.write_report(model(), path, horizon=horizon, level=np.ravel(level or 0.95)[0])

        record = Record(result, _columns(pd.DataFrame(job.labels), table), sample.notes)
        return Solved(record, {"report": report, "model": lambda path: model().save(path)})

    jobs = list(map(job_of, samples))
    return list(map(solved, samples, jobs, method.forecast(jobs, columns.probabilities, progress)))


def _columns(inputs: pd.DataFrame, table: pd.DataFrame) -> dict[str, list[Any]]:
    """Inputs are named by position, so that all items share the columns of one table."""
    names = ["x"] if inputs.shape[1] == 1 else [f"x{n + 1}" for n in range(inputs.shape[1])]
    return {
        name: (column if column.dtype.kind in "fi" else column.astype(TEXT)).tolist()
        for name, (_, column) in zip(names, inputs.items(), strict=True)
    } | table.to_dict("list")


def _class_errors(model: Any, x: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    """A class that the model has not seen counts as one in a million."""
    chances = model.probabilities(x)
    is_true = y.to_numpy(object)[:, None] == np.array(model.classes, object)
    return {
        "accuracy": float(is_true[np.arange(len(y)), chances.to_numpy().argmax(axis=1)].mean()),
        "log_loss": float(-np.log((chances * is_true).sum(axis=1).clip(1e-6)).mean()),
    }


def _errors(table: pd.DataFrame) -> dict[str, float]:
    """Each error is that of the point forecast which minimises it."""
    actual = table["actual"]
    return {
        "rmse": float(np.sqrt(np.mean((actual - table["mean"]) ** 2))),
        "mae": float(np.mean(np.abs(actual - table["median"]))),
        "coverage": float(actual.between(table["lower"], table["upper"]).mean()),
    }
