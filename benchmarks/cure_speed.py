"""CURE's sampler against the literal one, its cost as N grows, and its memory as chains grow.

With --batch, also time all the Tübingen pairs at the paper's setting, which is meant for a GPU.
"""

from dataclasses import replace

import jax
import numpy as np
from numpyro.diagnostics import effective_sample_size
from threadpoolctl import threadpool_limits

import jaxcure
from benchmarks import literal_sampler
from benchmarks.cause_accuracy import load
from benchmarks.common import argument_parser, print_table, seconds
from benchmarks.processes import peak_megabytes
from jaxcure.causal.cure import PRESETS, Prior, Settings, fit_theta, rescale
from jaxcure.causal.cure.inverse import Regression, inverse_regressions
from jaxcure.data.simulate_paper import Setting, simulate_setting
from jaxcure.numerics.cores import core_count

PAPER = PRESETS["paper"]
# Low enough to admit the smaller noise level, at which mixing is hardest.
WIDE_PRIOR = Prior(noise=(0.005, 0.5))
# The literal sampler's autocorrelation time in sweeps, by noise level, to within 25%. These come
# from a separate long run on a prototype: measuring them here would take hours.
LITERAL_AUTOCORRELATION = {0.45: 735, 0.02: 1310}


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


def mixing(level: float) -> list[str]:
    found, settings = [], replace(PAPER, prior=WIDE_PRIOR)
    inverse_regressions([problem(level)], replace(settings, sweeps=1000, burn_in=0))  # compiles
    taken = seconds(lambda: found.extend(inverse_regressions([problem(level)], settings)))
    kept = (PAPER.sweeps - PAPER.burn_in) * PAPER.repetitions
    autocorrelation = kept / effective_sample_size(found[0].trace[..., 0])
    ours = PAPER.sweeps * PAPER.repetitions / taken / autocorrelation
    literal = 1 / (literal_sweep_seconds(level, WIDE_PRIOR) * LITERAL_AUTOCORRELATION[level])
    return [str(level), f"{autocorrelation:.0f}", f"{ours:.0f}", f"{ours / literal:,.0f}"]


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
    header = ["Noise", "Autocorrelation time", "Effective samples a second", "Ratio to literal"]
    print_table(header, [mixing(level) for level in LITERAL_AUTOCORRELATION])
    print_table(["Sweeps", "Peak memory so far, MB"], [memory(n) for n in (1000, 100_000)])
    print_table(["N", "ns a point and sweep"], [scaling(n) for n in (200, 1000, 10_000)])
    if options.batch:
        pairs = [(pair.x, pair.y) for pair in load(options.data, "tuebingen")]
        taken = seconds(lambda: jaxcure.cause_many(pairs, "cure", preset="paper"), warm_up=True)
        print(f"{len(pairs)} pairs on {jax.devices()[0].device_kind}: {taken:.1f} s")


if __name__ == "__main__":
    main()
