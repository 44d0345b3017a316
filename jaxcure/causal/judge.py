"""From prepared pairs to verdicts, a batch at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict
from itertools import islice
from typing import TYPE_CHECKING, Any

from jaxcure.causal import auto
from jaxcure.causal.checks import run_checks
from jaxcure.causal.methods.registry import SCORES, Scorer, uses_jax, weigh
from jaxcure.causal.pair import Pair
from jaxcure.causal.settings import Settings
from jaxcure.causal.verdict import Direction, Evidence, Verdict
from jaxcure.numerics.blas import one_blas_thread
from jaxcure.progress import Progress

if TYPE_CHECKING:
    from jaxcure.causal.cure import CureResult

PAIRS_ON_CPU = 128
PAIRS_ON_GPU = 1024


def judge(
    pairs: Iterable[Pair],
    count: int,
    method: str | Scorer,
    settings: Settings | None,
    progress: Progress,
) -> Iterator[Verdict]:
    """The verdict on each of `count` pairs, which are taken as they are needed."""
    pairs, size = iter(pairs), _batch_size(method)
    for start in range(0, count, size):
        batch = list(islice(pairs, size))
        yield from _judge_batch(batch, method, settings, share(progress, start, len(batch), count))


def share(progress: Progress, done: int, count: int, total: int) -> Progress:
    """Report the progress of `count` items that follow `done` others."""
    return lambda fraction, step: progress((done + fraction * count) / total, step)


def _batch_size(method: str | Scorer) -> int:
    if not uses_jax(method):
        return PAIRS_ON_CPU
    from jaxcure.numerics.batching import on_cpu

    return PAIRS_ON_CPU if on_cpu() else PAIRS_ON_GPU


def _judge_batch(
    pairs: Sequence[Pair], method: str | Scorer, settings: Settings | None, progress: Progress
) -> list[Verdict]:
    with nullcontext() if callable(method) else one_blas_thread():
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
        reason = (
            "The function favours this direction." if users_own else SCORES[piece.method].finding
        )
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
        date_columns=pair.date_columns,
    )
