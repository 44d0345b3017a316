"""Train the learned scorer on simulated pairs, and write its weights into the package.

Features are kept under benchmarks/out/, so an interrupted run resumes and a second one only trains.
Training runs on a GPU if JAX sees one.
"""

import shutil
from collections.abc import Callable
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import optax

from benchmarks.common import OUT, argument_parser
from jaxcure.causal.canonical import canonicalise
from jaxcure.causal.methods import learned
from jaxcure.causal.methods.learned.features import Features, pair_features
from jaxcure.causal.methods.learned.network import Weights, layer_shapes, log_odds
from jaxcure.data.simulate import simulate_pair

SHARDS = OUT / "scorer-features"
SHARD_SIZE = 5_000
BATCH = 256
ROW_COUNTS = np.geomspace(30, 1000, 40).round().astype(int)


def simulated_features(shard: int) -> Features:
    """Even positions hold textbook pairs and odd ones everyday pairs. The cause always comes first:
    the network cannot tell, because it is antisymmetric."""
    path = SHARDS / f"{shard}.npz"
    if not path.exists():
        rng, described = np.random.default_rng([2015, shard]), []
        for position in range(SHARD_SIZE):
            everyday = position % 2 == 1
            rows = 1000 if rng.random() < (0.2 if everyday else 0.6) else rng.choice(ROW_COUNTS)
            pair = canonicalise(*simulate_pair(rng, rows, everyday))
            described.append(pair_features(pair.x, pair.y, position))
        SHARDS.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".draft.npz")
        np.savez(draft, *stacked(described, np.stack))
        draft.replace(path)
    with np.load(path) as stored:
        return Features(*stored.values())


def stacked(parts: list[Features], join: Callable[..., np.ndarray]) -> Features:
    return jax.tree.map(lambda *arrays: join(arrays, dtype=np.float16), *parts)


def initial_weights(rng: np.random.Generator, sample: Features) -> tuple[Weights, Weights]:
    """The input statistics, which stay fixed, and the layers."""
    fixed, layers = {}, {}
    for name, values in zip(("profile", "summary"), sample, strict=True):
        flat = values.reshape(-1, values.shape[-1]).astype(np.float32)
        fixed |= {f"{name}_mean": flat.mean(axis=0), f"{name}_scale": flat.std(axis=0) + 1e-3}
    for name, shape in layer_shapes(*(values.shape[-1] for values in sample)).items():
        layers[name] = rng.normal(0, (1.5 / shape[0]) ** 0.5, shape).astype(np.float32)
        layers[f"{name}_bias"] = np.zeros(shape[1], np.float32)
    return fixed, layers | {"merit": np.zeros(shape[1], np.float32)}


def train(training: Features, held_out: Features, epochs: int, seed: int) -> Weights:
    rng = np.random.default_rng(seed)
    fixed, layers = initial_weights(rng, held_out)
    batches = len(training.profiles) // BATCH
    schedule = optax.cosine_onecycle_schedule(epochs * batches, 4e-3, pct_start=0.1)
    optimiser = optax.chain(optax.clip_by_global_norm(1.0), optax.adamw(schedule, weight_decay=0.1))

    @jax.jit
    def margins(layers: Weights, batch: Features) -> jax.Array:
        return log_odds({**fixed, **layers}, optax.tree.cast(batch, jnp.float32))

    @jax.jit
    def step(layers: Weights, state: optax.OptState, batch: Features) -> tuple:
        gradient = jax.grad(lambda layers: jax.nn.softplus(-margins(layers, batch)).mean())(layers)
        updates, state = optimiser.update(gradient, state, layers)
        return optax.apply_updates(layers, updates), state

    state = optimiser.init(layers)
    for epoch in range(epochs):
        for rows in rng.permutation(len(training.profiles))[: batches * BATCH].reshape(-1, BATCH):
            layers, state = step(layers, state, Features(*(part[rows] for part in training)))
        margin = np.asarray(margins(layers, held_out)).reshape(-1, 2)
        accuracy, loss = (margin > 0).mean(axis=0), np.logaddexp(0, -margin).mean(axis=0)
        print(f"epoch {epoch}: textbook, everyday: right {accuracy}, loss {loss}", flush=True)
    return {**fixed, **layers}


def main() -> None:
    parser = argument_parser(__doc__, needs_data=False)
    parser.add_argument("--pairs", type=int, default=300_000)
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--networks", type=int, default=3, help="trained apart, then averaged")
    parser.add_argument(
        "--output", type=Path, default=Path(learned.__file__).with_name("weights.npz")
    )
    options = parser.parse_args()
    if options.fresh:
        shutil.rmtree(SHARDS, ignore_errors=True)

    held_out, *shards = map(simulated_features, range(options.pairs // SHARD_SIZE + 1))
    training = stacked(shards, np.concatenate)
    networks = [train(training, held_out, options.epochs, seed) for seed in range(options.networks)]
    members = {name: np.stack([net[name] for net in networks]) for name in networks[0]}
    np.savez_compressed(options.output, **optax.tree.cast(members, np.float16))


if __name__ == "__main__":
    main()
