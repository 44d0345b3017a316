"""A file as people save it gives the values of its clean twin, or an error naming the cause."""

import gzip

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxcure import InputError, read_table
from jaxcure.data import examples, limits
from jaxcure.data.choosing.select import select_series

VALUES = [[1250.5, -3.25], [980.0, 4.5], [12040.75, 0.125], [1500.25, 7.0], [20.5, -1200.5]]
ROWS = [f"{a},{b}\n" for a, b in VALUES]
BODY = "".join(ROWS)
CLEAN = "height,temp\n" + BODY
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def respelt(spell, sep=","):
    return f"height{sep}temp\n" + "".join(f"{spell(a)}{sep}{spell(b)}\n" for a, b in VALUES)


def with_line(line, at=2):
    return "height,temp\n" + "".join([*ROWS[:at], line + "\n", *ROWS[at:]])


TWINS = {
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned spaces": respelt(lambda v: f"{v:12}", " "),
    "tabs and spaces": CLEAN.replace(",", " ", 3).replace(",", "\t"),
    "spaces and decimal commas": SEMICOLONS.replace(";", " "),
    "space after comma": respelt(lambda v: f'"{v}"', ", "),
    "decimal commas": SEMICOLONS,
    "quoted decimal commas": respelt(lambda v: f'"{v}"'.replace(".", ",")),
    "thousands": respelt(lambda v: f'"{v:,}"'),
    "thousands points": respelt(lambda v: f"{v:,}".translate(str.maketrans(".,", ",.")), ";"),
    "thousands spaces": respelt(lambda v: f"{v:,}".replace(",", "\u202f"), ";"),
    "thousands apostrophes": respelt(lambda v: f"{v:,}".replace(",", "'"), ";"),
    "accounting": respelt(lambda v: f"(${-v})" if v < 0 else f"${v}"),
    "euros in cp1252": respelt(lambda v: f"{v} €", ";").encode("cp1252"),
    "minus signs": CLEAN.replace("-", "−"),
    "exponents": respelt(lambda v: f"{v:.8E}"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.strip(),
    "separator line": "sep=;\n" + SEMICOLONS,
    "titles": "Survey of 2020, final, v2\nSource: us\n\n" + CLEAN,
    "metadata": "station,12\nexported,2024-01-31\n\n" + CLEAN,
    "units": with_line("(m),(°C)", at=0),
    "no units": with_line(",-", at=0),
    "bare units": with_line("km,degC", at=0),
    "footer with a year": CLEAN + "Source: Office of Statistics, 2021\n",
    "footer": CLEAN + "\nSource: Office of Statistics, 2021\n",
    "total": CLEAN + "Total,123\n",
    "comments": "# made by a logger\n" + with_line("# recalibrated, twice, here"),
    "commented-out row": with_line("#1.0,2.0"),
    "commented header": "# height temp\n" + BODY.replace(",", " "),
    "empty rows": with_line("\n,\n   ") + ",\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": "height,temp\n" + BODY.replace("\n", ",\n"),
    "joined files": with_line("height,temp"),
    "other currencies": respelt(lambda v: f"₹{v}"),
    "currency codes": respelt(lambda v: f"CHF {v:,}".replace(",", "'"), ";"),
    "crowns": respelt(lambda v: f"{v} kr".replace(".", ","), ";"),
    "per cents in brackets": respelt(lambda v: f"({-v}%)" if v < 0 else f"{v} %"),
    "brackets before per cents": respelt(lambda v: f"({-v})%" if v < 0 else f"{v}%"),
    "spaces in names": " height , temp \n" + BODY,
}


@pytest.mark.parametrize("form", TWINS)
def test_a_saved_form_reads_as_its_clean_twin(read, form):
    pd.testing.assert_frame_equal(read(TWINS[form]), pd.DataFrame(VALUES, None, ["height", "temp"]))


@pytest.mark.parametrize(
    ("top", "names"),
    [
        ("", ["column 1", "column 2"]),
        ("My measurements\n", ["column 1", "column 2"]),
        ("0,1\n", ["0", "1"]),
        ("2019,2020\n", ["2019", "2020"]),
        ("a,a\n", ["a", "a (2)"]),
        ('"Größe\nin m",Température (°C)\n', ["Größe in m", "Température (°C)"]),
        ("pm2.5,PM10\n", ["pm2.5", "PM10"]),
    ],
)
def test_names_never_cost_a_row(read, top, names):
    table = read((top + BODY).encode("cp1252"))
    assert list(table) == names
    assert table.to_numpy().tolist() == VALUES


def test_row_names_from_r_get_a_column_of_their_own(read):
    rows = "".join(
        f'"{row}" {a} {b}\n' for row, (a, b) in zip([2, 5, 8, 9, 30], VALUES, strict=True)
    )
    assert read('"height" "temp"\n' + rows)[["height", "temp"]].to_numpy().tolist() == VALUES


@pytest.mark.parametrize("mark", ["", "NA", "n/a", "NaN", "null", ":", "..", "-", "?", "#DIV/0!"])
@pytest.mark.parametrize("at", [0, 2, 5])
def test_marks_for_missing(read, mark, at):
    table = read(with_line(f"{mark},1", at))
    assert np.isnan(table["height"][at])
    assert table.dropna().to_numpy().tolist() == VALUES


def test_marks_of_the_user(read):
    table = read(with_line("-99.00,broken"), missing=[-99, "Broken"])
    assert table.iloc[2].isna().all()


def test_an_empty_line_in_a_single_column_keeps_its_place(read):
    assert read("v\n1\n\n3\n4\n")["v"].isna().tolist() == [False, True, False, False]


def test_spaced_names_never_shift(read):
    assert list(read("date time v\n2020-01-01 10:00 1\n2020-01-01 11:00 2\n")) == ["date", "v"]
    assert list(read("mean temp  rain\n1 2\n3 4\n")) == ["column 1", "column 2"]


def test_age_groups_are_not_dates(read):
    assert read("age,v\n18-24,1\n25-34,2\n")["age"].tolist() == ["18-24", "25-34"]


def test_labels_stay_as_written(read):
    table = read("country,n\nNA,1\n#1,2\nNone,3\nDE,4\n")
    assert table["country"].tolist() == ["NA", "#1", "None", "DE"]


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("place", ["01234", "1234", "1.10", "1.1"]),
        ("who", ["9007199254740992", "9007199254740993", "9007199254740994"]),
        ("zip code", ["01234", "02345", "12345"]),
        ("order", ["#1000", "#1001", "#1002"]),
        ("k", ["≥65", "a", "a"]),
        ("k", ["Łódź", "a", "a"]),
        ("age", ["05-09", "10-14", "15-19", "20-24"]),
        ("k", ["Set 10", "Set 11", "Set 12"]),
    ],
)
def test_labels_that_could_pass_for_something_else(read, name, labels):
    rows = "".join(f"{label},{n},509.5\n" for n, label in enumerate(labels))
    assert read(f"{name},x,y\n{rows}")[name].tolist() == labels


