"""Whether 1.234 and 1,234 hold decimals or thousands."""

import re
from collections.abc import Iterable
from itertools import pairwise

import pandas as pd

from jaxcure.data.reading.cells import as_text, matches, quoted, refuse_cells, spread
from jaxcure.data.reading.numbers import SPELLING, parse_numbers, undress
from jaxcure.errors import InputError

_REMARKS = re.compile(r"notes?|comments?|remarks?|description|memo|flags?|status", re.IGNORECASE)


def decimal_mark(
    columns: Iterable[pd.Series], separator: str, notes: list[str], known: str | None = None
) -> str | None:
    """The one decimal mark of a file: the one that more of its cells need, or else `known`.

    None if no cell has a mark. Where cells could have either, the separator's custom decides,
    unless it makes poor sense of a column.
    """
    need = {".": 0, ",": 0}
    doubtful = []
    for cells in columns:
        sample = spread(cells).dropna()
        if not _is_marked(sample).any():  # marks may be rare
            if len(sample) == cells.count() or not (marked := _is_marked(cells)).any():
                continue
            sample = pd.concat([sample, spread(cells[marked], 50)])
        bare = undress(sample)
        point, comma = (matches(bare, SPELLING[mark]).to_numpy() for mark in ".,")
        if (point | comma).mean() <= 0.5:
            continue
        need["."] += (point & ~comma).sum()
        need[","] += (comma & ~point).sum()
        if (point & comma).any() and _is_marked(bare[point & comma]).any():
            doubtful.append(sample[point & comma])
    if need["."] != need[","]:
        return max(need, key=need.__getitem__)
    if known or not doubtful:
        return known
    marks = {_customary_mark(cells, separator, notes) for cells in doubtful}
    return marks.pop()


def refuse_split_thousands(table: pd.DataFrame) -> None:
    """An unquoted 1,189 fills two cells, which a spare last column can hide."""
    has_spare = bool(_REMARKS.fullmatch(table.columns[-1]))
    if not has_spare and table.dtypes.iloc[0] != "str":
        return
    head = table.iloc[:200]
    for (left, right), first in zip(pairwise(head), head.iloc[0, 1:].fillna(""), strict=True):
        if not re.fullmatch(r"\d{3}(\.\d+)?|", str(first)):
            continue
        ends = as_text(head[right]).fillna("")
        starts, split = as_text(head[left]), matches(ends, r"\d{3}(?:\.\d+)?")
        if split.sum() < 3 or not matches(starts[split], r"\D?-?[1-9]\d{0,2}").all():
            continue
        # Amounts under a thousand leave the cell to its own column; codes repeat or count up.
        rest_are_whole = not matches(ends[~split], r"[-\d.]+").any()
        ends = ends[split]
        is_varied = ends.nunique() > 0.7 * len(ends) and (ends < ends.shift()).mean() > 0.25
        is_telling = matches(ends, r"0\d\d.*").any() or (has_spare and right == head.columns[-1])
        if rest_are_whole and is_varied and is_telling:
            row = ends.index[0]
            raise InputError(
                f"row {row}: {quoted(left)} and {quoted(right)} may be the one number "
                f"{starts[row]},{ends[row]}; put quotation marks around such numbers, or pass "
                "--sep , if they are two"
            )


def _customary_mark(cells: pd.Series, separator: str, notes: list[str]) -> str:
    """The decimal mark for a column in which every mark has just three digits after it."""
    marked = _is_marked(undress(cells))
    example = cells[marked].iloc[0]
    written = "," if "," in undress(cells[marked]).iloc[0] else "."
    mark = {",": ".", ";": ","}.get(separator, ".")
    if mark == written:
        # 980 beside 1.010 is a step of thirty, not a fall to a thousandth; nor is $1,106 a price.
        sizes = parse_numbers(cells, mark).abs()
        bare = sizes[~marked]
        jumps = bare.median() > max(100, 10 * sizes[marked].median())
        is_padded = bare.max() > 0 and matches(cells[marked], r".*0\D*").any()  # 45, not 45.000
        is_doubtful = separator != "," and bare.max() < 1000 and (jumps or is_padded)
        is_doubtful |= mark == "," and example.lstrip("-(")[0] in "$£"
    else:
        is_doubtful = separator != ","
    if is_doubtful:
        problem = "may have decimals or thousands; pass --decimal . or --decimal ,"
        refuse_cells(cells[marked], problem)
    if written == ",":
        meaning = parse_numbers(cells[marked], mark).iloc[0]
        notes.append(f"read {quoted(example)} as {meaning:.12g}; --decimal changes that")
    return mark


def _is_marked(cells: pd.Series) -> pd.Series:
    return cells.str.contains(".", regex=False) | cells.str.contains(",", regex=False)
