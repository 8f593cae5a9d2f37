"""Uploaded tables, and how to read them."""

from typing import Annotated, Literal

from msgspec import Meta

from foldwise.contract.base import Positive, Record, Request
from foldwise.contract.checks import Check

Format = Literal["csv", "tsv", "parquet", "arrow", "json", "jsonl", "xlsx"]
ColumnType = Literal["integer", "number", "boolean", "text", "date", "timestamp"]


class ReadOptions(Request):
    """How to read a file. Whatever is unset is taken from the file, where that is certain."""

    format: Format | None = None
    delimiter: Annotated[str, Meta(description="One character, or `tab`.")] | None = None
    decimal: Literal[".", ","] | None = None
    encoding: Annotated[str, Meta(description="Such as `cp1252`. UTF-8 if unset.")] | None = None
    header_row: (
        Annotated[int, Meta(ge=0, description="The row of column names, from 1; 0 for none.")]
        | None
    ) = None
    skip_rows: Annotated[list[Positive], Meta(description="Rows of the file to leave out.")] = []
    keep_rows: Annotated[
        list[Positive], Meta(description="Rows of the file that are data, whatever they look like.")
    ] = []
    sheet: str | None = None
    missing_values: (
        Annotated[list[str], Meta(description="Values that mean missing in every column.")] | None
    ) = None
    keep_distinct: Annotated[
        list[str], Meta(description="Columns whose similar values, such as `a` and `A`, differ.")
    ] = []
    column_types: dict[str, ColumnType] = {}
    date_formats: Annotated[
        dict[str, str], Meta(description="`strptime` formats, such as `%d/%m/%Y`, by column.")
    ] = {}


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
