import math
from typing import get_args

import chex
import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import jaxcure
from jaxcure import InputError
from jaxcure.kernels import CW, SE, WN, Local, Per, parse
from jaxcure.statistician.search import race
from jaxcure.statistician.search.languages import LANGUAGES
from jaxcure.statistician.settings import LanguageName
from jaxcure.stats.periodogram import lomb_scargle

T = np.arange(60.0)
NOISE = np.random.default_rng(1).normal(size=60)


def test_finds_and_describes_a_trend_and_a_cycle(model):
    trend, cycle, *_, noise = model.components
    assert "linearly increasing" in trend.text
    assert "per year" in trend.text
    assert "A yearly cycle, highest in April and lowest in October" in cycle.text
    assert (trend.period, cycle.period, cycle.inputs) == (None, pytest.approx(365.2425), (0,))
    assert trend.explained > cycle.explained > noise.explained
    assert cycle.agreement > 0.99
    assert model.history["bic"].min() == pytest.approx(model.bic, abs=1)


def test_the_bic_is_scipys_likelihood_of_y_itself_and_a_count_by_hand(float64):
    y = np.exp(0.02 * T + 0.1 * NOISE)
    found = jaxcure.explain(T, y, kernel="C + SE + WN", search=False, transform="log")
    normal = stats.multivariate_normal(cov=found.kernel.gram(T))
    log_likelihood = normal.logpdf(np.log(y)) - np.log(y).sum()
    assert found.bic == pytest.approx(-2 * log_likelihood + 4 * math.log(60))


def test_units_offsets_and_row_order_change_nothing(sales):
    y, shuffled = sales.to_numpy(), np.random.default_rng(0).permutation(60)
    plain = jaxcure.explain(T, y, effort="quick")
    other = jaxcure.explain(1e6 + 0.37 * T[shuffled], 1e3 * y[shuffled] - 5e4, effort="quick")
    assert other.kernel.structure == plain.kernel.structure
    assert other.components[1].period == pytest.approx(0.37 * plain.components[1].period)
    assert other.bic == pytest.approx(plain.bic + 2 * 60 * math.log(1e3))


def test_compilations_do_not_grow_with_candidates(model, monkeypatch):
    monkeypatch.setattr(race, "nll", chex.assert_max_traces(race.nll, n=0))
    found = jaxcure.explain(T, 5 * (T > 33) + 0.3 * NOISE - 1)
    assert found.history["candidates"].sum() > 200
    assert pytest.approx(sorted({at for c in found.components for at in c.changes}), abs=0.6) == [
        33.5
    ]
    assert "y jumped by about 4.9 around x 34" in found.components[0].text


def test_growth_is_multiplicative(sales):
    found = jaxcure.explain(np.exp(sales / 12), effort="quick")
    assert found.transform == "log"
    assert "multiplicative" in found.components[1].text


def test_noise_has_no_structure():
    found = jaxcure.explain(T, NOISE, effort="quick")
    assert [component.kind for component in found.components] == ["level", "noise"]


@pytest.mark.parametrize(
    "y", [np.full(60, 7.0), np.zeros(60), 2 * T - 30], ids=["flat", "zero", "line"]
)
def test_noiseless_data_is_continued(y):
    found = jaxcure.explain(T, y, effort="quick")
    assert found.forecast(1)["median"].iloc[0] == pytest.approx(2 * y[-1] - y[-2], abs=0.05)
    assert found.components


def test_a_time_limit_returns_the_best_so_far(sales):
    steps = []
    found = jaxcure.explain(
        sales, effort="deep", time_limit=1e-3, progress=lambda *step: steps.append(step)
    )
    assert found.stopped_early
    assert math.isfinite(found.bic)
    assert [fraction for fraction, _ in steps] == [0, 1]


def test_a_batch_gives_what_each_series_gives_alone(sales, model):
    first, _ = jaxcure.explain_many([sales, (T, NOISE)], effort="quick")
    assert first.kernel == model.kernel


@pytest.mark.parametrize("variant", ["interpretability", "accuracy"])
def test_the_papers_preset_is_one_zero_mean_model(sales, variant):
    found = jaxcure.explain(
        T, sales.to_numpy() + 100, preset="paper", variant=variant, effort="quick"
    )
    assert (len(found.members), found.transform, found.best.offset) == (1, "identity", 0)
    assert pytest.approx([c.period for c in found.components if c.period][:1], rel=0.02) == [12]


def test_a_restriction_keeps_to_its_language():
    assert set(LANGUAGES) == set(get_args(LanguageName))
    y = 3 * np.sin(T) + 2 * np.cos(0.4 * T) + 0.2 * NOISE
    found = jaxcure.explain(T, y, language="fourier")
    assert found.kernel.structure.count("Cos") == 2
    assert [2 * np.pi, 5 * np.pi] == pytest.approx(
        [c.period for c in found.components[:2]], rel=0.01
    )


