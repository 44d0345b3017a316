"""One page for many models: it ranks them, and links to the report of each."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from jaxcure.report.templating import render
from jaxcure.statistician.model import Model

_RECENT = 0.2
"""Of a series' span, if it has no longer cycle."""


class Entry(NamedTuple):
    name: str
    link: str
    model: Model
    figure: float
    """A series' recent change in level, or the share of a table's variation that is explained."""
    level: float | None = None
    since: str | None = None


def overview_page(models: Mapping[str, tuple[Model, str]], source: str | None) -> str:
    """`models` has each one's name, and the name of its report in the same folder."""
    entries = [_entry(name, quote(file), model) for name, (model, file) in models.items()]
    is_relative = all(
        each.level is not None and min(each.level, each.level - each.figure) > 0 for each in entries
    )
    if is_relative:
        entries = [e._replace(figure=e.figure / ((e.level or 0) - e.figure)) for e in entries]
    entries.sort(key=lambda each: -each.figure)
    return render("overview.html", entries=entries, is_relative=is_relative, source=source)


def _entry(name: str, link: str, model: Model) -> Entry:
    if not model.data.is_series:
        return Entry(
            name,
            link,
            model,
            sum(c.explained for c in model.components if c.inputs and c.kind != "noise"),
        )
    best, times = model.best, model.best.data.times
    reach = max([_RECENT * np.ptp(times), *(each.period or 0 for each in model.components)])
    ends = times[[min(times.searchsorted(times[-1] - 1.001 * reach), len(times) - 2), -1]]
    parts = [each for each in model.components if each.kind not in ("cycle", "noise")]
    then, now = best.link.invert(
        np.sum([0 * ends, *(c.marginals(ends[:, None])[0] for c in parts)], axis=0)
    )
    return Entry(
        name,
        link,
        model,
        float(now - then),
        float(now),
        best.data.time_axis.point(ends[0], best.data.resolution()),
    )
