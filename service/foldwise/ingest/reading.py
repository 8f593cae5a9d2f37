"""From an upload to a typed table: read the cells, name the columns, then type each one."""

import csv
import struct
import zipfile
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
from python_calamine import CalamineError

from foldwise.contract.checks import Check
from foldwise.contract.datasets import ColumnInfo, Dataset, Format, ReadOptions
from foldwise.contract.limits import Limits
from foldwise.contract.problems import Refusal
from foldwise.ingest.files.blanks import without_blank_rows
from foldwise.ingest.files.columnar import read_arrow, read_parquet
from foldwise.ingest.files.content import Content, format_of, undecodable
from foldwise.ingest.files.delimited import read_delimited
from foldwise.ingest.files.grid import Grid, enforce_shape
from foldwise.ingest.files.naming import with_tidy_names
from foldwise.ingest.files.odd_rows import refuse_odd_rows
from foldwise.ingest.files.options import (
    SHEETS,
    column_hints,
    refuse_invalid_options,
    refuse_unused_options,
)
from foldwise.ingest.files.records import read_json, records_grid
from foldwise.ingest.files.workbook import read_workbook
from foldwise.ingest.values.hints import Hints
from foldwise.ingest.values.inference import typed_column
from foldwise.tables.column import Column
from foldwise.tables.flaws import excerpt
from foldwise.tables.table import Table

_READERS: dict[Format, Callable[[Content, ReadOptions], Grid]] = {
    "csv": read_delimited,
    "tsv": read_delimited,
    "parquet": read_parquet,
    "arrow": read_arrow,
    "json": read_json,
    "jsonl": read_json,
    "xlsx": read_workbook,
}
# How the libraries behind the readers report a damaged file.
_DAMAGE = (
    pa.ArrowException,
    CalamineError,
    csv.Error,
    struct.error,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)
_LARGEST_TEXT_COLUMN = 2**31  # Arrow's string offsets have 32 bits
_ROWS_WORTH_THREADS = 20_000


@dataclass(frozen=True)
class Reading:
    """`read_as` is the options with what the file showed filled in. It reads the same table."""

    table: Table
    read_as: ReadOptions
    checks: list[Check]


def read_table(source: pa.NativeFile, options: ReadOptions, limits: Limits) -> Reading:
    """Read a seekable source. A flaw in one column is reported, but does not refuse the file."""
    refuse_invalid_options(options)
    return _reading(_read_grid(Content(source, options.encoding, limits), options), limits)


def from_arrow(table: pa.Table, options: ReadOptions, limits: Limits) -> Reading:
    """Read a table that is in memory, as if it had been sent as Parquet."""
    refuse_invalid_options(options)
    options = msgspec.structs.replace(options, format="parquet")
    refuse_unused_options(options)
    enforce_shape(limits, table.num_rows, table.num_columns)
    return _reading(Grid.of_records(table.column_names, table.columns, options), limits)


def from_records(rows: list[dict[str, Any]], limits: Limits) -> Table:
    """Rows sent in a request. Their strings stay text until `conform` gives them a type."""
    if not rows:
        raise Refusal("empty_file", "There are no rows. Send at least one.")
    grid = with_tidy_names(records_grid([rows], ReadOptions(), limits))
    columns = [
        typed_column(cells, Hints(name, "text" if cells.type == pa.string() else None))
        for name, cells in zip(grid.names, grid.columns, strict=True)
    ]
    return Table(columns, len(rows))


def describe(dataset_id: str, reading: Reading) -> Dataset:
    return Dataset(
        id=dataset_id,
        rows=reading.table.rows,
        columns=msgspec.convert(reading.table.columns, list[ColumnInfo], from_attributes=True),
        read_as=reading.read_as,
        checks=reading.checks,
    )


def _reading(grid: Grid, limits: Limits) -> Reading:
    if skipped := grid.read_as.skip_rows:
        grid = grid.without(np.isin(grid.file_rows(), skipped))
    if grid.read_as.format in SHEETS:
        grid = without_blank_rows(grid)
    enforce_shape(limits, grid.rows, 0)
    if not grid.rows or not (grid := with_tidy_names(grid)).columns:
        raise Refusal("empty_file", "The file has no rows of data. Send at least one.")
    table = Table(_typed_columns(grid), grid.rows)
    if grid.read_as.format in SHEETS:
        refuse_odd_rows(table, grid)
    flaws = [flaw.check() for column in table.columns for flaw in column.flaws]
    return Reading(table, grid.read_as, grid.checks + flaws)


def _read_grid(content: Content, options: ReadOptions) -> Grid:
    kind = "gzip"
    try:
        kind = format = format_of(content, options)
        options = msgspec.structs.replace(options, format=format)
        refuse_unused_options(options)
        return _READERS[format](content, options)
    except UnicodeError as error:
        raise undecodable(options.encoding, error) from error
    except _DAMAGE as error:
        detail = f"The file is truncated, damaged or not {kind}: {excerpt(error, 200)}"
        raise Refusal(
            "unreadable_file", f"{detail.rstrip('.')}. Save and send it again."
        ) from error


def _typed_columns(grid: Grid) -> list[Column]:
    for name, cells in zip(grid.names, grid.columns, strict=True):
        if cells.type == pa.string() and cells.get_total_buffer_size() >= _LARGEST_TEXT_COLUMN:
            detail = f"Column `{excerpt(name)}` holds over 2 GiB of text, which is the limit."
            raise Refusal("limit_exceeded", detail, status=413)
    hints, options = column_hints(grid), grid.read_as
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        each = threads.map if grid.rows >= _ROWS_WORTH_THREADS else map
        columns = list(each(typed_column, grid.columns, hints))
    if options.delimiter in (None, ",", ";") or options.decimal:
        return columns
    if not any(column.spelling.decimal == "," for column in columns):
        return columns
    # Decimal commas in one column put `1.234` in doubt in the others, as semicolons do.
    doubting = [replace(hint, point_may_group=True) for hint in hints]
    return list(map(typed_column, grid.columns, doubting))
