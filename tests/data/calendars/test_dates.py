import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxcure import InputError, read_table
from jaxcure.data.calendars.dates import parse_dates
from jaxcure.data.choosing.select import select_series


def parse(cells, date_format=None):
    return parse_dates(pd.Series(cells, dtype=str, name="when"), [], date_format).tolist()


def read_axis(tmp_path, names, cells, **options):
    path = tmp_path / "t.csv"
    path.write_text(f"{names};v\n" + "".join(f"{cell};{n}\n" for n, cell in enumerate(cells)))
    (series,) = select_series(read_table(path, **options))
    return series.x.iloc[:, 0].tolist()


MONTHS = pd.date_range("1998-01", periods=30, freq="MS")
HOURS = pd.date_range("2021-01-05 09:30", periods=40, freq="7h")
MONTHLY = ["%Y-%m", "%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y"]
MONTHLY += ["%YM%m", "%b-%y", "%y-%b", "%B %Y", "%Y %b", "%m/%Y", "%d-%b-%y", "%d%b%Y", "%Y%m"]
MONTHLY += ["%Y%m%d", "%Y.%m", "%A, %B %d, %Y", "%dst %B %Y", "%Y年%m月%d日"]
TIMED = ["%Y-%m-%dT%H:%M", "%d/%m/%Y %H:%M:%S", "%m/%d/%Y %I:%M %p", "%d %b %Y %H:%M:%S.%f"]


@pytest.mark.parametrize(
    ("dates", "form"), [(MONTHS, form) for form in MONTHLY] + [(HOURS, form) for form in TIMED]
)
def test_each_format_gives_the_same_dates(tmp_path, dates, form):
    assert read_axis(tmp_path, "date", dates.strftime(form)) == dates.tolist()


@pytest.mark.parametrize("form", ["%Y-Q%q", "%YQ%q", "Q%q %Y"])
def test_quarters(form):
    quarters = pd.period_range("1995Q1", periods=6, freq="Q")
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
        ("Date;Time", "%d.%m.%Y;%H:%M", HOURS),
    ],
)
def test_dates_in_several_columns(tmp_path, names, form, dates):
    assert read_axis(tmp_path, names, dates.strftime(form)) == dates.tolist()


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
    st.dates(pd.Timestamp("1000-01-01").date(), pd.Timestamp("2500-01-01").date()),
    st.sampled_from(["D", "B", "W", "MS", "ME", "QS"]),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %B %Y"]),
)
def test_a_regular_series_of_any_century_reads_rightly(start, step, form):
    dates = pd.date_range(start, periods=30, freq=step, unit="us")
    assert parse(dates.strftime(form)) == dates.tolist()
