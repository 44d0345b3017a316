"""A file as people save it gives the values of its clean twin, or an error naming the cause."""

import bz2
import gzip
import io
import lzma
import sys
import zipfile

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


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return write_and_read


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
    rows = "".join(f'"{row}" {a} {b}\n' for row, (a, b) in enumerate(VALUES, 1))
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
    "years across the columns": "country,2019,2020,2021\nPeru,1,2,3\nChad,4,5,6\n",
    "months across the columns": "year,Jan,Feb,Mar,Apr,May,Jun\n2001,1,2,3,4,5,6\n",
    "dates across the columns": "shop,2020-01,2020-02,2020-03\nA,1,2,3\nB,4,5,6\n",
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


@pytest.mark.parametrize(
    ("suffix", "compress"), [("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress)]
)
def test_compressed_text(read, suffix, compress):
    packed = compress(CLEAN.encode())
    assert read(packed, f"t.csv.{suffix}").to_numpy().tolist() == VALUES
    with pytest.raises(InputError, match="cannot read"):
        read(packed[:-9], f"t.csv.{suffix}")


def test_zip_and_standard_input(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("t.csv", CLEAN)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SEMICOLONS.encode())))
    for path in (tmp_path / "t.zip", "-"):
        assert read_table(path).to_numpy().tolist() == VALUES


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
