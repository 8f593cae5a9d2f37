"""Read Parquet and Arrow IPC."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.parquet

from foldwise.contract.datasets import ReadOptions
from foldwise.contract.limits import Limits
from foldwise.tables.content import Content
from foldwise.tables.grid import BYTES_A_CELL, Grid, enforce_shape, enforce_size


def read_parquet(content: Content, options: ReadOptions) -> Grid:
    metadata = pyarrow.parquet.read_metadata(content.source)
    groups = [metadata.row_group(i) for i in range(metadata.num_row_groups)]
    enforce_shape(content.limits, sum(group.num_rows for group in groups), metadata.num_columns)
    enforce_size(content.limits, sum(group.total_byte_size for group in groups))
    leaves = [metadata.schema.column(i) for i in range(metadata.num_columns)]
    repeated = [i for i, leaf in enumerate(leaves) if leaf.max_repetition_level]
    items = sum(group.column(i).num_values for group in groups for i in repeated)
    enforce_size(content.limits, items * BYTES_A_CELL)
    # As a dictionary, a long text that many rows share stays as small as it is in the file.
    text = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]
    file = pyarrow.parquet.ParquetFile(content.source, metadata=metadata, read_dictionary=text)
    return _grid(file.read(), options)


def read_arrow(content: Content, options: ReadOptions) -> Grid:
    if content.source.read_at(6, 0) == b"ARROW1":
        file = pa.ipc.open_file(content.source)
        enforce_shape(content.limits, file.count_rows(), len(file.schema))
        schema, batches = file.schema, map(file.get_batch, range(file.num_record_batches))
    else:
        batches = pa.ipc.open_stream(content.unpacked())
        schema = batches.schema
    return _grid(_gathered(batches, schema, content.limits), options)


def _gathered(batches: Iterable[pa.RecordBatch], schema: pa.Schema, limits: Limits) -> pa.Table:
    gathered, rows, size = [], 0, 0
    for batch in batches:
        batch.validate(full=True)  # Arrow trusts a file's offsets, and would crash on bad ones
        rows += len(batch)
        size += sum(getattr(cells, "indices", cells).nbytes for cells in batch.columns)
        enforce_shape(limits, rows, len(schema))
        enforce_size(limits, size)
        gathered.append(batch)
    return pa.Table.from_batches(gathered, schema)


def _grid(table: pa.Table, options: ReadOptions) -> Grid:
    """Put a pandas index first, and nameless if it was, as pandas does in a CSV file."""
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    names, columns = table.column_names, table.columns
    order = sorted(range(len(names)), key=lambda i: names[i] not in index)
    names = ["" if name.startswith("__index_level_") else name for name in names]
    return Grid.of_records([names[i] for i in order], [columns[i] for i in order], options)
