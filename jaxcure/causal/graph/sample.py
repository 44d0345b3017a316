"""A few rows of the linked columns, which travel with a result so that its report can draw them.

They are JSON text, because pandas copies, compares and saves a table's `attrs`.
"""

import msgspec
import numpy as np
import pandas as pd

from jaxcure.causal.study import Column

MOST_DRAWN = 24
_ROWS = 400


def packed(columns: list[Column], pairs: pd.DataFrame) -> str:
    """Rows from all over the table, or its last ones if a lag has to be drawn."""
    drawn = pairs[pairs["link"] == "direct"].head(MOST_DRAWN)
    count = len(columns[0].values)
    rows = np.arange(count)
    if count > _ROWS:
        rows = rows[-_ROWS:] if drawn["lag"].any() else np.linspace(0, count - 1, _ROWS).astype(int)
    kept = [own.at(rows) for own in columns if own.name in {*drawn["x"], *drawn["y"]}]
    return msgspec.json.encode([(own.name, own.values.tolist(), *own[2:]) for own in kept]).decode()


def unpacked(pairs: pd.DataFrame) -> dict[str, Column]:
    """Empty for a table that was read back from CSV."""
    return {
        name: Column(name, np.array(values, float), is_dates, tuple(labels), is_nominal)
        for name, values, is_dates, labels, is_nominal in msgspec.json.decode(
            pairs.attrs.get("sample", "[]")
        )
    }
