"""Read Parquet and Arrow IPC."""

import pyarrow as pa
import pyarrow.parquet

from foldwise.contract.datasets import ReadOptions
from foldwise.tables.files.content import Content
from foldwise.tables.files.grid import BYTES_A_CELL, Grid, enforce_shape, enforce_size
from foldwise.tables.files.ipc_size import decompressed_size, file_messages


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
    data = content.unpacked().read_buffer(content.source.size())
    if data[:6].to_pybytes() == b"ARROW1":
        reader, messages = pa.ipc.open_file(data), file_messages(data)
    else:
        reader, messages = pa.ipc.open_stream(data), pa.ipc.MessageReader.open_stream(data)
    enforce_size(content.limits, sum(map(decompressed_size, messages)))
    table = reader.read_all()
    enforce_shape(content.limits, table.num_rows, table.num_columns)
    return _grid(table, options)


def _grid(table: pa.Table, options: ReadOptions) -> Grid:
    """Put a pandas index first, and nameless if it was, as pandas does in a CSV file."""
    table.validate(full=True)  # Arrow trusts a file's offsets, and would crash on bad ones
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    names, columns = table.column_names, table.columns
    order = sorted(range(len(names)), key=lambda i: names[i] not in index)
    names = ["" if name.startswith("__index_level_") else name for name in names]
    return Grid.of_records([names[i] for i in order], [columns[i] for i in order], options)
