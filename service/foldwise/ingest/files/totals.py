"""Find rows of totals. A label alone is no proof: `Total` also sells petrol."""

import math
import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from foldwise.ingest.values.words import matching
from foldwise.tables.column import Column
from foldwise.tables.table import Table

_TOTAL = (
    "(?:grand )?(?:totals?|totale|totaal|sum|summe|somme|suma|gesamt(?:summe)?|合計|合计|итого)"
)
_AVERAGE = "average|avg|mean|median"
_SUBTOTAL = "(?i:sub-? ?total.*|.+ total)"
_SUMMARY = re.compile(f"(?i:{_TOTAL}|{_AVERAGE}):?")
_MAY_BE_SUMMARY = re.compile(f"(?i:{_TOTAL}(?: .+)?|all|overall|{_SUBTOTAL}):?")
_MOST_COLUMNS = 20
_LAST_ROWS = 3  # an average or a note may follow the totals


def totals_rows(table: Table) -> Iterator[tuple[list[int], list[Column]]]:
    """Each finding's rows, with the columns that show it."""
    numeric = [column for column in table.columns if column.is_numeric][:_MOST_COLUMNS]
    texts = [column for column in table.columns if column.type == "text"]
    if not numeric:
        return
    last = table.rows - 1
    for row in sorted({0, *range(max(table.rows - _LAST_ROWS, 0), table.rows)}):
        for column in texts:
            label = column.cell(row) or ""
            if re.fullmatch(_SUBTOTAL, label) and (rows := _subtotals(column, numeric)):
                yield rows, [column]
            elif _is_summary(table, column, row, numeric):
                yield [row], [column]
    if summed := _unlabelled_sums(table, numeric):
        yield [last], summed


def _is_summary(table: Table, labels: Column, row: int, numeric: list[Column]) -> bool:
    label = labels.cell(row) or ""
    is_plain = bool(_SUMMARY.fullmatch(label))
    if not (is_plain or _MAY_BE_SUMMARY.fullmatch(label)) or not labels.is_unique(row):
        return False
    others = slice(1, None) if row == 0 else slice(row)
    if any(_is_sum(column, row, others) for column in numeric):
        return True
    if not is_plain or row < table.rows - 1:
        return False
    # The rows above may be rounded or filtered, or hold rates, which do not add up.
    return (
        _has_gap(table, row)
        or labels.has_flaw("stray_text", "invalid_dates")
        or any(_is_sum(column, row, others, within=0.02) for column in numeric)
        or any(_towers(column, 2) or _ends_in_its_mean(column) for column in numeric)
    )


def _subtotals(labels: Column, numeric: list[Column]) -> list[int]:
    """The rows that are labelled so, if one sums the rows since the one before."""
    labelled = np.append(matching(labels.levels(), _SUBTOTAL), False)[labels.codes()]
    rows: list[int] = np.flatnonzero(labelled).tolist()
    blocks = zip([-1, *rows], rows[:_LAST_ROWS], strict=False)
    sums = (_is_sum(it, row, slice(above + 1, row)) for above, row in blocks for it in numeric)
    return rows if any(sums) else []


def _unlabelled_sums(table: Table, numeric: list[Column]) -> list[Column]:
    """Columns whose last value is the sum of the others, if chance does not explain it."""
    filled = [column for column in numeric if column.cell(-1)]
    summed = [column for column in filled if _is_sum(column, -1, slice(-1), terms=3)]
    if not summed or len(summed) * 2 < len(filled):
        return []
    is_sure = _has_gap(table, -1) or _towers(summed[0], 5)
    return summed if is_sure or sum(abs(it.cell(-1)) >= 10 for it in summed) > 1 else []


def _is_sum(column: Column, row: int, others: slice, terms: int = 2, within: float = 1e-4) -> bool:
    value, above = column.cell(row), column.values[others]
    if not value or not math.isfinite(value):
        return False
    is_sum = math.isclose(pc.sum(above).as_py() or 0, value, rel_tol=within)
    return is_sum and pc.sum(pc.not_equal(above, 0)).as_py() >= terms


def _towers(column: Column, times: int) -> bool:
    """Whether the last value is that many times as large as any other."""
    sizes = np.nan_to_num(np.abs(column.numbers()))
    return bool(0 < sizes[:-1].max(initial=0) < sizes[-1] / times)


def _ends_in_its_mean(column: Column) -> bool:
    mean = pc.mean(column.values[:-1]).as_py() or math.nan
    return column.distinct > 2 and math.isclose(mean, column.cell(-1) or 0, rel_tol=2e-3)


def _has_gap(table: Table, row: int) -> bool:
    """Whether the row lacks a value that every other row has."""
    return any(column.missing == 1 and column.cell(row) is None for column in table.columns)
