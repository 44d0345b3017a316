import datetime
from decimal import Decimal

import jax.numpy as jnp
import numpy as np
import pandas as pd
import polars as pl
import pytest

from jaxcure import InputError
from jaxcure.data.arrays import line_up, to_frame, to_series

YEAR = 1500 if pd.__version__ >= "3" else 1700
MONTHS = [f"{YEAR}-01", f"{YEAR}-02"]
DAYS = pd.DatetimeIndex(MONTHS)


@pytest.mark.parametrize(
    "values",
    [
        [1, None, 3],
        (Decimal(1), np.nan, Decimal(3)),
        ["1", "NA", " 3 "],
        np.array([[1], [np.nan], [3]]),
        np.ma.array([1, 2, 3], mask=[0, 1, 0]),
        jnp.array([1, jnp.nan, 3], jnp.bfloat16),
        pd.array([1, None, 3], "Int64"),
        pd.Series([1, None, 3], dtype="int64[pyarrow]"),
        pd.Index([1, None, 3]),
        pl.Series([1, None, 3]),
    ],
    ids=lambda values: type(values).__name__,
)
def test_numbers_from_any_container(values):
    pd.testing.assert_series_equal(to_series(values, "x"), pd.Series([1, np.nan, 3], name="x"))


@pytest.mark.parametrize(
    "values",
    [
        DAYS,
        DAYS.to_period("M"),
        list(DAYS.to_pydatetime()),
        [datetime.date(YEAR, 1, 1), datetime.date(YEAR, 2, 1)],
        MONTHS,
        np.array(MONTHS, "datetime64[M]"),
        pl.Series(list(DAYS.date)),
    ],
    ids=lambda values: type(values).__name__,
)
def test_dates_from_any_container(values):
    assert to_series(values, "x").tolist() == DAYS.tolist()


def test_names_zones_and_labels_are_kept():
    hours = pd.date_range("2020", periods=2, freq="h", tz="Asia/Tokyo")
    frame = to_frame(
        pl.DataFrame({"at": hours.to_series(), "shop": ["a", "b"], "on": [True, False]})
    )
    assert frame["at"].dt.hour.tolist() == [0, 1]
    assert (frame["shop"].dtype, frame["on"].tolist()) == ("category", [1, 0])
    assert list(to_frame(np.ones((3, 2)))) == ["x1", "x2"]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([1, 2, "three", 4], "row 2: 'three' is not a number"),
        ([1, np.inf], "row 1: 'inf' is infinite"),
        (np.ones((3, 2)), "one column"),
        (np.ones((2, 2, 2)), "shape"),
        (3.0, "shape"),
        ([[1, 2], [3]], "equal length"),
        ([1j, 2], "complex"),
    ],
)
def test_refusals(values, cause):
    with pytest.raises(InputError, match=cause):
        to_series(values, "x")


def test_line_up_drops_and_counts():
    x = [[1, 1], [2, None], [3, 3], [None, None]]
    assert line_up(x, [1, 2, None, 4]).dropped == 3
    assert line_up(x, [1, 2, None, 4], keep_missing_inputs=True).y.tolist() == [1, 2]


def test_a_lone_series_brings_its_dates():
    x, y, _ = line_up(pd.Series([1, 2], DAYS.to_period("M").rename("month"), name="sales"))
    assert (x["month"].tolist(), y.name) == (DAYS.tolist(), "sales")


def test_line_up_refuses_rows_that_do_not_correspond():
    series = pd.Series([1, 2, 3])
    with pytest.raises(InputError, match="3 and 2 rows"):
        line_up(series, [1, 2])
    with pytest.raises(InputError, match="different orders"):
        line_up(series, series[::-1])
    assert line_up(series[:-1], series[1:]).y.tolist() == [2, 3]


@pytest.mark.parametrize(
    ("code", "low", "high"),
    [(-99.99, 310, 420), (-99, -10, 95), (-9999, 0, 1e6), (999.9, 0, 30), (1e20, 0, 1)],
)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_code_for_missing_is_never_data(code, low, high, dtype):
    y = np.append(np.linspace(low, high, 20), code).astype(dtype)
    with pytest.raises(InputError, match="--missing="):
        line_up(y)


@pytest.mark.parametrize(
    "y", [range(100), range(-99, 0), [199, 299, 499, 999], [0, 99, 0], [1, 2, 3, 5000]]
)
def test_ordinary_nines_and_outliers_are_data(y):
    assert line_up(y).y.tolist() == list(y)


@pytest.mark.parametrize("size", [1e-168, 1e200])
def test_numbers_that_cannot_be_squared_are_refused(size):
    with pytest.raises(InputError, match="another unit"):
        line_up([size, 2 * size])
