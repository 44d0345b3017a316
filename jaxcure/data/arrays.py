"""From whatever a caller holds (pandas, polars, NumPy, JAX, lists) to typed pandas columns."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from jaxcure.data.choosing.names import Columns, find_columns
from jaxcure.data.limits import MAX_MAGNITUDE, check_shape
from jaxcure.data.reading.cells import quoted, refuse_free_text, refuse_text
from jaxcure.data.reading.columns import Written, as_labels
from jaxcure.data.reading.decimals import decimal_mark
from jaxcure.data.reading.numbers import refuse_infinities, refuse_missing_codes
from jaxcure.errors import InputError


class Rows(NamedTuple):
    """Inputs and output on one index, and the count of incomplete rows left out."""

    x: pd.DataFrame
    y: pd.Series
    dropped: int


def to_series(values: Any, default_name: str) -> pd.Series:
    """One column as float64 (NaN for missing), datetime64 or categorical, with its name."""
    if isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype == float:
        values = pd.Series(values)
    if isinstance(values, pd.Series):  # a frame around it would cost more than a cheap method
        check_shape(len(values), 1)
        return typed(values.rename(str(_name_of(values, default_name))))
    frame = as_frame(values, default_name)
    if frame.shape[1] != 1:
        raise InputError(f"{default_name} must be one column, but its shape is {frame.shape}")
    return typed(frame.iloc[:, 0])


def to_frame(table: Any, default_name: str = "x", labels: Columns = None) -> pd.DataFrame:
    """One column or several, each as from `to_series`. Nameless ones are x1, x2, ...

    The columns in `labels` become categorical, whatever they hold.
    """
    frame = as_frame(table, default_name)
    convert = dict.fromkeys(find_columns(frame, labels), as_labels)
    arrays = {name: convert.get(name, typed)(frame[name]).array for name in frame}
    columns = pd.DataFrame(arrays, frame.index)
    columns.attrs = frame.attrs
    return columns


def line_up(
    x: Any,
    y: Any = None,
    *,
    keep_missing_inputs: bool = False,
    any_size: bool = False,
    classes: bool = False,
) -> Rows:
    """Pair x and y row by row, without the incomplete rows.

    A lone argument is y, and its index is x: the dates of a Series, or else 0, 1, 2, ...
    With `keep_missing_inputs`, a row stays if it has y and any one input. Unless `any_size`,
    numbers too large or too small to square are refused. With `classes`, y may be labels.
    """
    if y is None:
        output = to_series(x, "y")
        inputs = to_frame(output.index)
    else:
        inputs, output = to_frame(x), to_series(y, "y")
        refuse_mismatch(inputs, output, labelled=is_pandas(x) and is_pandas(y))
        inputs.index = output.index
    (refuse_free_text if classes else refuse_text)(output)
    known = inputs.notna().any(axis=1) if keep_missing_inputs else inputs.notna().all(axis=1)
    complete = known.to_numpy() & output.notna().to_numpy()
    if not complete.all():
        inputs, output = inputs[complete], output[complete]
    for column in (*(inputs[name] for name in inputs), output):
        if column.dtype.kind == "f":
            refuse_missing_codes(column)
            if not any_size:
                _refuse_extreme(column)
    return Rows(inputs, output, int((~complete).sum()))


def _refuse_extreme(column: pd.Series) -> None:
    size = np.nanmax(np.abs(column.to_numpy()), initial=0)
    if size > MAX_MAGNITUDE or 0 < size < 1 / MAX_MAGNITUDE:
        raise InputError(
            f"column {quoted(column.name)} reaches {size:.1e}, outside a model's limits of "
            f"{1 / MAX_MAGNITUDE:.0e} to {MAX_MAGNITUDE:.0e}; give it in another unit"
        )


def typed(column: pd.Series) -> pd.Series:
    """A pandas column of any dtype, as one of our three."""
    result = _convert(column)
    result.attrs = column.attrs
    return result


def _convert(column: pd.Series) -> pd.Series:
    if column.dtype == np.float64:
        refuse_infinities(column)
        return column
    if isinstance(column.dtype, pd.ArrowDtype):
        column = pd.Series(column.tolist(), column.index, name=column.name)
    kind = "empty" if column.isna().all() else pd.api.types.infer_dtype(column, skipna=True)
    match kind:
        case "empty" if column.dtype.kind != "M":
            return pd.Series(np.nan, column.index, name=column.name)
        case "categorical" | "datetime64" | "empty" if column.dtype != object:
            return column
        case "floating" | "integer" | "mixed-integer-float" | "boolean" | "decimal":
            numbers = pd.Series(column.to_numpy(float, na_value=np.nan), column.index)
            refuse_infinities(numbers := numbers.rename(column.name))
            return numbers
        case "period":
            return column.infer_objects().dt.to_timestamp()
        case "timedelta" | "timedelta64":
            return pd.to_timedelta(column) / pd.Timedelta(days=1)
        case "complex" | "bytes" | "interval":
            raise InputError(f"column {quoted(column.name)} holds {kind} values, not real numbers")
    if not column.map(pd.api.types.is_scalar).all():
        raise InputError(f"column {quoted(column.name)} must have a single value in each row")
    if kind == "datetime" and (dates := column.infer_objects()).dtype.kind == "M":
        return dates
    if column.dtype == "str":
        cells = column.str.strip()
    else:
        cells = column.map(lambda cell: cell.strip() if isinstance(cell, str) else cell)
    written = Written(cells.reset_index(drop=True))
    decimal = decimal_mark([written.without(float)[0]], "", [])
    return written.convert(decimal or ".", []).set_axis(column.index)


def as_frame(values: Any, name: str) -> pd.DataFrame:
    if hasattr(values, "to_pandas"):
        values = values.to_pandas()
    if isinstance(values, pd.Index):
        several = values.nlevels > 1
        values = values.to_frame(index=False) if several else pd.Series(values)
    if isinstance(values, pd.Series):
        values = values.to_frame(_name_of(values, name))
    if not isinstance(values, pd.DataFrame):
        values = _from_array(values, name)
    check_shape(*values.shape)
    frame = values.set_axis([str(label) for label in values.columns], axis=1)
    if frame.columns.has_duplicates or frame.columns.empty:
        raise InputError(f"{name} needs columns with distinct names, but has {list(frame)}")
    return frame


def _name_of(column: pd.Series, default: str) -> Hashable:
    return default if column.name in (None, "") else column.name


def _from_array(values: Any, name: str) -> pd.DataFrame:
    try:
        if isinstance(values, Mapping):
            return pd.DataFrame(values)
        if isinstance(values, pd.api.extensions.ExtensionArray):
            return pd.DataFrame({name: values})
        array = np.asanyarray(values)
    except ValueError as error:
        raise InputError(f"{name} must have rows of equal length: {error}") from error
    if array.ndim not in (1, 2):
        raise InputError(f"{name} must be a column or a table, but its shape is {array.shape}")
    if array.dtype.names:
        return pd.DataFrame(array)
    if array.dtype.kind == "V":  # bfloat16 and its kin
        array = array.astype(float)
    width = array.shape[1] if array.ndim == 2 else 1
    check_shape(len(array), width)
    names = [name] if width == 1 else [f"{name}{number + 1}" for number in range(width)]
    return pd.DataFrame(array, columns=names)


def is_pandas(values: Any) -> bool:
    return isinstance(values, pd.Series | pd.DataFrame)


def refuse_mismatch(x: pd.DataFrame | pd.Series, y: pd.Series, labelled: bool) -> None:
    """Refuse unequal lengths and, if the caller labelled the rows, one index in two orders."""
    names = f"{', '.join(map(quoted, x if x.ndim == 2 else [x.name]))} and {quoted(y.name)}"
    if len(x) != len(y):
        raise InputError(f"{names} must have the same length, but have {len(x)} and {len(y)} rows")
    if labelled and not x.index.equals(y.index) and set(x.index) == set(y.index):
        raise InputError(f"{names} have the same index in different orders; sort them alike")
