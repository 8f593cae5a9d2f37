"""Arrow columns from Python values, for the readers that work row by row."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from itertools import chain
from typing import Any

import msgspec
import pyarrow as pa
from python_calamine import CellError

CELLS_A_BATCH = 500_000

_NESTED = pa.list_(pa.string())
_UNIFORM: dict[frozenset[type], pa.DataType] = {
    frozenset(): pa.null(),
    frozenset([str]): pa.string(),
    frozenset([bool]): pa.bool_(),
    frozenset([int]): pa.int64(),
    frozenset([float]): pa.float64(),
    frozenset([int, float]): pa.float64(),
    frozenset([date]): pa.date32(),
    frozenset([datetime]): pa.timestamp("us"),
}


def cell_text(cell: object, decimal: str | None = None) -> str:
    """A value as a CSV file with that decimal mark would hold it."""
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, timedelta):
        cell = cell.total_seconds()
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal or ".")
    if isinstance(cell, bool):
        return str(cell).lower()
    return "" if cell is None else str(cell)


def to_array(cells: Sequence[Any], decimal: str | None) -> pa.Array:
    """Values of one kind keep their type. Mixed ones become text, to be typed as text is."""
    kinds = frozenset(map(type, cells)) - {type(None)}
    if kinds & {list, dict}:
        return pa.array([_nested(cell) for cell in cells], _NESTED)
    if kinds in _UNIFORM:
        with suppress(OverflowError, pa.ArrowInvalid):  # integers that would lose digits
            return pa.array(cells, _UNIFORM[kinds])
    return pa.array([cell_text(cell, decimal) or None for cell in cells], pa.string())


def joined(parts: Sequence[pa.Array], decimal: str | None) -> pa.ChunkedArray:
    """One column from batches whose types may differ."""
    kinds = {part.type for part in parts} - {pa.null()}
    if _NESTED in kinds:
        parts = [part if part.type == _NESTED else pa.nulls(len(part)) for part in parts]
    elif len(kinds) > 1:
        cells = list(chain.from_iterable(part.to_pylist() for part in parts))
        return pa.chunked_array([to_array(cells, decimal)])
    kind = _NESTED if _NESTED in kinds else next(iter(kinds), pa.string())
    return pa.chunked_array([part.cast(kind) for part in parts], kind)


def _nested(cell: object) -> list[str] | None:
    return [msgspec.json.encode(cell).decode()] if isinstance(cell, list | dict) else None
