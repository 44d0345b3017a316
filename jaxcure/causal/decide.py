"""`cause` and `cause_many`: from columns to verdicts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np
from threadpoolctl import threadpool_limits

from jaxcure.causal import auto
from jaxcure.causal.checks import run_checks
from jaxcure.causal.methods import SCORES, Scorer, check_method, name_of, weigh
from jaxcure.causal.pair import MOST_ROWS, Pair, prepare
from jaxcure.causal.settings import Settings, resolve_settings
from jaxcure.causal.verdict import Direction, Evidence, Verdict
from jaxcure.errors import InputError
from jaxcure.progress import Progress, silent

if TYPE_CHECKING:
    from jaxcure.causal.cure import CureResult

BATCH = 128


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

    verdicts: list[Verdict] = []
    for start in range(0, len(prepared), BATCH):
        batch = prepared[start : start + BATCH]
        verdicts += judge(batch, method, chosen, share(progress, start, len(batch), len(prepared)))
    return verdicts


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


def share(progress: Progress, done: int, count: int, total: int) -> Progress:
    """Report the progress of `count` items that follow `done` others."""
    return lambda fraction, step: progress((done + fraction * count) / total, step)


def judge(
    pairs: Sequence[Pair], method: str | Scorer, settings: Settings | None, progress: Progress
) -> list[Verdict]:
    """The verdicts on one batch of prepared pairs."""
    # Our matrices are small. On a busy machine, BLAS threads make them many times slower.
    with threadpool_limits(None if callable(method) else 1, "blas"):
        if settings is None:
            found = zip(pairs, weigh(method, pairs), strict=True)
            verdicts = [_single_verdict(pair, piece, callable(method)) for pair, piece in found]
        else:
            from jaxcure.causal.cure import run_cure

            build: Callable[..., Verdict] = _auto_verdict if method == "auto" else _cure_verdict
            verdicts = list(map(build, pairs, run_cure(pairs, settings, progress)))
    progress(1.0, "done")
    return verdicts


def _single_verdict(pair: Pair, piece: Evidence, users_own: bool) -> Verdict:
    if piece.score == 0:
        reason = "Both directions get the same score."
    else:
        reason = "The function favours this direction." if users_own else SCORES[piece.method][1]
    return _verdict(pair, piece.method, piece.score != 0, piece.score, reason, (piece,))


def _cure_verdict(pair: Pair, cure: "CureResult") -> Verdict:
    decided = abs(cure.score) > cure.error
    figures = f"{abs(cure.score):.3g} ± {cure.error:.2g}"
    reason = (
        f"The effect's distribution alone tells more of the mechanism than the cause's ({figures})."
        if decided
        else f"The score is within its Monte Carlo error ({figures})."
    )
    evidence = (Evidence("cure", cure.score, cure.summary()),)
    return _verdict(pair, "cure", decided, cure.score, reason, evidence, cure)


def _auto_verdict(pair: Pair, cure: "CureResult") -> Verdict:
    evidence = [
        Evidence(name, cure.score, cure.summary()) if name == "cure" else weigh(name, [pair])[0]
        for name in auto.VOTES
    ]
    checks = run_checks(pair)
    combined = auto.combine(evidence, checks)
    probability = auto.probability(combined.log_odds)
    return _verdict(pair, "auto", *combined, cure, probability, checks._asdict())


def _verdict(
    pair: Pair,
    method: str,
    decided: bool,
    score: float,
    reason: str,
    evidence: tuple[Evidence, ...],
    cure: "CureResult | None" = None,
    probability: float | None = None,
    checks: dict[str, Any] | None = None,
) -> Verdict:
    lean: Direction = "x->y" if score > 0 else "y->x"
    x_name, y_name = pair.original.columns
    return Verdict(
        direction=lean if decided else "undecided",
        score=score,
        probability=probability,
        reason=reason,
        x_name=x_name,
        y_name=y_name,
        rows_used=pair.rows_used,
        rows_dropped=pair.rows_dropped,
        method=method,
        seed=pair.seed,
        settings=asdict(cure.settings) if cure else {},
        evidence=evidence,
        checks=checks or {},
        points=pair.original,
        cure=cure,
    )
