"""The reports of one pair and of all pairs."""

import pandas as pd

from jaxcure.causal import Verdict
from jaxcure.causal.checks import GAUSSIAN_LEVEL
from jaxcure.errors import InputError
from jaxcure.report.figures.canvas import MOST_POINTS
from jaxcure.report.figures.cause import MOST_COLUMNS
from jaxcure.report.pictures import Album
from jaxcure.report.templating import render

MOST_PAIRS = 200


def verdict_page(verdict: Verdict) -> str:
    return render(
        "cause.html",
        verdict=verdict,
        most_points=MOST_POINTS,
        gaussian_level=GAUSSIAN_LEVEL,
        album=Album(),
    )


def pairs_page(pairs: pd.DataFrame) -> str:
    if pairs.empty:
        raise InputError("there are no pairs to report on")
    is_decided = pairs["direction"] != "undecided"
    is_judged = is_decided | (pairs["score"] != 0)
    return render(
        "pairs.html",
        pairs=pairs,
        rows=pairs.head(MOST_PAIRS).to_dict("records"),
        columns=len({*pairs["x"], *pairs["y"]}),
        has_probability=pairs["probability"].notna().all(),
        most_columns=MOST_COLUMNS,
        decided=int(is_decided.sum()),
        undecided=int((is_judged & ~is_decided).sum()),
        unrelated=int((~is_judged).sum()),
        album=Album(),
    )
