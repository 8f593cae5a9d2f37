"""Read Parquet and Arrow IPC."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from foldwise.contract.datasets import ReadOptions
from foldwise.contract.limits import Limits
from foldwise.ingest.files.content import Content
from foldwise.ingest.files.grid import BYTES_A_CELL, Grid, enforce_shape, enforce_size
from foldwise.ingest.files.ipc_size import decompressed_size, file_messages

_ROWS_A_DELTA_BATCH = 4096


def read_parquet(content: Content, options: ReadOptions) -> Grid:
    metadata = pyarrow.parquet.read_metadata(content.source)
    groups = [metadata.row_group(i) for i in range(metadata.num_row_groups)]
    enforce_shape(content.limits, sum(group.num_rows for group in groups), metadata.num_columns)
    enforce_size(content.limits, sum(group.total_byte_size for group in groups))
    leaves = [metadata.schema.column(i) for i in range(metadata.num_columns)]
    chunks = [[group.column(i) for group in groups] for i in range(len(leaves))]
    columns = list(zip(leaves, chunks, strict=True))
    sizes = (it.num_values * max(leaf.length, BYTES_A_CELL) for leaf, its in columns for it in its)
    enforce_size(content.limits, sum(sizes))
    # As a dictionary, a long text that many rows share stays as small as it is in the file.
    # Arrow cannot read delta encodings so, and those may unpack to any size.
    text = {
        leaf.path: _is_delta(its) for leaf, its in columns if leaf.physical_type == "BYTE_ARRAY"
    }
    encoded = [path for path, is_delta in text.items() if not is_delta]
    file = pyarrow.parquet.ParquetFile(content.source, metadata=metadata, read_dictionary=encoded)
    if any(text.values()):
        parts = (pa.table(batch) for batch in file.iter_batches(_ROWS_A_DELTA_BATCH))
    else:
        parts = (file.read_row_group(i) for i in range(len(groups)))
    return _grid(_gathered(parts, file.schema_arrow, content.limits), options)


def read_arrow(content: Content, options: ReadOptions) -> Grid:
    source = content.source
    if source.read_at(6, 0) == b"ARROW1":
        reader, messages = pa.ipc.open_file(source), file_messages(source)
    else:
        reader = pa.ipc.open_stream(content.unpacked())
        messages = pa.ipc.MessageReader.open_stream(content.unpacked())
    enforce_size(content.limits, sum(map(decompressed_size, messages)))
    table = reader.read_all()
    enforce_shape(content.limits, table.num_rows, table.num_columns)
    grid = _grid(table, options)
    enforce_size(content.limits, sum(map(_size_of_views, table.columns)))
    return grid


def _is_delta(chunks: list[pyarrow.parquet.ColumnChunkMetaData]) -> bool:
    return any(name.startswith("DELTA") for chunk in chunks for name in chunk.encodings)


def _gathered(parts: Iterable[pa.Table], schema: pa.Schema, limits: Limits) -> pa.Table:
    """Measure each part as it is read, since a file's own account of its size may be wrong."""
    tables, size = [schema.empty_table()], 0
    for part in parts:
        size += part.nbytes
        enforce_size(limits, size)
        tables.append(part)
    return pa.concat_tables(tables[1:] or tables)


def _size_of_views(cells: pa.ChunkedArray) -> int:
    """Polars stores text as views, any number of which may share one long value."""
    if cells.type not in (pa.string_view(), pa.binary_view()):
        return 0
    views = (np.frombuffer(it.buffers()[1], np.uint32, 4 * len(it)) for it in cells.chunks if it)
    return sum(int(view[::4].sum()) for view in views)


def _grid(table: pa.Table, options: ReadOptions) -> Grid:
    """Put a pandas index first, and nameless if it was, as pandas does in a CSV file."""
    table.validate(full=True)  # Arrow trusts a file's offsets, and would crash on bad ones
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    names, columns = table.column_names, table.columns
    order = sorted(range(len(names)), key=lambda i: names[i] not in index)
    names = ["" if name.startswith("__index_level_") else name for name in names]
    return Grid.of_records([names[i] for i in order], [columns[i] for i in order], options)
