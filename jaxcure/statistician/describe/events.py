"""A series' changes in plain English, forwards in time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from jaxcure.gp import OnHost
from jaxcure.kernels import Sum
from jaxcure.statistician.changes.reading import Change, is_at
from jaxcure.statistician.describe.grouping import Group
from jaxcure.statistician.describe.shapes import SURE
from jaxcure.statistician.describe.story import Story

_MARKED_RATIO = 1.5
_MARKED_MOVES = 2.0
_SETTLED = 0.95
_SLIGHT = 0.3
"""Of a one-step error."""


class Event(NamedTuple):
    place: float
    text: str
    change: Change | None = None
    """As it was read, if it was."""


def inner_edges(story: Story, group: Group) -> list[float]:
    """Those with rows on both sides, and only one of any that lie close."""
    kept: list[float] = []
    for edge in (each for each in group.edges if story.x[1] < each < story.x[-2]):
        if not kept or edge - kept[-1] > max(0.01 * story.span, 2 * story.step):
            kept.append(edge)
    return kept


def events_of(story: Story, group: Group, told: list[float]) -> Iterator[Event]:
    """Each is added to `told`, so that no other group tells it again."""
    for edge in inner_edges(story, group):
        near = [each for each in story.changes if is_at(each, edge, story.span)]
        change = min(near, key=lambda each: abs(each.place - edge), default=None)
        place = change.place if change else edge
        if any(abs(place - each) <= max(0.01 * story.span, 2 * story.step) for each in told):
            continue
        if change:
            text: str | None = f"{_of_change(story, change)} {_doubt(story, change)}"
        else:
            text = _of_gate(story, group, edge)
        if text:
            told.append(place)
            yield Event(place, text, change)


def possible_change(story: Story, change: Change) -> str:
    """Of one that the best kernel does without."""
    what = ("rise" if change.size > 0 else "drop") + f" of about {story.size(change.size)}"
    return (
        f"There may also have been a {what if change.kind == 'step' else 'change of slope'} around "
        f"{story.when(change.place, is_edge=True)} ({_probability(change)}); "
        "the description takes it for part of the ordinary ups and downs."
    )


def _sides(story: Story, place: float, share: float) -> tuple[float, float]:
    """Points before and after, short of any other change."""
    others = [each.place for each in story.changes if abs(each.place - place) > 2 * story.step]
    reach = max(share * story.span, 1.5 * story.step)
    start = max(story.x[0], place - reach, *((each + place) / 2 for each in others if each < place))
    return start, min(
        story.x[-1], place + reach, *((each + place) / 2 for each in others if each > place)
    )


def _of_change(story: Story, change: Change) -> str:
    name, when = story.member.data.y_name, story.when(change.place, is_edge=True)
    start, end = _sides(story, change.place, 0.0 if change.kind == "step" else 0.15)
    curve = story.curve(story.underlying, np.array([start, change.place, end]))
    if change.kind == "step":
        middle = curve.estimate[[0, 2]].mean()
        before, after = story.levels(middle - change.size / 2, middle + change.size / 2)
        moved = story.moved(change.size, "jumped", "dropped")
        return f"{name} {moved} around {when}, from {before} to {after}."
    slopes = np.diff(curve.estimate) / np.diff([start, change.place, end])
    is_clear = [
        curve.sureness(i, i + 1) >= SURE and abs(slopes[i]) > 0.1 * np.abs(slopes).max()
        for i in (0, 1)
    ]
    before, after = (
        f"{'rising' if slope > 0 else 'falling'} by about {story.rate(slope)}"
        if clear
        else "about level"
        for slope, clear in zip(slopes, is_clear, strict=True)
    )
    if before == after:
        return (
            f"The trend of {name} turned {'up' if change.size > 0 else 'down'}wards around {when}."
        )
    return f"The trend changed around {when}: {name} went from {before} to {after}."


def _doubt(story: Story, change: Change) -> str:
    first, last = (
        story.when(each)
        for each in (change.earliest - story.step / 2, change.latest + story.step / 2)
    )
    dates = f"It came between {first} and {last}" if first != last else "Its date is clear"
    if change.probability >= _SETTLED:
        return f"{dates} ({_probability(change)} that it is real)."
    return f"{dates}, if it is real ({_probability(change)}); if not, it just wandered there."


def _probability(change: Change) -> str:
    return (
        "probability over 99%"
        if change.probability > 0.99
        else f"probability {change.probability:.0%}"
    )


def _of_gate(story: Story, group: Group, edge: float) -> str | None:
    """A change that only the kernel shows, if it is marked: in the moves, or gradually in level."""
    name, when = story.member.data.y_name, story.when(edge, is_edge=True)
    edges = [
        story.x[0],
        *(e for e in group.edges if abs(e - edge) > 0.01 * story.span),
        story.x[-1],
    ]
    start, end = max(e for e in edges if e < edge), min(e for e in edges if e > edge)
    sides = [(low <= story.x) & (story.x <= high) for low, high in ((start, edge), (edge, end))]
    if min(side.sum() for side in sides) < 3:
        return None
    fit = story.fit(story.underlying)
    old, new = (fit[side] for side in sides)
    if group.role != "walk" and abs(new.mean() - old.mean()) > 3 * max(old.std(), new.std()):
        before, after = story.levels(old.mean(), new.mean())
        moved = story.moved(new.mean() - old.mean())
        return f"{name} {moved} around {when}, from {before} to {after}."
    noisy = story.fit([term for term in story.fits if term.kind != "cycle"])
    moves = [
        np.abs(np.diff((noisy if group.role == "walk" else fit)[side])).mean() for side in sides
    ]
    if max(moves) > _MARKED_MOVES * min(moves):
        how = "more changeable" if moves[1] > moves[0] else "steadier"
        return f"{name} became {how} around {when}."
    return None


def noise_words(story: Story, group: Group) -> tuple[str, list[float]]:
    """Also the places at which it is said to change."""
    noises = [term.kernel for term in group.terms if term.kind == "noise"]
    if not noises:
        return "Small ups and downs, which hardly matter.", []
    spread = np.sqrt(OnHost(Sum.of(noises)).diagonal(story.x[:, None]))
    low, high = np.quantile(spread, [0.03, 0.97])
    if high < _SLIGHT * story.error:
        return "There is next to no noise besides.", []
    if high < _MARKED_RATIO * low or not high:
        return f"Random noise, typically {story.size(float(np.median(spread)))} either way.", []
    level = story.fit([term for term in story.fits if term.kind != "noise"])
    edges = inner_edges(
        story, Group("noise", [term for term in group.terms if term.kind == "noise"])
    )
    is_count = story.outcome.name == "count"
    if (
        (is_count or len(edges) > 1)
        and level.std()
        and np.corrcoef(spread, level)[0, 1] > (0.3 if is_count else 0.7)
    ):
        return (
            f"Random noise that is larger where {story.member.data.y_name} is higher"
            f"{', as it is in counts' * is_count}: "
            f"from {story.size(low)} to {story.size(high)} either way."
        ), []
    if not edges:
        first, last = spread[[0, -1]]
        if low < min(first, last) / _MARKED_RATIO:
            return (
                f"Random noise of up to {story.size(high)} either way, "
                f"smallest around {story.when(story.x[spread.argmin()])}.",
                [],
            )
        verb = "grows" if last > first else "shrinks"
        return (
            f"Random noise that {verb} "
            f"from about {story.size(first)} to {story.size(last)} either way.",
            [],
        )
    sizes = [float(np.median(part)) for part in np.split(spread, story.x.searchsorted(edges))]
    moves = [
        (
            edge,
            f"{'grew' if new > old else 'shrank'} to {story.size(new)} "
            f"around {story.when(edge, is_edge=True)}",
        )
        for edge, old, new in zip(edges, sizes, sizes[1:], strict=False)
        if max(old, new) > _MARKED_RATIO * min(old, new)
    ]
    then = f" at first. It {', and '.join(words for _, words in moves)}" if moves else ""
    return f"Random noise, typically {story.size(sizes[0])} either way{then}.", [
        edge for edge, _ in moves
    ]
