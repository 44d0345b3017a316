"""Inverse GP regression: p(x | y) from a model of y on x, with and without seeing x (section 3)."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.scipy.linalg import solve_triangular
from jax.scipy.special import logsumexp

from jaxcure.causal.cure.model import best_theta, model_of
from jaxcure.causal.settings import SWEEPS_PER_CYCLE, Settings
from jaxcure.gp.latent import GPLVM, Latent
from jaxcure.gp.latent.curves import Moments
from jaxcure.numerics.batching import bucket, map_batched
from jaxcure.numerics.devices import batch_that_fits
from jaxcure.progress import Progress, silent

_GRID = (np.arange(192) + 0.5) / 192
# Point updates in one call to a compiled program. Ctrl-C and progress wait for the call to end.
_WORK_PER_CALL = 2_000_000
_ROW_BYTES = 4000
_KEY_TYPE = "philox2x32"  # a third of the cost of JAX's default on a CPU


class Regression(NamedTuple):
    """A sample on [0, 1], and where to evaluate p(x | y): `test_x` has a row for each `test_y`.

    `x` only starts the chains and picks between each draw and its mirror image.
    """

    x: np.ndarray
    y: np.ndarray
    test_x: np.ndarray
    test_y: np.ndarray
    seed: int = 0


class Inverse(NamedTuple):
    """Log densities at the test points: Eq. 5 at (x*, θ*), and Eq. 4 for each repetition.

    `trace` is (repetition, draw, 1 + parameters): the mirror-aligned RMS(x - x*), and then θ.
    """

    supervised: np.ndarray
    unsupervised: np.ndarray
    trace: np.ndarray
    theta: tuple[Any, ...]


def inverse_log_density(
    model: GPLVM, theta: tuple[Any, ...], data: Moments, test_x: Any, test_y: Any
) -> Array:
    """Eq. 5: log p(x | y, y*, x*, θ), normalised on a grid. Shapes as in `Regression`."""
    factor, noise = model.curves.factor(jnp.stack(theta)[:-1]), theta[-1]
    cholesky, centre = model.weights(factor, noise, data)
    whitened = solve_triangular(cholesky, factor.T, lower=True)

    def log_predictive(x: Array) -> Array:
        loadings = jnp.tensordot(whitened, model.curves.basis(x), 1)
        mean, variance = jnp.tensordot(centre, loadings, 1), (loadings**2).sum(0) + noise**2
        return -((test_y[:, None] - mean) ** 2 * (1 / variance) + jnp.log(variance)) / 2

    total = logsumexp(log_predictive(jnp.asarray(_GRID)), axis=1, keepdims=True)
    return log_predictive(test_x) - total + np.log(len(_GRID))


def mirror_aligned(x: Array, reference: Array, mask: Array) -> Array:
    """x or 1 - x, which are equally probable: whichever is nearer to `reference`."""
    return jnp.where((mask * (x - 0.5)) @ (reference - 0.5) < 0, 1 - x, x)


def inverse_regressions(
    problems: Sequence[Regression], settings: Settings, progress: Progress = silent
) -> list[Inverse]:
    """Run every repetition of every problem. A problem's result does not depend on the others."""
    groups: dict[tuple[int, ...], list[int]] = {}
    for position, problem in enumerate(problems):
        groups.setdefault(_padded_shape(problem, settings), []).append(position)
    results: dict[int, Inverse] = {}
    for shape, members in groups.items():

        def report(fraction: float, count: int = len(members)) -> None:
            progress((len(results) + fraction * count) / len(problems), "sampling")

        group = _run_group([problems[position] for position in members], shape, settings, report)
        results.update(zip(members, group, strict=True))
    return [results[position] for position in range(len(problems))]


class _Padded(NamedTuple):
    x: Any
    y: Any
    mask: Any
    test_x: Any
    test_y: Any


class _Chain(NamedTuple):
    """Only running sums are kept, so memory does not grow with the number of sweeps."""

    state: Latent
    supervised: Any
    log_sum: Any
    trace: Any


