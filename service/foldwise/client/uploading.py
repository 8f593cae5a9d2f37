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


def as_file(table: Table) -> tuple[str, IO[bytes]]:
    """A name that has the file's suffix, and content that a retry can read again."""
    if isinstance(table, bytes):
        return "table", io.BytesIO(table)
    if isinstance(table, str | os.PathLike):
        path = Path(table)
        content = path.open("rb") if path.is_file() else io.BytesIO(path.read_bytes())  # a pipe
        return f"table{path.suffix if path.suffix.isascii() else ''}", content
    if not hasattr(table, "__arrow_c_stream__"):
        detail = (
            f"A `{type(table).__name__}` is not a table. Give a path, a file's bytes, or a "
            "pandas, Polars or Arrow table."
        )
        raise Refused("invalid_table", detail)
    return "table.parquet", _parquet(table)


def _parquet(table: Any) -> IO[bytes]:
    """Equal tables give equal Parquet, however they lie in memory, and so the same dataset."""
    import pyarrow as pa
    import pyarrow.parquet

    pandas = sys.modules.get("pandas")
    if pandas and isinstance(table, pandas.DataFrame):
        columns = [_arrow_column(column) for _, column in table.items()]
        arrow = pa.table(columns, names=[str(name) for name in table.columns])
    else:
        arrow = pa.table(table)
        index = (arrow.schema.pandas_metadata or {}).get("index_columns", [])
        arrow = arrow.drop_columns([name for name in arrow.column_names if name in index])
    file = io.BytesIO()
    pyarrow.parquet.write_table(
        arrow.replace_schema_metadata().combine_chunks(), file, compression="zstd"
    )
    return file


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
    except (pa.ArrowException, OverflowError):
        pass
    # Values of mixed or foreign types go as text, as they would in a CSV file.
    return pa.array(column.astype("string"))
