import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import jaxcure
from tests.statistician.forecasting.series import dated, long_table, seasonal

VALUES = ["mean", "median", "lower", "upper"]
T = np.arange(100.0)


def structural(rng, rows):
    """A level, a damped slope, a season and noise, in unknown proportions."""
    noise, walk, slope, season = np.exp(rng.normal([0, -1.2, -3.5, 0], 0.7))
    slopes = np.convolve(rng.normal(0, slope, rows), 0.9 ** np.arange(rows))[:rows]
    pattern = np.resize(rng.normal(0, season, 12), rows)
    return (
        100 + (rng.normal(0, walk, rows) + slopes).cumsum() + pattern + rng.normal(0, noise, rows)
    )


def test_intervals_cover_and_the_seasonal_naive_forecast_is_beaten(rng):
    y = np.array([structural(rng, 84) for _ in range(300)])
    found = jaxcure.forecast(
        long_table(dict(enumerate(map(dated, y[:, :72])))), 12, by="item", level=(0.95, 0.8)
    )
    actual = pd.Series(y[:, 72:].ravel())
    assert 0.93 < actual.between(found["lower"], found["upper"]).mean() < 0.975
    assert 0.76 < actual.between(found["lower80"], found["upper80"]).mean() < 0.86
    assert (actual - found["median"]).abs().mean() < 0.8 * np.abs(y[:, 72:] - y[:, 60:72]).mean()


def mixed_panel(rng):
    spiked, gappy = structural(rng, 60), dated(structural(rng, 90))
    spiked[[20, 59]] += 30
    return {
        "plain": dated(structural(rng, 50)),
        "spiked": dated(spiked),
        "gaps": gappy.drop(gappy.index[[7, 50, 51]]),
        "sparse": dated(rng.poisson(0.4, 50)),
        "long": dated(structural(rng, 200), "D"),
    }


def test_each_series_gets_the_answer_that_it_would_get_alone(rng):
    series = mixed_panel(rng)
    together = jaxcure.forecast(long_table(series), 6, by="item")
    for name, own in series.items():
        np.testing.assert_allclose(
            together[together["item"] == name][VALUES], jaxcure.forecast(own, 6)[VALUES], rtol=1e-8
        )


@settings(max_examples=6)
@given(st.sampled_from([1e-30, 1e-3, 1e30]), st.sampled_from([0.25, 1.0, 64.0]))
def test_units_change_nothing(scale, step):
    y = structural(np.random.default_rng(1), 40)
    plain = jaxcure.forecast({"x": T[:40], "y": y}, 5)
    other = jaxcure.forecast({"x": step * T[:40], "y": scale * y}, 5, outcome="amount")
    np.testing.assert_allclose(other[VALUES] / scale, plain[VALUES], rtol=1e-6)


@pytest.mark.parametrize(
    "law",
    [
        lambda t: 0 * t + 7.5,
        lambda t: 3.5 - 0.7 * t,
        lambda t: 0.01 * (t - 25) ** 2,
        lambda t: (t / 30) ** 3 - t / 20,
        lambda t: 2 * 1.05**t,
        lambda t: np.sin(2 * np.pi * t / 2.7),
        lambda t: 5 + np.sin(2 * np.pi * t / 17.3) + 0.1 * t,
        lambda t: np.sin(2 * np.pi * t / 130),
        lambda t: np.sin(t / 5) * np.cos(t / 13),
        lambda t: (t % 12) ** 1.5 - 0.25 * t,
    ],
)
def test_an_exact_law_is_carried_on_exactly(law):
    found = jaxcure.forecast(dated(law(T[:80])), 20, nonnegative=False)
    tolerance = 1e-3 * np.abs(law(T)).max()
    for column in VALUES:
        np.testing.assert_allclose(found[column], law(T[80:]), atol=tolerance)


@pytest.mark.parametrize(("rows", "period"), [(48, 12), (120, 7.3), (900, 53.7), (4000, 900)])
def test_a_cycle_is_found_without_a_calendar(rng, rows, period):
    t = np.arange(rows + int(period))
    truth = 5 * np.sin(2 * np.pi * t / period)
    found = jaxcure.forecast(truth[:rows] + rng.normal(size=rows), int(period))
    assert np.abs(found["median"] - truth[rows:]).mean() < 0.9


