"""From a table to its response: a quick fit of each kind that y could be, then the best in full."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from jaxcure.gp.outcomes import IDENTITY, Link, Outcome
from jaxcure.gp.outcomes.amount import Amount
from jaxcure.gp.outcomes.classes import Class
from jaxcure.gp.outcomes.count import Count
from jaxcure.gp.outcomes.links import Log
from jaxcure.gp.regression.blocks import Rows
from jaxcure.gp.regression.search import Budget
from jaxcure.gp.regression.stack import SEARCH_ROWS, Sample
from jaxcure.numerics.blas import one_blas_thread
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.outliers import wild_values
from jaxcure.statistician.settings import Settings
from jaxcure.statistician.tables.responses import Amounts, AnyResponse, Classes, Counts, Hurdle
from jaxcure.statistician.tables.responses.amounts import Scale
from jaxcure.statistician.tables.variables import cells_of, identifiers, variables_of

Option = TypeVar("Option", bound=AnyResponse)

BUDGETS = {
    "quick": Budget(functions=700, pair_rounds=2, sample=450, anchors=450, steps=12),
    "normal": Budget(functions=1200, pair_rounds=3, sample=900, anchors=1200, steps=20),
    "deep": Budget(functions=2400, pair_rounds=6, sample=1600, anchors=2400, steps=40),
}
_FORCED = {"identity": IDENTITY, "log": Log(knee=1e12)}
_MANY_ZEROS, _FEW_ZEROS = 0.1, 0.02
_FEWEST_POSITIVE = 20
_POISSON = 0.01
"""A dispersion below which counts may be steadier than Poisson's law allows."""
_HEAVY_TAILS = 4.0
"""Degrees of freedom."""
_RAREST = 0.05
"""An outlier is a row that the model would expect in fewer than this share of such tables."""
_PLAINER = 0.02
"""The log of the factor in loss that a less plain response must gain."""
_PROBABILITIES = (np.arange(10)[:, None] + 0.5) / 10


@dataclass(frozen=True, eq=False)
class Task:
    sample: Sample
    y: np.ndarray
    """For every row of the table, as is `known`."""
    known: np.ndarray
    """A standard deviation."""
    settings: Settings
    budget: Budget

    @cached_property
    def own(self) -> np.ndarray:
        return self.y[self.sample.own]

    @property
    def checked(self) -> np.ndarray:
        return self.sample.own[:SEARCH_ROWS]

    def where(self, is_kept: np.ndarray) -> "Task":
        return replace(self, sample=self.sample.where(is_kept))


def fit_table(data: Observations, settings: Settings) -> tuple[AnyResponse, np.ndarray, bool]:
    """The response, the rows left out as gross outliers, and whether the time ran out."""
    deadline = time.monotonic() + (settings.time_limit or math.inf)
    budget, outcome = (
        BUDGETS[settings.effort]._replace(deadline=deadline),
        settings.outcome_of(data),
    )
    signs = settings.signs(data)
    unused = set(identifiers(data)) - set(settings.kept_columns(data))
    x, used = cells_of(data), [c for c in range(len(data.axes)) if c not in unused]
    rows = Rows(x, variables_of(data, x, used, signs))
    order = np.random.default_rng(settings.seed).permutation(len(data))
    task = Task(Sample(rows, order, signs), data.y, data.noise, settings, budget)
    with one_blas_thread():
        start, wild = start_response(task, outcome), np.zeros(0, int)
        if settings.finds_outliers and isinstance(start, Amounts):
            wild = order[_outliers(start, task)]
        while len(wild):  # interactions may explain what main effects could not
            found = start_response(task.where(~np.isin(order, wild)), outcome).deepened(budget)
            below, at_most = found.at(task.sample.table.take(wild)).span(data.y[wild])
            if (is_gross := np.minimum(at_most, 1 - below) < _RAREST / len(order)).all():
                return found, np.sort(wild), not budget.has_time
            wild = wild[is_gross]
        return start.deepened(budget), wild, not budget.has_time


def start_response(task: Task, outcome: Outcome) -> AnyResponse:
    if isinstance(outcome, Class):
        return Classes.start(task.sample, np.unique(task.y, return_inverse=True)[1], task.budget)
    if isinstance(outcome, Count) and not task.known.any():
        return _counts(task, outcome)
    options: list[AnyResponse] = [_amounts(task, outcome)]
    if outcome.lower == 0 and _has_many_zeros(task) and not task.known.any():
        positive = _amounts(task.where(task.own > 0), outcome)
        options.append(_hurdle(task, positive))
    return _best(options, task)


