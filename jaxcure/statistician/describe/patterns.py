"""A series' cycles, trend and wandering in plain English."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from jaxcure.gp import OnHost
from jaxcure.kernels import Lin, Local, Sum
from jaxcure.statistician.describe.curves import Curve
from jaxcure.statistician.describe.events import inner_edges
from jaxcure.statistician.describe.grouping import Group
from jaxcure.statistician.describe.shapes import SURE, sure_turns
from jaxcure.statistician.describe.story import Story
from jaxcure.statistician.describe.voice import cycle_name, distance_words, phase_words
from jaxcure.statistician.inputs.axes import Dates, significant

_FEW_TURNS = 2.5
_MARKED_RATIO = 1.4
_MOST_LEGS = 4
_PHASES = 48


def cycle_words(story: Story, group: Group) -> Iterator[str]:
    main = max(group.terms, key=lambda term: story.fits[term].var())
    period, fit = main.period or 1.0, story.fit(group.terms)
    name, turns = cycle_name(story.axis, period), story.span / period
    stretches = np.split(
        np.arange(len(fit)), story.x.searchsorted(edges := inner_edges(story, group))
    )
    sizes = np.array([fit[own].std() if len(own) else 0 for own in stretches])
    rows = np.concatenate(
        [own for own, size in zip(stretches, sizes, strict=True) if size > sizes.max() / 3]
    )
    low, high = np.quantile(fit[rows], [0.01, 0.99])
    if turns < _FEW_TURNS:
        yield f"There may be {name}, but the data covers it only {turns:.1f} times,"
        yield "too few to be sure."
    else:
        yield f"{name[0].upper()}{name[1:]}{_timing(story, group, period, rows)}."
    height = _height(story, fit, rows, period) or high - low
    yield f"Its peaks are about {story.gap(height)} its troughs."
    for edge, old, new in zip(edges, sizes, sizes[1:], strict=False):
        how = "began" if old < new / 3 else "stopped" if new < old / 3 else "changed its shape"
        yield f"It {how} around {story.when(edge, is_edge=True)}."
    early, _, late = (third.std() for third in np.array_split(fit, 3)) if turns > 4 else (1, 1, 1)
    if not edges and max(early, late) > _MARKED_RATIO * min(early, late):
        yield f"Its swings have {'grown' if late > early else 'shrunk'} over time."
    elif story.member.link.is_multiplicative:
        yield "The swings are multiplicative: they grow with the level."


def _height(story: Story, fit: np.ndarray, rows: np.ndarray, period: float) -> float:
    """Of a typical turn, if the rows are close enough to show one."""
    turn = ((story.x[rows] - story.x[0]) / period + 1e-9).astype(int)
    parts = np.split(fit[rows], np.flatnonzero(np.diff(turn)) + 1)
    whole = [np.ptp(part) for part in parts if len(part) >= 0.9 * period / story.step]
    return float(np.median(whole)) if whole else 0.0


def _timing(story: Story, group: Group, period: float, rows: np.ndarray) -> str:
    """From the average turn. Where the calendar has no names, the date of the latest peak."""
    x, count = story.x[rows], int(np.clip(round(period / story.step), 2, _PHASES))
    if period > 300 and isinstance(story.axis, Dates):
        count = min(count, 24)
    phase = np.round((x - x[-1]) / period * count).astype(int) % count
    seen, place, sizes = np.unique(phase, return_inverse=True, return_counts=True)
    shape = np.bincount(place, story.fit(group.terms)[rows]) / sizes
    latest = x[-1] - period * (-seen % count) / count
    high, low = (
        phase_words(story.axis, period, latest[each] + 1e-6, story.step)
        for each in (shape.argmax(), shape.argmin())
    )
    if high is None:
        return f", which last peaked around {story.when(latest[shape.argmax()])}"
    return f", highest {high} and lowest {low}"


def trend_words(story: Story, group: Group, is_alone: bool) -> Iterator[str]:
    """`is_alone` says that nothing else moves the level, so that its values are the series' own."""
    x, own = story.grid, story.curve(group.terms, story.grid)
    z = own.estimate - story.fit(group.terms).mean() + story.fit(story.underlying).mean()
    turns, net = sure_turns(own), own.estimate[-1] - own.estimate[0]
    levels = dict(zip([0, len(x) - 1, *turns], story.levels(*z[[0, -1, *turns]]), strict=True))
    ends = f"from {levels[0]} {story.at(x[0])} to {levels[len(x) - 1]} {story.at(x[-1])}"
    direction, verb = ("increasing", "rising") if net > 0 else ("decreasing", "falling")
    if len(turns) < 2:
        yield "A trend with no clear direction."
    elif all(term.kind == "trend" and len(term.all(Lin)) == 1 for term in group.terms):
        manner = "steadily" if story.member.link.is_multiplicative else "linearly"
        amount = f"{story.rate(net / story.span)}{f': {ends}' * is_alone}"
        yield f"A {manner} {direction} trend, {verb} by about {amount}."
    elif len(turns) == 2:
        amount = f": {ends}" if is_alone else f", which {story.moved(net)} in all"
        yield f"{'An' if net > 0 else 'A'} {direction} trend{_pace(story, own)}{amount}."
    elif len(turns) <= _MOST_LEGS + 1:
        legs = [
            ("rises" if z[b] > z[a] else "falls")
            + (f" to {levels[b]}" if is_alone else "")
            + (
                f" by {story.when(x[b])}"
                if b == turns[-1]
                else f" until about {story.when(x[b])}"
                if not is_alone
                else f" around {story.when(x[b])}"
            )
            for a, b in pairwise(turns)
        ]
        start = f" starts at {levels[turns[0]]}," if is_alone else ""
        yield f"A trend that{start} {', then '.join(legs)}."
    else:
        high, low = (story.when(x[each]) for each in (z.argmax(), z.argmin()))
        yield f"Slow swings of about {story.size(2 * own.estimate.std())},"
        yield f"highest around {high} and lowest around {low}."


