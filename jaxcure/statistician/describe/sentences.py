"""A term in plain English: a noun phrase for its head, and a modifier for each other factor."""

import math
from collections.abc import Iterator

import numpy as np

from jaxcure.kernels import Cyclic, Lin, Local, Per
from jaxcure.statistician.describe.effects import describe_effect
from jaxcure.statistician.describe.phrases import amount, article, spread
from jaxcure.statistician.describe.support import Evidence
from jaxcure.statistician.inputs.axes import Dates, significant

_POLYNOMIALS = {1: "linear", 2: "quadratic", 3: "cubic"}


def describe(evidence: Evidence) -> str:
    term, data = evidence.term, evidence.member.data
    is_in_time = data.is_series or (len(term.inputs) == 1 and isinstance(evidence.axis, Dates))
    if term.inputs and not is_in_time:
        return describe_effect(evidence)
    return " ".join([*_SENTENCES[term.kind](evidence), *_where(evidence)])


def _level(evidence: Evidence) -> Iterator[str]:
    value = float(np.median(evidence.values))
    if evidence.term.edges:
        yield f"A constant shift {'up' if value > 0 else 'down'} by {amount(evidence, value)}."
    else:
        is_log = evidence.member.transform == "log"
        yield f"A constant level of {significant(math.exp(value) if is_log else value, 4)}."


def _trend(evidence: Evidence) -> Iterator[str]:
    degree, rise = len(evidence.term.all(Lin)), evidence.rise
    shape = _POLYNOMIALS.get(degree, "polynomial")
    direction = "increasing" if rise > 0 else "decreasing"
    if not rise:
        yield f"A {shape} function with no clear overall direction."
    elif degree > 1:
        yield f"{article(direction).capitalize()} {shape} trend, {_overall(evidence)}."
    else:
        length = float(np.ptp(evidence.x[:, evidence.column]))
        step, name = evidence.axis.rate_unit(length)
        rate = _moving(evidence, rise * step / length)
        if evidence.member.transform == "log":
            yield f"A steadily {direction} trend, {rate} {name}."
        else:
            yield f"A linearly {direction} trend, {rate} {name}."


def _variation(evidence: Evidence) -> Iterator[str]:
    head, *others = evidence.term.shapes
    details = [*_amplitude(evidence)]
    if isinstance(head, Local):
        details.insert(0, f"a typical lengthscale of {evidence.axis.distance(head.lengthscale)}")
    modified = "".join(f", modulated by {article(other.noun)}" for other in others)
    yield f"{article(head.noun).capitalize()}{_with(details)}{modified}."
    if evidence.rise:
        direction = "an increasing" if evidence.rise > 0 else "a decreasing"
        yield f"It has {direction} trend, {_overall(evidence)}."
    else:
        yield f"Its typical size is {spread(evidence, evidence.values.std())}."


def _cycle(evidence: Evidence) -> Iterator[str]:
    term, distance = evidence.term, evidence.axis.distance
    head, *others = sorted(term.all(Cyclic), key=lambda cycle: cycle.period)
    noun = f"approximately {head.noun}" if term.shapes and isinstance(head, Per) else head.noun
    details = [f"a period of {distance(head.period)}", *_amplitude(evidence)]
    modulated = "".join(f", modulated by a cycle of {distance(other.period)}" for other in others)
    yield f"{article(noun).capitalize()}{_with(details)}{modulated}."
    low, high = np.quantile(evidence.values, [0.01, 0.99])
    yield f"Its peaks lie about {amount(evidence, high - low)} above its troughs."
    if evidence.member.transform == "log":
        yield "The effect is multiplicative: the swings grow with the level."
    if isinstance(head, Per) and head.lengthscale > 2:
        yield "Its shape resembles a sinusoid."
    if memory := min((local.lengthscale for local in term.all(Local)), default=None):
        is_slow = memory > np.ptp(evidence.x[:, evidence.column])
        yield "Its shape changes " + (
            "very slowly." if is_slow else f"over about {distance(memory)}."
        )


def _noise(evidence: Evidence) -> Iterator[str]:
    size = spread(evidence, float(np.median(evidence.prior_spread)))
    if change := _envelope_change(evidence, ("increases", "decreases")):
        yield f"Uncorrelated noise whose standard deviation, typically {size}, {change}."
    else:
        yield f"Uncorrelated noise with a standard deviation of {size}."


_SENTENCES = {
    "level": _level,
    "trend": _trend,
    "variation": _variation,
    "cycle": _cycle,
    "noise": _noise,
}


def _amplitude(evidence: Evidence) -> Iterator[str]:
    """What the linear factors imply, if the posterior bears it out."""
    envelope, growth = evidence.envelope, evidence.growth
    word = "growing" if growth > 0 else "shrinking"
    if _turning_point(evidence) is not None:
        yield f"an amplitude that {_envelope_change(evidence, ('grows', 'shrinks'))}"
    elif growth * (envelope[-1] - envelope[0]) > 0:
        yield (
            f"linearly {word} amplitude"
            if len(evidence.term.all(Lin)) == 1
            else f"{word} amplitude"
        )
    elif growth and evidence.term.kind == "cycle" and evidence.term.shapes:
        yield f"{word} amplitude"


def _envelope_change(evidence: Evidence, verbs: tuple[str, str]) -> str | None:
    envelope = evidence.envelope
    if (turn := _turning_point(evidence)) is not None:
        return f"is smallest around {_point(evidence, turn)} and {verbs[0]} on either side"
    if np.ptp(envelope) <= 0.1 * envelope.max():
        return None
    manner = " linearly" if len(evidence.term.all(Lin)) == 1 else ""
    return verbs[0 if envelope[-1] > envelope[0] else 1] + manner


def _turning_point(evidence: Evidence) -> float | None:
    low, high = np.quantile(evidence.x[:, evidence.column], [0.1, 0.9])
    return next((f.location for f in evidence.term.all(Lin) if low < f.location < high), None)


def _overall(evidence: Evidence) -> str:
    return f"{_moving(evidence, evidence.rise)} in all"


def _moving(evidence: Evidence, change: float) -> str:
    return f"{'rising' if change > 0 else 'falling'} by {amount(evidence, change)}"


def _where(evidence: Evidence) -> Iterator[str]:
    phrases = []
    for start, end in evidence.stretches:
        until = "onwards" if end is None else f"until {_point(evidence, end)}"
        if start is not None:
            phrases.append(f"from {_point(evidence, start)} {until}")
        elif end is not None:
            phrases.append(until)
    if phrases:
        yield f"It applies {' and '.join(phrases)}."


def _point(evidence: Evidence, place: float) -> str:
    return evidence.axis.point(place, evidence.member.data.resolution(evidence.column))


def _with(details: list[str]) -> str:
    return f" with {' and '.join(details)}" if details else ""
