import numpy as np
import pandas as pd
import pytest

from jaxcure import InputError, read_table
from jaxcure.causal.choosing import question_of
from jaxcure.data.arrays import line_up
from jaxcure.data.choosing.select import select_series

COLUMNS = {
    "id": range(24),
    "date": pd.date_range("2019", periods=24, freq="MS"),
    "year": range(1990, 2014),
    "Unit Price": np.linspace(1, 2, 24),
    "sales": np.arange(24.0) ** 2,
    "shop": ["north", "south"] * 12,
    "unit": "kg",
    "note": [f"note {n}" for n in range(24)],
}


def table(*names):
    return pd.DataFrame(COLUMNS)[list(names)]


def panel():
    shops = [table("date", "unit", "sales").assign(shop=shop) for shop in ("a", "b")]
    return pd.concat(shops).sort_values("date")


@pytest.mark.parametrize("y", ["Unit Price", " unit  price", "UNIT_PRICE", 2, "2"])
def test_columns_by_name_or_position(y):
    assert question_of(table("sales", "Unit Price", "year"), "sales", y).y.name == "Unit Price"


@pytest.mark.parametrize("extra", [(), ("id",), ("date",), ("shop", "unit")])
def test_the_obvious_pair_is_named(extra):
    pair = question_of(table(*extra, "Unit Price", "sales"))
    assert pair.notes == ("x is 'Unit Price' and y is 'sales'",)


@pytest.mark.parametrize(
    ("names", "y", "inputs"),
    [
        (("sales", "date"), None, ["date"]),
        (("sales", "year"), None, ["year"]),
        (("id", "Unit Price", "sales"), None, ["Unit Price"]),
        (("sales",), None, ["row"]),
        (("date", "shop", "Unit Price", "sales"), "sales", ["date"]),
        (("id", "shop", "unit", "note", "Unit Price", "sales"), "sales", ["shop", "Unit Price"]),
    ],
)
def test_the_obvious_series(names, y, inputs):
    (series,) = select_series(table(*names), y=y)
    assert (list(series.x), series.y.name) == (inputs, "sales")


@pytest.mark.parametrize(
    ("select", "names", "options", "cause"),
    [
        (question_of, ("year", "Unit Price", "sales"), {}, "1 'year', 2 'Unit Price', 3 'sales'"),
        (question_of, ("year", "sales"), {"y": "slaes"}, "did you mean 'sales'"),
        (question_of, ("year", "sales"), {"y": 0}, "no column '0'"),
        (question_of, ("year", "sales"), {"x": 2, "y": "sales"}, "chosen twice"),
        (select_series, ("date", "Unit Price", "sales"), {}, "with --y"),
        (select_series, ("date", "shop"), {}, "'shop' holds text"),
        (select_series, ("note", "sales"), {}, "'note' holds text.*--date-format"),
        (select_series, ("date", "sales"), {"since": "2030"}, "no rows are left"),
        (select_series, ("date", "sales"), {"since": "01/02/2019"}, "--since needs a date"),
    ],
)
def test_refusals(select, names, options, cause):
    with pytest.raises(InputError, match=cause):
        select(table(*names), **options)


def test_a_duration_is_not_a_time_axis():
    (series,) = select_series(pd.DataFrame({"dose": [1, 2, 3], "reaction time": [5, 9, 7]}))
    assert series.y.name == "reaction time"


def test_interleaved_series_are_never_fitted_as_one():
    with pytest.raises(InputError, match="--by 'shop'"):
        select_series(panel())
    assert [(one.group, len(one.y)) for one in select_series(panel(), by="shop")] == [
        ("a", 24),
        ("b", 24),
    ]
    assert select_series(panel(), x=["date", "shop"])[0].x.shape == (48, 2)


def test_series_told_apart_by_two_columns():
    both = pd.concat([panel().assign(sensor=number) for number in (1, 2)])
    with pytest.raises(InputError, match="--by 'shop' --by 'sensor'"):
        select_series(both, y="sales")
    assert select_series(both, by=["shop", "sensor"])[-1].group == "b, 2"


@pytest.mark.parametrize(
    ("axis", "since", "until", "rows"),
    [
        ("date", None, "2019", 12),
        ("date", "2019-Q3", "2020-02", 8),
        ("date", "2020-12-01", None, 1),
        ("year", 2000, "2004", 5),
    ],
)
def test_a_stretch_includes_both_ends(axis, since, until, rows):
    (series,) = select_series(table(axis, "sales"), since=since, until=until)
    assert len(series.y) == rows
    assert f"left out {24 - rows} rows by '{axis}'" in series.notes


def test_rows_are_sorted_in_time_and_dropped_ones_counted():
    gappy = table("date", "sales").replace(4.0, np.nan)[::-1]
    (series,) = select_series(gappy)
    assert series.x["date"].is_monotonic_increasing
    assert "dropped 1 row with a missing value" in series.notes


def test_a_fault_matters_only_in_a_chosen_column(tmp_path):
    (tmp_path / "t.csv").write_text("a,b,c\n1,2,3\n2,3,x\n3,5,7\n")
    lenient = read_table(tmp_path / "t.csv", strict=False)
    assert len(question_of(lenient, "a", "b").y) == 3
    for select in (lambda t: question_of(t, "a", "c"), lambda t: select_series(t, "a", "c")):
        with pytest.raises(InputError, match="row 3: 'x'"):
            select(lenient)
    with pytest.raises(InputError, match="choose two"):
        question_of(lenient)


def test_a_code_is_marked_missing_or_real(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("a,b\n1,2\n2,-9999\n3,5\n")
    with pytest.raises(InputError, match=r"--missing=-9999.*--real=-9999"):
        select_series(read_table(path), "a", "b")
    assert select_series(read_table(path, missing=-9999), "a", "b")[0].y.tolist() == [2, 5]
    [pair] = select_series(read_table(path, real=[-9999]), "a", "b")
    assert line_up(pair.x, pair.y).y.min() == -9999


@pytest.mark.parametrize("keys", [["01", "1"], ["1.10", "1.1"], [2**53, 2**53 + 1]])
def test_keys_in_memory_stay_as_written(keys):
    both = pd.concat([table("date", "sales").assign(key=key) for key in keys])
    assert {one.group: len(one.y) for one in select_series(both, by="key")} == dict.fromkeys(
        map(str, keys), 24
    )


def test_each_group_has_its_own_rows_notes_and_codes():
    shops = panel()
    shops["sales"] = shops["sales"].mask((shops["shop"] == "b") & (shops["sales"] == 4))
    _, second = select_series(shops, by="shop")
    assert (len(second.y), second.notes) == (23, ("'b': dropped 1 row with a missing value",))
    shops["sales"] = np.where(shops["shop"] == "a", 1e6, shops["sales"].fillna(9999))
    with pytest.raises(InputError, match="--missing=9999"):
        select_series(shops, by="shop")
