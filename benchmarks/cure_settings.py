"""How CURE's open choices affect its accuracy on simulated pairs: one change at a time."""

from dataclasses import replace

import numpy as np

from benchmarks.common import ResultCache, argument_parser, print_table
from jaxcure.causal.cure import Prior, Settings, run_cure
from jaxcure.causal.pair import Pair, prepare
from jaxcure.data.simulate import simulate_pair
from jaxcure.data.simulate_paper import paper_grid, simulate_setting

BASE = Settings(sweeps=1000, burn_in=500, draws=20, repetitions=2)
CHANGES = {
    "none": {},
    **{f"σn ≥ {low}": {"prior": Prior(noise=(low, 0.5))} for low in (0.02, 0.05)},
    "ℓ in 0.15-1": {"prior": Prior(lengthscale=(0.15, 1))},
    "ℓ in 0.4-2": {"prior": Prior(lengthscale=(0.4, 2))},
    "σf ≤ 0.7": {"prior": Prior(scale=(0.05, 0.7))},
    **{f"trim {share}": {"trim": share} for share in (0.0, 0.1)},
    "200 sweeps": {"sweeps": 200, "burn_in": 100},
    "4 repetitions": {"repetitions": 4},
    "4 repetitions, 3,000 sweeps": {"repetitions": 4, "sweeps": 3000, "burn_in": 1000, "draws": 50},
}


def simulated_pairs() -> dict[str, list[Pair]]:
    rng = np.random.default_rng(4)
    return {
        "paper": [prepare(*simulate_setting(rng, setting)) for setting in paper_grid()],
        "everyday": [prepare(*simulate_pair(rng, 300, everyday=True)) for _ in range(144)],
    }


def main() -> None:
    cache = ResultCache("cure-settings", argument_parser(__doc__, False).parse_args().fresh)
    sets, rows = simulated_pairs(), []
    for name, change in CHANGES.items():
        settings, right = replace(BASE, **change), []
        for kind, pairs in sets.items():
            key = f"{kind} {settings}"
            if key not in cache:
                cache[key] = [result.score for result in run_cure(pairs, settings)]
            right.append(np.greater(cache[key], 0))
        rows.append([name, *(f"{100 * part.mean():.0f}" for part in (*right, np.hstack(right)))])
    print_table(["Change", "Paper's grid", "Everyday", "Both"], rows)


if __name__ == "__main__":
    main()
