"""Forecasts of many series, a batch at a time, with or without a search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
import pandas as pd

from jaxcure.errors import InputError
from jaxcure.gp.outcomes import Outcome
from jaxcure.gp.outcomes.mixture import summarise
from jaxcure.numerics.batching import in_threads
from jaxcure.numerics.blas import one_blas_thread
from jaxcure.numerics.precision import in_float64
from jaxcure.progress import Progress, silent
from jaxcure.statistician.analysis import Analysis, analysis_for
from jaxcure.statistician.forecasting.components import components_of
from jaxcure.statistician.forecasting.findings import failed_checks, forecast_notes
from jaxcure.statistician.forecasting.fitting import fit_forecasters
from jaxcure.statistician.forecasting.predictive import distribution_of
from jaxcure.statistician.forecasting.unknown_drivers import ahead_of
from jaxcure.statistician.inputs.inputs import Inputs
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.model import Model
from jaxcure.statistician.predict.request import Job
from jaxcure.statistician.searched import SearchedModel

_SERIES_AT_ONCE = 256
_ROWS_AT_ONCE = 2**15
_LONG_SERIES_AT_ONCE = 16
"""Each holds a few large matrices while it is fitted."""


class Forecast(NamedTuple):
    table: np.ndarray
    """A row of means, and then one for each quantile."""
    outcome: Outcome
    notes: list[str]
    failed_checks: list[str]
    errors: np.ndarray
    """The standardised one-step errors of the last rows."""
    season: float | None
    """Its shortest cycle, in the units of x."""
    model: Model | None = None
    classes: pd.DataFrame | None = None
    """The likeliest class, and the probability of each."""

    @classmethod
    def of(cls, model: Model, new: Inputs, probabilities: np.ndarray) -> Self:
        return cls(
            model._predict(new, probabilities),
            model.family,
            model.notes,
            model.criticise().findings,
            model.best.posterior.innovations.standardised if model.data.is_series else np.zeros(0),
            next((each.period for each in model.components if each.period), None),
            model,
            model._class_columns(new),
        )

    def to_dict(self, data: Observations) -> dict[str, Any]:
        """After a search, with the model's description."""
        if self.model:
            return self.model.to_dict()
        return {
            "x": [axis.name for axis in data.axes],
            "y": data.y_name,
            "outcome": self.outcome.name,
            "rows_used": len(data),
            "notes": self.notes,
            "failed_checks": self.failed_checks,
        }


@dataclass(frozen=True)
class Method:
    analysis: Analysis
    searches: bool
    """Whether the user has asked for a search."""

    @classmethod
    def of(cls, model: Model, **changes: Any) -> Self:
        """The one that made a model's forecasts. `changes` are options of `explain`."""
        own: dict[str, Any] = msgspec.structs.asdict(model.settings)
        if not isinstance(model, SearchedModel):
            return cls(analysis_for(**own | changes), True)
        own |= {"kernel": model.start, "atoms": model.atoms}
        return cls(analysis_for(**own | changes), model.members_forecast)

    def needs_search(self, job: Job) -> bool:
        """The population alone forecasts only beyond the last row of a series."""
        data = job.data
        is_ahead = data.is_series and bool((job.new.times > data.times[-1]).all())
        return self.searches or not (is_ahead and self.analysis.is_free) or bool(data.noise.any())

    def model(self, job: Job, found: Forecast, progress: Progress = silent) -> Model:
        """A description, to save or report, whose predictions are those that were `found`."""
        return found.model or replace(
            self.analysis.search(job.data, progress), members_forecast=False
        )

    @in_float64
    def forecast(
        self, jobs: Sequence[Job], probabilities: np.ndarray, progress: Progress = silent
    ) -> list[Forecast | InputError]:
        """A series that fails has its error in place of a result."""
        batches = list(self._batches(jobs))
        results: dict[int, Forecast | InputError] = {}
        with one_blas_thread():
            each = progress if len(batches) == 1 else silent
            found = in_threads(
                lambda own: self._attempt([jobs[i] for i in own], probabilities, each), batches
            )
            for positions, own in zip(batches, found, strict=True):
                results.update(zip(positions, own, strict=True))
                progress(len(results) / len(jobs), f"{len(results):,} of {len(jobs):,} series")
        return [results[position] for position in range(len(jobs))]

    def _batches(self, jobs: Sequence[Job]) -> Iterator[list[int]]:
        """Series of like length go together, as they share most."""
        batch: list[int] = []
        for position in sorted(range(len(jobs)), key=lambda position: len(jobs[position].data)):
            if self.needs_search(jobs[position]):
                yield [position]
                continue
            batch.append(position)
            rows = len(jobs[position].data)
            most = (
                _SERIES_AT_ONCE
                if rows * _SERIES_AT_ONCE <= 2 * _ROWS_AT_ONCE
                else _LONG_SERIES_AT_ONCE
            )
            if len(batch) >= most or rows * len(batch) > _ROWS_AT_ONCE:
                yield batch
                batch = []
        yield from [batch] * bool(batch)

    def _attempt(self, jobs: list[Job], probabilities: np.ndarray, progress: Progress) -> list[Any]:
        """Halving on an error finds the series at fault."""
        try:
            if self.needs_search(jobs[0]):
                return [
                    Forecast.of(
                        self.analysis.run(jobs[0].data, progress), jobs[0].new, probabilities
                    )
                ]
            return self._by_population(jobs, probabilities)
        except (ValueError, ArithmeticError) as error:
            if len(jobs) == 1:
                is_plain = isinstance(error, InputError)
                return [error if is_plain else InputError(f"it could not be fitted ({error})")]
        halves = jobs[: len(jobs) // 2], jobs[len(jobs) // 2 :]
        return list(chain(*(self._attempt(half, probabilities, silent) for half in halves)))

    def _by_population(self, jobs: list[Job], probabilities: np.ndarray) -> list[Forecast]:
        forecasters = fit_forecasters([job.data for job in jobs], self.analysis.settings)
        asked = [ahead_of(each, job.new) for each, job in zip(forecasters, jobs, strict=True)]
        components = components_of(asked)
        tables = summarise(list(map(distribution_of, asked, components)), probabilities)
        return [
            Forecast(
                table,
                forecaster.stated_outcome,
                list(forecast_notes(forecaster)),
                list(failed_checks(forecaster, found.errors[0])),
                found.errors[0].astype(np.float32),
                min(forecaster.cycles, default=0) * forecaster.timeline.step or None,
            )
            for forecaster, found, table in zip(forecasters, components, tables, strict=True)
        ]