def test_a_key_is_text_on_request_and_keeps_the_order_of_its_numbers(read):
    keys = read("shop,v\n10,1\n02,2\n1.50,3\n", labels="SHOP")["shop"]
    assert list(keys.cat.categories) == ["1.50", "02", "10"]


def test_a_key_written_only_in_the_first_row_of_its_series(read):
    assert "".join(read("k,v\na,1\n,2\n,4\nb,3\n,4\n", labels="k")["k"]) == "aaabb"


def test_quoted_row_names_among_whole_numbers(read):
    assert read('"a","b"\n"1",20,5\n"2",21,0\n')["a"].tolist() == [20, 21]


def test_zeros_before_a_measurement_or_a_code_beside_a_count_are_no_trouble(read):
    assert read("wind,v\n010,1\n270,2\n")["wind"].tolist() == [10, 270]
    assert len(read("state,county,n\n1,001,5\n1,003,6\n1,005,7\n2,001,8\n")) == 4


def test_semicolons_win_over_decimal_commas_however_many_labels_there_are(read):
    rows = "".join(f"Plot A;Paris;x y;z;2\u202f10{n};-3,77\n" for n in range(5))
    assert read("a;b;c;d;dose;change\n" + rows).iloc[0].tolist()[-2:] == [2100, -3.77]


