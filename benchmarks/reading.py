"""Time `read_table` on a million rows against `pandas.read_csv` told the date format."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import argument_parser, seconds
from jaxcure import read_table

ISO = "%Y-%m-%d %H:%M:%S"
CASES = {  # date format, numeric columns, dialect
    "ISO dates, 1 number": (ISO, 1, {}),
    "ISO dates, 5 numbers": (ISO, 5, {}),
    "day-first dates, decimal commas": ("%d/%m/%Y %H:%M", 1, {"sep": ";", "decimal": ","}),
}


def main() -> None:
    parser = argument_parser(__doc__, needs_data=False)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=2)
    settings = parser.parse_args()
    dates = pd.date_range("2015", periods=settings.rows, freq="5min")
    for case, (date_format, width, dialect) in CASES.items():
        values = np.random.default_rng(0).normal(20, 5, (settings.rows, width)).round(4)
        values[::1000] = np.nan
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "table.csv"
            table = pd.DataFrame(values, dates.rename("date")).add_prefix("v")
            table.to_csv(path, date_format=None if date_format == ISO else date_format, **dialect)
            ours = partial(read_table, path)
            peer = partial(pd.read_csv, path, parse_dates=[0], date_format=date_format, **dialect)
            pd.testing.assert_frame_equal(ours(), peer())
            our_time, peer_time = (seconds(read, settings.repeats) for read in (ours, peer))
        print(f"{case}: {our_time:.2f} s, pandas {peer_time:.2f} s, {our_time / peer_time:.2f}x")


if __name__ == "__main__":
    main()