def test_a_fixed_kernel_with_frozen_values_and_known_noise():
    kernel = Per(period=9.0).freeze("period") + SE(lengthscale=20.0)
    noise = np.linspace(0.1, 1, 60)
    y = np.sin(2 * np.pi * T / 9) + noise * NOISE
    found = jaxcure.explain(T[::-1], y[::-1], noise=noise[::-1], kernel=kernel, search=False)
    assert found.kernel.structure == "Per + SE"
    assert found.kernel.children[0].period == pytest.approx(9.0, rel=1e-12)
    np.testing.assert_array_equal(found.best.noise, noise)
    assert found.predict([62.0])["mean"].iloc[0] == pytest.approx(
        np.sin(2 * np.pi * 62 / 9), abs=0.3
    )


class Cauchy(Local):
    noun = "function with long memory"

    def correlation(self, distance):
        return 1 / (1 + jnp.square(distance / self.lengthscale))


def test_a_users_atom_can_be_searched_with():
    found = jaxcure.explain(T, np.sin(T / 5) + 0.1 * NOISE, atoms=[Cauchy], effort="quick")
    assert "function with long memory" in found.components[0].text
    assert parse(str(found.kernel)) == found.kernel


@pytest.mark.parametrize(
    ("x", "y", "options", "cause"),
    [
        (T[:3], NOISE[:3], {}, "complete rows"),
        (T, NOISE[:50], {}, "same length"),
        (0 * T, NOISE, {}, "same value"),
        (T, NOISE, {"effort": "hard"}, "quick, normal, deep"),
        (T, NOISE, {"efort": "quick"}, "efort"),
        (T, NOISE, {"transform": "log"}, "positive"),
        (T, NOISE, {"search": False}, "kernel must be given"),
        (T, NOISE, {"kernel": SE(column=1) + WN()}, "column 1"),
        (T, NOISE, {"kernel": SE(-1.0) + WN()}, "positive"),
        (T, NOISE, {"noise": -1.0}, "negative"),
    ],
)
def test_bad_input_names_its_cause(x, y, options, cause):
    with pytest.raises(InputError, match=cause):
        jaxcure.explain(x, y, **options)


def test_periodogram_agrees_with_scipy():
    from scipy.signal import lombscargle

    x = np.sort(np.random.default_rng(0).uniform(0, 10, 60))
    y = np.sin(7 * x) + NOISE
    frequency, power = lomb_scargle(x, y, cycles=200)
    expected = lombscargle(x, (y - y.mean()) / y.std(), 2 * np.pi * frequency[8:160])
    np.testing.assert_allclose(power[8:160], expected, atol=0.1)


def test_five_rows_do_not_get_a_cycle():
    found = jaxcure.explain([1, 2, 3, 4, 5], [2, 4.1, 6, 8.2, 10], effort="quick")
    assert [component.kind for component in found.components] == ["trend", "level", "noise"]


def test_a_run_of_zero_counts_does_not_make_the_forecast_certain():
    counts = np.r_[np.random.default_rng(0).poisson(0.6, 45), np.zeros(15)]
    assert jaxcure.explain(T, counts, effort="quick").forecast(1)["upper"].iloc[0] > 0.3


def test_irregular_rows_show_a_cycle_shorter_than_their_usual_gap():
    rng = np.random.default_rng(0)
    days = np.sort(rng.choice(1500, 100, replace=False)).astype(float)
    y = np.sin(2 * np.pi * days / 7) + rng.normal(0, 0.3, 100)
    assert np.median(np.diff(days)) > 7
    found = jaxcure.explain(days, y, effort="quick")
    assert found.components[0].period == pytest.approx(7, rel=1e-3)


def test_quick_effort_finds_the_day_and_the_week_in_hourly_data():
    hours = pd.date_range("2024-01-01", periods=1000, freq="h")
    y = 3 * np.sin(hours.hour * np.pi / 12) + 2 * (hours.day_of_week > 4)
    model = jaxcure.explain(hours, y + np.random.default_rng(0).normal(size=1000), effort="quick")
    assert {round(part.period or 0, 6) for part in model.components} >= {1, 7}


def test_a_spell_of_noise_is_found_in_one_round():
    x, rng = np.arange(150.0), np.random.default_rng(0)
    y = 0.05 * x + rng.normal(size=150) * np.where(abs(x - 80) < 15, 5, 0.5)
    [window] = [
        node for node in jaxcure.explain(x, y, effort="quick").kernel.walk() if type(node) is CW
    ]
    assert (window.location, window.width) == pytest.approx((80, 30), abs=5)
