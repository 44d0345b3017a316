"""From a column of text to numbers, dates or labels."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

import numpy as np
import pandas as pd

from jaxcure.data.calendars.dates import fits_format, looks_like_dates, parse_dates
from jaxcure.data.reading.cells import is_missing, is_number, refuse_cells, spread
from jaxcure.data.reading.numbers import parse_numbers, refuse_infinities

_TRUTH = {"false": 0.0, "true": 1.0}


def type_column(
    cells: pd.Series,
    notes: list[str],
    decimal: str = ".",
    date_format: str | None = None,
    missing: Sequence[str] = (),
) -> pd.Series:
    """Give a column the type that most of its cells have, and refuse a cell of another."""
    if missing:
        cells = cells.mask(cells.str.lower().isin([mark.lower() for mark in missing]))
    absent = is_missing(cells)
    filled = cells.mask(absent) if absent.any() else cells
    sample = spread(filled if absent.mean() < 0.5 else filled.dropna()).dropna()
    if date_format and fits_format(sample, date_format):
        return parse_dates(filled, notes, date_format)
    if looks_like_dates(sample):
        return parse_dates(filled, notes)
    if sample.empty or is_number(sample).mean() >= 0.5:
        numbers = parse_numbers(filled, decimal)
        refuse_cells(
            filled[numbers.isna() & ~absent],
            "is not a number; correct it, or mark it as missing with --missing",
        )
        numbers = mask_codes(numbers, missing)
        refuse_infinities(numbers)
        return numbers
    if sample.str.lower().isin(_TRUTH).all() and filled.dropna().str.lower().isin(_TRUTH).all():
        return filled.str.lower().map(_TRUTH).astype(float)
    return as_labels(cells)


def as_labels(cells: pd.Series) -> pd.Series:
    """Categories of text, in the order of their numbers if they all are numbers.

    Only a blank is missing here: NA is also Namibia, and None a kind of treatment.
    """
    codes, levels = pd.factorize(cells)
    text = pd.Series(levels if levels.dtype == "str" else map(as_written, levels), dtype=str)
    if text.str.contains("[^ -~]").any():
        text = text.str.normalize("NFC").str.replace("\xa0", " ")
    text = text.str.strip()
    names = pd.Index(text[text != ""].unique()).sort_values()
    with suppress(ValueError):
        names = names[names.astype(float).argsort(kind="stable")]
    places = np.append(names.get_indexer(text), -1)[codes]
    return pd.Series(pd.Categorical.from_codes(places, names), cells.index, name=cells.name)


def as_written(value: object) -> str:
    """A typed cell as a spreadsheet shows it."""
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def mask_codes(numbers: pd.Series, missing: Sequence[str]) -> pd.Series:
    """Blank the marks that are numbers, however the file spells them (-99 or -99.00)."""
    if not missing:
        return numbers
    codes = pd.to_numeric(pd.Series(missing).str.replace(",", "."), errors="coerce").astype(float)
    return numbers.mask(numbers.isin([*codes, *codes.astype("float32").astype(float)]))
