"""What every reader gives: named columns of cells, not yet typed."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from foldwise.contract.checks import Check
from foldwise.contract.datasets import ReadOptions
from foldwise.contract.limits import Limits
from foldwise.ingest.values.words import Mask

RowNumbers = NDArray[np.int64]

BYTES_A_CELL = 8


@dataclass(frozen=True)
class Grid:
    """`file_rows` numbers each row as a spreadsheet would. It may be slow, so it is a call."""

    names: list[str]
    columns: list[pa.ChunkedArray]
    file_rows: Callable[[], RowNumbers]
    read_as: ReadOptions
    checks: list[Check] = field(default_factory=list)

    @classmethod
    def of_records(
        cls, names: list[str], columns: list[pa.ChunkedArray], read_as: ReadOptions
    ) -> Self:
        """A file with no header row, in which row 1 is the first record."""
        rows = len(columns[0]) if columns else 0
        return cls(names, columns, cache(lambda: np.arange(1, rows + 1)), read_as)

    @property
    def rows(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def file_row(self, row: int) -> int:
        return int(self.file_rows()[row])

    def without(self, unwanted: Mask) -> Self:
        if not unwanted.any():
            return self
        kept = pa.array(~unwanted)
        columns = [cells.filter(kept) for cells in self.columns]
        return replace(self, columns=columns, file_rows=cache(lambda: self.file_rows()[~unwanted]))


def enforce_shape(limits: Limits, rows: int, columns: int) -> None:
    """Refuse a table that is too large. Readers call this before they hold that much."""
    limits.enforce("max_columns", columns, f"The table has at least {columns:,} columns")
    limits.enforce("max_rows", rows, f"The table has at least {rows:,} rows")
    enforce_size(limits, rows * columns * BYTES_A_CELL)


def enforce_size(limits: Limits, size: int) -> None:
    finding = f"The table takes at least {size:,} bytes once decompressed"
    limits.enforce("max_decompressed_bytes", size, finding, status=413)
