"""From a result to its report."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from jaxcure.causal import Verdict
from jaxcure.data.calendars.horizon import check_level
from jaxcure.errors import InputError
from jaxcure.files import PathLike, check_writable, write_output
from jaxcure.progress import Progress, silent

_PAIR_COLUMNS = {
    "x",
    "y",
    "direction",
    "score",
    "probability",
    "reason",
    "strength",
    "q_value",
    "rows_used",
}


def write_report(
    result: Any,
    path: PathLike,
    *,
    horizon: int | str | None = None,
    future: Any = None,
    level: float = 0.95,
    source: str | None = None,
    progress: Progress = silent,
) -> None:
    """Write one self-contained HTML file. A failure leaves an earlier file at `path` whole.

    Args:
        result: What `explain`, `complete`, `cause` or `cause_all_pairs` returned.
        horizon: Makes it a model's forecast report, which runs a backtest at quick effort.
        future: New inputs, as for `predict`. The report then opens with their predictions.
        level: The probability of a model's intervals.
        source: The name of the data's file, for the heading.
    """
    check_writable(path)
    page = render_report(
        result, horizon=horizon, future=future, level=level, source=source, progress=progress
    )
    _write(path, page)


def write_overview(
    models: Mapping[str, tuple[Any, str]], path: PathLike, source: str | None = None
) -> None:
    """A page that ranks some models. Each has a name, and the name of its report beside `path`."""
    from jaxcure.report.overview_page import overview_page

    _write(path, overview_page(models, source))


def _write(path: PathLike, page: str) -> None:
    write_output(path, page.encode(errors="replace"))


def render_report(
    result: Any,
    *,
    horizon: int | str | None = None,
    future: Any = None,
    level: float = 0.95,
    source: str | None = None,
    progress: Progress = silent,
) -> str:
    """The HTML that `write_report` writes."""
    check_level(level)
    if horizon is not None and future is not None:
        raise InputError("give either horizon or future, not both")
    kind = kind_of(result)
    if kind == "model":
        from jaxcure.report.model_page import model_page

        return model_page(result, horizon, future, level, source, progress)
    if horizon is not None or future is not None:
        raise InputError("only a model's report has a forecast")
    if kind == "completion":
        from jaxcure.report.completion_page import completion_page

        return completion_page(result, source)
    from jaxcure.report.cause_page import pairs_page, verdict_page

    return (verdict_page if kind == "verdict" else pairs_page)(result, source)


def kind_of(result: Any) -> str:
    """One of verdict, pairs, model and completion."""
    if isinstance(result, Verdict):
        return "verdict"
    if isinstance(result, pd.DataFrame) and set(result) >= _PAIR_COLUMNS:
        return "pairs"
    from jaxcure.statistician.model import Model

    if isinstance(result, Model):
        return "model"
    from jaxcure.statistician.completion.result import Completion

    if isinstance(result, Completion):
        return "completion"
    raise InputError(
        "a report is of what explain, complete, cause or cause_all_pairs returned, "
        f"not of this {type(result).__name__}"
    )