def test_a_declared_cycle_needs_few_turns(rng):
    pattern = np.resize(rng.normal(0, 5, 10), 28)
    found = jaxcure.forecast(pattern[:18] + rng.normal(0, 0.3, 18), 10, cycles=10)
    np.testing.assert_allclose(found["median"], pattern[18:], atol=1.5)


def test_a_train_of_spikes_is_a_cycle_and_no_shock(rng):
    t = np.arange(340)
    found = jaxcure.forecast(rng.normal(size=300) + 20 * (t[:300] % 37 == 5), 40)
    assert list(t[300:][found["median"] > 15]) == [301, 338]


@pytest.mark.parametrize("kept", [0.95, 0.5])
@pytest.mark.parametrize("rows", [120, 1500])
def test_gaps_keep_the_season_in_step(rng, kept, rows):
    truth = 10 * np.sin(2 * np.pi * np.arange(rows + 7) / 7)
    series = dated(truth[:rows] + rng.normal(size=rows), "D")
    found = jaxcure.forecast(series[(rng.random(rows) < kept) | (np.arange(rows) > rows - 3)], 7)
    np.testing.assert_allclose(found["median"], truth[rows:], atol=1.6)


@pytest.mark.parametrize("rows", [100, 600])
def test_irregular_x_is_forecast_at_any_points(rng, rows):
    x, later = np.sort(rng.uniform(0, 60, rows)), np.array([60.3, 61.77, 65.0])
    table = {"x": x, "y": 0.2 * x + 3 * np.sin(x) + rng.normal(0, 0.3, rows)}
    found = jaxcure.forecast(table, future={"x": later})
    np.testing.assert_allclose(found["median"], 0.2 * later + 3 * np.sin(later), atol=0.8)


def test_hourly_rows_have_both_the_day_and_the_week(rng):
    hours = np.arange(840)
    truth = 50 + 10 * np.sin(2 * np.pi * hours / 24) * np.where(hours // 24 % 7 > 4, 0.3, 1)
    y = truth + rng.normal(size=840)
    found = jaxcure.forecast(dated(y[:672], "h"), 168)
    assert np.abs(found["median"] - y[672:]).mean() < 0.9 * np.abs(y[504:672] - y[672:]).mean()


def test_a_shock_that_has_passed_stops_widening_the_intervals(rng):
    y = seasonal(T[:96]) * (1 + 0.02 * rng.normal(size=96))
    y[75:85] *= 1 - 0.8 * 0.75 ** np.arange(10)
    found = jaxcure.forecast(dated(y), 12)
    assert ((found["upper"] - found["lower"]) / found["median"]).max() < 0.3
    np.testing.assert_allclose(found["median"], seasonal(np.arange(96, 108)), rtol=0.05)


def test_one_low_last_row_may_pass_or_last_and_three_probably_last(rng):
    y, ahead = seasonal(T[:48]) * (1 + 0.02 * rng.normal(size=48)), seasonal(np.arange(48, 51))
    once, thrice = (jaxcure.forecast(dated(np.r_[y[:-n], 0.35 * y[-n:]]), 3) for n in (1, 3))
    np.testing.assert_allclose(once["median"], ahead, rtol=0.1)
    assert (thrice["median"] < 0.55 * ahead).all()
    for found in (once, thrice):
        assert ((found["lower"] < 0.45 * ahead) & (found["upper"] > 0.95 * ahead)).all()


def test_spikes_that_are_set_aside_still_widen_the_tails(rng):
    y = 100 + rng.normal(size=100)
    y[[13, 40, 54, 77, 93]] += 40
    [found] = jaxcure.forecast(dated(y), 1, quantiles=[0.9, 0.99]).to_dict("records")
    assert found["median"] == pytest.approx(100, abs=0.6)
    assert found["mean"] == pytest.approx(102, abs=0.8)
    assert found["q0.9"] < 104 < 125 < found["q0.99"]


@pytest.mark.parametrize("start", ["1990", "2000", "2015"])
def test_an_exponential_is_not_taken_for_slow_sinusoids(start):
    table = pd.DataFrame(
        {"month": pd.date_range(start, periods=80, freq="MS"), "y": 1.05 ** T[:80]}
    )
    found = jaxcure.forecast(table, 2, nonnegative=False)
    np.testing.assert_allclose(found["median"], 1.05 ** T[80:82], rtol=1e-5)