def restart(like: AnyResponse, task: Task) -> AnyResponse:
    """A quick fit of the same kind of response."""
    if isinstance(like, Classes):
        return Classes.start(task.sample, task.y, task.budget)
    if isinstance(like, Counts):
        return Counts.start(task.sample, task.y, task.budget, like.least, like.upper)
    if isinstance(like, Hurdle):
        positive = restart(like.positive, task.where(task.own > 0))
        assert isinstance(positive, Amounts | Counts)
        return _hurdle(task, positive)
    scale = Scale.of(task.own, like.outcome, like.link, like.scale.unit)
    freedom = like.noise.freedom if like.is_robust else None
    return Amounts.start(task.sample, task.y, task.known, scale, task.budget, freedom)


def _hurdle(task: Task, positive: Amounts | Counts) -> Hurdle:
    return Hurdle(Classes.start(task.sample, 1.0 * (task.y > 0), task.budget), positive)


def _counts(task: Task, outcome: Count) -> AnyResponse:
    """Whole numbers may as well be rounded measurements."""
    counts = Counts.start(task.sample, task.y, task.budget, upper=outcome.upper)
    options: list[AnyResponse] = [counts]
    if _has_many_zeros(task) and task.own.max() > 1:
        positive = Counts.start(
            task.sample.where(task.own > 0), task.y, task.budget, 1, outcome.upper
        )
        options.append(_hurdle(task, positive))
    if counts.dispersion < _POISSON or np.mean(task.own == 0) < _FEW_ZEROS:
        options.append(_amounts(task, outcome))

    def log_score(response: AnyResponse) -> float:
        below, at_most = response.left_out(task.checked).span(task.y[task.checked])
        # An amount's errors have a shape of their own, which was fitted to these rows.
        return np.log(at_most - below + 1e-9).sum() - 5 * isinstance(response, Amounts)

    best = max(options, key=log_score)
    if isinstance(best, Amounts) and task.own.min() > 1 and task.settings.outcome == "auto":
        return best.as_kind("amount")
    return best


def _amounts(task: Task, outcome: Outcome) -> Amounts:
    def start(scale: Scale, freedom: float | None = None) -> Amounts:
        return Amounts.start(task.sample, task.y, task.known, scale, task.budget, freedom)

    best = _best([start(Scale.of(task.own, outcome, link)) for link in _links(task, outcome)], task)
    if best.noise.freedom < _HEAVY_TAILS:
        return _best([best, start(best.scale, best.noise.freedom)], task)
    return best


def _links(task: Task, outcome: Outcome) -> Iterator[Link]:
    if task.settings.transform in _FORCED:
        yield _FORCED[task.settings.transform]
    else:
        links = Outcome.links if isinstance(outcome, Amount) else type(outcome).links
        yield from links(outcome, task.own / outcome.unit(task.own))


def _has_many_zeros(task: Task) -> bool:
    return _FEWEST_POSITIVE <= int(np.count_nonzero(task.own)) <= (1 - _MANY_ZEROS) * len(task.own)


def _best(options: Sequence[Option], task: Task) -> Option:
    """On rows left out, the error of the mean counts as much as that of the quantiles."""

    def loss(option: Option) -> float:
        predicted, y = option.left_out(task.checked), task.y[task.checked]
        above = y - predicted.quantiles(_PROBABILITIES)
        pinball = np.mean(above * (_PROBABILITIES - (above < 0)))
        total = math.log(pinball * np.sqrt(np.mean((y - predicted.mean()) ** 2)) + 1e-300)
        return total + _PLAINER * (option is not options[0])

    return min(options, key=loss) if len(options) > 1 else options[0]


def _outliers(response: Amounts, task: Task) -> np.ndarray:
    """Positions in the task's own rows."""
    z = response.centre.y[0]
    rest = task.sample.table.take(task.sample.own[SEARCH_ROWS:])
    predicted = (
        response.centre.left_out(task.checked).mean[0],
        response.centre.centre.at(rest)[0, 0],
    )
    return wild_values(z - np.concatenate(predicted), z)
