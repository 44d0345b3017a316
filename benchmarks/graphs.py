"""`cause_all_pairs` on tables with a known graph, beside PC, BOSS and DirectLiNGAM.

The peers are causal-learn's, at their defaults, on standardised columns with a category as its
codes. An undirected link counts towards the F1 of links alone. `speed` times large tables.
"""

import contextlib
import io
import random
import resource
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import jaxcure
from benchmarks.common import ResultCache, argument_parser, print_table
from jaxcure.causal.graph import edge_list
from jaxcure.data.simulate_graph import simulate_table

Links = set[tuple[str, str]]
Case = tuple[pd.DataFrame, Links]
Edge = tuple[str, str, bool, float]
"""Source, target, whether it is directed, and the stated probability of that direction."""


def published(folder: Path, pattern: str) -> Iterator[Case]:
    for path in sorted(folder.glob(pattern)):
        edges = pd.read_csv(path.with_name(path.name.split(".")[0] + ".edges.csv"), dtype=str)
        yield pd.read_csv(path), set(zip(edges["cause"], edges["effect"], strict=True))


def simulated(gaps: float = 0.0, **kind: int) -> Iterator[Case]:
    for seed, columns in enumerate((10, 14, 18, 22, 26, 30)):
        rng = np.random.default_rng([2021, seed])
        table, links = simulate_table(rng, columns, 1000, **kind)
        yield table.mask(rng.random(table.shape) < gaps), links


def ours(table: pd.DataFrame) -> list[Edge]:
    edges = edge_list(jaxcure.cause_all_pairs(table))
    return edges[["source", "target", "directed", "direction_probability"]].to_numpy().tolist()


def peer(name: str, table: pd.DataFrame) -> list[Edge]:
    from causallearn.search.ConstraintBased.PC import pc
    from causallearn.search.FCMBased.lingam import DirectLiNGAM
    from causallearn.search.PermutationBased.BOSS import boss

    random.seed(0)  # BOSS shuffles with it
    coded = table.apply(lambda c: c if c.dtype.kind in "fi" else c.astype("category").cat.codes)
    values = ((coded - coded.mean()) / coded.std()).fillna(0).to_numpy()
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        if name == "DirectLiNGAM":
            model = DirectLiNGAM()
            model.fit(values)
            tails = model.adjacency_matrix_.T != 0
        else:
            graph = pc(values, show_progress=False).G if name == "PC" else boss(values)
            tails = (graph.graph == -1) | ((graph.graph == 1) & (graph.graph.T == 1))
    return [
        (table.columns[i], table.columns[j], not tails[j, i], 0.0)
        for i, j in np.argwhere(tails)
        if i < j or not tails[j, i]
    ]


def f1(found: set, truth: set) -> float:
    return 2 * len(found & truth) / (len(found) + len(truth))


def scored(method: Callable[[pd.DataFrame], list[Edge]], case: Case) -> dict[str, float]:
    (table, truth), start = case, time.process_time()
    edges = method(table)
    seconds = time.process_time() - start
    found, skeleton = {frozenset(own[:2]) for own in edges}, set(map(frozenset, truth))
    sure = [(a, b) in truth for a, b, named, chance in edges if named and chance >= 0.8]
    siblings = {frozenset((b, d)) for a, b in truth for c, d in truth if a == c and b != d}
    return {
        "links": f1(found, skeleton),
        "arrows": f1({(a, b) for a, b, named, _ in edges if named}, truth),
        **{"sure": len(sure), "right": sum(sure), "seconds": seconds},
        **{"siblings": len(siblings - skeleton), "joined": len((siblings - skeleton) & found)},
    }


def accuracy(data: Path, names: list[str], fresh: bool) -> None:
    suites = {
        "SynTReN": published(data / "graphs" / "syntren", "*.csv.gz"),
        "Sachs": published(data / "graphs", "sachs853.csv"),
        "Linear": simulated(curved=False),
        "Curved": simulated(),
        "Linear, 3 hidden causes": simulated(curved=False, hidden=3),
        "Curved, 3 hidden causes": simulated(hidden=3),
        "Curved, 15% gaps": simulated(0.15),
    }
    caches = {name: ResultCache(f"graphs-{name}", fresh) for name in names}
    rows = []
    for suite, cases in ((suite, list(own)) for suite, own in suites.items()):
        for name in names if cases else ():
            method = ours if name == "jaxcure" else partial(peer, name)
            each = pd.DataFrame(
                caches[name].fetch(f"{suite} {number}", partial(scored, method, case))
                for number, case in enumerate(cases)
            )
            mean, total = each.mean(), each.sum()
            sure = f"{total.right / total.sure:.0%} of {total.sure:.0f}" if total.sure else ""
            figures = [f"{mean.links:.2f}", f"{mean.arrows:.2f}", sure]
            rows.append([suite, name, *figures, f"{total.joined / total.siblings:.1%}"])
            rows[-1].append(f"{mean.seconds:.1f}")
    header = ["F1 of links", "Of arrows", "Right at 80%", "Co-effects linked", "CPU s"]
    print_table(["Tables", "Method", *header], rows)


def speed() -> None:
    rows = []
    for columns, count in ((20, 1000), (20, 1000), (200, 10_000)):
        found = scored(ours, simulate_table(np.random.default_rng(0), columns, count))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        figures = f"{found['seconds']:.1f}", f"{peak:.0f}", f"{found['links']:.2f}"
        rows.append([f"{columns} by {count:,}" + ", first call" * (not rows), *figures])
    print_table(["Table", "CPU s", "Peak, MB", "F1 of links"], rows)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("part", nargs="?", default="accuracy", choices=["accuracy", "speed"])
    methods = ["jaxcure", "PC", "BOSS", "DirectLiNGAM"]
    parser.add_argument("--methods", nargs="+", default=methods, choices=methods)
    options = parser.parse_args()
    if options.part == "speed":
        speed()
    else:
        accuracy(options.data, options.methods, options.fresh)


if __name__ == "__main__":
    main()
