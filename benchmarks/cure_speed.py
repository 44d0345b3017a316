"""CURE's sampler against the literal one, its cost as N grows, and its memory as chains grow.

With --batch, also time all the Tübingen pairs at the paper's setting, which is meant for a GPU.
"""

from dataclasses import replace
from functools import partial

import jax
import numpy as np
from numpyro.diagnostics import effective_sample_size
from threadpoolctl import threadpool_limits

import jaxcure
from benchmarks import literal_mixing, literal_sampler
from benchmarks.cause_accuracy import load
from benchmarks.common import ResultCache, argument_parser, print_table, seconds
from benchmarks.processes import peak_megabytes
from jaxcure.causal.cure import PRESETS, Prior, Settings, fit_theta, rescale
from jaxcure.causal.cure.inverse import Regression, inverse_regressions
from jaxcure.data.simulate_paper import Setting, simulate_setting
from jaxcure.numerics.cores import core_count

PAPER = PRESETS["paper"]
# Low enough to admit the smaller noise level, at which mixing is hardest.
WIDE_PRIOR = Prior(noise=(0.005, 0.5))
NOISE_LEVELS = 0.45, 0.02
LONG = replace(PAPER, prior=WIDE_PRIOR, sweeps=42_000, burn_in=2_000, draws=800)
"""Long enough to measure an autocorrelation time of a thousand sweeps."""


def problem(level: float, rows: int = 200) -> Regression:
    pair = simulate_setting(np.random.default_rng(0), Setting(level=level), rows)
    x, y = (rescale(column)[0] for column in pair)
    return Regression(x, y, x[:, None], y)


def literal_sweep_seconds(level: float, prior: Prior) -> float:
    """Timed on one core, and credited with perfect scaling to all of them."""
    (x, y, *_), rng = problem(level), np.random.default_rng(0)
    state = np.concatenate([x, fit_theta(prior, x, y)])
    with threadpool_limits(1):
        taken = seconds(lambda: [literal_sampler.sweep(rng, prior, state, y) for _ in range(8)])
    return taken / 8 / core_count()


def one_pair() -> None:
    x, y, *_ = problem(0.45)
    jaxcure.cause(x, y, "cure", preset="paper", sweeps=1500, trim=0)  # compiles
    ours = seconds(lambda: jaxcure.cause(x, y, "cure", preset="paper", trim=0))
    literal = literal_sweep_seconds(0.45, PAPER.prior) * PAPER.sweeps * PAPER.repetitions * 2
    row = [f"{ours:.1f}", f"{literal:,.0f}", f"{literal / ours:,.0f}"]
    print_table(["One pair at the paper's setting, s", "Literal, s", "Ratio"], [row])


def autocorrelation_time(distances: np.ndarray) -> float:
    return LONG.repetitions * (LONG.sweeps - LONG.burn_in) / float(effective_sample_size(distances))


def literal_autocorrelation_time(level: float) -> float:
    found = literal_mixing.distances(WIDE_PRIOR, *problem(level)[:2], LONG.sweeps, LONG.repetitions)
    return autocorrelation_time(found[:, LONG.burn_in // literal_mixing.THIN :])


def mixing(level: float, cache: ResultCache) -> list[str]:
    found = []
    inverse_regressions([problem(level)], replace(LONG, sweeps=3000))  # compiles
    taken = seconds(lambda: found.extend(inverse_regressions([problem(level)], LONG)))
    own_time = autocorrelation_time(found[0].trace[..., 0])
    literal_time = cache.fetch(str(level), lambda: literal_autocorrelation_time(level))
    ours = LONG.sweeps * LONG.repetitions / taken / own_time
    literal = 1 / (literal_sweep_seconds(level, WIDE_PRIOR) * literal_time)
    return [
        str(level),
        *(f"{each:,.0f}" for each in (own_time, literal_time, ours, ours / literal)),
    ]


def kernel_costs() -> list[list[str]]:
    taken = {
        kernel: seconds(
            partial(inverse_regressions, [problem(0.45)], Settings(kernel=kernel)), warm_up=True
        )
        for kernel in (None, "SE + Matern52", "SE * Matern52", "SE + Lin", "SE * Lin", "SE * Per")
    }
    return [[kernel, f"{own / taken[None]:.1f}"] for kernel, own in taken.items() if kernel]


def scaling(rows: int) -> list[str]:
    settings = Settings(sweeps=2_000_000 // rows, burn_in=0, draws=4, repetitions=2)
    problems = [problem(0.45, rows)]
    taken = seconds(lambda: inverse_regressions(problems, settings), warm_up=True)
    return [f"{rows:,}", f"{1e9 * taken / (settings.sweeps * settings.repetitions * rows):.0f}"]


def memory(sweeps: int) -> list[str]:
    inverse_regressions([problem(0.45)], replace(PAPER, sweeps=sweeps, burn_in=0, repetitions=2))
    return [f"{sweeps:,}", f"{peak_megabytes():.0f}"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--batch", action="store_true")
    options = parser.parse_args()
    one_pair()
    header = ["Noise", "Autocorrelation time", "The literal's", "Samples a second", "Ratio"]
    cache = ResultCache("literal_mixing", options.fresh)
    print_table(header, [mixing(level, cache) for level in NOISE_LEVELS])
    print_table(["Kernel", "Cost over the default's"], kernel_costs())
    print_table(["Sweeps", "Peak memory so far, MB"], [memory(n) for n in (1000, 100_000)])
    print_table(["N", "ns a point and sweep"], [scaling(n) for n in (200, 1000, 10_000)])
    if options.batch:
        pairs = [(pair.x, pair.y) for pair in load(options.data, "tuebingen")]
        taken = seconds(lambda: jaxcure.cause_many(pairs, "cure", preset="paper"), warm_up=True)
        print(f"{len(pairs)} pairs on {jax.devices()[0].device_kind}: {taken:.1f} s")


if __name__ == "__main__":
    main()
