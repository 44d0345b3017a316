"""Many inputs: recovery of structure, and ten-fold errors on the sets of Duvenaud et al."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import jaxcure
from benchmarks.common import ResultCache, argument_parser, print_table
from jaxcure.numerics.cache import enable_compilation_cache

PUBLISHED_MSE = {"servo": 0.102, "bach": 0.044, "concrete": 0.087, "puma": 0.315}
PUBLISHED_CLASSES = {
    "breast": (5.09, 0.146),
    "pima": (22.27, 0.461),
    "liver": (27.50, 0.569),
    "heart": (17.16, 0.393),
    "sonar": (None, 0.377),
    "ionosphere": (None, 0.236),
}
"""The error of Mrkšić's kernel search in per cent, and the log loss of the best fixed GP."""
_SHAPES = [lambda x: x, lambda x: np.sin(2 * x), np.square, np.tanh, np.abs]


def fold_losses(data: Path, name: str, fold: int, effort: str) -> list[float]:
    """The rows of one fold, and its summed squared errors, or its mistakes and log losses."""
    is_class = name in PUBLISHED_CLASSES
    table = pd.read_csv(data / ("classification" if is_class else "regression") / f"{name}.csv")
    inputs, is_test = (
        table.drop(columns=["y", "fold"]),
        table["fold"] == np.unique(table["fold"])[fold],
    )
    model = jaxcure.explain(inputs[~is_test], table["y"][~is_test], effort=effort)
    errors = (
        model.predict(inputs[is_test])["mean"]
        - (table["y"] == table["y"].max() if is_class else table["y"])[is_test]
    ).abs()
    losses = [errors > 0.5, -np.log1p(-errors)] if is_class else [errors**2]
    return [len(errors), *(float(each.sum()) for each in losses)]


def recovers(seed: int, effort: str) -> list[bool]:
    """Of ten inputs, two interact and one or two more have effects of their own."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(-2, 2, (200, 10))
    first, second, *alone = rng.choice(10, rng.integers(3, 5), replace=False).tolist()
    shapes = [_SHAPES[i] for i in rng.integers(len(_SHAPES), size=4)]
    parts = [shapes[0](x[:, first]) * shapes[1](x[:, second])]
    parts += [shape(x[:, column]) for shape, column in zip(shapes[2:], alone, strict=False)]
    y = sum(rng.uniform(0.7, 1.3) * part / part.std() for part in parts) + rng.normal(0, 0.3, 200)
    inputs = {component.inputs for component in jaxcure.explain(x, y, effort=effort).components}
    return [
        {column for each in inputs for column in each} == {first, second, *alone},
        {each for each in inputs if len(each) > 1} == {tuple(sorted((first, second)))},
    ]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--effort", default="normal")
    parser.add_argument(
        "--sets", nargs="*", default=["simulated", *PUBLISHED_MSE, *PUBLISHED_CLASSES]
    )
    arguments = parser.parse_args()
    enable_compilation_cache()
    effort = arguments.effort
    cache = ResultCache(f"tables-{effort}", arguments.fresh)
    if "simulated" in arguments.sets:
        right = [all(cache.fetch(str(seed), partial(recovers, seed, effort))) for seed in range(30)]
        print(f"Relevant inputs and interaction both right: {sum(right)} of {len(right)}")

    def mean_losses(name: str) -> np.ndarray:
        folds = (partial(fold_losses, arguments.data, name, fold, effort) for fold in range(10))
        count, *totals = np.sum(
            [cache.fetch(f"{name}/{i}", f) for i, f in enumerate(folds)], axis=0
        )
        return np.divide(totals, count)

    rows = [
        [n, *mean_losses(n).round(4), theirs]
        for n, theirs in PUBLISHED_MSE.items()
        if n in arguments.sets
    ]
    print_table(["Set", "MSE", "Published structure search"], rows)
    rows = [
        [n, *(mean_losses(n) * [100, 1]).round(3), *theirs]
        for n, theirs in PUBLISHED_CLASSES.items()
        if n in arguments.sets
    ]
    print_table(["Set", "Error, %", "Log loss", "Published error", "Published log loss"], rows)


if __name__ == "__main__":
    main()
