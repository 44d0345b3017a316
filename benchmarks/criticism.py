"""How often the model checks raise a false alarm, and how often they catch a planted fault.

Each data set is drawn from a kernel, and that kernel's parameters are then fitted to it, starting
from the true ones. With --search, a quick search finds the kernel instead. It mends most
missed cycles and correlated noise, so then no alarm is due.
"""

from collections.abc import Callable

import numpy as np

import jaxcure
from benchmarks.common import ResultCache, argument_parser, print_table
from jaxcure.gp import OnHost
from jaxcure.gp.dense import square_root
from jaxcure.kernels import SE, WN, C, Kernel, Lin, Per
from jaxcure.numerics.cache import enable_compilation_cache

NOISE = 0.3
SIGNALS: list[Kernel] = [
    C() + Lin(scale=0.2, location=5.0),
    SE(lengthscale=2.0),
    Per(period=1.0) + Lin(scale=0.2, location=5.0),
    SE(lengthscale=4.0) + SE(lengthscale=8.0) * Per(period=1.0),
]
Noise = Callable[[np.random.Generator, np.ndarray], np.ndarray]


def autoregressive(rng: np.random.Generator, x: np.ndarray) -> np.ndarray:
    lags = np.abs(np.subtract.outer(*[np.arange(len(x))] * 2))
    return np.linalg.cholesky(0.5**lags) @ rng.standard_normal(len(x))


def hidden_cycle(rng: np.random.Generator, x: np.ndarray) -> np.ndarray:
    phase = x / rng.uniform(0.27, 0.31) + rng.random()
    return rng.standard_normal(len(x)) + np.sin(2 * np.pi * phase)


FAULTS: dict[str, tuple[Noise, str]] = {
    "heavy tails (t with 3 degrees)": (lambda rng, x: rng.standard_t(3, len(x)), "tails"),
    "missed cycle (amplitude 1 sd)": (hidden_cycle, "cycle"),
    "changing variance (sd triples)": (
        lambda rng, x: rng.standard_normal(len(x)) * (0.5 + x / 10),
        "variance",
    ),
    "correlated noise (AR 0.5)": (autoregressive, "autocorrelation"),
}


def white(rng: np.random.Generator, x: np.ndarray) -> np.ndarray:
    return rng.standard_normal(len(x))


def failed_kinds(seed: int, noise: Noise, rows: int, search: bool) -> list[str]:
    """Seeds take turns through the kernels, and through even, random and repeated x."""
    rng, signal = np.random.default_rng(seed), SIGNALS[seed % len(SIGNALS)]
    x = [
        np.linspace(0, 10, rows),
        np.sort(rng.uniform(0, 10, rows)),
        np.linspace(0, 10, rows // 2).repeat(2),
    ][seed % (3 if noise is white else 2)]
    y = square_root(OnHost(signal).gram(x)) @ rng.standard_normal(rows) + NOISE * noise(rng, x)
    kernel = None if search else signal + WN(scale=NOISE)
    model = jaxcure.explain(x, y, kernel=kernel, search=search, effort="quick")
    return sorted({check.kind for check in model.criticise().checks if not check.passed})


def main() -> None:
    parser = argument_parser(__doc__, needs_data=False)
    parser.add_argument("--sets", type=int, default=300, help="well-specified data sets")
    parser.add_argument("--faulty", type=int, default=60, help="data sets for each fault")
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument("--search", action="store_true")
    arguments = parser.parse_args()
    enable_compilation_cache()
    rows, search = arguments.rows, arguments.search
    cache = ResultCache("criticism" + "-search" * search, arguments.fresh)

    def outcomes(name: str, noise: Noise, count: int) -> list[list[str]]:
        return [
            cache.fetch(
                f"{name}/{rows}/{seed}", lambda seed=seed: failed_kinds(seed, noise, rows, search)
            )
            for seed in range(count)
        ]

    found = outcomes("none", white, arguments.sets)
    table = [["none", len(found), f"{np.mean([bool(each) for each in found]):.1%}", ""]]
    for name, (noise, kind) in FAULTS.items() if arguments.faulty else ():
        found = outcomes(name, noise, arguments.faulty)
        alarms, named = np.mean([[bool(each), kind in each] for each in found], axis=0)
        table.append([name, len(found), f"{alarms:.1%}", f"{named:.1%}"])
    print_table(["Fault", "Data sets", "Any alarm", "The matching check fails"], table)


if __name__ == "__main__":
    main()
