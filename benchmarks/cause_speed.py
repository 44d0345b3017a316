"""Warm times against causal-learn (the `bench` extra), a million rows, and the command's start."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import jaxcure
from benchmarks.common import argument_parser, print_table, seconds
from benchmarks.known_answers import additive


def warm(method: str, rows: int) -> float:
    x, y = additive(np.random.default_rng(0), rows)
    return seconds(lambda: jaxcure.cause(x, y, method), repeats=3, warm_up=True)


def against_peers(with_pnl: bool) -> list[tuple[str, float, float]]:
    from causallearn.search.FCMBased.ANM.ANM import ANM

    x, y = (column[:, None] for column in additive(np.random.default_rng(0), 500))
    their_anm = seconds(lambda: ANM().cause_or_effect(x, y), repeats=3)
    rows = [(f"{name} / causal-learn ANM", warm(name, 500), their_anm) for name in ("auto", "anm")]
    if with_pnl:
        from causallearn.search.FCMBased.PNL.PNL import PNL

        theirs = seconds(lambda: PNL().cause_or_effect(x, y))
        rows.append(("pnl / causal-learn PNL", warm("pnl", 500), theirs))
    return rows


def start_up() -> list[tuple[str, float, float]]:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "pair.csv"
        pair = np.transpose(additive(np.random.default_rng(0), 500))
        np.savetxt(table, pair, delimiter=",", header="x,y", comments="")
        environment = os.environ | {"JAXCURE_CACHE": str(Path(folder) / "cache")}

        def timed(repeats: int, *arguments: str) -> float:
            command = [sys.executable, *arguments]
            return seconds(
                lambda: subprocess.run(command, env=environment, check=True, capture_output=True),
                repeats,
            )

        imports = timed(3, "-c", "import jax, pandas")
        return [
            (f"command, {cache} cache / importing jax and pandas", taken, imports)
            for cache, repeats in (("empty", 1), ("filled", 3))
            for taken in [timed(repeats, "-m", "jaxcure", "cause", str(table))]
        ]


def main() -> None:
    parser = argument_parser(__doc__, needs_data=False)
    parser.add_argument("--pnl", action="store_true", help="also causal-learn's PNL (needs torch)")
    rows = against_peers(parser.parse_args().pnl)
    rows.append(("auto, a million rows / 2,000 rows", warm("auto", 1_000_000), warm("auto", 2000)))
    rows += start_up()
    print_table(
        ["Comparison", "First, s", "Second, s", "Ratio"],
        [[name, f"{a:.3f}", f"{b:.3f}", f"{a / b:.3g}"] for name, a, b in rows],
    )


if __name__ == "__main__":
    main()