@pytest.mark.parametrize(
    ("past", "options", "future", "row"),
    [
        ("p,shop\n1,01\n2,A1\n3,B2\n", {}, "p,shop\n1,01\n1,02\n", [1, "01"]),
        ("p;shop\n1;a\n2;b\n", {}, "Title\nSHOP;note\na;b\n", ["a", "b"]),
        ("p;y\n1380,5;1\n2,25;2\n", {}, "p\n1.500\n2.000\n", [1500]),
        ("p;y\n1380,5;1\n2,25;2\n", {}, "p\n1,5\n2,5\n", [1.5]),
        ("p;y\n1380,5;1\n2,25;2\n", {}, "p\n1.5\n", [1.5]),
        ("Title\np,y\n1,2\n3,4\n", {"header": 2}, "p\n7\n", [7]),
        ("d,y\n13/01/2024,1\n14/01/2024,2\n", {}, "d\n01/02/2024\n", ["2024-02-01"]),
        ("d,y\n13/01/24 10:00,1\n14/01/24 10:00,2\n", {}, "d\n01/02/45\n", ["2045-02-01"]),
        ("d,y\n01/01/2024,1\n", {"date_format": "%d/%m/%Y"}, "d\n2024-02-03\n", ["2024-02-03"]),
        ("d,y\n2024-01-01,1\n", {"date_format": "%d/%m/%Y"}, "d\n03/02/2024\n", ["2024-02-03"]),
        ("week,y\n202351,1\n202352,2\n", {}, "week\n202401\n", ["2024-01-01"]),
        ("date,y\n45000,1\n45001,2\n", {}, "date\n45292\n", ["2024-01-01"]),
    ],
)
def test_a_continuation_is_read_like_its_past(read, past, options, future, row):
    table = read(future, like=read(past, **options), **options)
    assert table.iloc[0].tolist() == [
        pd.Timestamp(cell) if "-" in str(cell) else cell for cell in row
    ]


def test_every_skipped_row_is_reported(read):
    notes = read("Title\n" + with_line("# note\n\nheight,temp") + "Total,3\n").attrs["notes"]
    kinds = [
        "title row",
        "comment row",
        "repeated header",
        "empty row",
        "footer row, from 'Total 3'",
    ]
    assert notes == [f"skipped 1 {kind}" for kind in kinds]


