"""Reading a table that is to be written back."""

from pathlib import Path
from typing import Any

import pandas as pd

from jaxcure.data import read_table


def read_as_written(file: Path, **reading: Any) -> pd.DataFrame:
    """The reader takes true and false for 1 and 0, but they are to come back as they were."""
    table = read_table(file, **reading)
    flags = [name for name in table.select_dtypes(float) if table[name].dropna().isin([0, 1]).all()]
    if flags and file.is_file():
        reading["labels"] = flags
        written = read_table(file, **reading)
        for name in flags if len(written) == len(table) else ():
            cells = written[name].where(table[name].notna()).cat.remove_unused_categories()
            if cells.str.isalpha().any() and len(cells.cat.categories) <= 2:
                table[name] = cells
    return table
