"""Simulated tables whose columns follow a known causal graph."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from jaxcure.data import simulate_parts as parts
from jaxcure.data.scaling import standardise

_MOST_PARENTS = 4
_LABELS = np.array(list("abcde"))


def simulate_table(
    rng: Generator,
    columns: int,
    rows: int,
    *,
    curved: bool = True,
    mixed: bool = True,
    hidden: int = 0,
    links_per_column: float = 1.3,
) -> tuple[pd.DataFrame, set[tuple[str, str]]]:
    """A table and its `(cause, effect)` links. Numbers are standardised, and columns shuffled.

    With `mixed`, about a third of the columns are counts, flags or categories. Each of `hidden`
    further causes acts on two columns, and is left out.
    """
    names = [f"c{place}" for place in rng.permutation(columns)]
    unseen = [(rng.choice(columns, 2, replace=False), _noise(rng, rows)) for _ in range(hidden)]
    kinds = {_number: 6.5, _count: 1.2, _flag: 1.3, _category: 1} if mixed else {_number: 1}
    values: list[np.ndarray] = []
    links: set[tuple[str, str]] = set()
    for child in range(columns):
        count = min(
            rng.binomial(child, min(1, 2 * links_per_column / (columns - 1))), _MOST_PARENTS
        )
        parents = rng.permutation(child)[:count]
        links |= {(names[parent], names[child]) for parent in parents}
        causes = [values[parent] for parent in parents] + [u for on, u in unseen if child in on]
        signals = np.zeros((len(_LABELS), rows))
        for signal in signals:
            signal += sum(rng.uniform(0.5, 1.2) * _influence(rng, own, curved) for own in causes)
        values.append(parts.choose(rng, kinds)(rng, signals))
    table = pd.DataFrame(dict(zip(names, values, strict=True)))
    return table[[f"c{place}" for place in range(columns)]], links


def _influence(rng: Generator, cause: np.ndarray, curved: bool) -> np.ndarray:
    if cause.dtype.kind == "U":
        return standardise(rng.normal(size=len(_LABELS))[_LABELS.searchsorted(cause)])
    shapes = {parts.straight: 1, parts.wiggly: 2, parts.sigmoid: 1, parts.monotone: 1}
    curve = parts.choose(rng, shapes) if curved else parts.straight
    return standardise(curve(rng, standardise(cause))) * rng.choice([-1, 1])


def _noise(rng: Generator, rows: int) -> np.ndarray:
    laws = {parts.gaussian: 5, parts.tapered: 2, parts.heavy_tailed: 1, parts.skewed: 1}
    return parts.choose(rng, laws)(rng, rows)


def _number(rng: Generator, signals: np.ndarray) -> np.ndarray:
    return standardise(signals[0] + rng.uniform(0.5, 1.2) * _noise(rng, signals.shape[1]))


def _count(rng: Generator, signals: np.ndarray) -> np.ndarray:
    return rng.poisson(rng.uniform(2, 10) * np.exp(0.4 * signals[0].clip(-5, 5))).astype(float)


def _flag(rng: Generator, signals: np.ndarray) -> np.ndarray:
    return 1.0 * (1.5 * signals[0] + rng.logistic(size=signals.shape[1]) > rng.normal(0, 0.7))


def _category(rng: Generator, signals: np.ndarray) -> np.ndarray:
    merits = signals[: rng.integers(3, len(_LABELS) + 1)]
    return _LABELS[(merits + rng.gumbel(size=merits.shape)).argmax(axis=0)]
