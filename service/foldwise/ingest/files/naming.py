"""Give every column of a file one tidy name of its own."""

from dataclasses import replace

import pyarrow as pa

from foldwise.contract.checks import Check
from foldwise.contract.problems import Refusal
from foldwise.ingest.files.blanks import blank_cells
from foldwise.ingest.files.grid import Grid
from foldwise.ingest.files.options import DELIMITED
from foldwise.ingest.values.hints import Hints
from foldwise.ingest.values.inference import typed_column
from foldwise.tables.flaws import excerpt
from foldwise.tables.formulas import unescape_formulas
from foldwise.tables.names import tidy


def with_tidy_names(grid: Grid) -> Grid:
    """A nameless column is dropped if it is empty or numbers the rows; else it gets a name."""
    names = [tidy(name) for name in grid.names]
    if grid.read_as.format in DELIMITED:
        names = unescape_formulas(pa.array(names, pa.string())).to_pylist()
    has_header = grid.read_as.header_row != 0
    positions: dict[str, int] = {}
    checks = list(grid.checks)
    for position, (name, cells) in enumerate(zip(names, grid.columns, strict=True), 1):
        if not name:
            if blank_cells(cells).all():
                continue
            if has_header and not positions and any(names) and _numbers_the_rows(cells):
                checks.append(_index_dropped(position))
                continue
            name = f"column_{position}"
            checks += [_named(position, name)] * has_header
        if name in positions:
            detail = f"Columns {positions[name]} and {position} are both named `{excerpt(name)}`."
            raise Refusal("duplicate_columns", f"{detail} Rename one of them.")
        positions[name] = position
    columns = [grid.columns[position - 1] for position in positions.values()]
    return replace(grid, names=list(positions), columns=columns, checks=checks)


def _numbers_the_rows(cells: pa.ChunkedArray) -> bool:
    column = typed_column(cells, Hints(""))
    return column.type == "integer" and column.distinct == len(cells)


def _index_dropped(position: int) -> Check:
    return Check(
        code="index_column_dropped",
        severity="info",
        message=f"Column {position} has no name and only numbers the rows, so it was left out.",
        remedy="To keep it, give it a name in the file.",
        evidence={"position": position},
    )


def _named(position: int, name: str) -> Check:
    return Check(
        code="unnamed_column",
        severity="warning",
        message=f"Column {position} has no name, so it is called `{name}`.",
        remedy="If the names are in another row, upload with `header_row`.",
        evidence={"position": position, "column": name},
    )
