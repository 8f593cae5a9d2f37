"""The typed table: its columns, its stored form and its exports. Pure."""

from foldwise.tables.column import Column
from foldwise.tables.exporting import ExportFormat, export
from foldwise.tables.flaws import Role
from foldwise.tables.table import Table

__all__ = ["Column", "ExportFormat", "Role", "Table", "export"]
