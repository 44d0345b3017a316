"""Train the default verdict's classifiers, cross-validate them by source, and write their weights.

The networks start from the `learned` scorer's, learn the third outcome on simulated pairs, and are
then tuned on simulated and real pairs together, as the forest and the linear model are fitted.
No Tübingen pair is read. Needs scikit-learn. Each stage is kept under benchmarks/out/.
"""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression

from benchmarks import training_pairs
from benchmarks.common import argument_parser
from benchmarks.real_pairs import FOLDS, FOLDS_FOLDER, folds_of
from jaxcure.causal.methods import learned
from jaxcure.causal.methods.learned import classifiers, scorer
from jaxcure.causal.methods.learned.features import Features
from jaxcure.causal.methods.learned.network import Weights, logits
from jaxcure.data.pair_sets import LabelledPair

FORWARD, BACKWARD, NEITHER = range(3)
BATCH = 256
Arrays = dict[str, np.ndarray]


class Cases(NamedTuple):
    """Features with a cause first, the outcome of each, and the share of weight that it carries."""

    features: Features
    outcomes: np.ndarray
    weights: np.ndarray

    def at(self, rows: np.ndarray | slice) -> "Cases":
        return jax.tree.map(lambda array: array[rows], self)

    def weighing(self, total: float) -> "Cases":
        return self._replace(weights=self.weights * total / self.weights.sum())


def joined(*parts: Cases) -> Cases:
    return jax.tree.map(lambda *arrays: np.concatenate(arrays), *parts)


