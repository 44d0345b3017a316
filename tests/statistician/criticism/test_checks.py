import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from statsmodels.stats.multitest import multipletests
from statsmodels.tsa.stattools import acf

import jaxcure
from jaxcure.kernels import SE, WN, C, Lin, Per
from jaxcure.statistician.criticism.distribution import normal_quantiles
from jaxcure.statistician.criticism.serial import autocorrelation
from jaxcure.stats.mmd import mmd_test
from tests.report.models import draw, model_of

X = np.linspace(0, 10, 300)
SMOOTH, NOISE = SE(lengthscale=2.0), WN(scale=0.3)


def criticism_of(noise, seed=0):
    rng = np.random.default_rng(seed)
    return model_of(X, draw(SMOOTH, X, rng) + 0.3 * noise(rng), SMOOTH + NOISE).criticise()


def failures(criticism):
    return {(check.kind, check.column) for check in criticism.checks if not check.passed}


@pytest.mark.parametrize(
    "x",
    [X[::3], np.arange(10.0).repeat(10), np.random.default_rng(0).integers(4, size=(100, 2)) * 1.0],
    ids=["even", "repeated", "table"],
)
def test_a_right_model_seldom_fails(x):
    rng, kernel = np.random.default_rng(1), SMOOTH + NOISE
    found = [model_of(x, draw(kernel, x, rng), kernel).criticise() for _ in range(60)]
    assert sum(not each.passed for each in found) <= 6
    assert 0.01 < np.mean([c.p_value < 0.05 for each in found for c in each.checks]) < 0.06


@pytest.mark.parametrize(
    ("noise", "kind", "words"),
    [
        (lambda rng: rng.standard_t(3, 300) / 3**0.5, "tails", "heavy tails"),
        (lambda rng: rng.exponential(size=300) - 1, "skew", "further above"),
        (lambda rng: 2 * rng.standard_normal(300), "size", "too narrow"),
        (lambda rng: rng.normal(np.sin(2 * np.pi * X / 0.4), 0.7), "cycle", "about 0.4"),
        (
            lambda rng: rng.normal(0, 0.3 + X / 8),
            "variance",
            r"errors where x is from \S+ to 10.0 are",
        ),
        (
            lambda rng: np.diff(rng.normal(0, 0.7, 301)),
            "autocorrelation",
            "neighbouring rows .* -0",
        ),
    ],
)
def test_a_planted_fault_is_named(noise, kind, words):
    criticism = criticism_of(noise)
    assert not criticism.passed
    assert kind in dict(failures(criticism))
    assert pd.Series(criticism.findings).str.contains(words).any()


def test_heavy_tails_do_not_pass_for_other_faults():
    found = [criticism_of(lambda rng: rng.standard_t(3, 300) / 3**0.5, seed) for seed in range(10)]
    kinds = [c.kind for each in found for c in each.checks if not c.passed and c.component is None]
    assert sum(map(kinds.count, ["cycle", "variance", "autocorrelation", "mean"])) <= 1


@pytest.mark.parametrize(("outliers", "passes"), [(1, True), (4, False)])
def test_outliers_that_the_fit_left_out_count_once_they_are_common(outliers, passes):
    y, rows = np.random.default_rng(0).standard_normal(300), 50 * np.arange(1, outliers + 1)
    y[rows] = 20
    model = model_of(X, y, WN())
    member = replace(model.best, data=model.data.take(y < 20))
    assert replace(model, members=(member,), outlier_rows=rows).criticise().passed == passes


def test_a_component_unlike_its_kernel_is_named():
    rng, kernel = np.random.default_rng(0), Per(period=1.0, lengthscale=3.0) + NOISE
    y = 8 * np.sin(2 * np.pi * X) + 0.3 * rng.standard_normal(300)
    failed = [check for check in model_of(X, y, kernel).criticise().checks if not check.passed]
    assert any(c.component == 0 and "stronger rhythm" in c.finding for c in failed)


def test_errors_are_checked_against_each_input():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.uniform(-1, 1, (300, 3)), columns=["a", "b", "idle"])
    x["site"] = rng.choice(["north", "south", "west"], 300)
    y = x["a"] + x["b"] ** 2 + rng.normal(0, np.where(x["site"] == "west", 0.5, 0.15))
    criticism = model_of(x, y, C() + Lin() + WN(scale=0.45)).criticise()
    assert {("mean", 1), ("variance", 3)} <= failures(criticism)
    assert 2 not in {column for _, column in failures(criticism)}
    assert any("errors where site is west" in finding for finding in criticism.findings)


def test_the_correction_is_holms_and_the_result_repeats():
    first, second = (criticism_of(lambda rng: rng.standard_t(4, 300)) for _ in range(2))
    assert json.dumps(first.to_dict(), allow_nan=False) == json.dumps(second.to_dict())
    checks = [check for check in first.checks if check.component is None]
    holm = multipletests([check.p_value for check in checks], method="holm")[1]
    np.testing.assert_allclose([c.adjusted_p_value for c in checks], np.minimum(1, holm / 0.9))


def test_long_data_is_checked_on_its_latest_rows(monkeypatch):
    monkeypatch.setattr("jaxcure.statistician.criticism.errors.MOST_ROWS", 100)
    criticism = criticism_of(lambda rng: rng.standard_normal(300))
    np.testing.assert_array_equal(criticism.errors.data.x[:, 0], X[-100:])


def test_nothing_is_claimed_of_too_few_rows_or_an_exact_fit():
    few = model_of(X[:8], np.sin(np.arange(8)), C() + WN())
    exact = model_of(X, 2 * X + 1, C() + Lin() + WN(scale=1e-4)).criticise()
    assert "at least 20 rows" in repr(few.criticise())
    assert "almost exactly" in repr(exact)
    assert not exact.checks
    with pytest.raises(jaxcure.InputError, match="significance"):
        few.criticise(5)


@given(st.integers(0, 2**31))
def test_autocorrelation_agrees_with_statsmodels(seed):
    values = np.random.default_rng(seed).standard_normal(50).cumsum()
    np.testing.assert_allclose(autocorrelation(values), acf(values, nlags=12)[1:], atol=1e-10)


@given(st.integers(0, 2**31))
def test_mmd_and_its_witness_equal_their_definitions(seed):
    rng, scales = np.random.default_rng(seed), np.array([0.2, 0.7])
    x, y, reference = rng.random(25), rng.normal(1, 1, 25), rng.standard_normal(20)
    data, model = np.c_[x, y], np.c_[x.repeat(20), np.tile(reference, 25)]

    def kernel(a, b):
        return np.exp(-cdist(a / scales, b / scales, "sqeuclidean") / 2).mean(axis=1)

    def witness(points):
        return kernel(points, data) - kernel(points, model)

    found = mmd_test(x, y, reference, scales)
    assert found.statistic == pytest.approx(witness(data).mean() - witness(model).mean(), rel=1e-5)
    np.testing.assert_allclose(found.witness(x, y).diagonal(), witness(data), atol=1e-6)


def test_mmd_p_values_are_uniform_under_the_null():
    rng, reference = np.random.default_rng(0), normal_quantiles(500)
    p_values = np.array(
        [
            mmd_test(rng.random(100), rng.standard_normal(100), reference, (0.1, 0.8)).p_value
            for _ in range(1000)
        ]
    )
    assert 0.025 < np.mean(p_values < 0.05) < 0.065
    assert np.mean(p_values < 0.5) == pytest.approx(0.5, abs=0.06)
