import io
import sys
import zipfile
from datetime import datetime, time, timedelta

import openpyxl
import pytest

from jaxcure import InputError


def book_of(rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    return book


def saved(book):
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_hidden_sheets_are_passed_over(read):
    book = book_of([["old"], [1], [2], [3]])
    for row in (["new"], [4], [5], [6]):
        (book["Data"] if "Data" in book else book.create_sheet("Data")).append(row)
    book["Sheet"].sheet_state = "hidden"
    assert list(read(saved(book), "t.xlsx")) == ["new"]
    assert list(read(saved(book), "t.xlsx", sheet="sheet")) == ["old"]


def test_merged_cells_are_filled_but_titles_stay_titles(read):
    rows = [["Sales"], ["shop", "v"], ["a", 1], [None, 2], ["b", 3], [None, 4], ["Unaudited"]]
    table = read(saved(book_of(rows, ["A1:B1", "A3:A4", "A5:A6", "A7:B7"])), "t.xlsx")
    assert table.to_dict("list") == {"shop": ["a", "a", "b", "b"], "v": [1, 2, 3, 4]}


def test_merged_cells_of_an_open_document(read):
    def row(first, value):
        number = f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        return f"<table:table-row>{first}{number}</table:table-row>"

    merged = (
        '<table:table-cell table:number-rows-spanned="3" office:value-type="string">'
        "<text:p>a</text:p></table:table-cell>"
    )
    rows = row(merged, 1) + "".join(row("<table:covered-table-cell/>", n) for n in (2, 4))
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="S">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert read(content.getvalue(), "t.ods").to_numpy().tolist() == [["a", 1], ["a", 2], ["a", 4]]


def test_typed_cells_ignore_the_conventions_of_text(read):
    rows = [
        ["day", "typed", "mixed"],
        [datetime(2020, 1, 2), 1.125, 2.375],
        [datetime(2020, 1, 13), 2.375, "1,5"],
        ["03.02.2020", "n/a", "1.234,5"],
    ]
    for options in ({}, {"decimal": ",", "date_format": "%d.%m.%Y"}):
        table = read(saved(book_of(rows)), "t.xlsx", **options)
        assert table["day"].dt.strftime("%m-%d").tolist() == ["01-02", "01-13", "02-03"]
        assert table["typed"].dropna().tolist() == [1.125, 2.375]
        assert table["mixed"].tolist() == [2.375, 1.5, 1234.5]


def test_typed_times_of_day(read):
    clocks = [time(22), time(23), timedelta(hours=24)]
    rows = [["date", "time", "v"], *([datetime(2020, 1, 1), clock, 1] for clock in clocks)]
    assert read(saved(book_of(rows)), "t.xlsx")["datetime"].dt.hour.tolist() == [22, 23, 0]


def test_typed_dates_across_the_columns(read):
    rows = [["shop", *(datetime(2020, n, 1) for n in (1, 2, 3))], [7, 1.125, "..", 3], [8, 4, 5, 6]]
    table = read(saved(book_of(rows)), "t.xlsx", decimal=",")
    assert table.iloc[0].tolist() == ["7", datetime(2020, 1, 1), 1.125]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([0.12, 0.13, "14%"], "may be fractions"),
        ([datetime(2020, 11, 1), datetime(2020, 12, 2), "13/01/2020"], "may have swapped"),
    ],
)
def test_text_that_contradicts_the_typed_cells_is_refused(read, cells, cause):
    with pytest.raises(InputError, match=cause):
        read(saved(book_of([["a", "b"], *([cell, 1] for cell in cells)])), "t.xlsx")


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
@pytest.mark.parametrize("far", ["Z1048576", "XFD1048576"])
def test_a_far_cell_meets_the_memory_cap(read, far):
    book = book_of([["x"], [1], [2], [3]])
    book.active[far] = 1
    with pytest.raises(InputError, match="limit"):
        read(saved(book), "t.xlsx")


def test_a_damaged_workbook(read):
    for content in (saved(book_of([[1]]))[:-40], b"\xd0\xcf\x11\xe0" + bytes(600)):
        with pytest.raises(InputError, match="cannot read"):
            read(content, "t.xlsx")
