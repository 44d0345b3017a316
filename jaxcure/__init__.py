"""Which variable causes which, and what is going on in this data and what comes next.

Names load on first use, so that importing jaxcure does not import JAX.
"""

from importlib import import_module
from typing import Any

from jaxcure.errors import InputError as InputError

__version__ = "0.3.0"

_HOMES = {
    "Verdict": "causal",
    "cause": "causal",
    "cause_all_pairs": "causal",
    "cause_many": "causal",
    "Completion": "statistician.completion.result",
    "complete": "statistician.completion.api",
    "Model": "statistician.model",
    "backtest": "statistician.predict.backtesting",
    "explain": "statistician.api",
    "explain_many": "statistician.api",
    "forecast": "statistician.predict.forecast",
    "load": "statistician.storage",
    "read_table": "data",
    "write_report": "report",
    "run": "runs",
}

__all__ = ["InputError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"jaxcure.{_HOMES[name]}"), name)
    if name in ("causal", "data", "gp", "kernels", "mcmc", "report", "runs"):
        return import_module(f"jaxcure.{name}")
    raise AttributeError(f"module 'jaxcure' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