REFUSALS = {
    "'temp', row 4: 'oops' is not a number": with_line("5,oops"),
    "'height', row 2: 'about 5'": with_line("about 5,1", at=0),
    "'temp', row 7: 'late'": with_line("5,late", at=5),
    "'column 1', row 1: '5x'": "5x,1\n" + BODY,
    "row 4: '1,5' is not a number": with_line('"1,5",2'),
    "row 4: 'inf' is infinite": with_line("inf,1"),
    "row 4 has more cells": with_line("1,250.5,3"),
    "row 2 has more cells": "day,temp\n" + "".join(f"2020-01-0{d},1,5\n" for d in range(1, 9)),
    "line 4 has a quotation mark": with_line('1,"2'),
    "row 3 lacks a cell": "a b c\n1 2 3\n4 6\n7 8 9\n1 1 1\n",
    "'1.250' may have decimals or thousands": "a;b\n1.250;1\n2.500;2\n",
    "'1,250' may have decimals or thousands": "a\tb\n1,250\t1\n2,500\t2\n",
    "if that is a decimal comma": "temp\n1,5\n2,25\n3,5\n",
    "'1.010' may have decimals": "a\tb\n980\t1\n990\t2\n1.010\t3\n",
    "'1.200' may have decimals": "a\tb\n1.200\t1\n45\t2\n12.300\t3\n",
    "'1.160' may have decimals": "day\tn\n13.01.2020\t1.160\n14.01.2020\t1.170\n",
    r"'\$1,106' may have decimals": "a;b\n$1,106;1\n$1,207;2\n",
    "'1.250' may have dec": "a;b\n" + "5;1\n" * 3000 + "1.250;1\n",
    "the one number 1,189": "n,sales,note\n1,1,189\n2,9,523\n3,7,373\n4,9,254\n",
    "the one number 2,089": "n,sales,rep,x\n1,2,089,a\n2,9,523,b\n3,750,c,\n4,9,254,d\n5,1,100,e",
    "row 2 has more": "day,temp\n1,20,5\n2,21,0\n3,19,5\n",
    "row 4: '129²' is not a number": with_line("129²,1"),
    "row 4: '1½' is not a number": with_line("1½,1"),
    "row 3: '€5' is not in": "a,b\n$4,1\n€5,2\n$6,3\n",
    "row 2: 'skipped'": "id,a,b\nS0,skipped,lost\nS1,1,2\nS2,3,4\nS3,5,6\n",
    "row 2: 'absent'": "name,a,b\nAl,absent,absent\nBo,1,2\nCy,3,4\n",
    "row 5: '<0.5'": "site,v\nLyon,1\nNice,2\nMetz,3\nLe Mans,<0.5\n",
    "row 5: '<2'": "v\n4\n5\n6\n<2\n",
    "it is empty": "\n\n",
    "no rows of numbers": "height,temp\n",
    "JSON": '{"a": [1, 2]}',
    "cannot read": bytes(range(256)) * 8,
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_names_its_cause(read, cause):
    with pytest.raises(InputError, match=cause):
        read(REFUSALS[cause])


@pytest.mark.parametrize(
    ("content", "options", "first"),
    [
        ("a;b\n1.250;1\n2.500;2\n", {"decimal": ","}, 1250),
        ("a;b\n1.250;1\n2.500;2\n", {"decimal": "."}, 1.25),
        ("a;b\n1.250;1,5\n2.500;2\n", {}, 1250),
        ("temp\n1,5\n2,25\n3,5\n", {"sep": ";"}, 1.5),
        ("run 7\n1,5\n2,25\n3,5\n", {"header": 0}, 1),
        ("2019,2020,2021\n1,2,3\n4,5,6\n", {"header": 1}, 1),
        ("цена,b\n1,2\n3,4\n".encode("cp1251"), {"encoding": "cp1251"}, 1),
    ],
)
def test_options_settle_what_the_file_cannot(read, content, options, first):
    assert read(content, **options).iloc[0, 0] == first


def test_workbook_and_parquet_keep_dates_and_digits(tmp_path):
    days = pd.date_range("2020-01-01", periods=5, freq="12h", name="day", unit="us")
    twin = pd.DataFrame(VALUES, days, ["height", "temp"])
    twin.to_parquet(tmp_path / "t.parquet")
    book = openpyxl.Workbook()
    book.active.append(["About this workbook"])
    sheet = book.create_sheet("Data")
    for row in (["A title"], [], [None, "day", *twin], *([None, *r] for r in twin.itertuples())):
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    for name in ("t.parquet", "t.xlsx"):
        pd.testing.assert_frame_equal(read_table(tmp_path / name), twin.reset_index())
    with pytest.raises(InputError, match="its sheets are 'Sheet', 'Data'"):
        read_table(tmp_path / "t.xlsx", sheet="Sales")


@pytest.mark.parametrize("name", ["absent.csv", "absent.xlsx", "absent.parquet", "."])
def test_a_path_that_is_no_file(tmp_path, name):
    with pytest.raises(InputError, match="cannot read"):
        read_table(tmp_path / name)


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS"])
def test_limits_hold_after_decompression(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 500)
    with pytest.raises(InputError, match=r"limit (is|of) 500"):
        read(gzip.compress((b"1," * 600 + b"\n") + b"1,2\n" * 600), "t.csv.gz")


@given(
    st.lists(st.tuples(*[st.floats(-1e12, 1e12)] * 2), min_size=3, max_size=20),
    st.sampled_from([(",", "."), (";", ","), ("\t", ","), (" ", "."), ("|", ".")]),
)
def test_written_numbers_come_back_exactly(tmp_path_factory, rows, dialect):
    path = tmp_path_factory.mktemp("table") / "t.csv"
    twin = pd.DataFrame([*rows, (0.5, 0.25)], columns=["a", "b"])
    twin.to_csv(path, sep=dialect[0], decimal=dialect[1], index=False)
    pd.testing.assert_frame_equal(read_table(path), twin, check_exact=True)


@given(st.text('ab12,;.-/:"# \t\n', max_size=60))
def test_any_text_gives_a_table_or_an_input_error(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("table") / "t.csv"
    path.write_text(text)
    try:
        assert len(read_table(path)) > 0
    except InputError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    ("name", "choice", "rows", "start"),
    [
        ("brent_daily_eia", {}, [8195], pd.Timestamp("1987-05-20")),
        ("eurostat_exchange_rates", {"by": "currency"}, [247, 295], pd.Timestamp("1995-01")),
        ("shanghai_license", {"y": "lowest price"}, [204], pd.Timestamp("2002-01")),
        ("uk_coal_employment", {}, [103], 1913),
        ("yosemite_temps", {}, [18_709], pd.Timestamp("2017-05")),
        ("radio_datamarket_footer", {}, [240], pd.Timestamp("1934-05")),
    ],
)
def test_untouched_downloads(data_folder, name, choice, rows, start):
    series = select_series(read_table(data_folder / "as-saved" / f"{name}.csv"), **choice)
    assert [len(one.y) for one in series] == rows
    assert series[-1].x.iloc[0, 0] == start


def test_the_examples():
    tables = examples.ENGEL, examples.TRAVEL, examples.STACKLOSS, examples.CO2
    assert [each.read().shape for each in tables] == [(235, 2), (840, 2), (21, 2), (144, 2)]
