import numpy as np
import pandas as pd
import pytest

PARTS = pd.DataFrame(
    np.random.default_rng(0).uniform(100, 900, (12, 2)).round(1),
    pd.Index([f"r{n}" for n in range(12)], name="region"),
    ["ads", "sales"],
)
THIRDS = [PARTS[:4], PARTS[4:8], PARTS[8:]]


def summed(rows, label):
    return rows.sum().round(1).to_frame(label).T


LAYOUTS = {
    "top": [summed(PARTS, "Total"), PARTS],
    "middle": [PARTS[:5], summed(PARTS, "Insgesamt"), PARTS[5:]],
    "any name": [PARTS[:5], summed(PARTS, "World"), PARTS[5:]],
    "no name": [PARTS, summed(PARTS, "")],
    "rounded": [PARTS, summed(PARTS, "Total").round(-1)],
    "with a mean": [PARTS, summed(PARTS, "Total"), summed(PARTS / 12, "Average")],
    "subtotals": [each for rows in THIRDS for each in (rows, summed(rows, "Subtotal"))]
    + [summed(PARTS, "Grand total")],
    "everything": [each for rows in THIRDS for each in (rows, summed(rows, "Subtotal"))]
    + [summed(2 * PARTS, "Total")],
    "headings": [summed(PARTS, "Land")]
    + [each for n, rows in enumerate(THIRDS) for each in (summed(rows, f"Zone {n}"), rows)],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_rows_that_sum_others_are_skipped(read, layout):
    table = read(pd.concat(LAYOUTS[layout]).rename_axis("region").to_csv())
    assert table["region"].tolist() == list(PARTS.index)
    assert "total row" in table.attrs["notes"][0]


@pytest.mark.parametrize("label", ["Total", "Average", "Total War", ""])
def test_a_label_alone_makes_no_total(read, label):
    assert len(read(PARTS.rename(index={"r11": label}).to_csv())) == 12


@pytest.mark.parametrize(
    "values", [[1, 2, 3, 4, 10], [100, 200, 300, 400, 1000], [1, *(2**n for n in range(12))]]
)
def test_a_sum_by_chance_is_data(read, values):
    rows = "".join(f"s{n},{value}\n" for n, value in enumerate(values))
    assert read("site,v\n" + rows)["v"].tolist() == values


def test_yearly_totals_among_dates(read):
    months = PARTS.set_axis(pd.date_range("2019-07", periods=12, freq="MS").strftime("%Y-%m"))
    rows = [months[:6], summed(months[:6], "Total 2019"), months[6:], summed(months[6:], "Total")]
    table = read(pd.concat(rows).rename_axis("month").to_csv())
    assert table["month"].dt.strftime("%Y-%m").tolist() == list(months.index)


@pytest.mark.parametrize("label", ["Total", "World"])
def test_a_total_for_each_year_is_skipped_unless_it_is_a_series(read, label):
    years = [pd.concat([summed(PARTS * n, label), PARTS * n]).assign(year=2000 + n) for n in (1, 3)]
    text = pd.concat(years).round(1).rename_axis("region").sort_index().to_csv()
    assert len(read(text)) == 24
    assert len(read(text, labels="region")) == 26
