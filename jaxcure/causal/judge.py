"""From prepared pairs to verdicts, a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from jaxcure.causal import auto
from jaxcure.causal.checks import Findings
from jaxcure.causal.effects import Effect, effects_of, lagged_effects, stretches
from jaxcure.causal.methods.registry import SCORES, Scorer, uses_jax, weigh
from jaxcure.causal.pair import Pair
from jaxcure.causal.relation import is_coarse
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
    from jaxcure.numerics.devices import on_cpu

    return PAIRS_ON_CPU if on_cpu() else PAIRS_ON_GPU


def _judge_batch(
    pairs: Sequence[Pair], method: str | Scorer, settings: Settings | None, progress: Progress
) -> list[Verdict]:
    with nullcontext() if callable(method) else one_blas_thread():
        if method == "auto":
            verdicts = []
            for pair in pairs:
                verdicts.append(_auto_verdict(Findings(pair)))
                progress(len(verdicts) / len(pairs), "judging")
        elif settings is None:
            pairs = list(map(_as_asked, pairs))
            found = zip(pairs, weigh(method, pairs), strict=True)
            verdicts = [_single_verdict(pair, piece, callable(method)) for pair, piece in found]
        else:
            from jaxcure.causal.cure import run_cure

            pairs = list(map(_as_asked, pairs))
            verdicts = list(map(_cure_verdict, pairs, run_cure(pairs, settings, progress)))
    progress(1.0, "done")
    return verdicts


def _as_asked(pair: Pair) -> Pair:
    """A method that runs alone looks for nothing unasked."""
    if not pair.study.given and pair.study.cluster is None:
        return pair
    return Findings(replace(pair, study=replace(pair.study, rows="independent"))).pair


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


def _auto_verdict(findings: Findings) -> Verdict:
    decided, log_odds, reason, evidence, neither = auto.combine(findings)
    return replace(
        _verdict(findings.pair, "auto", decided, log_odds, reason, evidence),
        probability=auto.probability(log_odds),
        checks=findings.figures(),
        neither=neither,
        dependent=findings.dependent,
        sign=findings.sign,
        lag=findings.lag,
        effects=_effects(findings, log_odds if decided else 0.0),
        third_columns=findings.third_columns,
    )


def _effects(findings: Findings, lean: float) -> tuple[Effect, ...]:
    """Of the cause if there is one, or else of a flag or category, or else of x."""
    seen = findings.seen
    x, y = seen.columns
    is_reversed = lean < 0 if lean else is_coarse(y) and not is_coarse(x)
    first, second = (y, x) if is_reversed else (x, y)
    if findings.lag:
        recent = findings.source.recent
        first, second = (recent.y, recent.x) if is_reversed else (recent.x, recent.y)
        return lagged_effects(first, second, abs(findings.lag))
    if not findings.dependent or second.is_dates:
        return ()
    in_turn = seen.clusters is None and seen.order in ("series", "design")
    return effects_of(
        first, second, seen.given, stretches(seen.count) if in_turn else seen.clusters
    )


def _verdict(
    pair: Pair,
    method: str,
    decided: bool,
    score: float,
    reason: str,
    evidence: tuple[Evidence, ...],
    cure: "CureResult | None" = None,
) -> Verdict:
    lean: Direction = "x->y" if score > 0 else "y->x"
    study = pair.study
    return Verdict(
        direction=lean if decided else "undecided",
        score=score,
        probability=None,
        reason=reason,
        x_name=study.x.name,
        y_name=study.y.name,
        rows_used=pair.rows_used,
        rows_dropped=pair.rows_dropped,
        method=method,
        seed=pair.seed,
        settings=cure.settings.to_dict() if cure else {},
        evidence=evidence,
        checks={},
        points=pair.original,
        cure=cure,
        date_columns=(study.x.is_dates, study.y.is_dates),
        labels=(study.x.labels, study.y.labels),
        given=tuple(column.name for column in study.given),
    )
