"""A typed table, and the form in which it is stored."""

from collections.abc import Sequence
from typing import IO, Self

import msgspec
import pyarrow as pa

from foldwise.contract.base import Record
from foldwise.contract.checks import Check
from foldwise.contract.datasets import ColumnType
from foldwise.contract.problems import Refusal
from foldwise.tables.column import Column, Spelling
from foldwise.tables.flaws import WARNED_ROLES, Flaw, Role
from foldwise.tables.names import resolve_name

FORMAT_VERSION = b"1"
_VERSION_KEY = b"foldwise.table.version"
_COLUMNS_KEY = b"foldwise.table.columns"


class _Stored(Record):
    """What a column knows besides its values."""

    name: str
    type: ColumnType
    distinct: int
    spelling: Spelling
    flaws: tuple[Flaw, ...]
    gaps: tuple[str, ...]


class Table:
    """Columns of equal length. `columns` is unchecked; `column()` is the checked way in."""

    def __init__(self, columns: Sequence[Column], rows: int) -> None:
        self.rows = rows
        self.columns = list(columns)
        self.names = [column.name for column in columns]
        self._by_name = dict(zip(self.names, columns, strict=True))

    def __getitem__(self, name: str) -> Column:
        """The column spelled exactly so, whatever its flaws."""
        return self._by_name[name]

    def resolve(self, name: str, pointer: str = "") -> str:
        """The dataset's spelling of a column's name."""
        return resolve_name(name, self._by_name, pointer)

    def column(self, name: str, role: Role, pointer: str = "") -> Column:
        """The named column, unless it has a flaw that matters in this role."""
        column = self[self.resolve(name, pointer)]
        if flaw := column.flaw_as(role):
            raise flaw.refusal(pointer, role)
        return column

    def checks(self, name: str, role: Role) -> list[Check]:
        """Warnings on using a column in this role."""
        flaws = self[self.resolve(name)].flaws
        return [flaw.check() for flaw in flaws if role in WARNED_ROLES.get(flaw.code, ())]

    def write(self, sink: pa.NativeFile | IO[bytes]) -> None:
        """Write uncompressed Arrow IPC, which `open` can use without copying."""
        facts = msgspec.convert(self.columns, list[_Stored], from_attributes=True)
        metadata = {_VERSION_KEY: FORMAT_VERSION, _COLUMNS_KEY: msgspec.json.encode(facts)}
        arrays = [column.values for column in self.columns]
        batch = pa.record_batch(arrays, names=self.names, metadata=metadata)
        with pa.ipc.new_file(sink, batch.schema) as writer:
            writer.write_batch(batch)

    @classmethod
    def open(cls, buffer: pa.Buffer) -> Self:
        batch = pa.ipc.open_file(buffer).get_batch(0)
        metadata = batch.schema.metadata or {}
        if metadata.get(_VERSION_KEY) != FORMAT_VERSION:
            detail = "The dataset was stored by another version of foldwise. Delete and upload it."
            raise Refusal("unsupported_version", detail, status=409)
        facts = msgspec.json.decode(metadata[_COLUMNS_KEY], type=list[_Stored])
        columns = [
            Column(it.name, it.type, values, it.distinct, it.spelling, it.flaws, it.gaps)
            for it, values in zip(facts, batch.columns, strict=True)
        ]
        return cls(columns, batch.num_rows)
