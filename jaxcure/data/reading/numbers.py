"""Numbers as people write them, and the codes that stand in for missing ones."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from jaxcure.data.reading.cells import (
    CURRENCY_AFTER,
    CURRENCY_BEFORE,
    counted,
    matches,
    normalised,
    quoted,
    refuse_cells,
    replaced,
    spread,
)
from jaxcure.errors import InputError

_GROUPED = r"[1-9]\d{{0,2}}(?:[{0} '’]\d{{2,3}})*[{0} '’]\d{{3}}"
SPELLING = {
    mark: rf"[-+]?(?:{_GROUPED.format(other)}(?:[{mark}]\d*)?"
    rf"|(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[-+]?\d+)?|inf(?:inity)?)"
    for mark, other in (".,", ",.")
}
_CODE = re.compile(
    r"-?9{2,}(\.9+)?|-9\.99+|-(7{3,}|8{3,}|3276[78]|214748364[78])"
    r"|-?(1e\+(20|3\d)|9\.96921e\+36|3\.40282\de\+38)"
)


def parse_numbers(cells: pd.Series, decimal: str = ".") -> pd.Series:
    """The cells as float64, with NaN for each one that is not a number."""
    if decimal == "." and matches(spread(cells, 50).dropna(), r"[-+.\de]+").all():
        with suppress(pa.ArrowInvalid):  # plain numbers need no more
            return _cast(cells)
    bare = undress(cells)
    bare = bare.where(matches(bare, SPELLING[decimal]))
    return _cast(replaced(bare, rf"[^-+\w{decimal}]", "").str.replace(",", "."))


def undress(cells: pd.Series) -> pd.Series:
    """Without currency and per cent signs, and with any way of writing minus as a leading one."""
    if matches(cells, r"(?:[-+.,\d]*\d)?").sum() == cells.count():
        return cells
    cells = replaced(normalised(cells), "[−–]", "-")
    cells = replaced(cells, rf"(?i)^([-+(]?) ?(?:{CURRENCY_BEFORE}) ?", r"\1")
    cells = replaced(cells, rf"(?i) ?(?:{CURRENCY_AFTER}|%)(\)?)$", r"\1")
    return replaced(replaced(cells, r"^\( ?(.+?) ?\)$|^(.+\d)-$", r"-\1\2"), r"^([-+]) ", r"\1")


def refuse_mixed_currencies(cells: pd.Series) -> None:
    """Dollars and euros in one column are not one quantity."""
    if matches(spread(cells, 50), r".*\p{Sc}.*").any():
        signs = replaced(cells, r"\P{Sc}", "").replace("", np.nan).dropna()
        others = signs.index[signs != signs.iloc[0]]
        if len(others):
            refuse_cells(cells.loc[others], f"is not in {signs.iloc[0]}, as the rows before it are")


def refuse_infinities(values: pd.Series) -> None:
    if (is_infinite := np.isinf(values.to_numpy())).any():
        refuse_cells(values[is_infinite], "is infinite; correct it or mark it as missing")


def looks_like_code(values: pd.Series) -> np.ndarray:
    """Which values are spelt like a code for missing, wherever they lie."""
    numbers = values.to_numpy()
    size = np.abs(numbers)
    # Sifting first spares spelling a million values: a code is whole, or has a fraction of nines.
    likely = np.unique(numbers[(size >= 9.9) & ((size % 1 == 0) | (size % 1 > 0.89))])
    return np.isin(numbers, [value for value in likely if _CODE.fullmatch(_spelt(value))])


def refuse_missing_codes(values: pd.Series) -> None:
    """Refuse a value such as -9999 that lies far outside the rest of its column."""
    levels = np.unique(values.to_numpy())
    levels = levels[~np.isnan(levels)]
    ends = {*levels[:3], *levels[-3:]} - {*values.attrs.get("real", ())}
    codes = sorted(value for value in ends if _CODE.fullmatch(_spelt(value)))
    rest = levels[~np.isin(levels, codes)]
    if len(rest) < 2:
        return
    low, high = rest[0], rest[-1]
    for code in codes:
        # 99 and 999 are also ordinary prices and counts, so they must lie further out.
        reach = (high - low) * (0.5 if code <= -99 else 3)
        only_negative = code <= -99 and low >= 0 and len(rest) >= 10
        if only_negative or not low - reach <= code <= high + reach:
            text = _spelt(code)
            raise InputError(
                f"column {quoted(values.name)} has {text} in "
                f"{counted((values == code).sum(), 'row')}, far outside the rest ({low:g} to "
                f"{high:g}), like a code for missing; pass --missing={text} (in Python, replace "
                f"it with NaN), or --real={text} if it is a measurement"
            )


def _spelt(value: float) -> str:
    """Seven digits, so that a code survives having been stored as float32."""
    return f"{value:.0f}" if value.is_integer() and abs(value) < 1e15 else f"{value:.7g}"


def _cast(cells: pd.Series) -> pd.Series:
    numbers = pa.array(cells).cast(pa.float64()).to_numpy(zero_copy_only=False)
    return pd.Series(numbers, cells.index, name=cells.name)
