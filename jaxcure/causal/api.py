"""`cause` and `cause_many`: from columns to verdicts."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from jaxcure.causal.judge import judge
from jaxcure.causal.methods.registry import Scorer, check_method, name_of
from jaxcure.causal.pair import MOST_ROWS, prepare
from jaxcure.causal.settings import Settings, resolve_settings
from jaxcure.causal.study import Rows, Study
from jaxcure.causal.verdict import Verdict
from jaxcure.data.reading.cells import quoted
from jaxcure.errors import InputError
from jaxcure.progress import Progress, silent


def cause(
    x: Any,
    y: Any,
    method: str | Scorer = "auto",
    seed: int = 0,
    *,
    given: Any = None,
    cluster: Any = None,
    rows: Rows = "auto",
    others: Any = None,
    preset: str | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Verdict:
    """Decide whether x causes y, y causes x, or neither.

    `given` is one column or several to adjust for. `cluster` labels the rows that belong together.
    `rows` says that they are "independent" or a "series", where their order should not decide.
    Each column of the table `others` is tried as an explanation of the link.

    `method` is one of `METHODS`, or a function of two arrays that is larger when its first is the
    cause. With "cure", `preset` is "paper" or "paper-simulation", and `settings` are the fields of
    `jaxcure.causal.cure.Settings`. Rows with a missing value are dropped.
    """
    question = x, y, {"given": given, "cluster": cluster, "others": others}
    options = {"rows": rows, "preset": preset, "progress": progress, **settings}
    return cause_many([question], method, seed, **options)[0]


def cause_many(
    pairs: Iterable[tuple[Any, ...]],
    method: str | Scorer = "auto",
    seed: int | Sequence[int] = 0,
    *,
    rows: Rows = "auto",
    preset: str | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> list[Verdict]:
    """`cause` for each `(x, y)`, in batches. `seed` is one for all pairs, or one for each.

    A third item, `(x, y, {"given": ...})`, holds that pair's `given`, `cluster` or `others`.
    Every pair is checked before any is scored, and gets the same verdict as it would alone.
    """
    chosen = settings_for(method, preset, settings)
    given = list(pairs)
    seeds = list(seed) if isinstance(seed, Iterable) else [seed] * len(given)
    if len(seeds) != len(given):
        raise InputError(f"there are {len(given)} pairs but {len(seeds)} seeds")
    prepared = []
    for position, (columns, own_seed) in enumerate(zip(given, seeds, strict=True)):
        try:
            x, y, context = _unpacked(columns)
            prepared.append(prepare(x, y, own_seed, rows_needed(chosen), rows=rows, **context))
            if method != "auto":
                _refuse_labels(prepared[-1].study, name_of(method))
        except InputError as error:
            if len(given) == 1:
                raise
            raise InputError(f"pair {position}: {error}") from error
    return list(judge(prepared, len(prepared), method, chosen, progress))


def _unpacked(question: Any) -> tuple[Any, Any, Mapping[str, Any]]:
    if isinstance(question, Sequence | np.ndarray) and len(question) in (2, 3):
        parts: list[Any] = [*question, {}]
        x, y, context = parts[:3]
        if isinstance(context, Mapping) and set(context) <= {"given", "cluster", "others"}:
            return x, y, context
    raise InputError(
        "each pair must be a tuple (x, y), with any given, cluster or others in a dict"
    )


def _refuse_labels(study: Study, method: str) -> None:
    for column in (study.x, study.y):
        if column.labels:
            raise InputError(
                f"column {quoted(column.name)} holds text such as {quoted(column.labels[0])}; "
                f"method {method} needs numbers, and only the default takes categories"
            )


def settings_for(method: str | Scorer, preset: str | None, changes: dict) -> Settings | None:
    """Check the choice of method, and return the settings of CURE if it is the one."""
    check_method(method)
    if method == "cure":
        return resolve_settings(preset, changes)
    if preset is not None or changes:
        name = next(iter(changes), "preset")
        raise InputError(f"{name} is not a setting of method {name_of(method)}; only cure has any")
    return None


def rows_needed(settings: Settings | None) -> int:
    """Twice CURE's points, if that is more than usual, leaves room for trimming."""
    return max(MOST_ROWS, 2 * settings.points if settings else 0)
