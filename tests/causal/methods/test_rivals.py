import jax
import numpy as np
import pytest
from scipy import stats

import jaxcure
from benchmarks.known_answers import SUITED, draw_pairs, linear_gaussian
from jaxcure import gp
from jaxcure.causal.methods.rivals import anm, directions, gpi
from jaxcure.causal.methods.rivals.regression import fit_regression
from jaxcure.data.scaling import standardise
from jaxcure.kernels import SE, WN
from jaxcure.numerics.batching import map_vectorised
from jaxcure.numerics.precision import in_float64


@pytest.mark.parametrize("method", SUITED)
def test_each_method_solves_pairs_that_meet_its_assumptions(method):
    verdicts = jaxcure.cause_many(draw_pairs(SUITED[method], 40, 250), method)
    assert sum(verdict.direction == "x->y" for verdict in verdicts) >= 36


def test_anm_accepts_only_the_true_direction():
    verdicts = jaxcure.cause_many(draw_pairs(SUITED["anm"], 20, 250), "anm")
    forward, backward = (
        [verdict.evidence[0].details[direction]["p_value"] for verdict in verdicts]
        for direction in ("x->y", "y->x")
    )
    assert np.median(forward) > 0.2
    assert np.median(backward) < 0.01


@in_float64
def test_the_sine_basis_regression_matches_the_dense_gp():
    [(x, y)] = (map(standardise, pair) for pair in draw_pairs(SUITED["anm"], 1, 120))
    kernel = gp.fit(SE(lengthscale=1.0, scale=1.0) + WN(scale=0.5), x, y).kernel
    expected = y - kernel(x, x) @ np.linalg.solve(kernel.gram(x), y)
    found = jax.jit(fit_regression)(x, y, np.ones(120)).residuals(y)
    assert np.std(found - expected) < 0.05 * np.std(expected)


@in_float64
def test_gpis_mixture_length_picks_the_true_number_of_components():
    rng = np.random.default_rng(0)
    x = standardise(rng.normal(size=400) + 6 * rng.integers(2, size=400))
    lengths = [jax.jit(gpi.mixture_length)(x, np.ones(400), count) for count in (1, 2, 3)]
    assert np.argmin(lengths) == 1
    assert lengths[0] == pytest.approx(-stats.norm.logpdf(x).sum(), abs=8)


def test_gpis_length_is_near_the_entropy_of_the_truth():
    [(x, y)] = draw_pairs(linear_gaussian, 1, 250)
    entropy = np.log(2 * np.pi * np.e) + np.log(1 - np.corrcoef(x, y)[0, 1] ** 2) / 2
    for figures in jaxcure.cause(x, y, "gpi").evidence[0].details.values():
        assert entropy < figures["cost"] < entropy + 0.12


def test_the_vectorised_gpu_path_agrees():
    samples = [tuple(map(standardise, pair)) for pair in draw_pairs(SUITED["anm"], 2, 250)]
    items = [(x, y, np.ones(250)) for x, y in samples]
    expected = [price["cost"] for price in directions.map_batched(anm.price, items)]
    found = [price["cost"] for price in map_vectorised(anm.price, items, 2)]
    np.testing.assert_allclose(found, expected, atol=1e-3)
