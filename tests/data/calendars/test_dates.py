import re
from datetime import date

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxcure import InputError, read_table
from jaxcure.data.calendars.dates import parse_dates
from jaxcure.data.choosing.select import select_series

READABLE_YEARS = (1000, 2500) if pd.__version__ >= "3" else (1678, 2250)


def parse(cells, date_format=None):
    return parse_dates(pd.Series(cells, dtype=str, name="when"), [], date_format).tolist()


def read_axis(tmp_path, names, cells, **options):
    path = tmp_path / "t.csv"
    path.write_text(f"{names};v\n" + "".join(f"{cell};{n}\n" for n, cell in enumerate(cells)))
    (series,) = select_series(read_table(path, **options))
    return series.x.iloc[:, 0].tolist()


MONTHS = pd.date_range("1998-01", periods=30, freq="MS")
HOURS = pd.date_range("2021-01-05 09:30", periods=40, freq="7h")
WEEKS = pd.date_range("2020-11-02", periods=70, freq="7D")
MONTHLY = ["%Y-%m", "%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y"]
MONTHLY += ["%YM%m", "%b-%y", "%y-%b", "%B %Y", "%Y %b", "%m/%Y", "%d-%b-%y", "%d%b%Y", "%Y%m"]
MONTHLY += ["%Y%m%d", "%Y.%m", "%A, %B %d, %Y", "%dst %B %Y", "%Y年%m月%d日"]
MONTHLY += ["%m.%Y", "%m.%d.%Y", "%y/%m/%d", "%d%m%Y", "%Y%m%d%H", "%Y%m%d%H%M%S"]
TIMED = ["%Y-%m-%dT%H:%M", "%d/%m/%Y %H:%M:%S", "%m/%d/%Y %I:%M %p", "%d %b %Y %H:%M:%S.%f"]


@pytest.mark.parametrize(
    ("dates", "form"), [(MONTHS, form) for form in MONTHLY] + [(HOURS, form) for form in TIMED]
)
def test_each_format_gives_the_same_dates(tmp_path, dates, form):
    assert read_axis(tmp_path, "date", dates.strftime(form)) == dates.tolist()


@pytest.mark.parametrize(
    "form",
    [
        "%Y-Q%q",
        "%YQ%q",
        "Q%q %Y",
        "%qQ%y",
        "Q%q-%y",
        "%Y-%q",
        "%q/%Y",
        "T%q %Y",
        "%q. Quartal %Y",
        "FY%Y Q%q",
    ],
)
def test_quarters(form):
    quarters = pd.period_range("1995Q1", periods=9, freq="Q")
    assert parse(quarters.strftime(form)) == quarters.to_timestamp().tolist()


def test_financial_years_are_not_months():
    assert [date.year for date in parse(["2000-01", "2001-02"])] == [2000, 2001]
    assert [date.month for date in parse(["2000-01", "2001-02"])] == [1, 1]


def test_midnight_may_be_left_out():
    assert parse(["13/01/2020", "13/01/2020 12:00"])[0] == pd.Timestamp("2020-01-13")


def test_iso_weeks_start_on_monday():
    assert parse(["2020-W53", "2021-W01"]) == pd.to_datetime(["2020-12-28", "2021-01-04"]).tolist()


@pytest.mark.parametrize(
    ("names", "form", "dates"),
    [
        ("Year;Month", "%Y;%m", MONTHS),
        ("month;year", "%B;%Y", MONTHS),
        ("year;month;day;hour;minute", "%Y;%m;%d;%H;%M", HOURS),
        ("year;month;day;hour", "%Y;%m;%d;%H%M", HOURS),
        ("year;month;day;time", "%Y;%m;%d;%H:%M", HOURS),
        ("date;hour", "%Y-%m-%d;%H", HOURS.floor("h")),
        ("date;time", "%Y-%m-%d;%H%M", HOURS),
        ("year;week", "%G;%V", WEEKS),
        ("Date;Time", "%d.%m.%Y;%H:%M", HOURS),
    ],
)
def test_dates_in_several_columns(tmp_path, names, form, dates):
    assert read_axis(tmp_path, names, dates.strftime(form)) == dates.tolist()


def test_a_year_written_only_beside_its_first_month(tmp_path):
    cells = [f"{month.year if month.month == 1 else ''};{month:%b}" for month in MONTHS]
    assert read_axis(tmp_path, "year;month", cells) == MONTHS.tolist()


def test_an_impossible_month_column(tmp_path):
    with pytest.raises(InputError, match="row 4: '2020 13' is not a date"):
        read_axis(tmp_path, "year;month", ["2020;11", "2020;12", "2020;13"])


