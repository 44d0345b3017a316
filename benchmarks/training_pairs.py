"""The features of the pairs that train the default verdict, kept under benchmarks/out/."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.common import OUT
from jaxcure.causal.canonical import canonicalise
from jaxcure.causal.methods.learned.features import Features
from jaxcure.causal.methods.learned.recording import verdict_features
from jaxcure.data.pair_sets import LabelledPair, load_pair_set
from jaxcure.data.simulate import simulate_design, simulate_pair
from jaxcure.data.simulate_neither import simulate_neither

FOLDER = OUT / "verdict-features"
SHARD_SIZE = 5_000
VIEWS = 16
ROW_COUNTS = np.geomspace(30, 1000, 40).round().astype(int)

# Simulated pairs take turns. The cause always comes first, which the network cannot see.
TURNS = ("textbook", "neither", "everyday", "neither, everyday", "textbook") * 2
TURNS = (*TURNS[:-1], "design")


def stored(path: Path, describe: Callable[[], list[Features]]) -> Features:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".draft.npz")
        np.savez(draft, *(np.array(part, np.float16) for part in zip(*describe(), strict=True)))
        draft.replace(path)
    with np.load(path) as arrays:
        return Features(*arrays.values())


def described(x: np.ndarray, y: np.ndarray, seed: int) -> Features:
    pair = canonicalise(x, y)
    return verdict_features(pair.x, pair.y, seed)


def simulated(shard: int) -> Features:
    rng = np.random.default_rng([2027, shard])

    def draw(turn: str) -> tuple[np.ndarray, np.ndarray]:
        everyday = turn.endswith("everyday")
        rows = 1000 if rng.random() < (0.1 if everyday else 0.3) else rng.choice(ROW_COUNTS)
        if turn == "design":
            return simulate_design(rng, rows)
        return (simulate_neither if "neither" in turn else simulate_pair)(rng, rows, everyday)

    return stored(
        FOLDER / f"{shard}.npz",
        lambda: [described(*draw(TURNS[i % len(TURNS)]), i) for i in range(SHARD_SIZE)],
    )


def real_pairs(data: Path) -> list[LabelledPair]:
    """The `everyday` and `field` pairs, each with any cause first. Never the Tübingen pairs."""
    pairs = load_pair_set(data / "pairs" / "everyday.zip") + load_pair_set(data / "pairs" / "field")
    return [p._replace(x=p.y, y=p.x, truth=1) if p.truth < 0 else p for p in pairs]


def real(pairs: list[LabelledPair]) -> Features:
    """`VIEWS` samples of each pair's rows, on the second axis. The first has all that fit."""
    rng = np.random.default_rng(2027)

    def view(pair: LabelledPair, number: int) -> Features:
        most = min(len(pair.x), 1000)
        rows = most if number < 4 else max(40, int(most * 2 ** rng.uniform(-1.5, 0)))
        # A sample of a design's rows would no longer be evenly spread.
        kept = rng.permutation(len(pair.x))[: most if pair.designed and number % 2 else rows]
        return described(pair.x[kept], pair.y[kept], number)

    found = stored(
        FOLDER / "real.npz", lambda: [view(pair, n) for pair in pairs for n in range(VIEWS)]
    )
    return Features(*(part.reshape(len(pairs), VIEWS, *part.shape[1:]) for part in found))
