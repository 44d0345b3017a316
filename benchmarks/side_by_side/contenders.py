"""Each tool behind one call: from a list of cases, which are plain JSON, to an answer for each.

Every tool imports its own library, so that a process holds no other. GPy-ABCD's has no jaxcure.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

Case = dict[str, Any]
SEARCH_SECONDS = 90


class Contender(NamedTuple):
    answer: Callable[[list[Case]], list[Any]]
    warms_up: bool = True
    """False for a tool that compiles nothing and is too slow to run twice."""
    factorises: str | None = None
    """The function through which it factorises a covariance matrix of all rows."""


# Pairs: a score that is positive for x->y.


def jaxcure_cause(method: str, cases: list[Case]) -> list[float]:
    import jaxcure

    pairs = [(np.array(case["x"]), np.array(case["y"])) for case in cases]
    return [verdict.score for verdict in jaxcure.cause_many(pairs, method)]


def causal_learn(method: str, cases: list[Case]) -> list[float]:
    from importlib import import_module

    model = getattr(import_module(f"causallearn.search.FCMBased.{method}.{method}"), method)
    p_values = (model().cause_or_effect(*_standard(case).T[..., None]) for case in cases)
    return [np.subtract(forward, backward).item() for forward, backward in p_values]


def direct_lingam(cases: list[Case]) -> list[float]:
    from lingam import DirectLiNGAM

    return [0.5 - DirectLiNGAM().fit(_standard(case)).causal_order_[0] for case in cases]


def _standard(case: Case) -> np.ndarray:
    columns = np.column_stack([case["x"], case["y"]])
    return (columns - columns.mean(axis=0)) / columns.std(axis=0)


# Series: the predicted mean at `x_new`.


def jaxcure_search(cases: list[Case]) -> list[np.ndarray]:
    import jaxcure

    return [jaxcure.explain(c["x"], c["y"]).predict(c["x_new"])["mean"].to_numpy() for c in cases]


def on_standard_scale(predict: Callable[..., Any], cases: list[Case]) -> list[np.ndarray]:
    """Give a tool centred x and standardised y, as its defaults expect."""
    answers = []
    for case in cases:
        x, y, x_new = (np.array(case[name])[:, None] for name in ("x", "y", "x_new"))
        mean = predict(x - x.mean(), (y - y.mean()) / y.std(), x_new - x.mean())
        answers.append(y.mean() + y.std() * np.ravel(mean))
    return answers


def gpjax_one_kernel(x: np.ndarray, y: np.ndarray, x_new: np.ndarray) -> Any:
    from benchmarks.explain_speed import gpjax_fit

    posterior, data = gpjax_fit(pd.DataFrame({"x": x[:, 0], "y": y[:, 0]}))
    return posterior.predict(x_new, data).mean


def gpy_abcd(x: np.ndarray, y: np.ndarray, x_new: np.ndarray) -> Any:
    """Its default search on one core, cut off after `SEARCH_SECONDS` of CPU time."""
    from GPy_ABCD import BIC, explore_model_space, fit_one_model

    fitted, deadline = [], time.process_time() + SEARCH_SECONDS

    def fit_each(x: np.ndarray, y: np.ndarray, kernels: list[Any], *options: Any) -> list[Any]:
        for kernel in kernels:
            if time.process_time() > deadline:
                raise TimeoutError
            fitted.append(fit_one_model(x, y, kernel, *options))
        return fitted[len(fitted) - len(kernels) :]

    np.random.seed(0)
    with suppress(TimeoutError):
        explore_model_space(x, y, model_list_fitter=fit_each, verbose=False)
    return min(fitted, key=lambda model: model.compute_utility(BIC)).predict(x_new)["mean"]


# Monthly series: their quantiles.


def monthly(method: str, cases: list[Case]) -> list[np.ndarray]:
    from benchmarks.forecasts import cases as forecasts
    from benchmarks.forecasts.methods import METHODS

    def split(case: Case) -> forecasts.Case:
        y = np.r_[case["y"], case["x_new"]]
        table = pd.DataFrame({"date": pd.date_range("1950", periods=len(y), freq="MS"), "y": y})
        return forecasts.Case(table[: len(case["y"])], table[len(case["y"]) :], 12)

    return METHODS[method](list(map(split, cases)))


# Tables: the predicted mean of the last column.


def regression(is_ours: bool, cases: list[Case]) -> list[np.ndarray]:
    if is_ours:
        from jaxcure.sklearn import Regressor
    else:
        from interpret.glassbox import ExplainableBoostingRegressor

        Regressor = partial(ExplainableBoostingRegressor, outer_bags=4, n_jobs=1)
    return [Regressor().fit(np.array(c["x"]), c["y"]).predict(np.array(c["x_new"])) for c in cases]


CONTENDERS = {
    "bare import": Contender(lambda cases: []),
    **{
        f"jaxcure {method}": Contender(partial(jaxcure_cause, method))
        for method in ("auto", "anm", "pnl", "lingam")
    },
    "causal-learn ANM": Contender(partial(causal_learn, "ANM"), True, "scipy.linalg.cholesky"),
    "causal-learn PNL": Contender(partial(causal_learn, "PNL"), warms_up=False),
    "lingam DirectLiNGAM": Contender(direct_lingam),
    "jaxcure search": Contender(jaxcure_search, True, "jax.lax.linalg.cholesky"),
    "GPJax, one kernel": Contender(
        partial(on_standard_scale, gpjax_one_kernel), True, "jax.numpy.linalg.cholesky"
    ),
    "GPy-ABCD": Contender(
        partial(on_standard_scale, gpy_abcd), False, "scipy.linalg.lapack.dpotrf"
    ),
    "jaxcure forecast": Contender(partial(monthly, "jaxcure")),
    **{f"statsforecast {m}": Contender(partial(monthly, m)) for m in ("AutoETS", "AutoARIMA")},
    **{name: Contender(partial(monthly, name)) for name in ("Chronos-2", "Prophet")},
    "jaxcure table": Contender(partial(regression, True)),
    "EBM": Contender(partial(regression, False)),
}
