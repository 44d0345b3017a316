"""CURE on the Tübingen pairs that its paper used (ids up to 86), forced to choose, by seed."""

import numpy as np

from benchmarks.cause_accuracy import judged, load, right, with_interval
from benchmarks.common import ResultCache, argument_parser, print_table


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    cache = ResultCache("tuebingen", options.fresh)
    pairs = [pair for pair in load(options.data, "tuebingen") if pair.id <= 86]
    results = [right(judged(cache, "tuebingen", pairs, "cure", s)) for s in range(options.seeds)]
    rows = [[seed, with_interval(result)] for seed, result in enumerate(results)]
    mean = 100 * np.mean([result.value for result in results])
    print_table(["Seed", "Weighted accuracy, %"], [*rows, ["mean", f"{mean:.1f}"]])


if __name__ == "__main__":
    main()
