"""Write tables as files, and read them back."""

import io
import json
from datetime import date

import openpyxl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest

from foldwise.contract.datasets import ReadOptions
from foldwise.contract.limits import Limits
from foldwise.contract.problems import Refusal
from foldwise.ingest import read_table


def reading(file, limits=None, **options):
    data = file.encode() if isinstance(file, str) else file
    return read_table(pa.BufferReader(data), ReadOptions(**options), limits or Limits())


def read(file, **options):
    return reading(file, **options).table


def column_of(words, delimiter=",", **options):
    """The column `x` of a CSV file with these cells."""
    rows = [f'"{word}"{delimiter}row {i}' for i, word in enumerate(words)]
    return read("\n".join([f"x{delimiter}name", *rows]), **options)["x"]


def contents(table):
    return {column.name: (column.type, column.values.to_pylist()) for column in table.columns}


def refusal(action, *arguments, **options):
    with pytest.raises(Refusal) as caught:
        action(*arguments, **options)
    return caught.value


def as_csv(table, delimiter=","):
    sink = io.BytesIO()
    pyarrow.csv.write_csv(table, sink, pyarrow.csv.WriteOptions(delimiter=delimiter))
    return sink.getvalue()


def as_parquet(table, **options):
    sink = io.BytesIO()
    pyarrow.parquet.write_table(table, sink, **options)
    return sink.getvalue()


def as_arrow(table, new_writer=pa.ipc.new_file, **options):
    sink = io.BytesIO()
    with new_writer(sink, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, max_chunksize=1000)
    return sink.getvalue()


def as_json(table):
    return json.dumps(table.to_pylist(), default=_iso).encode()


def as_jsonl(table):
    lines = (json.dumps(row, default=_iso, ensure_ascii=False) for row in table.to_pylist())
    return "\n".join(lines).encode()


def as_xlsx(table):
    return workbook(data=[table.column_names, *(list(row.values()) for row in table.to_pylist())])


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    sink = io.BytesIO()
    book.save(sink)
    return sink.getvalue()


def _iso(value: date):
    return value.isoformat()
