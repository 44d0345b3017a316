"""`cause_all_pairs`: which of a table's columns are linked directly, and which way."""

import math
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from jaxcure.causal import auto
from jaxcure.causal.api import rows_needed, settings_for
from jaxcure.causal.checks import Findings
from jaxcure.causal.graph.choosing import Before, choose
from jaxcure.causal.graph.layout import Layout, layout_of
from jaxcure.causal.graph.links import (
    Link,
    link_chances,
    link_of,
    other_parents,
    size_of,
    without_cycles,
)
from jaxcure.causal.graph.marginal import Marginals
from jaxcure.causal.graph.paths import Paths, upstream
from jaxcure.causal.graph.sample import packed
from jaxcure.causal.graph.search import Search
from jaxcure.causal.judge import judge, share
from jaxcure.causal.methods.learned.classifiers import shape_votes
from jaxcure.causal.methods.registry import Scorer, name_of
from jaxcure.causal.pair import FEWEST_ROWS, check_seed, pair_of
from jaxcure.causal.settings import Settings
from jaxcure.causal.study import Column, Rows, Study, check_rows
from jaxcure.data.choosing.names import Columns, joined
from jaxcure.data.choosing.stretch import Bound
from jaxcure.data.reading.cells import counted, quoted
from jaxcure.errors import InputError
from jaxcure.numerics.blas import one_blas_thread
from jaxcure.progress import Progress, silent

COLUMNS = (
    *("x", "y", "direction", "score", "probability", "reason"),
    *("strength", "p_value", "q_value", "rows_used"),
    *("link", "link_probability", "direction_probability", "explained_by"),
    *("sign", "lag", "effect", "lower", "upper", "size"),
)
Row = dict[str, Any]


