"""Stream record batches out as a file."""

import io
from collections.abc import Iterator
from typing import Literal

import msgspec
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from foldwise.tables.formulas import escape_formulas

ExportFormat = Literal["csv", "parquet", "arrow", "json"]

_ROWS_A_PIECE = 65_536


def export(batches: pa.RecordBatchReader, format: ExportFormat) -> Iterator[bytes]:
    """`arrow` is an IPC stream, and `json` an array of records. No CSV cell starts a formula."""
    pieces = {"csv": _csv, "json": _json, "parquet": _parquet, "arrow": _arrow}[format](batches)
    return filter(None, pieces)


def _csv(batches: pa.RecordBatchReader) -> Iterator[bytes]:
    names = escape_formulas(pa.array(batches.schema.names, pa.string())).to_pylist()
    yield (",".join(map(_quoted, names)) + "\n").encode()
    options = pyarrow.csv.WriteOptions(include_header=False)
    for batch in _sliced(batches):
        sink = io.BytesIO()
        safe = pa.record_batch([_formula_safe(values) for values in batch.columns], names=names)
        pyarrow.csv.write_csv(safe, sink, options)
        yield sink.getvalue()


def _json(batches: pa.RecordBatchReader) -> Iterator[bytes]:
    yield b"["
    for number, batch in enumerate(_sliced(batches)):
        records = msgspec.json.encode(batch.to_pylist())[1:-1]
        yield b"," + records if number else records
    yield b"]"


def _parquet(batches: pa.RecordBatchReader) -> Iterator[bytes]:
    sink = io.BytesIO()
    return _written(batches, pyarrow.parquet.ParquetWriter(sink, batches.schema), sink)


def _arrow(batches: pa.RecordBatchReader) -> Iterator[bytes]:
    sink = io.BytesIO()
    return _written(batches, pa.ipc.new_stream(sink, batches.schema), sink)


def _written(
    batches: pa.RecordBatchReader,
    writer: pyarrow.parquet.ParquetWriter | pa.RecordBatchStreamWriter,
    sink: io.BytesIO,
) -> Iterator[bytes]:
    with writer:
        for batch in batches:
            writer.write_batch(batch)
            yield sink.getvalue()
            sink.seek(0)  # Arrow keeps its own count of what it has written
            sink.truncate()
    yield sink.getvalue()


def _sliced(batches: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        for start in range(0, len(batch), _ROWS_A_PIECE):
            yield batch.slice(start, _ROWS_A_PIECE)


def _formula_safe(values: pa.Array) -> pa.Array:
    if values.type in (pa.string(), pa.large_string(), pa.string_view()):
        values = values.cast(pa.string()).dictionary_encode()
    if pa.types.is_dictionary(values.type):
        entries = values.dictionary
        is_text = entries.type in (pa.string(), pa.large_string())
        return (escape_formulas(entries) if is_text else entries).take(values.indices)
    return values


def _quoted(name: str) -> str:
    if not any(character in name for character in ',;"\t\r\n'):
        return name
    return '"' + name.replace('"', '""') + '"'
