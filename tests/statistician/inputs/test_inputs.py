import numpy as np
import pandas as pd
import pytest

import jaxcure
from jaxcure.statistician.inputs.observations import observe


def test_an_unseen_category_is_not_taken_for_a_missing_one():
    shop = pd.Series(["a", "b", None] * 20, name="shop")
    y = shop.map({"a": 0.0, "b": 5.0}).fillna(20) + np.random.default_rng(0).normal(0, 0.3, 60)
    table = pd.DataFrame({"shop": shop, "size": np.arange(60.0) % 7})
    found = jaxcure.explain(table, y, kernel="C + Cat + WN", search=False)
    missing, unseen = found.predict({"shop": [None, "c"], "size": [1.0, 1.0]}).itertuples()
    assert missing.median == pytest.approx(20, abs=0.3)
    assert unseen.median < 12
    assert unseen.upper - unseen.lower > 10 * (missing.upper - missing.lower)


def test_predictions_are_labelled_with_the_callers_own_x(model):
    days = pd.date_range("2015-06-01", "2015-07-31", unit="us")
    assert model.predict(days).index.equals(days)
    assert model.components[0].predict(["2015-06-11"]).index[0] == pd.Timestamp("2015-06-11")
    assert model.data.axes[0].decode(model.data.encode(days)[:, 0]).equals(days)


def test_a_known_number_that_equals_the_median_is_not_missing():
    table = pd.DataFrame({"a": [1.0, 2, np.nan, 2, 3, 2], "b": np.arange(6.0)})
    data = observe(table, np.arange(6.0))
    assert data.y[data.missing[:, 0]].tolist() == [2]
