"""How the choices that the paper leaves open affect CURE's accuracy on simulated pairs.

A screen changes one thing at a time. A larger study then follows up the noise floor and trimming.
"""

from dataclasses import replace

import numpy as np

from benchmarks.common import ResultCache, argument_parser, print_table
from jaxcure.causal.cure import Prior, Settings, run_cure
from jaxcure.causal.evaluation import auroc
from jaxcure.causal.pair import Pair, prepare
from jaxcure.data.simulate import simulate_pair
from jaxcure.data.simulate_paper import paper_grid, simulate_setting

PRIOR = Prior(noise=(0.005, 0.5))
BASE = Settings(sweeps=1000, burn_in=500, draws=20, repetitions=2, trim=0.05, prior=PRIOR)
SCREEN = {
    "none": {},
    **{f"σn ≥ {low}": {"prior": Prior(noise=(low, 0.5))} for low in (0.02, 0.05)},
    "ℓ in 0.15-1": {"prior": replace(PRIOR, lengthscale=(0.15, 1))},
    "ℓ in 0.4-2": {"prior": replace(PRIOR, lengthscale=(0.4, 2))},
    "σf ≤ 0.7": {"prior": replace(PRIOR, scale=(0.05, 0.7))},
    **{f"trim {share}": {"trim": share} for share in (0.0, 0.1)},
    "200 sweeps": {"sweeps": 200, "burn_in": 100},
    "4 repetitions": {"repetitions": 4},
    "4 repetitions, 3,000 sweeps": {"repetitions": 4, "sweeps": 3000, "burn_in": 1000, "draws": 50},
}
FOLLOW_UP = {
    f"σn ≥ {low}, trim {share}": {"prior": Prior(noise=(low, 0.5)), "trim": share}
    for low, shares in ((0.005, (0.0, 0.02, 0.05)), (0.05, (0.02, 0.05)), (0.1, (0.05,)))
    for share in shares
}


def screen_pairs() -> dict[str, list[Pair]]:
    rng = np.random.default_rng(4)
    return {
        "paper": [prepare(*simulate_setting(rng, setting)) for setting in paper_grid()],
        "everyday": [prepare(*simulate_pair(rng, 300, everyday=True)) for _ in range(144)],
    }


def follow_up_pairs() -> dict[str, list[Pair]]:
    rng = np.random.default_rng(5)
    everyday = [prepare(*simulate_pair(rng, 400, everyday=True), seed=i) for i in range(450)]
    grid = [prepare(*simulate_setting(rng, each), seed=i) for i, each in enumerate(paper_grid())]
    return {"paper, seeded": grid, "everyday, seeded": everyday}


def study(cache: ResultCache, sets: dict[str, list[Pair]], changes: dict[str, dict]) -> None:
    rows = []
    for name, change in changes.items():
        settings, row = replace(BASE, **change), [name]
        for kind, pairs in sets.items():
            key = f"{kind} {settings}"
            if key not in cache:
                cache[key] = [result.score for result in run_cure(pairs, settings)]
            scores = np.array(cache[key])
            row.append(
                f"{100 * np.mean(scores > 0):.0f} ({auroc(scores, np.ones(len(pairs))):.2f})"
            )
        rows.append(row)
    print_table(["Right, % (AUROC)", "Paper's grid", "Everyday"], rows)


def main() -> None:
    cache = ResultCache("cure-settings", argument_parser(__doc__, False).parse_args().fresh)
    study(cache, screen_pairs(), SCREEN)
    study(cache, follow_up_pairs(), FOLLOW_UP)


if __name__ == "__main__":
    main()
