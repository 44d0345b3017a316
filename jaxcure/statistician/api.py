"""`explain` and `explain_many`."""

from collections.abc import Iterable, Sequence
from typing import Any

from jaxcure.errors import InputError
from jaxcure.numerics.batching import in_lockstep
from jaxcure.numerics.blas import one_blas_thread
from jaxcure.progress import Progress, silent
from jaxcure.statistician.analysis import Analysis, analysis_for
from jaxcure.statistician.inputs.framing import framed
from jaxcure.statistician.inputs.observations import Observations, observe
from jaxcure.statistician.model import Model


def explain(
    x: Any,
    y: Any = None,
    *,
    noise: Any = None,
    unit: str | None = None,
    zone: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Model:
    """Find and describe the structure of `y` against `x`.

    Args:
        x: Numbers, dates, or a table with one column an input. Alone, a Series with x as its index.
            A table with a row for each time is a series, and its other columns are drivers.
        y: Numbers, or the labels of classes. Rows with a missing value are left out.
        noise: A known standard deviation of y, for all rows or for each.
        unit: What a numeric x is measured in, for the descriptions.
        zone: The time zone of the dates, such as "Europe/Berlin".
        effort: "quick", "normal" (the default) or "deep".
        seed: The same seed gives the same model.
        preset: "paper" for five atoms, raw y, zero mean and one model.
        variant: "interpretability" multiplies out sums; "accuracy" keeps their shared parameters.
        language: The name of a restriction, such as "spectral-mixture".
        atoms: Search over these atoms instead, your own among them.
        kernel: Start from this kernel or text, in the data's units.
        search: False fits only `kernel`'s parameters that are not frozen, with a mean of zero.
        transform: "identity" or "log", instead of letting the evidence choose.
        nonnegative: Whether y can never be negative. By default, whether it never was.
        outcome: "amount", "count", "share", "cumulative" or "class". By default, the values choose.
        bounds: The lowest and highest possible y. None leaves an end open.
        shape: "increasing" or "decreasing", for every ordered input or in a dict by input.
        keep: Inputs that stay in the model, whatever the evidence.
        holidays: A code such as "US" or "DE-BY", or your own dates by name.
        cycles: Periods to try: durations, numbers of steps of dates, or distances along numbers.
        forecast_drivers: Whether a driver without future values is itself forecast.
        outliers: Whether to leave out gross outliers.
        time_limit: Seconds after which the best model so far is returned.
    """
    analysis = analysis_for(**options)
    return run_all([(analysis, _checked(analysis, unit, zone, x, y, noise))], progress)[0]


def explain_many(
    series: Iterable[Any],
    *,
    seed: int | Sequence[int] = 0,
    zone: str | None = None,
    unit: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> list[Model]:
    """`explain` for each `(x, y)`, `(x, y, noise)` or Series, on every core.

    `seed` is one for all or one each. Every item is checked before any is searched.
    """
    items = [item if isinstance(item, tuple | list) else (item, None) for item in series]
    seeds = list(seed) if isinstance(seed, Iterable) else [seed] * len(items)
    if len(seeds) != len(items):
        raise InputError(f"there are {len(items)} series but {len(seeds)} seeds")
    jobs = []
    for number, (item, own_seed) in enumerate(zip(items, seeds, strict=True)):
        analysis = analysis_for(seed=own_seed, **options)
        try:
            if len(item) not in (2, 3):
                raise InputError("it must be a pair (x, y)")
            jobs.append((analysis, _checked(analysis, unit, zone, *item)))
        except InputError as error:
            raise InputError(f"series {number}: {error}") from error
    return run_all(jobs, progress)


def _checked(
    analysis: Analysis, unit: str | None, zone: str | None, x: Any, y: Any, noise: Any = None
) -> Observations:
    data = observe(x, y, noise, unit, as_drivers=analysis.is_free and noise is None, zone=zone)
    return framed(data, analysis.settings, analysis.is_free)


def run_all(jobs: Sequence[tuple[Analysis, Observations]], progress: Progress) -> list[Model]:
    if len(jobs) == 1:
        with one_blas_thread():
            return [jobs[0][0].run(jobs[0][1], progress)]
    models = []
    for model in in_lockstep(lambda job: job[0].run(job[1], silent), jobs):
        models.append(model)
        progress(len(models) / len(jobs), f"{len(models)} of {len(jobs)} series")
    return models
