import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from jaxcure.data import read_table
from jaxcure.data.reading.plain import plain_numbers

NAMES = st.sampled_from(["x", "y", "Sales_2", "date", "time", "id", "total", "kg"])
CELLS = st.one_of(
    st.integers(-(10**14), 10**14).map(str),
    st.floats(-1e14, 1e14).filter(lambda number: abs(number) > 1e-30).map(repr),
    st.sampled_from(["202401", "1E30", "1.234", "-9999", "1E5", "-0.0"]),
)


@settings(max_examples=60)
@given(st.lists(NAMES, min_size=2, max_size=3, unique=True), st.data())
def test_the_short_cut_reads_what_the_general_reader_does(tmp_path_factory, names, data):
    row = st.lists(CELLS, min_size=len(names), max_size=len(names))
    rows = data.draw(st.lists(row, min_size=2, max_size=15))
    text = "".join(",".join(cells) + "\n" for cells in [names, *rows])
    file = tmp_path_factory.mktemp("plain") / "table.csv"
    file.write_text(text)
    assert plain_numbers(text) is not None
    short, general = read_table(file), read_table(file, header=1)
    pd.testing.assert_frame_equal(short, general, check_exact=True)
    assert short.attrs == general.attrs
