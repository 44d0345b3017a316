"""The report of a completed table."""

import numpy as np

from jaxcure.report.figures.gaps import MOST_COLUMNS
from jaxcure.report.pictures import Album
from jaxcure.report.templating import render
from jaxcure.statistician.completion.result import Completion

_MOST_DRAWN = 12
_MOST_SURPRISES = 50


def completion_page(completion: Completion, source: str | None) -> str:
    counts = completion.filled.sum(axis=0)
    drawn = [
        c
        for c in np.argsort(-counts, kind="stable").tolist()
        if counts[c] and c in completion.sheet.modelled
    ]
    return render(
        "completion.html",
        completion=completion,
        source=source,
        drawn=drawn[:_MOST_DRAWN],
        surprises=completion.surprise_texts(_MOST_SURPRISES),
        most_columns=MOST_COLUMNS,
        album=Album(),
    )