def test_unix_times_and_spreadsheet_days(tmp_path):
    assert read_axis(tmp_path, "timestamp", HOURS.as_unit("ms").asi8) == HOURS.tolist()
    serials = (MONTHS - pd.Timestamp("1899-12-30")).days
    assert read_axis(tmp_path, "Date", serials) == MONTHS.tolist()


@pytest.mark.parametrize("years", [[1913, 1914, 1915], [1949.04, 1949.12, 1949.21]])
def test_bare_and_decimal_years_stay_numbers(tmp_path, years):
    assert read_axis(tmp_path, "year", years) == years


def test_an_ambiguous_column_needs_the_option(tmp_path):
    cells = MONTHS[:12].strftime("%d/%m/%Y")
    with pytest.raises(InputError, match=r"row 3 .*'01/02/1998' is ambiguous.*--date-format"):
        read_axis(tmp_path, "date", cells)
    assert read_axis(tmp_path, "date", cells, date_format="%d/%m/%Y") == MONTHS[:12].tolist()


def test_one_late_row_decides_the_whole_column():
    dates = parse(["01/02/2020"] * 3000 + ["13/02/2020"])
    assert dates[0] == pd.Timestamp("2020-02-01")


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["13/01/2020", "14/01/2020", "01/15/2020"], "row 2: '01/15/2020'"),
        (["2021-02-27", "2021-02-28", "2021-02-29"], "row 2: '2021-02-29'"),
        (["2021-02-27T10:00Z", "2021-02-28T10:00Z", "2021-03-01T10:00"], "row 2"),
        (["1990", "1990 Q1", "1990 Q2"], "row 0: '1990'"),
        (["13/01/2020", "14/01/2020", "today"], "row 2: 'today'"),
        (["Jan-01", "Jan-02", "Jan-03", "Jan-04"], "a day without a year"),
    ],
)
def test_no_row_is_guessed(cells, cause):
    with pytest.raises(InputError, match=cause):
        parse(cells)


@pytest.mark.parametrize("form", ["%Y-%m-%dT%H:%M%z", "%Y-%m-%d %H:%M %Z", "%d.%m.%Y %H:%M %z"])
def test_hours_stay_even_across_a_clock_change(form):
    hours = pd.date_range("2021-10-30 22:00", periods=8, freq="h", tz="Europe/Berlin")
    assert parse(hours.strftime(form)) == hours.tolist()


@pytest.mark.parametrize("start", ["1949", "1960", "1995"])
def test_two_digit_years_stay_in_one_stretch(start):
    months = pd.date_range(start, periods=200, freq="MS")
    assert parse(months.strftime("%b-%y")) == months.tolist()


@given(
    st.dates(*(date(year, 1, 1) for year in READABLE_YEARS)),
    st.sampled_from(["D", "B", "W", "MS", "ME", "QS"]),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %B %Y"]),
)
def test_a_regular_series_of_any_century_reads_rightly(start, step, form):
    dates = pd.date_range(start, periods=30, freq=step, unit="us")
    assert parse(dates.strftime(form)) == dates.tolist()


@pytest.mark.parametrize(
    ("name", "form"), [("week", "%G%V"), ("date", "%G%V"), ("t", "%G-%V"), ("KW", "%V.%G")]
)
def test_numbered_weeks(tmp_path, name, form):
    assert read_axis(tmp_path, name, WEEKS.strftime(form)) == WEEKS.tolist()


@pytest.mark.parametrize("form", ["%Y%q", "%Y.%q", "%Y-0%q"])
def test_numbered_quarters(tmp_path, form):
    quarters = pd.period_range("1995Q1", periods=9, freq="Q")
    assert read_axis(tmp_path, "quarter", quarters.strftime(form)) == [*quarters.to_timestamp()]


@pytest.mark.parametrize("form", ["{}H{}", "S{1} {0}", "{}-{}"])
def test_halves_of_years(form):
    cells = [form.format(year, half) for year in (2010, 2011, 2012) for half in (1, 2)]
    assert parse(cells) == pd.date_range("2010", periods=6, freq="6MS").tolist()


def test_the_tenth_month_with_and_without_its_zero(tmp_path):
    dropped = [cell.rstrip("0") for cell in MONTHS.strftime("%Y.%m")]
    unpadded = [f"{month.year}.{month.month}" for month in MONTHS]
    for cells in (dropped, unpadded, MONTHS.strftime("%m%Y")):
        assert read_axis(tmp_path, "month", cells) == MONTHS.tolist()


@pytest.mark.parametrize("form", ["FY{0}", "FY{2:02}", "{0}-{1}", "{0}/{1}", "FY {0}/{3:02}"])
def test_financial_years(form):
    years = range(1995, 2005)
    cells = [form.format(year, year + 1, year % 100, (year + 1) % 100) for year in years]
    assert parse(cells) == [pd.Timestamp(year, 1, 1) for year in years]


