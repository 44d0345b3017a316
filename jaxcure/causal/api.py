"""`cause` and `cause_many`: from columns to verdicts."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from jaxcure.causal import auto
from jaxcure.causal.judge import judge
from jaxcure.causal.methods.registry import Scorer, check_method, name_of
from jaxcure.causal.pair import MOST_ROWS, prepare
from jaxcure.causal.settings import Settings, resolve_settings
from jaxcure.causal.verdict import Verdict
from jaxcure.errors import InputError
from jaxcure.progress import Progress, silent


def cause(
    x: Any,
    y: Any,
    method: str | Scorer = "auto",
    seed: int = 0,
    *,
    preset: str | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Verdict:
    """Decide whether x causes y or y causes x.

    `method` is one of `METHODS`, or a function of two arrays that is larger when its first is the
    cause. With "cure", `preset` is "paper" or "paper-simulation", and `settings` are the fields of
    `jaxcure.causal.cure.Settings`. Rows with a missing value are dropped.
    """
    return cause_many([(x, y)], method, seed, preset=preset, progress=progress, **settings)[0]


def cause_many(
    pairs: Iterable[tuple[Any, Any]],
    method: str | Scorer = "auto",
    seed: int | Sequence[int] = 0,
    *,
    preset: str | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> list[Verdict]:
    """`cause` for each `(x, y)`, in batches. `seed` is one for all pairs, or one for each.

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
            if not (isinstance(columns, Sequence | np.ndarray) and len(columns) == 2):
                raise InputError("each pair must be a tuple (x, y)")
            prepared.append(prepare(*columns, seed=own_seed, most_rows=rows_needed(chosen)))
        except InputError as error:
            if len(given) == 1:
                raise
            raise InputError(f"pair {position}: {error}") from error
    return list(judge(prepared, len(prepared), method, chosen, progress))


def settings_for(method: str | Scorer, preset: str | None, changes: dict) -> Settings | None:
    """Check the choice of method, and return the settings of CURE if it takes part."""
    check_method(method)
    if method == "cure":
        return resolve_settings(preset, changes)
    if preset is not None or changes:
        name = next(iter(changes), "preset")
        raise InputError(f"{name} is not a setting of method {name_of(method)}; only cure has any")
    return auto.CURE_SETTINGS if method == "auto" else None


def rows_needed(settings: Settings | None) -> int:
    """Twice CURE's points, if that is more than usual, leaves room for trimming."""
    return max(MOST_ROWS, 2 * settings.points if settings else 0)
