"""Files that store typed columns: Parquet, Feather and Stata."""

import io
import warnings
from collections.abc import Callable, Iterable

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from jaxcure.data import limits
from jaxcure.data.reading.cells import quoted
from jaxcure.data.reading.header import distinct_names
from jaxcure.data.text import TEXT
from jaxcure.errors import InputError


def read_stored(data: bytes, suffix: str, notes: list[str]) -> pd.DataFrame | None:
    """The table, indexed by row from 1, or None if the file is of no such format."""
    for mark, suffixes, read in _FORMATS:
        if data.startswith(mark) or suffix in suffixes:
            try:
                table = _with_index_as_columns(read(data, notes))
            except (InputError, MemoryError):
                raise
            except Exception as error:  # pandas raises whatever a damaged file leads it to
                raise InputError(f"it is damaged, or of another format: {error}") from error
            if table.empty:
                raise InputError("it has no rows of data")
            table.attrs, table.index = {}, pd.RangeIndex(1, len(table) + 1)
            return table.set_axis(distinct_names([str(name) for name in table]), axis=1)
    return None


def _read_parquet(data: bytes, notes: list[str]) -> pd.DataFrame:
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
    schema, about = file.schema_arrow, file.metadata
    limits.check_shape(about.num_rows, about.num_columns)
    groups = [about.row_group(number) for number in range(about.num_row_groups)]
    limits.check_bytes(sum(group.total_byte_size for group in groups))
    names = _plain_columns(schema, notes)
    # Text stays in its dictionary until it is measured: one long cell may fill every row.
    text = [name for name in names if _is_text(schema.field(name).type)]
    coded = pyarrow.parquet.ParquetFile(pa.BufferReader(data), read_dictionary=text)
    try:
        return _gather(coded.iter_batches(1 << 20, columns=names), schema)
    except (OSError, pa.ArrowNotImplementedError):  # delta-coded text has none, so take small steps
        return _gather(file.iter_batches(256, columns=names), schema)


def _read_feather(data: bytes, notes: list[str]) -> pd.DataFrame:
    file = pa.ipc.open_file(pa.BufferReader(data))
    names = _plain_columns(file.schema, notes)
    batches = (file.get_batch(number).select(names) for number in range(file.num_record_batches))
    return _gather(batches, file.schema)


def _read_stata(data: bytes, notes: list[str]) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore"):  # about an old file's encoding
        table = pd.read_stata(io.BytesIO(data))
    limits.check_shape(*table.shape)
    return table


_FORMATS: tuple[tuple[bytes, tuple[str, ...], Callable[[bytes, list[str]], pd.DataFrame]], ...] = (
    (b"PAR1\x15", (".parquet", ".pq"), _read_parquet),
    (b"ARROW1\0", (".feather", ".arrow"), _read_feather),
    (b"<stata_dta>", (".dta",), _read_stata),
)


def _plain_columns(schema: pa.Schema, notes: list[str]) -> list[str]:
    """The columns with a number, date or text in each row, rather than a list or raw bytes."""
    if len(set(schema.names)) < len(schema.names):
        raise InputError("two of its columns have the same name")
    odd = [field.name for field in schema if field.type.num_fields or "binary" in str(field.type)]
    if odd:
        notes.append(f"left out {', '.join(map(quoted, odd))}: lists, records or bytes")
    return [name for name in schema.names if name not in odd]


def _gather(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> pd.DataFrame:
    kept, rows, size = [], 0, 0
    for batch in batches:
        rows, size = rows + len(batch), size + sum(map(_expanded_size, batch.columns))
        limits.check_shape(rows, batch.num_columns)
        limits.check_bytes(size)
        kept.append(batch)
    if not kept:
        return pd.DataFrame()
    table = pa.Table.from_batches(kept)
    table.validate(full=True)
    fields = [schema.field(name) for name in table.column_names]
    table = table.cast(pa.schema(fields, schema.metadata))
    # A long key must not pass through float64 on account of a gap.
    return table.to_pandas(
        types_mapper={pa.int64(): pd.Int64Dtype(), pa.string(): TEXT, pa.large_string(): TEXT}.get
    )


def _expanded_size(column: pa.Array) -> int:
    if pa.types.is_dictionary(column.type) and _is_text(column.type.value_type):
        return pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0
    return column.nbytes


def _is_text(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


def _with_index_as_columns(table: pd.DataFrame) -> pd.DataFrame:
    """An index is data, unless it only numbers the rows."""
    index = table.index
    if index.name is None and index.nlevels == 1 and len(index):
        if index.dtype.kind == "M" or isinstance(index, pd.PeriodIndex):
            table = table.rename_axis("date")
        elif index.dtype.kind in "iu":
            are_years = 1500 <= index.min() <= index.max() < 2200 and index.diff().nunique() == 1
            return table.rename_axis("year").reset_index(drop=not are_years, allow_duplicates=True)
    return table.reset_index(allow_duplicates=True)
