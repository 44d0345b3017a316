"""Many series' forecasts as one flat table."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from jaxcure.errors import InputError
from jaxcure.statistician.inputs.observations import FEWEST_ROWS
from jaxcure.statistician.predict.columns import Columns
from jaxcure.statistician.predict.request import Job
from jaxcure.statistician.predict.totals import Addend, add_up

if TYPE_CHECKING:
    from jaxcure.statistician.predict.panel import Forecast

TOTAL = "(total)"
Group = str | None


class ByGroup(dict[Group, Any]):
    """pandas copies a frame's `attrs` deeply at each operation, which this spares."""

    def __deepcopy__(self, memo: object) -> Self:
        return self


def flat_frame(
    keys: pd.DataFrame,
    jobs: Mapping[Group, Job],
    results: Mapping[Group, "Forecast"],
    columns: Columns,
) -> pd.DataFrame:
    """The key columns, the inputs and the forecasts. `keys` has a row for each group, by label."""
    labels = [jobs[group].labels for group in results]
    tables = [found.table[: len(columns.names)] for found in results.values()]
    own_keys = keys.loc[list(results)] if keys.shape[1] else keys
    if columns.has_total:
        index, table = add_up(
            [_addend(jobs[g], results[g]) for g in _parts(jobs, results)], columns
        )
        labels, tables = [*labels, index], [*tables, table]
        own_keys = pd.concat([own_keys.astype(object), pd.DataFrame(TOTAL, [TOTAL], keys.columns)])
    if all(isinstance(each, pd.Index) for each in labels):
        inputs = labels[0].append(labels[1:]).to_frame(index=False)
    else:
        frames = (each.to_frame() if isinstance(each, pd.Index) else each for each in labels)
        inputs = pd.concat(frames, ignore_index=True)
    sides = [inputs, pd.DataFrame(np.hstack(tables).T, columns=columns.names)]
    if any(found.classes is not None for found in results.values()):
        blank = (pd.DataFrame(index=range(len(each))) for each in labels)
        classes = (
            b if f.classes is None else f.classes
            for f, b in zip(results.values(), blank, strict=True)
        )
        sides.append(pd.concat(classes, ignore_index=True))
    if keys.shape[1]:
        rows = np.repeat(np.arange(len(labels)), list(map(len, labels)))
        sides.insert(0, own_keys.iloc[rows].reset_index(drop=True))
    return pd.concat(sides, axis=1)


def _parts(jobs: Mapping[Group, Job], groups: Collection[Group]) -> list[Group]:
    """Without a series that is itself the sum of the others."""
    last = np.array([jobs[group].data.y[-FEWEST_ROWS:] for group in groups])
    is_sum = np.isclose(2 * last, last.sum(axis=0), rtol=2e-3).all(axis=1) & last.any(axis=1)
    is_sum &= (is_sum.sum() == 1) & (len(last) > 2)
    return [group for group, skipped in zip(groups, is_sum, strict=True) if not skipped]


def _addend(job: Job, found: "Forecast") -> Addend:
    if not job.data.is_series:
        raise InputError("a total is of series, with one row for each time")
    index = job.labels
    if isinstance(index, pd.DataFrame):
        index = pd.Index(index.iloc[:, job.data.time_column])
    return Addend(index, found.table, job.data.times[-len(found.errors) :], found.errors)
