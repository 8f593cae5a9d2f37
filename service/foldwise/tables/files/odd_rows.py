"""Refuse rows of a sheet that are not data: units, a second header, totals and footnotes.

Such a row would be one more row in every plan, so it cannot wait until a column is used.
"""

import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow.compute as pc

from foldwise.contract.base import label_text
from foldwise.contract.problems import Refusal, listing
from foldwise.tables.column import Column
from foldwise.tables.files.grid import Grid
from foldwise.tables.flaws import excerpt
from foldwise.tables.table import Table
from foldwise.tables.values.date_fields import DATE_LIKE
from foldwise.tables.values.numerals import NUMBER_LIKE

_TOTAL = re.compile(
    r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|somme|suma|gesamt(summe)?|合計|合计|итого):?",
    re.IGNORECASE,
)
_AVERAGE = re.compile(r"(average|avg|mean|median):?", re.IGNORECASE)
_STRAYS = ("stray_text", "invalid_dates")
_MOST_COLUMNS_SUMMED = 20


def refuse_odd_rows(table: Table, grid: Grid) -> None:
    for code, kind, row, columns in _odd_rows(table):
        number = grid.file_row(row)
        if number not in grid.read_as.keep_rows:
            cells = (f"{it.name}: {excerpt(label_text(_cell(it, row)))}" for it in columns)
            detail = (
                f"Row {number} of the file looks like {kind}, not data: {listing(cells, most=3)}. "
                f"Upload with `skip_rows={number}` to leave it out, or `keep_rows={number}` if it "
                "is data."
            )
            if row == 0 and code == "extra_header_row":
                detail += f" If it names the columns, give `header_row={number}`."
            raise Refusal(code, detail, "/skip_rows")


def _odd_rows(table: Table) -> Iterator[tuple[str, str, int, list[Column]]]:
    if (repeat := _repeated_header(table)) is not None:
        yield "extra_header_row", "a second header", repeat, table.columns
    if columns := _words_above_values(table):
        yield "extra_header_row", "units or a second header", 0, columns
    if columns := _total_label(table) or _sums(table):
        yield "totals_row", "totals", table.rows - 1, columns
    if columns := _footnote(table):
        yield "footnote_row", "a footnote", table.rows - 1, columns


def _repeated_header(table: Table) -> int | None:
    if len(table.columns) < 2 or any(column.type != "text" for column in table.columns):
        return None
    repeats = np.ones(table.rows, bool)
    for column in table.columns:
        if (code := pc.index(column.levels(), column.name).as_py()) < 0:
            return None
        repeats &= column.codes() == code
    return int(repeats.argmax()) if repeats.any() else None


def _words_above_values(table: Table) -> list[Column]:
    """Columns of numbers or dates that start with a word, if the first row has no such values."""
    worded = []
    for column in table.columns:
        strays = [it.row for it in column.flaws if it.code in _STRAYS]
        if strays == [0] and _is_unique(column, 0) and not _has_quantity(_cell(column, 0)):
            worded.append(column)
        elif (strays or column.is_numeric or column.is_temporal) and _cell(column, 0) is not None:
            return []
    if len(worded) == 1:  # one stray word is the column's flaw, unless it stands out as a unit
        others = [column for column in table.columns if column is not worded[0]]
        is_odd = others and all(_stands_out(column, 0) for column in others)
        return worded if is_odd or str(_cell(worded[0], 0))[0] in "([" else []
    return worded


def _has_quantity(cell: object) -> bool:
    """True of `12 kg` and `(5)`, which are flawed values, but not of `kg/m2` or `1/s`."""
    return bool(NUMBER_LIKE.fullmatch(str(cell)) or DATE_LIKE.fullmatch(str(cell)))


def _total_label(table: Table) -> list[Column]:
    if not any(column.is_numeric for column in table.columns):
        return []
    labels = ((it, _cell(it, -1) or "") for it in table.columns if it.type == "text")
    return [
        column
        for column, label in labels
        if _TOTAL.fullmatch(label) or (_AVERAGE.fullmatch(label) and _ends_with_a_gap(table))
        if _is_unique(column, -1)
    ]


def _ends_with_a_gap(table: Table) -> bool:
    """Whether the last row lacks a value that every other row has."""
    return any(column.missing == 1 and _cell(column, -1) is None for column in table.columns)


def _sums(table: Table) -> list[Column]:
    """Columns whose last value is the sum of the others, if chance does not explain it."""
    numeric = [column for column in table.columns if column.is_numeric][:_MOST_COLUMNS_SUMMED]
    filled = [column for column in numeric if _cell(column, -1)]
    summed = list(filter(_ends_in_its_sum, filled))
    if not summed or len(summed) * 2 < len(filled):
        return []
    return summed if len(summed) > 1 or _ends_with_a_gap(table) else []


def _ends_in_its_sum(column: Column) -> bool:
    above = column.values[:-1]
    total = pc.sum(above).as_py() or 0
    is_sum = math.isclose(total, _cell(column, -1), rel_tol=1e-4)
    return is_sum and pc.sum(pc.not_equal(above, 0)).as_py() >= 3


def _footnote(table: Table) -> list[Column]:
    """A last row with only a phrase in its first cell, below rows that are otherwise complete."""
    first, *others = table.columns
    if first.type != "text" or " " not in (_cell(first, -1) or "") or not _is_unique(first, -1):
        return []
    if _filled(table, -1) != [first]:
        return []
    ends_early = [it for it in others if it.distinct and it.values[: -it.missing].null_count == 0]
    return [first] if len(ends_early) > 1 or first.has_flaw(*_STRAYS) else []


def _stands_out(column: Column, row: int) -> bool:
    """Whether a cell is empty, or has the only value in its column that is not repeated."""
    codes = column.codes()
    if codes[row] < 0:
        return True
    once = np.bincount(codes[codes >= 0]) == 1
    return bool(once[codes[row]] and once.sum() == 1)


def _filled(table: Table, row: int) -> list[Column]:
    return [column for column in table.columns if column.values[row].is_valid]


def _cell(column: Column, row: int) -> Any:
    return column.values[row].as_py()


def _is_unique(column: Column, row: int) -> bool:
    codes = column.codes()
    return int(np.count_nonzero(codes == codes[row])) == 1