def cause_all_pairs(
    table: Any,
    method: str | Scorer = "auto",
    seed: int = 0,
    *,
    before: Before = None,
    columns: Columns = None,
    around: Columns = None,
    cluster: Columns = None,
    rows: Rows = "auto",
    since: Bound = None,
    until: Bound = None,
    false_discovery_rate: float = 0.05,
    preset: str | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> pd.DataFrame:
    """One row for each pair of columns: the direct links, then the indirect ones, then the rest.

    `before` lists columns, or lists of them, in order of time; the others come after those.
    `columns` chooses those that take part, and `around` keeps only the pairs with that column.
    `cluster` names the column of families or patients, and `rows` is as for `cause`.
    Any `method` but the default gives the same links their directions by itself.
    """
    chosen = settings_for(method, preset, settings)
    check_seed(seed)
    check_rows(rows)
    if not 0 < false_discovery_rate <= 1:
        raise InputError(f"false_discovery_rate must lie in (0, 1], not {false_discovery_rate}")
    roles: dict[str, Any] = {
        "columns": columns,
        "around": around,
        "before": before,
        "cluster": cluster,
    }
    choice = choose(table, **roles, finds_clusters=rows == "auto", since=since, until=until)
    with one_blas_thread():
        layout = layout_of(choice.columns, choice.cluster, rows, seed, choice.has_named_rows)
        names = [own.name for own in layout.columns]
        if lost := [name for name in choice.around if name not in names]:
            raise InputError(f"column {quoted(lost[0])} is constant or a clock, so it has no links")
        stages = np.array([choice.stages[name] for name in names])
        votes = partial(_votes, layout, seed) if method == "auto" else None
        search = Search(layout, stages, votes, seed)
        search.run(share(progress, 0, 7, 10))
        found = _tested(layout, choice.columns, share(progress, 7, 2, 10))
        links = _links(search, found)
    if method != "auto":
        links = _judged_alone(search, links, method, chosen, seed, share(progress, 9, 1, 10))
    with one_blas_thread():
        _describe(search, without_cycles(links, len(names)), found, false_discovery_rate)

    kept = [row for row in found.values() if not around or {row["x"], row["y"]} & {*choice.around}]
    ranking = pd.DataFrame(sorted(kept, key=_rank), columns=COLUMNS)
    if method != "auto":
        ranking[["probability", "direction_probability"]] = None
    ranking.attrs = {"method": name_of(method), "seed": seed}
    ranking.attrs["notes"] = [*choice.notes, *_notes(layout, choice.columns)]
    ranking.attrs["sample"] = packed(layout.columns, ranking)
    progress(1.0, "done")
    return ranking


def _votes(layout: Layout, seed: int, x: Column, y: Column) -> np.ndarray:
    try:
        pair = pair_of(Study(x, y, cluster=layout.cluster, rows="independent"), seed)
    except InputError:  # gaps can leave one pair too short or constant
        return np.zeros(3)
    return sum(auto.votes_on(Findings(pair), partial(shape_votes, views=1)).values(), np.zeros(3))


def _tested(layout: Layout, whole: list[Column], progress: Progress) -> dict[tuple[int, int], Row]:
    """Each pair's row as it stands without a link."""
    from scipy.stats import false_discovery_control  # slow to load, and one pair needs none

    marginals, found = Marginals(layout), {}
    names = [own.name for own in layout.columns]
    counts = _complete_rows([own for own in whole if own.name in names])
    pairs = list(combinations(range(len(names)), 2))
    for i, j in pairs:
        test = marginals.test(i, j)
        found[i, j] = dict.fromkeys(("score", "effect", "lower", "upper"), 0.0) | {
            **{"x": names[i], "y": names[j], "direction": "undecided", "link": "none"},
            **{"probability": 0.5, "direction_probability": 0.5, "sign": 0, "lag": 0},
            **{"strength": test.strength, "p_value": test.p_value, "rows_used": int(counts[i, j])},
            **{"explained_by": "", "size": ""},
        }
        if j == i + 1:
            progress(len(found) / len(pairs), "testing dependence")
    q_values = false_discovery_control([row["p_value"] for row in found.values()])
    for row, q_value in zip(found.values(), q_values, strict=True):
        row["q_value"] = float(q_value)
    return found


def _complete_rows(columns: list[Column]) -> np.ndarray:
    counts = np.zeros((len(columns),) * 2, int)
    for start in range(0, len(columns[0].values), 50_000):
        known = np.array([own.at(slice(start, start + 50_000)).known for own in columns], "f")
        counts += (known @ known.T).astype(int)
    return counts


def _links(search: Search, found: dict[tuple[int, int], Row]) -> list[Link]:
    """Also a plain dependence that no chain of links accounts for, as when only a spread varies."""
    chances = link_chances(search)
    joined_up = upstream(chances > 0.5)
    for (i, j), row in sorted(found.items(), key=lambda own: own[1]["p_value"]):
        # Sellke's bound on the odds of no link, under a prior of one such link in a hundred tables.
        p_value = max(row["p_value"], 1e-300)
        against = -math.e * p_value * np.log(p_value) * 100 * len(found)
        if p_value > 0.01 or against > 1:
            break
        if not joined_up[i, j]:
            chances[i, j] = chances[j, i] = max(chances[i, j], 1 / (1 + against))
            merged = joined_up[i] | joined_up[j]
            joined_up[np.ix_(merged, merged)] = True
    for (i, j), row in found.items():
        row["link_probability"] = float(chances[i, j])
    return [link_of(search, i, j, chances[i, j]) for i, j in found if chances[i, j] > 0.5]


def _judged_alone(
    search: Search,
    links: list[Link],
    method: str | Scorer,
    settings: Settings | None,
    seed: int,
    progress: Progress,
) -> list[Link]:
    """Only order in time outranks the method."""
    settled, pairs = [], {}
    for link in links:
        columns = search.terms.adjusted(link.cause, link.effect, other_parents(search, link))
        try:
            pair = pair_of(Study(*columns), seed, rows_needed(settings))
        except InputError:
            pair = None
        if link.lag or search.stages[link.cause] != search.stages[link.effect]:
            settled.append(link)
        elif pair is None or any(own.labels for own in columns):
            reason = "This method needs two columns of numbers."
            settled.append(replace(link, score=0.0, named=False, reason=reason))
        else:
            pairs[link] = pair
    verdicts = judge(pairs.values(), len(pairs), method, settings, progress)
    for link, verdict in zip(pairs, verdicts, strict=True):
        i, j = (link.cause, link.effect)[:: 1 if verdict.score >= 0 else -1]
        is_named = verdict.direction != "undecided"
        settled.append(Link(i, j, link.probability, abs(verdict.score), is_named, verdict.reason))
    return settled


def _describe(
    search: Search, links: list[Link], found: dict[tuple[int, int], Row], rate: float
) -> None:
    """Complete each row."""
    columns, arrows = search.layout.columns, np.zeros((search.count,) * 2, bool)
    for link in links:
        arrows[link.cause, link.effect] = True
        way = 1 if link.cause < link.effect else -1
        row = found[min(link.cause, link.effect), max(link.cause, link.effect)]
        row.update(link="direct", score=way * link.score, lag=way * link.lag, reason=link.reason)
        row.update(probability=auto.probability(row["score"]))
        row.update(direction_probability=auto.probability(link.score))
        if link.named:
            row["direction"] = "x->y" if way > 0 else "y->x"
        if size := size_of(search, link):
            row.update(effect=size.effect, lower=size.lower, upper=size.upper, size=str(size))
            is_nominal = columns[link.cause].is_nominal or columns[link.effect].is_nominal
            if size.lower * size.upper > 0 and not is_nominal:
                row["sign"] = int(np.sign(size.effect))

    paths = Paths(arrows)
    for (i, j), row in found.items():
        if row["link"] == "direct":
            continue
        if row["rows_used"] < FEWEST_ROWS:
            row["reason"] = f"Not tested: they have {counted(row['rows_used'], 'complete row')}."
        elif row["q_value"] > rate:
            row["reason"] = "No link is found, allowing for the number of pairs tested."
        elif between := ", ".join(columns[own].name for own in paths.between(i, j)):
            reason = f"The columns are related, but through {between}."
            row.update(link="indirect", explained_by=between, reason=reason)
        else:
            row["reason"] = "The columns may be related, but too faintly to count as a link."


def _rank(row: Row) -> tuple[Any, ...]:
    kind = ("direct", "indirect", "none").index(row["link"])
    sureness = row["link_probability"] * row["direction_probability"] * (kind == 0)
    return kind, row["direction"] == "undecided", -round(sureness, 2), -row["strength"]


def _notes(layout: Layout, whole: list[Column]) -> list[str]:
    notes = []
    if layout.timeline:
        notes.append(
            'took the rows as a series, oldest first; if they are not, set rows to "independent"'
        )
    if layout.cluster is not None:
        notes.append(f"took the rows as clusters, by {quoted(layout.cluster.name)}")
    names = {own.name for own in layout.columns}
    if lost := [own.name for own in whole if own.name not in names]:
        notes.append(f"left out {joined(lost)}, as constant or as the index of a series")
    if (count := len(layout.columns[0].values)) < len(whole[0].values):
        notes.append(f"used {count:,} of the {len(whole[0].values):,} rows")
    return notes