@pytest.mark.parametrize(
    ("names", "form"),
    [
        ("Januar Februar März April Mai Juni Juli August", "1. {} 2020"),
        ("Jan Feb Mrz Apr Mai Jun Jul Aug", "{} 20"),
        ("janv. févr. mars avr. mai juin juil. août", "{}-20"),
        ("janvier fevrier mars avril mai juin juillet aout", "1er {} 2020"),
        ("enero febrero marzo abril mayo junio julio agosto", "1 de {} de 2020"),
        ("gen feb mar apr mag giu lug ago", "01-{}-2020"),
        ("styczeń luty marzec kwiecień maj czerwiec lipiec sierpień", "{} 2020"),
    ],
)
def test_months_in_other_languages(tmp_path, names, form):
    months = pd.date_range("2020", periods=8, freq="MS").tolist()
    assert read_axis(tmp_path, "t", map(form.format, names.split())) == months
    assert read_axis(tmp_path, "Jahr;Monat", map("2020;{}".format, names.split())) == months


@pytest.mark.parametrize(
    ("names", "form"), [("t", "{} {:02}:00"), ("date;time", "{};{:02}:00"), ("date;hour", "{};{}")]
)
def test_a_day_may_end_at_24(tmp_path, names, form):
    cells = [form.format("2024-01-01", hour) for hour in range(1, 25)]
    assert read_axis(tmp_path, names, cells)[-1] == pd.Timestamp("2024-01-02")


@pytest.mark.parametrize(
    "cells",
    [
        [f"{year}-0{month}" for year in range(2015, 2019) for month in (1, 2, 3, 4)],
        MONTHS[:12].strftime("%a %d/%m/%Y"),
        MONTHS[:12].strftime("%d/%m/%Y %H:%M CET"),
        ["01/02/2020", "02/03/2020 12:00", "03/04/2020 12:00"],
    ],
)
def test_each_format_that_a_refusal_offers_works(tmp_path, cells):
    with pytest.raises(InputError, match="ambiguous") as refusal:
        read_axis(tmp_path, "t", cells)
    formats = re.findall("--date-format '(.*?)'", str(refusal.value))
    readings = {tuple(read_axis(tmp_path, "t", cells, date_format=form)) for form in formats}
    assert len(readings) == len(formats) >= 2


def test_a_typo_does_not_turn_months_into_days_or_weeks(tmp_path):
    for form, typo in (("%d.%m.%Y", "01.13.1999"), ("%Y-%m", "1999-13"), ("%Y%m", "199913")):
        with pytest.raises(InputError, match=f"row 32: '{typo}' is not a date"):
            read_axis(tmp_path, "date", [*MONTHS.strftime(form), typo])


@pytest.mark.parametrize(
    ("cells", "form", "last"),
    [
        (["1-01", "1-12", "2-01"], "%y-%m", "2002-01-01"),
        (["2020-01-02", "2020-01-03"], "%Y-%d-%m", "2020-03-01"),
        (["1022020", "13022020"], "%d%m%Y", "2020-02-13"),
        (["März 2020", "Mai 2020"], "%B %Y", "2020-05-01"),
        (["2020 w01", "2020 w02"], "%Y w%V", "2020-01-06"),
    ],
)
def test_a_given_format_is_obeyed(tmp_path, cells, form, last):
    assert read_axis(tmp_path, "t", cells, date_format=form)[-1] == pd.Timestamp(last)


def test_a_given_format_takes_one_column_of_numbers_and_is_never_passed_over(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("sales,year\n1500,2001\n1600,2002\n")
    assert [kind.kind for kind in read_table(path, date_format="%Y").dtypes] == ["f", "M"]
    with pytest.raises(InputError, match="no column has dates"):
        read_table(path, date_format="%d/%m/%Y")
    with pytest.raises(InputError, match="'13/01/2020' is not a date in the format %m/%d/%Y"):
        read_axis(tmp_path, "t", ["13/01/2020", "14/01/2020"], date_format="%m/%d/%Y")


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("revenue to date", range(412_457_343, 900_000_000, 20_000_000)),
        ("date_revenue", range(412_457_343, 900_000_000, 20_000_000)),
        ("sales per month", [200_101, 190_212, 210_303]),
        ("invoice", range(200_001, 200_040)),
        ("rate", [1.2 + n / 10_000 for n in range(1, 30)]),
        ("time", [2000 + n / 10 for n in range(30)]),
    ],
)
def test_amounts_are_not_dates(tmp_path, name, numbers):
    path = tmp_path / "t.csv"
    pd.DataFrame({name: numbers, "v": 1}).round(4).to_csv(path, index=False)
    assert read_table(path)[name].tolist() == pytest.approx(list(numbers))
