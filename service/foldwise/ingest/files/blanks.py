"""Empty cells, and rows that have nothing else."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.contract.checks import Check
from foldwise.ingest.files.grid import Grid
from foldwise.ingest.values.words import Mask, mask
from foldwise.tables.names import SPACE


def is_blank(row: Sequence[Any]) -> bool:
    return all(isinstance(cell, str) and not cell.strip(SPACE) for cell in row)


def blank_cells(cells: pa.ChunkedArray) -> Mask:
    if cells.type == pa.string():
        return ~mask(pc.not_equal(pc.utf8_trim(cells, SPACE), ""))
    return mask(cells.is_null())


def without_blank_rows(grid: Grid) -> Grid:
    """Leave out a sheet's rows of empty cells. In a single column they are missing values."""
    if len(grid.columns) < 2 or not (blank := _blank_rows(grid.columns)).any():
        return grid
    if grid.read_as.keep_rows:
        blank &= ~np.isin(grid.file_rows(), grid.read_as.keep_rows)
    # Those at the end move no other row.
    between = np.flatnonzero(np.logical_or.accumulate(~blank[::-1])[::-1] & blank)
    checks = [_dropped(len(between), grid.file_row(between[0]))] if len(between) else []
    return replace(grid, checks=grid.checks + checks).without(blank)


def _blank_rows(columns: Sequence[pa.ChunkedArray]) -> Mask:
    blank = blank_cells(columns[0])
    for cells in columns[1:]:
        if not blank.any():
            break
        blank[blank] = blank_cells(cells.filter(blank))
    return blank


def _dropped(count: int, first: int) -> Check:
    return Check(
        code="blank_rows_dropped",
        severity="warning",
        message=(
            f"Rows with no values were left out ({count:,}, from row {first} of the file), "
            "so plans and predictions do not count them."
        ),
        remedy="If you apply row indices to your own copy, drop them there or give `keep_rows`.",
        evidence={"rows": count, "file_row": first},
    )
