"""The BIC of one deep search with the paper's preset on the 13 series, and the published."""

import time

import jaxcure
from benchmarks.common import ResultCache, argument_parser, print_table
from benchmarks.published_kernels import VARIANTS, read_fits, read_series
from jaxcure.numerics.cache import enable_compilation_cache

ALLOWANCE = 1.0


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", nargs="*", default=[""], help="series numbers, such as 01")
    arguments = parser.parse_args()
    enable_compilation_cache()
    cache, fits = ResultCache("search_quality", arguments.fresh), read_fits(arguments.data)
    rows, reached = [], dict.fromkeys(VARIANTS, 0)
    for name, table in sorted(read_series(arguments.data).items(), key=lambda item: len(item[1])):
        if not name.startswith(tuple(arguments.only)):
            continue
        rows.append([name])
        for variant, published in VARIANTS.items():
            if (key := f"{name}/{variant}") not in cache:
                start = time.process_time()
                model = jaxcure.explain(
                    table["x"], table["y"], preset="paper", effort="deep", variant=variant
                )
                cache[key] = [model.bic, time.process_time() - start, str(model.kernel)]
            (bic, seconds, _), target = cache[key], fits[f"{name}/{published}"]["bic"]
            reached[variant] += bic <= target + ALLOWANCE
            rows[-1] += [f"{bic:.1f}", f"{target:.1f}", f"{seconds:.0f}"]
    header = [word for variant in VARIANTS for word in (variant, "published", "CPU seconds")]
    print_table(["Series", *header], sorted(rows))
    print("At or below the published BIC:", reached)


if __name__ == "__main__":
    main()
