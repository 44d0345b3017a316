"""How often the default search recovers, or invents, a simulated period or changepoint."""

from typing import Any

import numpy as np

import jaxcure
from benchmarks.common import ResultCache, argument_parser, print_table
from jaxcure.gp import OnHost
from jaxcure.gp.dense import square_root
from jaxcure.kernels import CP, SE, Kernel, Lin, Matern32, Per
from jaxcure.numerics.cache import enable_compilation_cache


def simulate(seed: int) -> tuple[np.ndarray, np.ndarray, float | None, float | None]:
    """x, y, and the true period and changepoint. Each part is scaled well above the noise."""
    rng = np.random.default_rng(seed)
    x = np.arange(float(rng.integers(100, 161)))
    n = len(x)

    def draw(kernel: Kernel, size: float) -> np.ndarray:
        values = square_root(OnHost(kernel).gram(x)) @ rng.standard_normal(n)
        return size * values / values.std()

    reach = rng.uniform(0.1, 0.4) * n
    y = draw([Lin(), SE(reach), Matern32(reach)][rng.integers(3)], rng.uniform(0.5, 2))
    period = float(np.exp(rng.uniform(np.log(5), np.log(n / 5)))) if rng.random() < 0.5 else None
    if period:
        cycle = Per(period, rng.uniform(0.7, 2))
        y += draw(cycle * SE(float(n)) if rng.random() < 0.5 else cycle, rng.uniform(0.7, 1.5))
    change = float(rng.uniform(0.25, 0.75) * n) if rng.random() < 0.5 else None
    noise = np.full(n, rng.uniform(0.1, 0.25))
    if change:
        match rng.integers(3):
            case 0:
                y += rng.choice([-1, 1]) * rng.uniform(2, 4) * (x > change)
            case 1:
                noise[(x > change) == (rng.random() < 0.5)] *= 4
            case _:
                y += draw(CP(SE(scale=1e-3), SE(2.0), change, 2.0), 1.0)
    return x, y + noise * rng.standard_normal(n), period, change


def judge(seed: int) -> dict[str, Any]:
    x, y, period, change = simulate(seed)
    model = jaxcure.explain(x, y)
    periods = [abs(c.period / (period or np.inf) - 1) < 0.03 for c in model.components if c.period]
    places = [place for component in model.components for place in component.changes]
    changes = [abs(place - (change or np.inf)) < 0.05 * len(x) for place in places]
    return {
        "period": [any(periods) if period else None, not all(periods)],
        "changepoint": [any(changes) if change else None, not all(changes)],
        "truth": [period, change],
        "kernel": f"{model.kernel:.3g}",
    }


def main() -> None:
    parser = argument_parser(__doc__, needs_data=False)
    parser.add_argument(
        "--seeds", type=int, nargs=2, default=[100, 200], help="first, and one past last"
    )
    arguments = parser.parse_args()
    enable_compilation_cache()
    cache = ResultCache("recovery", arguments.fresh)
    results = [cache.fetch(str(seed), lambda s=seed: judge(s)) for seed in range(*arguments.seeds)]
    rows = []
    for feature in ("period", "changepoint"):
        found = [each[feature][0] for each in results if each[feature][0] is not None]
        invented = sum(each[feature][1] for each in results)
        rows.append([feature, f"{sum(found)} of {len(found)}", f"{invented} of {len(results)}"])
    print_table(["", "Recovered", "Series with an invented one"], rows)


if __name__ == "__main__":
    main()
