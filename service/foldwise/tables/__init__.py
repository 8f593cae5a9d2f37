"""Bytes to a typed Arrow table. Pure: no HTTP, no Redis, no files."""

from foldwise.tables.column import Column
from foldwise.tables.conforming import conform
from foldwise.tables.exporting import ExportFormat, export
from foldwise.tables.flaws import Role
from foldwise.tables.reading import Reading, describe, from_records, read_table
from foldwise.tables.table import Table

__all__ = [
    "Column",
    "ExportFormat",
    "Reading",
    "Role",
    "Table",
    "conform",
    "describe",
    "export",
    "from_records",
    "read_table",
]
