"""Reading a table here, as an upload would."""

import io
from hashlib import file_digest, sha256
from pathlib import PurePath
from typing import Any, NamedTuple, Unpack

import msgspec
import pandas as pd
import pyarrow as pa

from foldwise.client.answers import Dataset, attach, source_of
from foldwise.client.errors import Refused
from foldwise.client.requests import ReadFields, read_query
from foldwise.client.uploading import Table as AnyTable
from foldwise.client.uploading import arrow_table, as_file, is_frame
from foldwise.contract.datasets import ReadOptions
from foldwise.contract.decoding import decode_query
from foldwise.ingest import SUFFIXES, Reading, dataset_ids, describe, from_arrow, read_table
from foldwise.local.requests import limits, raising
from foldwise.tables import Table


class LocalDataset(NamedTuple):
    """`frame` is what the caller gave, if that was no file."""

    id: str
    table: Table
    frame: Any


def read(table: AnyTable, **options: Unpack[ReadFields]) -> Dataset:
    """Read a file or a frame, with read options or to use it more than once."""
    with raising(Refused):
        given = decode_query(read_query(options).encode(), ReadOptions)
        frame = _snapshot(table) if is_frame(table) else None
        dataset_id, reading = (
            _read_file(table, given) if frame is None else _read_frame(frame, given)
        )
    described = msgspec.convert(describe(dataset_id, reading), Dataset, from_attributes=True)
    return attach(described, LocalDataset(dataset_id, reading.table, frame))


def local_dataset(data: AnyTable | Dataset) -> LocalDataset:
    return source_of(data if isinstance(data, Dataset) else read(data), LocalDataset)


def _snapshot(frame: Any) -> Any:
    """A frame that later changes to the caller's own do not reach, and that can be read twice."""
    if isinstance(frame, pd.DataFrame):
        return frame.copy(deep=False)
    if hasattr(frame, "clone") and hasattr(frame, "columns"):
        return frame.clone()
    return arrow_table(frame)


def _read_frame(frame: Any, options: ReadOptions) -> tuple[str, Reading]:
    reading = from_arrow(arrow_table(frame), options, limits())
    reading.table.write(pa.PythonFile(hashed := _Hashed(), mode="w"))
    return hashed.digest.hexdigest()[:32], reading


def _read_file(table: AnyTable, options: ReadOptions) -> tuple[str, Reading]:
    name, file = as_file(table)
    format = options.format or SUFFIXES.get(PurePath(name).suffix.lower())
    options = msgspec.structs.replace(options, format=format)
    with file:
        digest = file_digest(file, "sha256").digest()  # type: ignore[call-overload]
        source = file.getvalue() if isinstance(file, io.BytesIO) else None
        with pa.OSFile(file.name) if source is None else pa.BufferReader(source) as content:
            return dataset_ids(digest, options)[0], read_table(content, options, limits())


class _Hashed(io.RawIOBase):
    """A file that keeps only the hash of what is written to it."""

    def __init__(self) -> None:
        self.digest = sha256()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.digest.update(data)
        return len(data)
