"""A term in plain English: a noun phrase for its head, and a modifier for each other factor."""

from collections.abc import Iterator

import numpy as np

from jaxcure.kernels import Cyclic, Lin, Local, Per
from jaxcure.statistician.describe.effects import describe_effect
from jaxcure.statistician.describe.phrases import amount, article, spread
from jaxcure.statistician.describe.support import Support
from jaxcure.statistician.inputs.axes import significant

_POLYNOMIALS = {1: "linear", 2: "quadratic", 3: "cubic"}


def describe(support: Support) -> str:
    term = support.term
    if term.inputs and not support.is_in_time:
        return describe_effect(support)
    return " ".join([*_SENTENCES[term.kind](support), *_where(support)])


def _level(support: Support) -> Iterator[str]:
    value = float(np.median(support.values))
    if support.term.edges:
        yield f"A constant shift {'up' if value > 0 else 'down'} by {amount(support, value)}."
    else:
        level = float(support.member.link.invert(np.array(value)))
        yield f"A constant level of {significant(level, 4)}."


def _trend(support: Support) -> Iterator[str]:
    degree, rise = len(support.term.all(Lin)), support.rise
    shape = _POLYNOMIALS.get(degree, "polynomial")
    direction = "increasing" if rise > 0 else "decreasing"
    if not rise:
        yield f"A {shape} function with no clear overall direction."
    elif degree > 1:
        yield f"{article(direction).capitalize()} {shape} trend, {_overall(support)}."
    else:
        length = float(np.ptp(support.x[:, support.column]))
        step, name = support.axis.rate_unit(length)
        rate = _moving(support, rise * step / length)
        if support.member.link.is_multiplicative:
            yield f"A steadily {direction} trend, {rate} {name}."
        else:
            yield f"A linearly {direction} trend, {rate} {name}."


def _variation(support: Support) -> Iterator[str]:
    head, *others = support.term.shapes
    details = [*_amplitude(support)]
    if isinstance(head, Local):
        details.insert(0, f"a typical lengthscale of {support.axis.distance(head.lengthscale)}")
    modified = "".join(f", modulated by {article(other.noun)}" for other in others)
    yield f"{article(head.noun).capitalize()}{_with(details)}{modified}."
    if support.rise:
        direction = "an increasing" if support.rise > 0 else "a decreasing"
        yield f"It has {direction} trend, {_overall(support)}."
    else:
        yield f"Its typical size is {spread(support, support.values.std())}."


def _cycle(support: Support) -> Iterator[str]:
    term, distance = support.term, support.axis.distance
    head, *others = sorted(term.all(Cyclic), key=lambda cycle: cycle.period)
    noun = f"approximately {head.noun}" if term.shapes and isinstance(head, Per) else head.noun
    details = [f"a period of {distance(head.period)}", *_amplitude(support)]
    modulated = "".join(f", modulated by a cycle of {distance(other.period)}" for other in others)
    yield f"{article(noun).capitalize()}{_with(details)}{modulated}."
    low, high = np.quantile(support.values, [0.01, 0.99])
    yield f"Its peaks lie about {amount(support, high - low)} above its troughs."
    if support.member.link.is_multiplicative:
        yield "The effect is multiplicative: the swings grow with the level."
    if isinstance(head, Per) and head.lengthscale > 2:
        yield "Its shape resembles a sinusoid."
    if memory := min((local.lengthscale for local in term.all(Local)), default=None):
        is_slow = memory > np.ptp(support.x[:, support.column])
        yield "Its shape changes " + (
            "very slowly." if is_slow else f"over about {distance(memory)}."
        )


def _noise(support: Support) -> Iterator[str]:
    size = spread(support, float(np.median(support.prior_spread)))
    if change := _envelope_change(support, ("increases", "decreases")):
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


def _amplitude(support: Support) -> Iterator[str]:
    """What the linear factors imply, if the posterior bears it out."""
    envelope, growth = support.envelope, support.growth
    word = "growing" if growth > 0 else "shrinking"
    if _turning_point(support) is not None:
        yield f"an amplitude that {_envelope_change(support, ('grows', 'shrinks'))}"
    elif growth * (envelope[-1] - envelope[0]) > 0:
        yield (
            f"linearly {word} amplitude" if len(support.term.all(Lin)) == 1 else f"{word} amplitude"
        )
    elif growth and support.term.kind == "cycle" and support.term.shapes:
        yield f"{word} amplitude"


def _envelope_change(support: Support, verbs: tuple[str, str]) -> str | None:
    envelope = support.envelope
    if (turn := _turning_point(support)) is not None:
        return f"is smallest around {_point(support, turn)} and {verbs[0]} on either side"
    if np.ptp(envelope) <= 0.1 * envelope.max():
        return None
    manner = " linearly" if len(support.term.all(Lin)) == 1 else ""
    return verbs[0 if envelope[-1] > envelope[0] else 1] + manner


def _turning_point(support: Support) -> float | None:
    low, high = np.quantile(support.x[:, support.column], [0.1, 0.9])
    return next((f.location for f in support.term.all(Lin) if low < f.location < high), None)


def _overall(support: Support) -> str:
    return f"{_moving(support, support.rise)} in all"


def _moving(support: Support, change: float) -> str:
    return f"{'rising' if change > 0 else 'falling'} by {amount(support, change)}"


def _where(support: Support) -> Iterator[str]:
    phrases = []
    for start, end in support.stretches:
        until = "onwards" if end is None else f"until {_point(support, end)}"
        if start is not None:
            phrases.append(f"from {_point(support, start)} {until}")
        elif end is not None:
            phrases.append(until)
    if phrases:
        yield f"It applies {' and '.join(phrases)}."


def _point(support: Support, place: float) -> str:
    return support.axis.point(place, support.member.data.resolution(support.column))


def _with(details: list[str]) -> str:
    return f" with {' and '.join(details)}" if details else ""
