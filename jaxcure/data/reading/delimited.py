"""From delimited text to a grid of cells."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from jaxcure.data.calendars.months import in_english
from jaxcure.data.limits import MAX_COLUMNS, check_shape
from jaxcure.data.reading.cells import CLOCK, DATE_LIKE, NUMBER_LIKE
from jaxcure.data.text import TEXT
from jaxcure.errors import InputError

SPACES = " "
_NAMED = {"tab": "\t", "\\t": "\t", "space": SPACES}
_SEPARATORS = ("\t", ";", "|", ",", SPACES)
_SAMPLE_LINES = 1000
# A quoted text, a comment's first word, and a date with its time each stay one cell.
_SPACED_CELL = re.compile(rf'"[^"]*"|^#\s*\S+|\d+[-/.]\d+[-/.]\d+ {CLOCK}\S*|\S+')
_NUMBER = re.compile(rf"(?!.*[\d,] +\d(?!\d\d\b))(?:{NUMBER_LIKE})", re.IGNORECASE)
_DATE = re.compile(DATE_LIKE, re.IGNORECASE)


def split_text(
    text: str, separator: str | None, names: Collection[str] = ()
) -> tuple[pd.DataFrame, str]:
    """The cells, indexed by row number and NaN past the end of a short row, and the separator.

    `names` are columns that the table is expected to have, in lower case.
    """
    text = text.removeprefix("\ufeff").replace("\0", "").replace("\x1a", "")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if re.match(r'\s*(\{\s*"|\[\s*[\[{]|<[?!a-zA-Z])', text):
        raise InputError("it holds JSON, XML or HTML; save the table as CSV, Excel or Parquet")
    lines = text.count("\n") + (not text.endswith("\n"))
    head = text[: 1 << 20].split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    try:
        separator = separator or _separator_of_names(head, names) or _find_separator(head)
        separator = _NAMED.get(separator, separator)
        if len(separator) != 1 or not separator.isascii() or separator in '"\n\r':
            raise InputError(f"--sep takes one character, 'tab' or 'space', not {separator!r}")
        if _has_quoted_row_names(head, separator):
            text, head[0] = f'""{separator}{text}', f'""{separator}{head[0]}'
        widths = [len(row) for row in _split(head, separator) if row] or [1]
        check_shape(lines, max(widths))
        mark = separator
        if separator == SPACES:
            text, mark = "\n".join(map(_tabbed, text.split("\n"))), "\t"
        if '"' in text:  # a space after the separator must not hide an opening quote
            text = text.replace(f'{mark} "', f'{mark}"')
        grid = _parse(text, mark, widths)
        if len(grid) < lines and '"' in text:
            _refuse_open_quote(text, mark)
    except pa.ArrowInvalid:
        _refuse_open_quote(text, mark)
        raise
    except csv.Error as error:
        raise InputError(f"it is not a table of text: {error}") from error
    return grid, separator


def _separator_of_names(head: list[str], names: Collection[str]) -> str | None:
    """The separator that sets apart the most of the expected names."""

    def found(separator: str) -> int:
        rows = _split(head[:20], separator)
        return max(sum(cell.strip('" ').lower() in names for cell in row) for row in rows)

    best = max(_SEPARATORS, key=found) if names else None
    return best if best and found(best) else None


def _find_separator(head: list[str]) -> str:
    """The separator that leaves the largest share of cells looking like numbers or dates."""
    lines = [line for line in head if re.search(r"\d", line)]
    lines = [line for line in lines if not line.startswith("#")] or lines
    lines = [unicodedata.normalize("NFKC", line[: 20 * MAX_COLUMNS]) for line in lines[-50:]]

    def share_of_values(separator: str) -> float:
        rows = _split(lines, separator)
        width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
        cells = [cell.strip() for row in rows for cell in row[:50]]
        words = [cell for cell in cells if not _is_value(cell[:100])]
        splits_prose = (
            separator == SPACES
            and sum(bool(re.search(r'^[^"].*[,;|]', word)) for word in words) > len(rows) / 2
        )
        if width < 2 or splits_prose:
            return 0
        # Commas and spaces turn up inside cells; another mark that fits the header is no chance.
        fits_header = (
            separator not in ", "
            and len(words) < len(cells)
            and any(
                len(row) == width and not any(_is_value(cell[:100]) for cell in row)
                for row in _split(head[:20], separator)
            )
        )
        return fits_header + 1.01 - len(words) / len(cells)

    shares = {separator: share_of_values(separator) for separator in _SEPARATORS}
    only_dates = all(_DATE.fullmatch(in_english(line[:100])) for line in lines[:-5])
    if only_dates and len(lines) > 5:
        return "\t"
    if not any(shares.values()):
        return ","
    # Spaces also turn up inside cells, so they must do clearly better than a real separator.
    shares[SPACES] *= 0.8
    return max(shares, key=shares.__getitem__)


def _has_quoted_row_names(head: list[str], separator: str) -> bool:
    """R's `write.table` quotes every name, and has none for its column of row names."""
    if len(head) < 2 or not (head[0].startswith('"') and head[1].startswith('"')):
        return False
    names, row = _split(head[:2], separator)
    return len(row) == len(names) + 1 > 2 and head[0].count('"') == 2 * len(names) and row[-1] != ""


def _is_value(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell) or _DATE.fullmatch(in_english(cell)))


def _tabbed(line: str) -> str:
    return "\t".join(_SPACED_CELL.findall(line))


def _split(lines: list[str], separator: str) -> list[list[str]]:
    if separator == SPACES:
        return [_SPACED_CELL.findall(line) for line in lines]
    return [next(csv.reader([line], delimiter=separator), []) for line in lines]


def _parse(text: str, separator: str, widths: list[int]) -> pd.DataFrame:
    """Arrow reads the rows of the usual width at speed; the few others are slotted in after."""
    usual, widest = Counter(widths).most_common(1)[0][0], max(widths)
    ragged: dict[int, list[str]] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number] = [row.text]
        return "skip"

    names = [str(number) for number in range(usual)]
    data = (text if text.endswith("\n") else text + "\n").encode()
    grid = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=1 << 20, column_names=names),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    ).to_pandas(types_mapper=lambda _: TEXT)
    grid.columns = range(usual)
    numbers = np.arange(1, len(grid) + len(ragged) + 1)
    grid.index = np.delete(numbers, [number - 1 for number in ragged])
    if not ragged:
        return grid
    rows = (next(csv.reader(line, delimiter=separator)) for line in ragged.values())
    # What lies past the widest row of the head shares one column: one line cannot widen them all.
    cut = [dict(enumerate([*row[:widest], *islice(filter(None, row[widest:]), 1)])) for row in rows]
    return pd.concat([grid, pd.DataFrame(cut, list(ragged), dtype=TEXT)]).sort_index()


def _refuse_open_quote(text: str, separator: str) -> None:
    """A quote that is never closed would swallow the rows after it."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=True)
    line = 0
    try:
        for _ in reader:
            line = reader.line_num
    except csv.Error as error:
        raise InputError(f"line {line + 1} has a quotation mark that is not closed") from error
