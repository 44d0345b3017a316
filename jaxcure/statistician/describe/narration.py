"""A series' parts as a reader would tell them. `sentences` has the talk's wording, by term."""

from collections.abc import Iterator

from jaxcure.statistician.describe.events import Event, events_of, inner_edges, noise_words
from jaxcure.statistician.describe.grouping import Group, each_alone, grouped
from jaxcure.statistician.describe.patterns import (
    cycle_words,
    level_words,
    swings_words,
    trend_words,
    walk_words,
)
from jaxcure.statistician.describe.shapes import sure_turns
from jaxcure.statistician.describe.story import Story
from jaxcure.statistician.describe.terms import Part, Term


def narrate(story: Story) -> Iterator[Part]:
    def has_shape(terms: list[Term]) -> bool:
        return len(sure_turns(story.curve(terms, story.grid))) > 1

    if story.is_given:
        groups = each_alone(story.fits, story.span)
    else:
        groups = grouped(story.fits, story.member.z, story.span, story.error, has_shape)
    roles, told = [each.role for each in groups], list[float]()
    for group in groups:
        if group.role == "noise":
            text, edges = noise_words(story, group)
            yield Part(group.terms, "noise", text, tuple(edges))
        elif group.role == "cycle":
            text = " ".join(cycle_words(story, group))
            yield Part(group.terms, "cycle", text, tuple(inner_edges(story, group)))
        elif group.role == "level":
            yield Part(group.terms, "level", level_words(story))
        else:
            yield _with_events(story, group, list(events_of(story, group, told)), roles)


def _with_events(story: Story, group: Group, events: list[Event], roles: list[str]) -> Part:
    kinds = {term.kind for term in group.terms}
    kind = "level" if kinds == {"level"} else "variation"
    if group.role == "event":
        words = iter([] if events else ["A gradual shift, which goes with the changes told here."])
    elif group.role == "trend":
        words = trend_words(story, group, is_alone=not {"event", "walk"} & set(roles))
    elif group.role == "walk":
        words = walk_words(story, group, has_trend="trend" in roles)
    else:
        words = swings_words(story, group)
    read = [each.change for each in events]
    return Part(
        group.terms,
        "trend" if "trend" in kinds and group.role in ("event", "trend") else kind,
        " ".join([*words, *(each.text for each in events)]),
        tuple(each.place for each in events),
        tuple((each.earliest, each.latest) if each else None for each in read),
        min((each.probability for each in read if each), default=None),
    )
