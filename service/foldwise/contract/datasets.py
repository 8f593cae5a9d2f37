"""Uploaded tables, and how to read them."""

from typing import Literal

from foldwise.contract.base import Positive, Record, Request
from foldwise.contract.checks import Check

Format = Literal["csv", "tsv", "parquet", "arrow", "json", "jsonl", "xlsx"]
ColumnType = Literal["integer", "number", "boolean", "text", "date", "timestamp"]


class ReadOptions(Request):
    """How to read a file. Whatever is unset is taken from the file, where that is certain."""

    format: Format | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    header_row: Positive | None = None
    sheet: str | None = None
    missing_values: list[str] | None = None
    column_types: dict[str, ColumnType] = {}
    date_formats: dict[str, str] = {}


class ColumnInfo(Record):
    """One column as it was read. `distinct` does not count missing values."""

    name: str
    type: ColumnType
    missing: int
    distinct: int


class Dataset(Record):
    """An uploaded table: immutable, and identified by its content and read options."""

    id: str
    rows: int
    columns: list[ColumnInfo]
    read_as: ReadOptions
    checks: list[Check] = []
    links: dict[str, str] = {}