def simulated_cases(count: int) -> Cases:
    turns = [NEITHER if "neither" in turn else FORWARD for turn in training_pairs.TURNS]
    outcomes = np.resize(turns, training_pairs.SHARD_SIZE)
    shards = map(training_pairs.simulated, range(count // len(outcomes)))
    return joined(*(Cases(shard, outcomes, np.ones(len(outcomes))) for shard in shards))


def real_cases(pairs: list[LabelledPair]) -> Cases:
    """Each view is a case. Doubtful labels count for less, as do designs, which are easy."""
    features = Features(*(np.concatenate(part) for part in training_pairs.real(pairs)))
    outcomes = [FORWARD if pair.truth else NEITHER for pair in pairs]
    weights = [p.weight * (1 if p.sure else 0.6) * (0.4 if p.designed else 1) for p in pairs]
    views = training_pairs.VIEWS
    return Cases(features, np.repeat(outcomes, views), np.repeat(weights, views) / views)


def widened(network: Weights, sample: Features) -> Weights:
    """The scorer with the further summaries and the third output, all at first ignored."""
    known = len(network["summary_mean"])
    further = np.concatenate(sample.summaries[..., known:]).astype(np.float32)
    return {
        **network,
        "summary_mean": np.r_[network["summary_mean"], further.mean(axis=0)],
        "summary_scale": np.r_[network["summary_scale"], further.std(axis=0) + 1e-3],
        "direction": np.insert(network["direction"], [known] * further.shape[1], 0, axis=0),
        "merit": network["merit"] / 2,
        "neither": np.zeros_like(network["merit"]),
        "neither_bias": np.float32(0),
    }


_ADAM = optax.chain(
    optax.clip_by_global_norm(1.0), optax.scale_by_adam(), optax.add_decayed_weights(0.1)
)


@jax.jit
def _step(
    layers: Weights, fixed: Weights, state: optax.OptState, batch: Cases, rate: float
) -> tuple:
    def loss(layers: Weights) -> jax.Array:
        found = logits({**fixed, **layers}, optax.tree.cast(batch.features, jnp.float32))
        return optax.softmax_cross_entropy_with_integer_labels(found, batch.outcomes).mean()

    updates, state = _ADAM.update(jax.grad(loss)(layers), state, layers)
    return optax.apply_updates(layers, optax.tree.scale(-rate, updates)), state


def trained(network: Weights, draw: Callable[[], Cases], steps: int, rate: float) -> Weights:
    fixed = {name: own for name, own in network.items() if name.endswith(("_mean", "_scale"))}
    layers = {name: own for name, own in network.items() if name not in fixed}
    state = _ADAM.init(layers)
    for share in (np.arange(steps) + 0.5) / steps:
        layers, state = _step(
            layers, fixed, state, draw(), rate * min(10 * share, (1 - share) / 0.9)
        )
    return jax.tree.map(np.asarray, {**fixed, **layers})


def pretrained(simulated: Cases) -> Arrays:
    rng, sample = np.random.default_rng(0), simulated.at(slice(20_000)).features

    def draw() -> Cases:
        return simulated.at(rng.integers(len(simulated.outcomes), size=BATCH))

    return stacked([trained(widened(own, sample), draw, 2500, 2e-3) for own in scorer.networks()])


def tuned(network: Weights, simulated: Cases, real: Cases, rng: np.random.Generator) -> Weights:
    """Half of each batch is real, with noise on its features so that they are not memorised."""
    scales = Features(network["profile_scale"], network["summary_scale"])

    def blurred(values: np.ndarray, scale: np.ndarray) -> np.ndarray:
        return values + (0.4 * scale * rng.standard_normal(values.shape, "f")).astype(values.dtype)

    def draw() -> Cases:
        own = real.at(rng.choice(len(real.weights), BATCH // 2, p=real.weighing(1).weights))
        own = own._replace(features=jax.tree.map(blurred, own.features, scales))
        return joined(own, simulated.at(rng.integers(len(simulated.outcomes), size=BATCH // 2)))

    return trained(network, draw, 250, 1e-3)


def both_ways(network: Weights, cases: Cases) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Inputs, outcomes and weights for scikit-learn, with each case in both column orders."""
    summaries = cases.features.summaries
    inputs = classifiers.contrasts(network, np.concatenate([summaries, summaries[:, ::-1]]))
    mirrored = np.where(cases.outcomes == FORWARD, BACKWARD, NEITHER)
    return inputs, np.r_[cases.outcomes, mirrored], np.tile(cases.weights, 2)


def forest(network: Weights, cases: Cases) -> Arrays:
    model = ExtraTreesClassifier(100, min_samples_leaf=12, max_features=0.2, random_state=0)
    return packed(model.fit(*both_ways(network, cases)))


def packed(model: ExtraTreesClassifier) -> Arrays:
    """The trees as `classifiers.leaf_shares` reads them."""
    trees = [own.tree_ for own in model.estimators_]
    is_leaf = np.concatenate([tree.children_right < 0 for tree in trees])
    skips = [tree.children_right - np.arange(tree.node_count) for tree in trees]
    shares = np.concatenate([tree.value[:, 0] for tree in trees]) * classifiers.LEAF_UNIT
    return {
        "roots": np.cumsum([0, *(tree.node_count for tree in trees[:-1])]),
        "skip": (np.concatenate(skips) * ~is_leaf).astype(np.uint16),
        "feature": np.concatenate([tree.feature.clip(0) for tree in trees]).astype(np.uint8),
        "threshold": np.concatenate([(16 * tree.threshold).round() / 16 for tree in trees]).astype(
            "e"
        ),
        "shares": (shares * is_leaf[:, None]).round().astype(np.uint8),
    }


def linear(network: Weights, cases: Cases) -> Arrays:
    inputs, outcomes, weights = both_ways(network, cases)
    model = LogisticRegression(C=0.015, max_iter=500)
    model.fit(classifiers.with_gaps(inputs), outcomes, weights)
    return {"weights": model.coef_.T.astype("f"), "bias": model.intercept_.astype("f")}


def fitted(start: Arrays, simulated: Cases, real: Cases) -> Arrays:
    rng = np.random.default_rng(1)
    networks = stacked([tuned(own, simulated, real, rng) for own in scorer.members(start)])
    first = scorer.members(networks)[0]
    views = np.arange(len(real.weights)) % training_pairs.VIEWS
    total = real.weights.sum()
    few = real.at(np.isin(views, (0, 4, 5, 6))).weighing(total)
    parts = {
        "network": networks,
        "forest": forest(first, joined(few, simulated.at(slice(4000)).weighing(0.4 * total))),
        "linear": linear(first, joined(few, simulated.at(slice(8000)).weighing(0.2 * total))),
    }
    return {f"{part}.{name}": own for part in parts for name, own in parts[part].items()}


def stacked(networks: list[Weights]) -> Arrays:
    return {name: np.array([own[name] for own in networks], np.float16) for name in networks[0]}


def kept(path: Path, compute: Callable[[], Arrays]) -> Arrays:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez_compressed(path, **compute())
        print(f"wrote {path.name}", flush=True)
    with np.load(path) as stored:
        return dict(stored)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--pairs", type=int, default=100_000, help="simulated pairs")
    parser.add_argument(
        "--output", type=Path, default=Path(learned.__file__).with_name(classifiers.FILE)
    )
    options = parser.parse_args()
    if options.fresh:
        for folder in (training_pairs.FOLDER, FOLDS_FOLDER):
            shutil.rmtree(folder, ignore_errors=True)
    pairs = training_pairs.real_pairs(options.data)
    simulated, real = simulated_cases(options.pairs), real_cases(pairs)
    start = kept(FOLDS_FOLDER / "start.npz", lambda: pretrained(simulated))
    whole = kept(FOLDS_FOLDER / "whole.npz", lambda: fitted(start, simulated, real))
    np.savez_compressed(options.output, **whole)
    folds = np.repeat(folds_of(pairs), training_pairs.VIEWS)
    for fold in range(FOLDS):
        rest = real.at(folds != fold)
        kept(FOLDS_FOLDER / f"{fold}.npz", lambda rest=rest: fitted(start, simulated, rest))


if __name__ == "__main__":
    main()
