import numpy as np
import pytest
from scipy import stats

import jaxcure
from jaxcure import InputError
from tests.statistician.forecasting.series import dated


def outcome_of(found):
    return found.attrs["outcome"][None]


def test_the_mean_of_an_erratic_series_is_within_its_range(rng):
    for y in np.exp(rng.normal(3.5, 1.5, (5, 24))):
        assert jaxcure.forecast(dated(y), 12)["mean"].between(y.min(), y.max()).all()


def test_rare_sales_are_kept_and_bounded_by_whole_numbers():
    y = np.zeros(60)
    y[[3, 17, 30, 49]] = 6, 4, 8, 3
    found = jaxcure.forecast(dated(y), 12, level=0.99)
    assert outcome_of(found) == "count"
    np.testing.assert_allclose(found["mean"], 0.35, atol=0.15)
    assert (found[["median", "lower"]] == 0).all(axis=None)
    assert found["upper"].isin([4, 5, 6, 7, 8, 9]).all()


@pytest.mark.parametrize("rate", [0.7, 4, 30])
def test_poisson_counts_get_poisson_quantiles(rng, rate):
    levels = [0.1, 0.5, 0.9]
    found = jaxcure.forecast(dated(rng.poisson(rate, 150)), 1, quantiles=levels).filter(regex="^q")
    assert (found % 1 == 0).all(axis=None)
    np.testing.assert_allclose(found.iloc[0], stats.poisson.ppf(levels, rate), atol=1 + rate / 15)


def test_rain_is_mostly_exactly_zero(rng):
    rain = rng.gamma(1, 8, 400) * (rng.random(400) < 0.25)
    found = jaxcure.forecast(dated(rain, "D"), 3, quantiles=[0.4])
    assert (found["q0.4"] == 0).all()
    np.testing.assert_allclose(found["mean"], 2, atol=1)


def test_an_amount_that_has_gone_negative_has_no_floor(rng):
    y = np.r_[100 + np.arange(69) + rng.normal(0, 3, 69), -48, -52, -50]
    assert (jaxcure.forecast(dated(y), 6)[["median", "lower"]] < 0).all(axis=None)


def test_a_running_total_never_falls(rng):
    total = rng.poisson(120 * np.exp(-(((np.arange(120) - 55) / 30) ** 2)) + 1).cumsum()
    found = jaxcure.forecast(dated(total, "D"), 30)
    assert outcome_of(found) == "cumulative"
    for column in ("median", "lower"):
        assert (np.diff(found[column], prepend=total[-1]) >= 0).all()
    assert found["median"].iloc[-1] < total[-1] + 200


@pytest.mark.parametrize(("name", "top"), [("share_percent", 100), ("y", 100), ("y", 1)])
def test_a_share_stays_within_its_bounds_and_near_its_plateau(rng, name, top):
    share = (0.97 / (1 + np.exp(-(np.arange(130) - 55) / 12)) + rng.normal(0, 0.008, 130)).clip(
        0, 1
    )
    found = jaxcure.forecast(dated(top * share, "W", name=name), 26)
    assert outcome_of(found) == "share"
    assert found["upper"].max() <= top
    np.testing.assert_allclose(found["median"], 0.97 * top, rtol=0.03)


@pytest.mark.parametrize("name", ["heart rate", "share price", "y"])
def test_an_amount_that_merely_lies_below_100_may_pass_it(rng, name):
    found = jaxcure.forecast(dated(np.linspace(70, 98, 40) + rng.normal(0, 0.3, 40), name=name), 12)
    assert found["median"].iloc[-1] > 104


def test_the_user_overrules_the_outcome(rng):
    rising = dated(np.linspace(20, 48, 40).round())
    assert jaxcure.forecast(rising, 24, bounds=(0, 50))["upper"].max() == 50
    assert jaxcure.forecast(rising, 24, bounds=(None, 50))["upper"].max() == 50
    assert (jaxcure.forecast(rising, 3, outcome="amount")["median"] % 1 > 0).all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"outcome": "count"}, "declared a count, but has 2.5"),
        ({"outcome": "cumulative"}, "falls from 3 to 2.5"),
        ({"outcome": "share"}, "give its bounds"),
        ({"outcome": "rank"}, "outcome must be one of"),
        ({"bounds": (0, 10)}, "has 400, outside"),
        ({"bounds": (5, 0)}, "lower and then an upper"),
        ({"cycles": 40}, "shorter than the data"),
        ({"holidays": "XX"}, "no holiday calendar"),
        ({"quantiles": [1.0]}, "between 0 and 1"),
        ({"total": True}, "several series"),
    ],
)
def test_what_the_data_contradicts_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        jaxcure.forecast(dated([1, 3, 2.5, 4, 400, 5]), 3, **options)