def _run_group(
    problems: list[Regression],
    shape: tuple[int, ...],
    settings: Settings,
    report: Callable[[float], None],
) -> list[Inverse]:
    burnt = settings.draws_in(settings.burn_in)
    kept = settings.draws_in(settings.sweeps - settings.burn_in)
    model = model_of(settings.prior, settings.kernel)
    thetas = [best_theta(model, problem.x, problem.y) for problem in problems]
    chains, inputs = [], []
    for problem, theta in zip(problems, thetas, strict=True):
        data = _pad(problem, *shape[:2])
        nothing = np.full(data.test_x.shape, -np.inf)
        for repetition in range(settings.repetitions):
            chains.append(
                _Chain(Latent(data.x, theta), nothing, nothing, np.zeros((kept, 1 + len(theta))))
            )
            inputs.append(
                (data, np.random.SeedSequence([problem.seed, repetition]).generate_state(1))
            )

    # Draw 0 is the start, (x*, θ*).
    draws, advance = 1 + burnt + kept, _advance_under(model)
    stride = max(1, _WORK_PER_CALL // (shape[0] * settings.cycles_per_draw * SWEEPS_PER_CYCLE))
    for first in range(0, draws, stride):
        last = min(first + stride, draws)
        plan = np.array([first, last, 1 + burnt, settings.cycles_per_draw])
        items = [(chain, *own, plan) for chain, own in zip(chains, inputs, strict=True)]
        for position, chain in enumerate(
            map_batched(
                advance, items, batch_that_fits(_ROW_BYTES * sum(shape[:2]) * shape[2], 4096)
            )
        ):
            chains[position] = chain
            report((first + (last - first) * (position + 1) / len(chains)) / draws)

    results = []
    for position, (problem, theta) in enumerate(zip(problems, thetas, strict=True)):
        own = chains[position * settings.repetitions :][: settings.repetitions]
        tests = len(problem.test_y)
        unsupervised = np.stack([chain.log_sum[:tests] for chain in own]) - np.log(kept)
        trace = np.stack([chain.trace for chain in own])
        results.append(Inverse(np.asarray(own[0].supervised[:tests]), unsupervised, trace, theta))
    return results


def _advance(model: GPLVM, chain: _Chain, data: _Padded, key_data: Array, plan: Array) -> _Chain:
    """Take the draws from `first` up to `last`, summing Eq. 4 from `first_kept` on."""
    first, last, first_kept, cycles = plan
    key = jax.random.wrap_key_data(key_data, impl=_KEY_TYPE)

    def take_draw(draw: Array, chain: _Chain) -> _Chain:
        def step(count: Array, state: Latent) -> Latent:
            return model.step(jax.random.fold_in(key, count), state, data.y, data.mask)

        state = jax.lax.fori_loop(
            jnp.maximum(draw - 1, 0) * cycles, draw * cycles, step, chain.state
        )
        x = mirror_aligned(state.x, data.x, data.mask)
        sample = model.curves.moments(state.x, data.y, data.mask)
        # A kernel's own locations would have to be mirrored with x, so the test points are instead.
        test_x = jnp.where((x == state.x).all(), data.test_x, 1 - data.test_x)
        log_density = inverse_log_density(model, state.theta, sample, test_x, data.test_y)
        distance = jnp.sqrt(data.mask @ (x - data.x) ** 2 / sample.rows)
        return _Chain(
            state,
            jnp.where(draw == 0, log_density, chain.supervised),
            jnp.where(draw < first_kept, -jnp.inf, jnp.logaddexp(chain.log_sum, log_density)),
            chain.trace.at[jnp.maximum(draw - first_kept, 0)].set([distance, *state.theta]),
        )

    return jax.lax.fori_loop(first, last, take_draw, chain)


@lru_cache(32)
def _advance_under(model: GPLVM) -> Callable[..., _Chain]:
    return partial(_advance, model)


def _padded_shape(problem: Regression, settings: Settings) -> tuple[int, ...]:
    """Up to the paper's 200 points, all problems share one compiled program."""
    smallest = min(settings.points, 200)
    tests, width = problem.test_x.shape
    return bucket(len(problem.y), smallest), bucket(tests, smallest if width == 1 else 1), width


def _pad(problem: Regression, rows: int, tests: int) -> _Padded:
    def padded(values: np.ndarray, length: int) -> np.ndarray:
        return np.concatenate([values, np.zeros((length - len(values), *values.shape[1:]))])

    x, y, mask = (padded(part, rows) for part in (problem.x, problem.y, np.ones(len(problem.y))))
    return _Padded(x, y, mask, padded(problem.test_x, tests), padded(problem.test_y, tests))
