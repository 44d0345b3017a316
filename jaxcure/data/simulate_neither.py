"""Simulated pairs that are related, or seem so, although neither column causes the other."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from jaxcure.data import simulate_parts as parts
from jaxcure.data.scaling import standardise

Columns = tuple[np.ndarray, np.ndarray]


def simulate_neither(rng: Generator, rows: int, everyday: bool, kind: str | None = None) -> Columns:
    """Draw a pair of one of `KINDS`. Everyday pairs are also skewed, rounded and heaped."""
    while True:
        draw = KINDS[kind][0] if kind else parts.choose(rng, dict(KINDS.values()))
        x, y = map(standardise, draw(rng, rows))
        if everyday:
            if rng.random() < 0.5:
                x, y = (parts.linked(rng, own) if rng.random() < 0.8 else own for own in (x, y))
            x, y = (parts.recorded(rng, standardise(own)) for own in (x, y))
        if all(np.isfinite(own).all() and len(np.unique(own)) > 2 for own in (x, y)):
            return x, y


def _confounded(rng: Generator, rows: int) -> Columns:
    """Both have noise of their own. Without it, one would stand in for the common cause."""
    hidden, level = _source(rng, rows), parts.log_uniform(rng, 0.15, 1.0)
    curves = {parts.straight: 4, parts.wiggly: 2, parts.sigmoid: 2, parts.power_law: 1, _bent: 2}
    law = _law(rng)

    def effect() -> np.ndarray:
        signal = standardise(parts.choose(rng, curves)(rng, hidden))
        noise = (law if rng.random() < 0.7 else _law(rng))(rng, rows)
        mechanism = parts.choose(rng, {parts.additive: 8, parts.location_scale: 1})
        return mechanism(rng, hidden, signal, level * parts.log_uniform(rng, 0.55, 1.8) * noise)

    return effect(), effect()


def _selected(rng: Generator, rows: int) -> Columns:
    """Independent columns, of which only the rows with a high or middling total are kept."""
    drawn = int(rows / rng.uniform(0.15, 0.7))
    law = _law(rng)
    x, y = law(rng, drawn), (law if rng.random() < 0.6 else _source)(rng, drawn)
    curve = parts.choose(rng, {parts.straight: 5, _bent: 1, parts.sigmoid: 1})
    weight = rng.choice([-1, 1]) * parts.log_uniform(rng, 0.5, 2)
    merit = standardise(standardise(curve(rng, x)) + weight * y) * rng.choice([-1, 1])
    if rng.random() < 0.15:
        merit = -np.abs(merit - rng.normal(0, 0.5))
    merit = merit + rng.normal(size=drawn) * rng.uniform(-0.4, 0.6, 1).clip(0)
    kept = np.sort(merit.argsort()[-rows:])
    return x[kept], y[kept]


def _mixed(rng: Generator, rows: int) -> Columns:
    """A few groups that differ in both columns, which are independent within each."""
    count = rng.integers(2, 7)
    member = rng.choice(count, rows, p=rng.dirichlet(np.full(count, 4.0)))
    apart, unequal, law = parts.log_uniform(rng, 0.8, 5), rng.uniform(-0.2, 0.6), _law(rng)

    def column() -> np.ndarray:
        centres = standardise(rng.normal(size=count)) * apart * parts.log_uniform(rng, 0.6, 1.6)
        return centres[member] + rng.lognormal(0, max(unequal, 0), count)[member] * law(rng, rows)

    return column(), column()


def _clustered(rng: Generator, rows: int) -> Columns:
    """Unrelated traits of families or patients, each measured several times in a row."""
    count = max(6, int(rows / parts.log_uniform(rng, 3, 25)))
    member = np.sort(rng.integers(count, size=rows))
    x, y = (
        _source(rng, count)[member] + rng.uniform(-0.3, 0.6, 1).clip(0) * rng.normal(size=rows)
        for _ in range(2)
    )
    return x, y


def _trending(rng: Generator, rows: int) -> Columns:
    """Series that wander, drift or grow, each on its own."""
    time = standardise(np.arange(rows, dtype=float))

    def series() -> np.ndarray:
        path = (rng.normal(size=rows) + rng.normal() * rng.choice([0, 0.3])).cumsum()
        if rng.random() < 0.4:
            path = parts.choose(rng, {parts.straight: 1, parts.monotone: 1})(rng, time)
        return standardise(path) + parts.log_uniform(rng, 0.02, 0.6) * rng.normal(size=rows)

    return series(), series()


def _source(rng: Generator, rows: int) -> np.ndarray:
    laws = {parts.gaussian: 5, _uniform: 3, parts.skewed: 2, parts.mixture: 1, parts.warped: 1}
    return parts.choose(rng, laws | {parts.heavy_tailed: 1})(rng, rows)


def _law(rng: Generator) -> Callable[..., np.ndarray]:
    return parts.choose(
        rng, {parts.gaussian: 6, _uniform: 2, parts.heavy_tailed: 1, parts.skewed: 1}
    )


def _uniform(rng: Generator, rows: int) -> np.ndarray:
    return standardise(rng.random(rows))


def _bent(rng: Generator, x: np.ndarray) -> np.ndarray:
    x = x.clip(-4, 4)
    return rng.normal() * x + rng.normal() * x ** rng.integers(2, 4) / 2


# Each kind, and how often it is drawn.
KINDS: dict[str, tuple[Callable[[Generator, int], Columns], float]] = {
    "confounded": (_confounded, 10),
    "selected": (_selected, 3),
    "mixed": (_mixed, 3),
    "clustered": (_clustered, 1),
    "trending": (_trending, 1.5),
}
