"""Many inputs: recovery of structure, and test error on the sets of Duvenaud et al. (2013)."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import jaxcure
from benchmarks.common import ResultCache, argument_parser, print_table
from jaxcure.numerics.cache import enable_compilation_cache

PUBLISHED_MSE = {"servo": 0.102, "bach": 0.044, "concrete": 0.087, "puma": 0.315}
_SHAPES = [lambda x: x, lambda x: np.sin(2 * x), np.square, np.tanh, np.abs]


def fold_error(data: Path, name: str, fold: int, effort: str) -> list[float]:
    """The sum of squared errors on one fold, and its rows."""
    table = pd.read_csv(data / "regression" / f"{name}.csv")
    inputs, is_test = table.drop(columns=["y", "fold"]), table["fold"] == fold
    model = jaxcure.explain(inputs[~is_test], table["y"][~is_test], effort=effort)
    errors = model.predict(inputs[is_test])["mean"] - table["y"][is_test]
    return [float((errors**2).sum()), len(errors)]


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
    parser.add_argument("--effort", default="quick")
    parser.add_argument("--sets", nargs="*", default=["simulated", *PUBLISHED_MSE])
    arguments = parser.parse_args()
    enable_compilation_cache()
    effort = arguments.effort
    cache = ResultCache(f"tables-{effort}", arguments.fresh)
    if "simulated" in arguments.sets:
        right = [all(cache.fetch(str(seed), partial(recovers, seed, effort))) for seed in range(30)]
        print(f"Relevant inputs and interaction both right: {sum(right)} of {len(right)}")
    rows = []
    for name in (each for each in arguments.sets if each in PUBLISHED_MSE):
        folds = [
            cache.fetch(f"{name}/{fold}", partial(fold_error, arguments.data, name, fold, effort))
            for fold in range(1, 11)
        ]
        squares, count = np.sum(folds, axis=0)
        rows.append([name, f"{squares / count:.4f}", PUBLISHED_MSE[name]])
    print_table(["Set", "MSE", "Published structure search"], rows)


if __name__ == "__main__":
    main()
