import numpy as np
import pandas as pd
import pytest

import jaxcure
from tests.statistician.forecasting.series import dated, long_table


def shops(rng, count, shared):
    noise = shared * rng.normal(size=100) + np.sqrt(1 - shared**2) * rng.normal(size=(count, 100))
    return {f"shop {n}": dated(50 + own) for n, own in enumerate(noise)}


@pytest.mark.parametrize("shared", [0.0, 0.6, 1.0])
def test_a_totals_interval_allows_for_correlated_errors(shared):
    series = shops(np.random.default_rng(0), 25, shared)
    found = jaxcure.forecast(long_table(series), 2, by="item", total=True)
    parts, total = found[:-2], found[-2:]
    assert list(total["item"]) == ["(total)"] * 2
    np.testing.assert_allclose(total["mean"], parts.groupby("date")["mean"].sum())
    spread = np.sqrt(25 + 25 * 24 * shared**2)
    np.testing.assert_allclose(total["upper"] - total["lower"], 2 * 1.96 * spread, rtol=0.25)


def test_a_series_that_sums_the_others_is_not_counted_twice():
    series = shops(np.random.default_rng(0), 3, 0)
    found = jaxcure.forecast(
        long_table(series | {"all": sum(series.values())}), 1, by="item", total=True
    )
    assert found["mean"].iloc[-1] == pytest.approx(150, abs=2)


def test_one_series_that_fails_is_named_and_the_rest_are_done():
    series = shops(np.random.default_rng(0), 2, 0) | {"new": dated([1, 2, 3])}
    with pytest.warns(UserWarning, match="left out new: a model needs from 5"):
        found = jaxcure.forecast(long_table(series), 2, by="item")
    assert list(found["item"].unique()) == ["shop 0", "shop 1"]
    assert list(found.attrs["left_out"]) == ["new"]


def test_the_columns_are_the_keys_the_time_and_what_was_asked_for():
    table = long_table(shops(np.random.default_rng(0), 2, 0)).assign(zip="01234")
    found = jaxcure.forecast(
        table, "2 months", by=["zip", "item"], level=(0.9, 0.5), quantiles=(0.25,)
    )
    assert list(found) == [
        "zip",
        "item",
        "date",
        "mean",
        "median",
        "lower",
        "upper",
        "lower50",
        "upper50",
        "q0.25",
    ]
    assert (found["zip"][0], found["date"][0]) == ("01234", pd.Timestamp("2023-05-01"))
    np.testing.assert_allclose(found["lower50"], found["q0.25"])


def test_a_search_joins_the_same_mixture(sales, model):
    alone, joined = (jaxcure.forecast(sales, 12, **own) for own in ({}, {"effort": "quick"}))
    np.testing.assert_allclose(joined["median"], model.forecast(12)["median"])
    np.testing.assert_allclose(joined["median"], alone["median"], atol=0.5)
    assert sum(each.weight for each in model.predictors) == pytest.approx(1)
