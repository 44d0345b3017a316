"""What holds for every method: invariances, batches, and bad input."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jaxcure
from jaxcure import InputError
from jaxcure.causal import METHODS, Evidence
from jaxcure.causal.pair import prepare

SHORT = {"cure": {"sweeps": 150}}  # 20 draws, as in other tests, so that they compile once


def rounded_pair(seed=0, rows=150):
    rng = np.random.default_rng(seed)
    x = rng.gamma(4, size=rows)
    return x.round(1), (np.sqrt(x) + 0.3 * rng.normal(size=rows)).round(1)


def score(x, y, method, **options):
    return jaxcure.cause(x, y, method, **SHORT.get(method, {}), **options).score


@pytest.mark.parametrize("method", METHODS)
def test_swaps_units_signs_row_order_and_batch_mates_change_nothing(method):
    x, y = rounded_pair()
    expected = score(x, y, method)
    assert expected != 0
    assert score(y, x, method) == -expected
    assert score(32 - 1.8 * x, 1e-7 * y, method) == expected
    assert score(x[::-1], -y[::-1], method) == expected
    batch = jaxcure.cause_many([rounded_pair(1), (x, y)], method, [5, 0], **SHORT.get(method, {}))
    assert batch[1].score == expected


@pytest.mark.parametrize("method", METHODS)
def test_awkward_columns_give_finite_results(method):
    rng = np.random.default_rng(0)
    x = rng.normal(size=100)
    pairs = [
        (x, 2 * x + 1),
        (x, np.exp(x)),
        (x > 0, x + rng.normal(size=100) > 0),
        (np.arange(100) == 3, x),
        (np.append(x[1:], 3e25), x),
        (x * 3e257, x**2 * 1e-307),
        (x[:10], x[10:20]),
    ]
    verdicts = jaxcure.cause_many(pairs, method, **SHORT.get(method, {}))
    assert verdicts[0].direction == "undecided"
    for verdict in verdicts:
        json.dumps(verdict.to_dict(), allow_nan=False)


@given(
    st.integers(0, 1000),
    st.floats(1e-6, 1e6),
    st.sampled_from([-1, 1]),
    st.floats(-100, 100),
    st.booleans(),
)
def test_the_canonical_form_ignores_units_and_restores_them(seed, scale, sign, shift, symmetric):
    x, y = rounded_pair(seed, 40)
    x = np.arange(40.0) if symmetric else x
    moved = sign * scale * (x + shift)
    before, after = prepare(x, y), prepare(y, moved)
    np.testing.assert_array_equal([before.x, before.y], [after.y, after.x])
    np.testing.assert_allclose(after.y_units.restore(after.y), moved[after.rows], atol=1e-5 * scale)


def test_the_seed_matters_and_repeats():
    x, y = rounded_pair()
    assert score(x, y, "cure", seed=1) == score(x, y, "cure", seed=1) != score(x, y, "cure", seed=2)


def test_incomplete_rows_are_dropped_and_counted():
    table = pd.DataFrame(np.transpose(rounded_pair()), columns=["dose", "response"])
    gappy = pd.concat([table, pd.DataFrame({"dose": [1, None], "response": [None, 2]})])
    verdict = jaxcure.cause(gappy["dose"], gappy["response"], "reci")
    assert (verdict.rows_used, verdict.rows_dropped, verdict.x_name) == (150, 2, "dose")
    assert verdict.score == score(table["dose"], table["response"], "reci")
    pd.testing.assert_frame_equal(verdict.points, table)


def test_a_long_pair_is_counted_whole_and_judged_on_a_sample():
    verdict = jaxcure.cause(*rounded_pair(rows=50_000), "reci")
    assert (verdict.rows_used, len(verdict.points)) == (50_000, 10_000)


def test_dates_count_as_numbers():
    days, y = np.arange(150), rounded_pair()[1]
    dates = pd.date_range("2020-01-01", periods=150, tz="UTC")
    assert score(dates, y, "reci") == score(days, y, "reci")


@pytest.mark.parametrize(
    ("y", "complaint"),
    [
        (np.arange(19), "same length"),
        (np.ones(20), "height.* is constant"),
        (list("abcdefghijklmnopqrst"), "height.* text"),
        ([np.inf, *range(19)], "height.* infinit"),
        ([np.nan] * 15 + [1, 2, 3, 4, 5], "height.* 5 complete rows"),
    ],
)
def test_a_bad_column_is_named_with_its_fault(y, complaint):
    column = pd.Series(y, name="height")
    for pair in ((np.arange(20), column), (column, np.arange(20))):
        with pytest.raises(InputError, match=complaint):
            jaxcure.cause(*pair)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"method": "magic"}, "unknown method 'magic'.*anm"),
        ({"method": "cure", "preset": "fast"}, "unknown preset"),
        ({"method": "cure", "sweps": 100}, "unknown setting 'sweps'"),
        ({"method": "cure", "repetitions": 1}, "repetitions"),
        ({"method": "cure", "prior": {"lengthscale": [0.01, 1]}}, "lengthscale"),
        ({"preset": "paper"}, "only cure"),
        ({"seed": -1}, "seed"),
        ({"seed": [1, 2]}, "2 seeds"),
        ({"method": lambda x, y: np.nan}, "finite number"),
    ],
)
def test_a_bad_setting_is_refused(options, complaint):
    with pytest.raises(InputError, match=complaint):
        jaxcure.cause(*rounded_pair(), **options)


def test_a_batch_names_its_bad_pair():
    with pytest.raises(InputError, match=r"pair 1: .*constant"):
        jaxcure.cause_many([rounded_pair(), (np.ones(20), np.arange(20))])
    assert jaxcure.cause_many([]) == []


def test_a_users_function_sees_the_data_as_given():
    def wider(x, y):
        return x.std() - y.std()

    x, y = rounded_pair()
    verdict = jaxcure.cause(x, y, wider)
    assert (verdict.method, verdict.direction, verdict.probability) == ("wider", "x->y", None)
    assert verdict.score == pytest.approx(wider(x, y))


def test_a_refusal_and_a_default_verdict_do_not_import_jax():
    program = """
import sys, jaxcure
try:
    jaxcure.cause([1] * 20, range(20))
except jaxcure.InputError:
    jaxcure.cause(range(40), [n**3 for n in range(40)])
    print("jax" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"


def test_a_verdict_says_which_columns_are_dates():
    days = pd.Series(pd.date_range("1970-01-02", periods=40))
    verdict = jaxcure.cause(np.arange(40.0) ** 2, days, "reci")
    assert verdict.date_columns == (False, True)
    assert verdict.points.iloc[0, 1] == 1


@pytest.mark.parametrize(("is_cpu", "sizes"), [(True, [128, 2]), (False, [130])])
def test_a_gpu_gets_larger_batches(monkeypatch, is_cpu, sizes):
    seen = []

    def weigh(method, pairs):
        seen.append(len(pairs))
        return [Evidence(method, 1.0)] * len(pairs)

    monkeypatch.setattr("jaxcure.numerics.devices.on_cpu", lambda: is_cpu)
    monkeypatch.setattr("jaxcure.causal.judge.weigh", weigh)
    assert len(jaxcure.cause_many([(np.arange(10), np.arange(10))] * 130, "anm")) == 130
    assert seen == sizes
