"""Read an uploaded file into a typed table."""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from foldwise.contract.checks import Check
from foldwise.contract.datasets import ColumnInfo, Dataset, ReadOptions
from foldwise.contract.limits import Limits
from foldwise.contract.problems import Refusal
from foldwise.tables.table import Table


@dataclass(frozen=True)
class Reading:
    table: Table
    read_as: ReadOptions
    checks: list[Check]


def read_table(source: pa.NativeFile, options: ReadOptions, limits: Limits) -> Reading:
    """Read a seekable source."""
    format = options.format or ("parquet" if source.read(4) == b"PAR1" else "csv")
    source.seek(0)
    try:
        if format == "parquet":
            cells = pyarrow.parquet.read_table(source)
        else:
            as_text = pyarrow.csv.ConvertOptions(
                default_column_type=pa.string(), null_values=[""], strings_can_be_null=True
            )
            cells = pyarrow.csv.read_csv(source, convert_options=as_text)
    except pa.ArrowInvalid as error:
        raise Refusal("unreadable_file", f"The file cannot be read as {format}: {error}") from error
    limits.enforce("max_rows", len(cells), f"The file has {len(cells):,} rows")
    table = Table.from_arrow(cells)
    checks = [flaw.check() for column in table.columns for flaw in column.flaws]
    return Reading(table, ReadOptions(format=format), checks)


def from_records(rows: list[dict[str, Any]], limits: Limits) -> Table:
    limits.enforce("max_rows", len(rows), f"There are {len(rows):,} rows")
    names = dict.fromkeys(name for row in rows for name in row)
    return Table.from_arrow(pa.table({name: [row.get(name) for row in rows] for name in names}))


def describe(dataset_id: str, reading: Reading) -> Dataset:
    columns = [
        ColumnInfo(name=it.name, type=it.type, missing=it.missing, distinct=it.distinct)
        for it in reading.table.columns
    ]
    return Dataset(
        id=dataset_id,
        rows=reading.table.rows,
        columns=columns,
        read_as=reading.read_as,
        checks=reading.checks,
    )
