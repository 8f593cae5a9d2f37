"""A header with rows below it, as CSV files and workbooks hold a table."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from foldwise.contract.datasets import ReadOptions
from foldwise.contract.limits import Limits
from foldwise.ingest.files.cells import CELLS_A_BATCH, joined, to_array
from foldwise.ingest.files.grid import Grid, enforce_shape
from foldwise.ingest.files.header import Row

NumberedRows = Iterable[tuple[int, Sequence[Any]]]


def sheet_grid(header: Row, body: NumberedRows, options: ReadOptions, limits: Limits) -> Grid:
    """Gather rows that are as long as the header, with None or "" for an empty cell."""
    width, rows = len(header.cells), iter(body)
    parts: list[list[pa.Array]] = [[] for _ in header.cells]
    numbers = [np.empty(0, np.int64)]
    while batch := list(islice(rows, CELLS_A_BATCH // width + 1)):
        numbers.append(np.array([number for number, _ in batch]))
        enforce_shape(limits, sum(map(len, numbers)), width)
        for part, cells in zip(parts, zip(*(row for _, row in batch), strict=True), strict=True):
            if "" in cells:
                cells = tuple(None if cell == "" else cell for cell in cells)
            part.append(to_array(cells, options.decimal))
    file_rows = np.concatenate(numbers)
    columns = [joined(part, options.decimal) for part in parts]
    read_as = replace(options, header_row=header.number)
    return Grid(list(header.cells), columns, lambda: file_rows, read_as)
