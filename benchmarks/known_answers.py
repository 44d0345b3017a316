"""Simulated pairs with a known answer: those that suit each rival, and those with no direction."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

import jaxcure
from benchmarks.common import argument_parser, print_table
from jaxcure.data.scaling import standardise

Draw = Callable[[Generator, int], tuple[np.ndarray, np.ndarray]]


def additive(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    x = rng.normal(size=rows)
    signal = rng.normal() * x + np.sin(rng.uniform(1, 2.5) * x + rng.uniform(0, 6))
    return x, signal + rng.uniform(0.2, 0.6) * rng.normal(size=rows)


def post_nonlinear(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    x, inner = additive(rng, rows)
    inner /= inner.std()
    return x, np.exp(inner) if rng.random() < 0.5 else inner + inner**3


def varying_spread(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    x = rng.normal(size=rows)
    spread = rng.uniform(0.1, 0.4) * np.exp(np.tanh(rng.normal() * x))
    return x, x + np.sin(rng.uniform(1, 2) * x + rng.uniform(0, 6)) + spread * rng.normal(size=rows)


def linear_non_gaussian(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    laws = [rng.random, rng.laplace, rng.exponential]
    x, noise = (laws[choice](size=rows) for choice in rng.integers(3, size=2))
    return x, rng.uniform(0.5, 2) * x / x.std() + noise / noise.std()


def deterministic(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Half of these pairs have a rounded cause or effect."""
    x = rng.random(rows)
    y, digits = x ** rng.uniform(2, 4), rng.choice([2, 12], size=2, p=[0.3, 0.7])
    return x.round(digits[0]), y.round(digits[1])


def deterministic_gaussian(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    x = rng.normal(size=rows)
    return x.round(rng.choice([1, 12])), np.tanh(rng.uniform(0.7, 2) * (x - rng.uniform(-1, 1)))


def independent(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    laws = [rng.normal, rng.random, rng.lognormal, lambda size: rng.poisson(5, size)]
    x, y = (laws[choice](size=rows) for choice in rng.integers(4, size=2))
    return x, y


def linear_gaussian(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    x = rng.normal(size=rows)
    return x, rng.uniform(0.3, 3) * x + rng.normal(size=rows)


def random_walks(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Half of them drift."""
    drifts = rng.normal(size=(2, 1)) * rng.integers(2)
    x, y = (drifts + rng.normal(size=(2, rows))).cumsum(axis=1)
    return x, y


def growth_curves(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Exponential, logistic or power growth, read with a small error and perhaps rounded."""
    time = np.linspace(0, 1, rows)

    def curve() -> np.ndarray:
        shapes = [
            np.exp(rng.uniform(0.5, 4) * (time - 1)),
            0.6 + np.tanh(rng.uniform(2, 6) * (time - rng.uniform(0.3, 0.7))) / 2,
            0.2 + time ** rng.uniform(0.5, 3),
        ]
        error = 10 ** rng.uniform(-3.5, -1.5) * rng.normal(size=rows)
        return (rng.choice(shapes) * np.exp(error)).round(rng.choice([2, 3, 12]))

    return curve(), curve()


def confounded(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    laws = [rng.normal, rng.random, rng.laplace, rng.exponential]
    hidden = standardise(laws[rng.integers(4)](size=rows))
    curves = [hidden, np.tanh(hidden), hidden + hidden**2 / 3, hidden**3, np.exp(hidden / 2)]
    x, y = (
        standardise(curves[choice]) + rng.uniform(0.3, 1) * rng.normal(size=rows)
        for choice in rng.integers(5, size=2)
    )
    return x, y


def selected(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    laws = [rng.normal, rng.random, rng.exponential]
    x, y = (standardise(laws[choice](size=3 * rows)) for choice in rng.integers(3, size=2))
    merit = x + rng.uniform(0.5, 2) * y + rng.uniform(0, 0.5) * rng.normal(size=3 * rows)
    kept = np.sort(merit.argsort()[-rows:])
    return x[kept], y[kept]


def mixed(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    groups = rng.integers(rng.integers(2, 6), size=rows)
    x, y = 3 * rng.normal(size=(2, 5))[:, groups] + rng.normal(size=(2, rows))
    return x, y


def clustered(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Unrelated traits of families. The first is the same for all members."""
    family = np.sort(rng.integers(rows // rng.integers(3, 12), size=rows))
    x, y = rng.gamma(rng.uniform(2, 20), size=(2, rows))[:, family]
    return x, y + rng.choice([0, 0.5, 1]) * rng.normal(size=rows)


def lagged(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Both remember their past, and half of the pairs share a trend and a season."""
    lag, time = rng.integers(1, 5), np.arange(rows + 4)
    x = lfilter([1], [1, -rng.uniform(0, 1)], rng.normal(size=rows + 4))
    push = rng.choice([-1, 1]) * rng.uniform(0.5, 1.2) * np.roll(x, lag)
    y = lfilter([1], [1, -rng.uniform(0, 0.8)], push + rng.normal(size=rows + 4))
    calendar = rng.integers(2) * (np.sin(np.pi * time / 6) + 3 * time / rows)
    return (x + calendar)[4:], (y + 2 * calendar)[4:]


SUITED: dict[str, Draw] = {
    "anm": additive,
    "pnl": post_nonlinear,
    "gpi": varying_spread,
    "lingam": linear_non_gaussian,
    "igci": deterministic,
    "igci-gaussian": deterministic_gaussian,
    "reci": deterministic,
    "location-scale": varying_spread,
}
DIRECTIONLESS = (
    *(independent, linear_gaussian, random_walks, growth_curves),
    *(confounded, selected, mixed, clustered),
)
SIZES = (100, 300, 1000)


def draw_pairs(draw: Draw, count: int, rows: int) -> list[tuple[np.ndarray, np.ndarray]]:
    return [draw(np.random.default_rng([rows, seed]), rows) for seed in range(count)]


def rivals() -> None:
    rows = []
    for method, draw in SUITED.items():
        verdicts = jaxcure.cause_many(draw_pairs(draw, 100, 500), method)
        rows.append([method, draw.__name__, sum(v.direction == "x->y" for v in verdicts)])
    print_table(["Method", "Pairs", "Right of 100"], rows)


def default() -> None:
    def counts(draw: Draw, *directions: str) -> list[int]:
        batches = (jaxcure.cause_many(draw_pairs(draw, 100, size)) for size in SIZES)
        return [sum(own.direction in directions for own in batch) for batch in batches]

    rows = [[draw.__name__, *counts(draw, "x->y", "y->x")] for draw in DIRECTIONLESS]
    rows.append(["lagged, the right way", *counts(lagged, "x->y")])
    print_table(["Given a direction, of 100", *(f"{size:,} rows" for size in SIZES)], rows)


def main() -> None:
    parser = argument_parser(__doc__, needs_data=False)
    parser.add_argument("--only", choices=["rivals", "default"])
    only = parser.parse_args().only
    for part in (rivals, default):
        if only in (None, part.__name__):
            part()


if __name__ == "__main__":
    main()
