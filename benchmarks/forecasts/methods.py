"""jaxcure and its peers, each from cases to their quantiles."""

import logging
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

import jaxcure
from benchmarks.forecasts.cases import PROBABILITIES, Case, scores
from benchmarks.processes import cpu_seconds


def ours(cases: Sequence[Case], **options: Any) -> list[np.ndarray]:
    """All at once, as one long table."""
    past, future = (
        pd.concat(
            [case[side] for case in cases], keys=range(len(cases)), names=["case"]
        ).reset_index(0)
        for side in (0, 1)
    )
    x = ["date", *cases[0].drivers]
    ahead = {"future": future[["case", *x]]} if len(x) > 1 else {"horizon": len(cases[0].future)}
    table = jaxcure.forecast(
        past,
        x=x,
        y="y",
        by="case",
        quantiles=PROBABILITIES,
        holidays=cases[0].holidays,
        **ahead,
        **options,
    )
    return np.split(table.iloc[:, -len(PROBABILITIES) :].to_numpy().T, len(cases), axis=1)


def statsforecast(name: str, cases: Sequence[Case]) -> list[np.ndarray]:
    from statsforecast import models

    levels = [round(abs(200 * p - 100)) for p in PROBABILITIES]
    sides = ["lo" if p < 0.5 else "hi" for p in PROBABILITIES]
    names = [
        f"{side}-{level}" if level else "mean" for side, level in zip(sides, levels, strict=True)
    ]
    found = (
        getattr(models, name)(season_length=case.season).forecast(
            case.past["y"].to_numpy(), len(case.future), level=sorted(set(levels) - {0})
        )
        for case in cases
    )
    return [np.array([each[name] for name in names]) for each in found]


@cache
def _chronos() -> Any:
    from chronos import Chronos2Pipeline

    return Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")


def chronos(cases: Sequence[Case]) -> list[np.ndarray]:
    def given(case: Case) -> dict[str, Any]:
        past, future = ({name: rows[name].to_numpy() for name in case.drivers} for rows in case[:2])
        return {
            "target": case.past["y"].to_numpy(),
            "past_covariates": past,
            "future_covariates": future,
        }

    quantiles, _ = _chronos().predict_quantiles(
        list(map(given, cases)), len(cases[0].future), PROBABILITIES.tolist(), batch_size=32
    )
    return [each[0].numpy().T for each in quantiles]


def prophet(cases: Sequence[Case]) -> list[np.ndarray]:
    from prophet import Prophet

    logging.getLogger("cmdstanpy").disabled = True
    forecasts = []
    for case in cases:
        model = Prophet()
        for name in case.drivers:
            model.add_regressor(name)
        if case.holidays:
            model.add_country_holidays(case.holidays.partition("-")[0])
        past, future = (rows.rename(columns={"date": "ds"}) for rows in case[:2])
        paths = model.fit(past).predictive_samples(future)["yhat"]
        forecasts.append(np.quantile(paths, PROBABILITIES, axis=1))
    return forecasts


METHODS: dict[str, Callable[[Sequence[Case]], list[np.ndarray]]] = {
    "jaxcure": ours,
    **{effort: partial(ours, effort=effort) for effort in ("quick", "normal")},
    **{name: partial(statsforecast, name) for name in ("AutoETS", "AutoARIMA")},
    "Chronos-2": chronos,
    "Prophet": prophet,
}


def measure(method: str, cases: Sequence[Case]) -> dict[str, float]:
    """The scores, and the CPU time once the method has loaded."""
    first = cases[0]
    METHODS[method]([first._replace(past=first.past[-200:])])
    start = cpu_seconds()
    forecasts = METHODS[method](cases)
    return scores(cases, forecasts) | {
        "CPU ms a series": 1e3 * (cpu_seconds() - start) / len(cases)
    }
