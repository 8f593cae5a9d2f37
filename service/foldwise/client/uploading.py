"""Whatever holds a table, as a file to send."""

import io
import os
import sys
from pathlib import Path
from typing import IO, Any, Protocol

from foldwise.client.errors import Refused


class ArrowTable(Protocol):
    """A pandas or Polars DataFrame, an Arrow table, or anything else that exports to Arrow."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Table = str | os.PathLike[str] | bytes | ArrowTable


def is_frame(table: object) -> bool:
    return hasattr(table, "__arrow_c_stream__")


def as_file(table: Table) -> tuple[str, IO[bytes]]:
    """A name that has the file's suffix, and content that a retry can read again."""
    if isinstance(table, bytes):
        return "table", io.BytesIO(table)
    if isinstance(table, str | os.PathLike):
        path = Path(table)
        content = path.open("rb") if path.is_file() else io.BytesIO(path.read_bytes())  # a pipe
        return f"table{path.suffix if path.suffix.isascii() else ''}", content
    import pyarrow.parquet

    # Equal tables give equal Parquet, however they lie in memory, and so the same dataset.
    file = io.BytesIO()
    pyarrow.parquet.write_table(arrow_table(table).combine_chunks(), file, compression="zstd")
    return "table.parquet", file


def arrow_table(table: Any) -> Any:
    """The table's columns alone: no index, and no metadata."""
    import pyarrow as pa

    pandas = sys.modules.get("pandas")
    if pandas and isinstance(table, pandas.DataFrame):
        columns = [_arrow_column(column) for _, column in table.items()]
        return pa.table(columns, names=[str(name) for name in table.columns])
    try:
        arrow = pa.RecordBatchReader.from_stream(table).read_all()
    except (TypeError, pa.ArrowInvalid) as error:
        detail = (
            f"A `{type(table).__name__}` is not a table. Give a path, a file's bytes, or a "
            "pandas, Polars or Arrow table."
        )
        if isinstance(error, pa.ArrowInvalid) and hasattr(table, "schema"):
            detail = f"A column has a type that Arrow lacks ({error}). Cast it to a common one."
        raise Refused("invalid_table", detail) from None
    index = (arrow.schema.pandas_metadata or {}).get("index_columns", [])
    # Parquet's writer cannot take the form in which Polars gives categories.
    kept = [
        field.with_type(pa.dictionary(pa.int32(), pa.string()))
        if pa.types.is_dictionary(field.type) and field.type.value_type == pa.string_view()
        else field
        for field in arrow.schema
        if field.name not in index
    ]
    dropped = [name for name in arrow.column_names if name in index]
    return arrow.drop_columns(dropped).cast(pa.schema(kept))


def _arrow_column(column: Any) -> Any:
    import pandas as pd
    import pyarrow as pa

    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    try:
        values = pa.array(column, from_pandas=True)
        if not isinstance(values.type, pa.ExtensionType):  # intervals, for one
            return values
    except (pa.ArrowException, OverflowError, UnicodeEncodeError):
        pass
    try:  # Values of mixed or foreign types go as text, as they would in a CSV file.
        return pa.array(column.astype("string"))
    except UnicodeError as error:
        detail = f"Column `{column.name}` has text that is not Unicode: {error}. Decode it first."
        raise Refused("invalid_table", detail) from None
