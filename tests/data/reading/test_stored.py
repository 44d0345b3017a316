import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from jaxcure import InputError
from jaxcure.data.choosing.select import select_series

TABLE = pd.DataFrame(
    {
        "day": pd.date_range("2020", periods=4, unit="us"),
        "shop": pd.Categorical(["a", "b", "a", "b"]),
        "v": [1.125, 2.375, np.nan, 4.0],
    }
)
WRITERS = {
    "parquet": pd.DataFrame.to_parquet,
    "feather": pd.DataFrame.to_feather,
    "dta": lambda table, file: table.to_stata(file, write_index=False),
}
CAPPED = """
import resource, sys
from jaxcure import InputError, read_table
resource.setrlimit(resource.RLIMIT_DATA, (3 * 10**9, 3 * 10**9))  # the table is 20 GB
try:
    read_table(sys.argv[1])
except InputError as error:
    print(error)
"""


def stored(table, suffix="parquet"):
    WRITERS[suffix](table, content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("suffix", WRITERS)
def test_typed_columns_keep_their_values(read, suffix):
    content = stored(TABLE, suffix)
    assert read(content, f"t.{suffix}", decimal=",").astype(str).equals(TABLE.astype(str))
    with pytest.raises(InputError, match="cannot read"):
        read(content[:150], f"t.{suffix}")


@pytest.mark.parametrize("index", [pd.DatetimeIndex(TABLE["day"]), pd.RangeIndex(1990, 1994)])
def test_an_unnamed_index_of_times_is_the_axis(read, index):
    table = pd.DataFrame({"v": [5, 3, 4, 8]}, index.rename(None))
    [series] = select_series(read(stored(table), "t.parquet"))
    assert series.x.iloc[:, 0].tolist() == index.tolist()


def test_lists_and_bytes_are_left_out_and_long_keys_are_exact(read):
    keys = pd.array([2**53, 2**53 + 1, None, 1])
    odd = TABLE.assign(list=[[1, 2]] * 4, bytes=b"\xff", record=[{"a": 1}] * 4, key=keys)
    table = read(stored(odd), "t.parquet", labels="key")
    assert list(table) == [*TABLE, "key"]
    assert table["key"][1] == str(2**53 + 1)


@pytest.mark.parametrize("coding", ["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_text_without_a_dictionary(read, coding):
    content = pd.DataFrame({"k": ["ab", "ac"]}).to_parquet(
        use_dictionary=False, column_encoding=coding
    )
    assert read(content, "t.parquet")["k"].tolist() == ["ab", "ac"]


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
def test_a_small_file_that_expands_hugely_is_refused_under_a_memory_cap(tmp_path):
    text = pa.DictionaryArray.from_arrays(np.zeros(200_000, np.int32), ["x" * 100_000])
    pyarrow.parquet.write_table(pa.table({"a": text}), tmp_path / "t.pq", store_schema=False)
    done = subprocess.run([sys.executable, "-c", CAPPED, tmp_path / "t.pq"], capture_output=True)
    assert b"larger than the limit" in done.stdout
