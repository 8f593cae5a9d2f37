"""A typed table, and the form in which it is stored."""

from collections.abc import Sequence
from functools import cached_property
from typing import IO, Any, Self

import msgspec
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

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
_ROWS_KEY = b"foldwise.table.rows"  # Arrow cannot count those of a table with no columns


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

    def to_arrow(self, names: Sequence[str]) -> pa.Table:
        """These columns with plain types: text is not dictionary-encoded."""
        columns = (self[name] for name in names)
        return pa.table({
            it.name: it.values.cast(pa.large_string()) if it.type == "text" else it.values
            for it in columns
        })  # fmt: skip

    def to_pandas(self, names: Sequence[str]) -> Any:
        return self.to_arrow(names).to_pandas(date_as_object=False)

    def write(self, sink: pa.NativeFile | IO[bytes]) -> None:
        """Write uncompressed Arrow IPC, which `open` can use without copying."""
        facts = msgspec.convert(self.columns, list[_Stored], from_attributes=True)
        metadata = {_VERSION_KEY: FORMAT_VERSION, _COLUMNS_KEY: msgspec.json.encode(facts)}
        metadata[_ROWS_KEY] = str(self.rows).encode()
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
        return cls(columns, int(metadata.get(_ROWS_KEY, batch.num_rows)))

    def __reduce__(self) -> tuple[Any, ...]:
        """As one array, which joblib maps into its processes rather than copy it for each task."""
        return _from_bytes, (self._bytes,)

    @cached_property
    def _bytes(self) -> NDArray[np.uint8]:
        self.write(sink := pa.BufferOutputStream())
        return np.frombuffer(sink.getvalue(), np.uint8)


def _from_bytes(stored: NDArray[np.uint8]) -> Table:
    return Table.open(pa.py_buffer(stored))
