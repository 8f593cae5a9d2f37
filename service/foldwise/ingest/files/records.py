"""Read JSON: an array of records, or one record a line."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, TextIO

import msgspec
import pyarrow as pa

from foldwise.contract.datasets import ReadOptions
from foldwise.contract.limits import Limits
from foldwise.contract.problems import Refusal
from foldwise.ingest.files.cells import joined, to_array
from foldwise.ingest.files.content import BLOCK_SIZE, Content
from foldwise.ingest.files.grid import Grid, enforce_shape
from foldwise.tables.flaws import excerpt

_LONGEST_RECORD = 32 * BLOCK_SIZE
_WHOLE_RECORDS = {
    "json": re.compile(r"(.*\})\s*,\s*(?=\{)", re.DOTALL),
    "jsonl": re.compile(r"(.*)[\r\n]", re.DOTALL),
}
_SHAPE = 'Send records, as `[{"x": 1, "y": "a"}, ...]` or one a line.'


def read_json(content: Content, options: ReadOptions) -> Grid:
    for _ in content.blocks():  # past the size limit, stop before decoding anything
        pass
    batches = _batches(content.text(), options.format or "json")
    grid = records_grid(batches, options, content.limits)
    if grid.columns and all(pa.types.is_nested(cells.type) for cells in grid.columns):
        detail = f"Every field is nested, starting with `{excerpt(grid.names[0])}`. {_SHAPE}"
        raise Refusal("unsupported_values", detail)
    return grid


def records_grid(batches: Iterable[list[Any]], options: ReadOptions, limits: Limits) -> Grid:
    """Columns in order of first use. A field that a record lacks is missing."""
    parts: dict[str, list[pa.Array]] = {}
    rows = 0
    for batch in batches:
        for number, record in enumerate(batch, rows + 1):
            if not isinstance(record, dict):
                detail = f"Row {number} is `{excerpt(record)}`, which is not a record. {_SHAPE}"
                raise Refusal("unreadable_file", detail)
        names = dict.fromkeys(chain(parts, *batch))
        enforce_shape(limits, rows + len(batch), len(names))
        for name in names:
            cells = to_array([record.get(name) for record in batch], options.decimal)
            parts.setdefault(name, [pa.nulls(rows)] if rows else []).append(cells)
        rows += len(batch)
    columns = [joined(column, options.decimal) for column in parts.values()]
    return Grid.of_records(list(parts), columns, options)


def _batches(text: TextIO, format: str) -> Iterator[list[Any]]:
    """Decode a block at a time, cut where a record seems to end. A wrong cut fails to decode."""
    pending, is_array = text.read(BLOCK_SIZE), format == "json"
    while len(pending) < _LONGEST_RECORD and (block := text.read(max(BLOCK_SIZE, len(pending)))):
        if whole := _WHOLE_RECORDS[format].match(pending):
            try:
                yield _decoded(whole[1] + "]" * is_array, format)
                pending = "[" * is_array + pending[whole.end() :]
            except Refusal:
                if not is_array:
                    raise
        pending += block
    if text.read(1):
        _decoded(pending, format)
        raise Refusal("unreadable_file", f"A record is over {_LONGEST_RECORD:,} characters long.")
    yield _decoded(pending, format)


def _decoded(text: str, format: str) -> list[Any]:
    try:
        if format == "jsonl":
            return [_loads(line) for line in text.replace("\r", "\n").split("\n") if line.strip()]
        records = _loads(text)
    except json.JSONDecodeError as error:
        near = " ".join(error.doc[max(error.pos - 30, 0) : error.pos + 30].split())
        detail = f"The file is truncated, or is not valid JSON near `{near}`: {error.msg}. {_SHAPE}"
        raise Refusal("unreadable_file", detail) from error
    return records if isinstance(records, list) else [records]


def _loads(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        return json.loads(text)  # slower, but takes the NaN and Infinity that Python writes