def _pace(story: Story, curve: Curve) -> str:
    """By the slopes over the first and last quarters."""
    x, quarter = story.grid, len(story.grid) // 4
    if not quarter:
        return ""
    weights = np.zeros((len(x), 2))
    weights[[0, quarter], 0] = np.array([-1, 1]) / (x[quarter] - x[0])
    weights[[-1 - quarter, -1], 1] = np.array([-1, 1]) / (x[-1] - x[-1 - quarter])
    slopes = curve.combined(weights * np.sign(curve.estimate[-1] - curve.estimate[0]))
    early, late = slopes.estimate
    if slopes.sureness(0, 1) < SURE or max(early, late) < _MARKED_RATIO * min(early, late):
        return ""
    return (
        " that gets steeper"
        if late > early
        else " that levels off"
        if late < early / 3
        else " that slows"
    )


def walk_words(story: Story, group: Group, has_trend: bool) -> Iterator[str]:
    kernel, x = OnHost(Sum.of(term.kernel for term in group.terms)), story.grid[:, None]
    later = x + story.step
    squares = kernel.diagonal(x) + kernel.diagonal(later) - 2 * kernel(x, later).diagonal()
    if has_trend:
        yield "A random walk on top of the trend, which is unpredictable."
    else:
        yield "A random walk: it wanders unpredictably, and need not return to any level."
    move = story.size(float(np.median(squares.clip(0))) ** 0.5)
    drift = "" if has_trend else ", with no clear drift"
    yield f"It typically moves by {move} from one row to the next{drift}."


def swings_words(story: Story, group: Group) -> Iterator[str]:
    main = max(group.terms, key=lambda term: story.fits[term].var())
    memory = min((each.lengthscale for each in main.all(Local)), default=None)
    size = story.size(float(story.fit(group.terms).std()))
    if memory is None or 2 * memory > story.span / 2:
        yield f"Slow changes of about {size}, with no clear direction."
    else:
        lasting = distance_words(
            story.axis, float(significant(max(2 * memory, story.step), 1).replace(",", ""))
        )
        yield f"Irregular ups and downs of about {size}, which tend to fade within {lasting}."


def level_words(story: Story) -> str:
    times = story.member.data.times
    first, last = story.curve(story.underlying, times[[0, -1]]).estimate
    if all(not term.inputs for term in story.underlying):
        return f"A constant level of {significant(float(story.member.y_of(np.array(last))), 4)}."
    start, end = story.levels(first, last)
    aside = "cycles and noise" if any(term.kind == "cycle" for term in story.fits) else "noise"
    return f"Apart from {aside}, the level is now about {end}" + (
        "." if start == end else f"; it began at {start}."
    )
