"""A plan as bytes: the length of a MessagePack header, the header, then the arrays it lists."""

from collections.abc import Sequence
from dataclasses import fields
from math import prod
from typing import IO, NamedTuple

import msgspec
import numpy as np
import pyarrow as pa

from foldwise.contract.base import Record
from foldwise.contract.plans import Plan
from foldwise.contract.problems import Refusal
from foldwise.planning.folds import Draws, Folds, Integers, Listed, Partitions, Rows, Windows

_SIGNATURE = b"fwplan01"  # the digits are the version of the format
_WORD = 8
_FORMS = {form.__name__: form for form in (Partitions, Draws, Windows, Listed)}


class Shape(NamedTuple):
    """A set of folds without the rows that it was cut from, which can be worked out again."""

    form: str
    arrays: list[Integers]

    @classmethod
    def of(cls, folds: Folds) -> "Shape":
        return cls(type(folds).__name__, [getattr(folds, part.name) for part in fields(folds)[1:]])

    def on(self, rows: Rows) -> Folds:
        folds: Folds = _FORMS[self.form](rows, *self.arrays)
        return folds


class Contents(NamedTuple):
    summary: Plan
    distinct_folds: Sequence[int]
    rows: Rows
    shapes: Sequence[Shape]
    holdout_rows: dict[str, Rows]


class _Header(Record):
    """Arrays are named by their place in `arrays`. No `rows` means every row, in order."""

    summary: Plan
    distinct_folds: Sequence[int]
    rows: int | None
    shapes: list[tuple[str, list[int]]]
    holdout_rows: dict[str, int]
    arrays: list[tuple[str, list[int]]]


def write(sink: pa.NativeFile | IO[bytes], contents: Contents) -> None:
    arrays: list[Integers] = []

    def place(array: Integers) -> int:
        arrays.append(array)
        return len(arrays) - 1

    rows = contents.rows
    is_every_row = len(rows) == contents.summary.rows and bool((rows[1:] > rows[:-1]).all())
    header = msgspec.msgpack.encode(
        _Header(
            summary=contents.summary,
            distinct_folds=contents.distinct_folds,
            rows=None if is_every_row else place(rows),
            shapes=[(form, [place(part) for part in parts]) for form, parts in contents.shapes],
            holdout_rows={name: place(held) for name, held in contents.holdout_rows.items()},
            arrays=[(array.dtype.str, list(array.shape)) for array in arrays],
        )
    )
    sink.write(_SIGNATURE + len(header).to_bytes(_WORD, "little"))
    for part in [memoryview(header), *(array.ravel().view(np.uint8).data for array in arrays)]:
        sink.write(part)
        sink.write(bytes(-len(part) % _WORD))


def read(buffer: pa.Buffer) -> Contents:
    view = memoryview(buffer)
    if bytes(view[:_WORD]) != _SIGNATURE:
        detail = "The plan was stored by another version of foldwise. Delete it and make it again."
        raise Refusal("unsupported_version", detail, status=409)
    end = 2 * _WORD + int.from_bytes(view[_WORD : 2 * _WORD], "little")
    header = msgspec.msgpack.decode(view[2 * _WORD : end], type=_Header)
    arrays = []
    for dtype, shape in header.arrays:
        end += -end % _WORD
        arrays.append(np.frombuffer(view, dtype, prod(shape), end).reshape(shape))
        end += arrays[-1].nbytes
    return Contents(
        header.summary,
        header.distinct_folds,
        np.arange(header.summary.rows, dtype=np.uint32)
        if header.rows is None
        else arrays[header.rows],
        [Shape(form, [arrays[place] for place in places]) for form, places in header.shapes],
        {name: arrays[place] for name, place in header.holdout_rows.items()},
    )
