"""Read one sheet of an xlsx workbook."""

import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from msgspec.structs import replace
from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from foldwise.contract.checks import Check
from foldwise.contract.datasets import ReadOptions
from foldwise.contract.limits import Limits
from foldwise.contract.problems import Refusal, listing, unknown
from foldwise.tables.files.cells import cell_text
from foldwise.tables.files.content import BLOCK_SIZE, Content
from foldwise.tables.files.grid import Grid, enforce_shape, enforce_size
from foldwise.tables.files.header import SAMPLE_ROWS, Row, find_header
from foldwise.tables.files.sheets import is_blank, sheet_grid

_CELL_WITH_VALUE = re.compile(rb"""r=["']([A-Z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>""")
_BYTES_A_LOADED_CELL = 32


def read_workbook(content: Content, options: ReadOptions) -> Grid:
    packed = content.unpacked().read()
    _enforce_limits(zipfile.ZipFile(io.BytesIO(packed)), content.limits)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(packed))
    sheet = _chosen_sheet(workbook, options.sheet)
    cells: Iterable[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    rows = enumerate(cells, 1)
    blank_above = sheet.start[0] if sheet.start else 0
    sample = list(islice(rows, (options.header_row or blank_above) + SAMPLE_ROWS))
    header = find_header((Row(n, list(map(cell_text, row))) for n, row in sample), options)
    body = ((n, row) for n, row in chain(sample[header.number :], rows) if not is_blank(row))
    grid = sheet_grid(header, body, replace(options, sheet=sheet.name), content.limits)
    if options.sheet is None and len(workbook.sheet_names) > 1:
        grid.checks.append(_several_sheets(sheet.name, workbook.sheet_names))
    return grid


def _enforce_limits(archive: zipfile.ZipFile, limits: Limits) -> None:
    """The reader fills the rectangle out to the farthest cell, so find that cell first."""
    if not any(name.endswith("workbook.xml") for name in archive.namelist()):
        detail = f"The file is a zip archive of {listing(archive.namelist(), 3)}, not a workbook."
        raise Refusal("wrong_format", f"{detail} Unpack it, and send the table itself.")
    enforce_size(limits, sum(member.file_size for member in archive.infolist()))
    for member in archive.infolist():
        rows, letters, tail = 0, {b""}, b""
        with archive.open(member) as part:
            while block := part.read(BLOCK_SIZE):
                cells = _CELL_WITH_VALUE.findall(tail + block)
                letters.update(column for column, _ in cells)
                rows = max(rows, *(int(row) for row in {row for _, row in cells}), 0)
                tail = block[-256:]
        columns = max(map(_column_number, letters))
        enforce_shape(limits, 0, columns)
        enforce_size(limits, rows * columns * _BYTES_A_LOADED_CELL)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _chosen_sheet(workbook: CalamineWorkbook, name: str | None) -> CalamineSheet:
    """The named sheet, or the first with a table: one row or column is more likely a cover."""
    if name is None:
        shown = SheetVisibleEnum.Visible
        names = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == shown]
    elif not (names := [it for it in workbook.sheet_names if it.casefold() == name.casefold()]):
        raise unknown("sheet", name, workbook.sheet_names, "/sheet")
    cover = None
    for candidate in names:
        sheet = workbook.get_sheet_by_name(candidate, load_merged_cells=False)
        if sheet.height > 1 and sheet.width > 1:
            return sheet
        if sheet.start is not None and cover is None:
            cover = sheet
    if cover is not None:
        return cover
    raise Refusal("empty_file", f"There are no values on the sheet {listing(names)}.")


def _several_sheets(chosen: str, names: list[str]) -> Check:
    return Check(
        code="several_sheets",
        severity="warning",
        message=f"The workbook has the sheets {listing(names)}. Only `{chosen}` was read.",
        remedy="To read another, upload with its name in `sheet`.",
        evidence={"sheet": chosen, "sheets": names},
    )
