import pandas as pd
import pytest

from jaxcure import InputError
from jaxcure.data.choosing.select import select_series

WORLD_BANK = """"Data Source","World Development Indicators",

"Last Updated Date","2024-06-28",

"Country Name","Country Code","Indicator Name","1960","1961","1962","1963",
"Aruba","ABW","GDP","","","","",
"Chad","TCD","GDP","","4.5","5","6",
"Peru","PER","GDP","1","2","3","4",
"""


def series(table, by=None):
    return {
        one.group: (one.x.iloc[:, 0].tolist(), one.y.tolist())
        for one in select_series(table, by=by)
    }


def test_a_world_bank_download(read):
    table = read(WORLD_BANK)
    with pytest.raises(InputError, match="--by 'Country Name'"):
        series(table)
    assert series(table, "Country Name") == {
        "Chad": ([1961, 1962, 1963], [4.5, 5, 6]),
        "Peru": ([1960, 1961, 1962, 1963], [1, 2, 3, 4]),
    }


MONTHS = pd.date_range("2020", periods=3, freq="MS").tolist()
QUARTERS = pd.date_range("2020", periods=3, freq="QS").tolist()


@pytest.mark.parametrize(
    ("top", "times"),
    [
        ("shop;2019;2020;2021", [2019, 2020, 2021]),
        ("Sales by shop\n;1990;2000;2015", [1990, 2000, 2015]),
        ("shop;2019 [YR2019];2020 [YR2020];2021 [YR2021]", [2019, 2020, 2021]),
        ("shop;2019;2020;2021*", [2019, 2020, 2021]),
        ("shop;2020-01;2020-02;2020-03", MONTHS),
        ("shop;202001;202002;202003", MONTHS),
        ("shop;Jan 20;Feb 20;Mär 20", MONTHS),
        ("shop;2020Q1;2020Q2;2020Q3", QUARTERS),
        (";2020;;\nshop;Q1;Q2;Q3", QUARTERS),
    ],
)
def test_times_across_become_one_series_a_row(read, top, times):
    table = read(f"{top}\n01;1,5;2;3\n1;4;5;6\n")
    assert series(table, 1) == {"01": (times, [1.5, 2, 3]), "1": (times, [4, 5, 6])}


def test_a_heading_holds_for_the_items_below_it(read):
    table = read("area,sex,2019,2020,2021\nN,m,1,2,3\n,f,4,5,6\nS,m,1,2,3\n,f,7,8,9\n")
    assert list(series(table, ["area", "sex"])) == ["N, f", "N, m", "S, f", "S, m"]


def test_values_that_look_like_years(read):
    table = read("shop,2019,2020,2021\na,2010,1990,2100\nb,1800,1850,1700\n")
    assert table["value"].tolist() == [2010, 1990, 2100, 1800, 1850, 1700]


@pytest.mark.parametrize("turned", [False, True])
def test_a_grid_of_years_and_months_is_one_series(read, turned):
    months = pd.date_range("2001", periods=36, freq="MS")
    grid = pd.DataFrame([range(n, n + 12) for n in (0, 12, 24)], [2001, 2002, 2003])
    grid = grid.set_axis(months[:12].strftime("%b"), axis=1).assign(Total=grid.sum(axis=1))
    assert series(read((grid.T if turned else grid).to_csv())) == {
        None: (months.tolist(), list(range(36)))
    }


@pytest.mark.parametrize(
    "text",
    [
        "id,Q1,Q2,Q3,Q4\n1,2,3,4,5\n2,3,4,5,1\n",
        "a,b,c\n1800,1900,2000\n1,2,3\n4,5,6\n",
        "id,2019,2020\n1,2,3\n4,5,6\n",
    ],
)
def test_other_tables_keep_their_columns(read, text):
    assert list(read(text, header=1)) == text.partition("\n")[0].split(",")
    assert "value" not in read(text)


def test_a_bad_cell_is_named_by_its_row(read):
    with pytest.raises(InputError, match="row 3: 'x'"):
        read("shop,2019,2020,2021\na,1,2,3\nb,4,x,6\n")
