from functools import partial

import jax
import numpy as np
import pytest
from hypothesis import given, settings

from jaxcure import gp
from jaxcure.gp.compiled.blocks import near_and_far, pack, vecchia_runs
from jaxcure.gp.compiled.encoding import MAX_PARAMETERS, TooComplexError, encode, route_kinds
from jaxcure.gp.compiled.interpreter import nll
from jaxcure.gp.inference.innovations import innovations
from jaxcure.kernels import (
    CP,
    CW,
    IOU,
    RW,
    SE,
    WN,
    C,
    Cat,
    Cos,
    Lin,
    Matern12,
    Matern32,
    Matern52,
    Per,
    PowExp,
    Sum,
    parse,
)
from tests.kernels.strategies import kernels

ATOMS = [
    IOU,
    WN,
    C,
    Lin,
    SE,
    Per,
    Cos,
    RW,
    Matern12,
    Matern32,
    Matern52,
    PowExp,
    *CP.gate_kinds,
    *CW.gate_kinds,
]
rng = np.random.default_rng(0)
compiled = jax.jit(nll, static_argnums=0)


def problem(x, size):
    y, noise = rng.normal(size=len(x)), rng.uniform(0.3, 0.5, len(x))
    return x, y, noise, pack(x, y, noise, vecchia_runs(len(x), size)), size


# A random walk has a kink at its origin, so the grid avoids round numbers.
PROBLEMS = {
    "grid with a repeat": problem((0.0137 + np.r_[0, np.arange(40)] / 41)[:, None], 64),
    "irregular, in blocks": problem(np.sort(rng.random((150, 1)), axis=0), 64),
}


def on_host(kernel, x, y, noise, size):
    """The same sum of conditionals, each as a difference of two dense likelihoods."""

    def nll(rows):
        matrix = gp.OnHost(kernel).gram(x[rows]) + np.diag(noise[rows] ** 2)
        quadratic = y[rows] @ np.linalg.solve(matrix, y[rows])
        return (np.linalg.slogdet(2 * np.pi * matrix)[1] + quadratic) / 2

    return sum(nll(np.r_[run]) - nll(run.given) for run in vecchia_runs(len(x), size))


@pytest.mark.parametrize("name", PROBLEMS)
@settings(max_examples=12)
@given(kernel=kernels)
def test_value_and_gradient_match_dense_algebra(name, kernel):
    x, y, noise, blocks, size = PROBLEMS[name]
    kinds = route_kinds(ATOMS, blocks)
    values = np.array(jax.tree.leaves(kernel))
    with jax.enable_x64(True):
        padded = np.pad(values, (0, MAX_PARAMETERS - len(values)))
        value, gradient, _ = map(np.asarray, compiled(kinds, encode(kernel, kinds), blocks, padded))

    def reference(step):
        return on_host(kernel.with_values((values + step).tolist()), x, y, noise, size)

    step = 1e-6 * np.random.default_rng(1).normal(size=len(values))
    assert value == pytest.approx(reference(0), rel=1e-7)
    difference = (reference(step) - reference(-step)) / 2
    assert gradient[: len(values)] @ step == pytest.approx(difference, rel=1e-3, abs=1e-8)


def test_many_columns_under_vmap(float64):
    x, y, noise, blocks, _ = problem(rng.random((30, 3)), 64)
    field = [
        parse("SE(scale=2) * SE(lengthscale=0.4, column=2) + Lin(column=1) + WN"),
        parse("SE(column=1) * Lin * Matern12 + C"),
        parse("Matern12 * Matern12(lengthscale=2, column=2) * SE(column=2) + Cat(column=1) * SE"),
    ]
    kinds = route_kinds([SE, Lin, WN, C, Matern12, Cat], blocks)
    programs = jax.tree.map(lambda *parts: np.stack(parts), *(encode(k, kinds) for k in field))
    values = np.array([np.resize(jax.tree.leaves(k), MAX_PARAMETERS) for k in field])
    found, gradients, _ = jax.jit(jax.vmap(partial(nll, kinds), (0, None, 0)))(
        programs, blocks, values
    )
    np.testing.assert_allclose(found, [on_host(k, x, y, noise, 64) for k in field])
    for kernel, gradient in zip(field, gradients, strict=True):
        expected = jax.tree.leaves(jax.jit(jax.grad(gp.log_evidence))(kernel, x, y, noise))
        np.testing.assert_allclose(-gradient[: len(expected)], expected, atol=1e-8)


def test_the_information_averages_to_fishers_for_rows_given_others(float64):
    kernel = parse("SE(lengthscale=0.2) * Lin(location=-1) + RW(origin=-0.3) + WN(scale=0.5)")
    x, _, noise, blocks, size = PROBLEMS["irregular, in blocks"]
    values, kinds = np.array(jax.tree.leaves(kernel)), route_kinds(ATOMS, blocks)
    runs, program = vecchia_runs(len(x), size), encode(kernel, kinds)

    def matrix(values):
        return gp.OnHost(kernel.with_values(values.tolist())).gram(x) + np.diag(noise**2)

    def fisher(rows):
        part, steps = np.ix_(rows, rows), 1e-6 * np.eye(len(values))
        slopes = [(matrix(values + step) - matrix(values - step))[part] / 2e-6 for step in steps]
        relative = np.linalg.solve(matrix(values)[part], slopes)
        return np.einsum("aij,bji->ab", relative, relative) / 2

    # The information is quadratic in y, so its sum over a square root's columns is its mean.
    padded = np.pad(values, (0, MAX_PARAMETERS - len(values)))
    mean = sum(
        compiled(kinds, program, pack(x, y, noise, runs), padded).information
        for y in np.linalg.cholesky(matrix(values)).T
    )
    expected = sum(fisher(np.r_[run]) - fisher(run.given) for run in runs)
    np.testing.assert_allclose(mean[: len(values), : len(values)], expected, rtol=1e-4, atol=1e-6)


def test_a_kernel_beyond_the_padding_is_refused():
    with pytest.raises(TooComplexError):
        encode(Sum.of([SE()] * 40), ((SE,), (), (), ()))


def test_vecchia_keeps_short_and_long_cycles():
    x = np.arange(1500.0)[:, None]
    y = (
        np.sin(2 * np.pi * x[:, 0] / 7)
        + np.sin(2 * np.pi * x[:, 0] / 700)
        + rng.normal(0, 0.3, 1500)
    )
    kernel = Per(7.0) + Per(700.0) + WN(scale=0.3)
    exact, approximate = (innovations(kernel, x, y, 0 * y, rows).nll.mean() for rows in (1500, 0))
    assert approximate == pytest.approx(exact, abs=0.03)


@pytest.mark.parametrize("reach", [5, 129, 100_000])
def test_conditioning_steps_are_distinct_and_in_reach(reach):
    steps = near_and_far(128, reach)
    assert (np.diff(steps) > 0).all()
    assert steps[0] == 1
    assert 0.9 * reach <= steps[-1] <= reach
