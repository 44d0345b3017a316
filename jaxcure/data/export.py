"""CSV that is safe to open in a spreadsheet."""

import re
from typing import Any

import pandas as pd

from jaxcure.files import PathLike, write_output

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
# A spreadsheet set to another list separator starts a new cell after these.
_INNER_FORMULA = re.compile(r"([;\t\r\n])(?=[\s\"]*[=+\-@])")
_SIGNED_NUMBER = re.compile(r"[+-]\d+\.?\d*(e[+-]?\d+)?")


def to_csv(table: pd.DataFrame, *, header: bool = True) -> str:
    """The table as CSV text, without its index. No text cell or name can run as a formula."""
    safe = table.rename(columns=as_text)
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind == "O":
            safe.isetitem(position, table.iloc[:, position].astype(object).map(as_text))
    return safe.to_csv(index=False, header=header, lineterminator="\n")


def write_csv(table: pd.DataFrame, path: PathLike) -> None:
    write_output(path, to_csv(table).encode(errors="backslashreplace"))


def as_text(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would evaluate."""
    if not isinstance(cell, str) or _SIGNED_NUMBER.fullmatch(cell):
        return cell
    text = _INNER_FORMULA.sub(r"\1'", cell.replace("\r\n", "\n").replace("\r", "\n"))
    return f"'{text}" if _FORMULA.match(text) else text
