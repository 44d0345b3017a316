"""The commonest file, names above bare numbers, needs none of the search for a layout."""

import re

import numpy as np
import pandas as pd

from jaxcure.data.reading.cells import DATE_LIKE, MISSING_MARKS, MONTH

_LONGEST = 200_000  # characters; past this the general reader's fixed cost does not matter
_NAME = re.compile(rf"(?!(?:{MONTH}|{DATE_LIKE}|inf|infinity)$)[a-z][a-z0-9_]*", re.I | re.ASCII)
# A leading zero or a sixteenth digit may mean a label.
_NUMBER = r"-?+(?:0|[1-9][0-9]{0,14}+)(?:\.[0-9]{1,30}+)?+(?:[eE][-+]?[0-9]{1,2}+)?+"
_TENTH_MONTH = re.compile(r"\.10\b(?<=\b(?:19|20)\d\d\.10)")  # not the same as 2020.1


def plain_numbers(text: str) -> pd.DataFrame | None:
    """The table, indexed by row in the file, or None if anything in it needs judgement."""
    if len(text) > _LONGEST:
        return None
    top, _, body = text.replace("\r\n", "\n").removesuffix("\n").partition("\n")
    names = top.split(",")
    if not 2 <= len(set(names)) == len(names) <= 100:
        return None
    if not all(_NAME.fullmatch(name) and name.lower() not in MISSING_MARKS for name in names):
        return None
    row = rf"{_NUMBER}(?:,{_NUMBER}){{{len(names) - 1}}}"
    if not re.fullmatch(rf"{row}(?:\n{row})++", body) or _TENTH_MONTH.search(body):
        return None
    values = np.array(body.replace("\n", ",").split(","), float).reshape(-1, len(names))
    return pd.DataFrame(values, range(2, len(values) + 2), names)
