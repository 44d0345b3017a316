"""The reports of one pair and of all pairs."""

import pandas as pd

from jaxcure.causal import Verdict
from jaxcure.causal.checks import GAUSSIAN_LEVEL
from jaxcure.causal.graph import edge_list
from jaxcure.causal.graph.sample import MOST_DRAWN, unpacked
from jaxcure.errors import InputError
from jaxcure.report.figures.canvas import MOST_POINTS
from jaxcure.report.figures.graph import MOST_NODES
from jaxcure.report.pictures import Album
from jaxcure.report.templating import render

MOST_PAIRS = 200


def verdict_page(verdict: Verdict, source: str | None) -> str:
    return render(
        "cause.html",
        verdict=verdict,
        source=source,
        most_points=MOST_POINTS,
        gaussian_level=GAUSSIAN_LEVEL,
        album=Album(),
    )


def pairs_page(pairs: pd.DataFrame, source: str | None) -> str:
    if pairs.empty:
        raise InputError("there are no pairs to report on")
    if "link" not in pairs:
        raise InputError("this table is from an earlier jaxcure; run cause_all_pairs again")
    links, sampled = edge_list(pairs).fillna({"size": ""}), set(unpacked(pairs))
    has_rows = links["source"].isin(sampled) & links["target"].isin(sampled)
    return render(
        "pairs.html",
        pairs=pairs,
        source=source,
        links=links.to_dict("records"),
        indirect=pairs[pairs["link"] == "indirect"].to_dict("records"),
        arrows=int(links["directed"].sum()),
        columns=len({*pairs["x"], *pairs["y"]}),
        linked=len({*links["source"], *links["target"]}),
        drawn=int(has_rows.head(MOST_DRAWN).cummin().sum()),
        is_single_method=pairs["probability"].isna().all(),
        settings={k: v for k, v in pairs.attrs.items() if k not in ("notes", "sample")},
        most=MOST_PAIRS,
        most_nodes=MOST_NODES,
        album=Album(),
    )
