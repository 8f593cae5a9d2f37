"""Refuse rows of a sheet that are not data: units, a second header, totals and footnotes.

Such a row would be one more row in every plan, so it cannot wait until a column is used.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from foldwise.contract.base import label_text
from foldwise.contract.problems import Refusal, listing
from foldwise.ingest.files.grid import Grid
from foldwise.ingest.files.totals import totals_rows
from foldwise.ingest.values.date_fields import DATE_LIKE
from foldwise.ingest.values.numerals import NUMBER_LIKE
from foldwise.tables.column import Column
from foldwise.tables.flaws import excerpt
from foldwise.tables.table import Table

_STRAYS = ("stray_text", "invalid_dates")
_MOST_ROWS_NAMED = 20


def refuse_odd_rows(table: Table, grid: Grid) -> None:
    for code, kind, rows, columns in _odd_rows(table):
        if odd := [row for row in rows if grid.file_row(row) not in grid.read_as.keep_rows]:
            row, numbers = odd[0], [grid.file_row(it) for it in odd[:_MOST_ROWS_NAMED]]
            cells = (f"{it.name}: {excerpt(label_text(it.cell(row)))}" for it in columns)
            skip, keep = ("&".join(f"{it}_rows={n}" for n in numbers) for it in ("skip", "keep"))
            detail = (
                f"Row {numbers[0]} of the file looks like {kind}, not data: "
                f"{listing(cells, most=3)}. Upload with `{skip}` to leave it out, or `{keep}` if "
                "it is data."
            )
            if row == 0 and code == "extra_header_row":
                detail += f" If it names the columns, give `header_row={numbers[0]}`."
            raise Refusal(code, detail, "/skip_rows")


def _odd_rows(table: Table) -> Iterator[tuple[str, str, list[int], list[Column]]]:
    if repeats := _repeated_headers(table):
        yield "extra_header_row", "a second header", repeats, table.columns
    if columns := _words_above_values(table):
        yield "extra_header_row", "units or a second header", [0], columns
    for rows, columns in totals_rows(table):
        yield "totals_row", "totals", rows, columns
    if _ends_in_a_footnote(table):
        yield "footnote_row", "a footnote", [table.rows - 1], table.columns[:1]


def _repeated_headers(table: Table) -> list[int]:
    if len(table.columns) < 2 or any(column.type != "text" for column in table.columns):
        return []
    repeats = np.ones(table.rows, bool)
    for column in table.columns:
        if (code := pc.index(column.levels(), column.name).as_py()) < 0:
            return []
        repeats &= column.codes() == code
    return [int(row) for row in np.flatnonzero(repeats)]


def _words_above_values(table: Table) -> list[Column]:
    """Columns of numbers or dates that start with a word, if the first row has no such values."""
    worded = []
    for column in table.columns:
        strays = [it.row for it in column.flaws if it.code in _STRAYS]
        if strays == [0] and column.is_unique(0) and not _has_quantity(column.cell(0)):
            worded.append(column)
        elif (strays or column.is_numeric or column.is_temporal) and column.cell(0) is not None:
            return []
    if len(worded) == 1:  # one stray word is the column's flaw, unless it stands out as a unit
        others = [column for column in table.columns if column is not worded[0]]
        is_odd = others and all(_stands_out(column, 0) for column in others)
        return worded if is_odd or str(worded[0].cell(0))[0] in "([" else []
    return worded


def _has_quantity(cell: object) -> bool:
    """True of `12 kg` and `(5)`, which are flawed values, but not of `kg/m2` or `1/s`."""
    return bool(NUMBER_LIKE.fullmatch(str(cell)) or DATE_LIKE.fullmatch(str(cell)))


def _ends_in_a_footnote(table: Table) -> bool:
    """Whether the last row is only a phrase, unlike the cells above it, below complete rows."""
    first, *others = table.columns
    if first.type != "text" or " " not in (phrase := first.cell(-1) or ""):
        return False
    if any(column.values[-1].is_valid for column in others) or not first.is_unique(-1):
        return False
    if first.has_flaw(*_STRAYS):
        return True
    ends_early = [it for it in others if it.distinct and it.values[: -it.missing].null_count == 0]
    gaps = pc.count_substring(first.levels(), " ").to_numpy()
    is_wordiest = np.count_nonzero(gaps >= phrase.count(" ")) == 1
    return len(ends_early) > 1 and (is_wordiest or ": " in phrase or phrase[0] in "*(#©")


def _stands_out(column: Column, row: int) -> bool:
    """Whether a cell is empty, or has the only value in its column that is not repeated."""
    codes = column.codes()
    if codes[row] < 0:
        return True
    once = np.bincount(codes[codes >= 0]) == 1
    return bool(once[codes[row]] and once.sum() == 1)
