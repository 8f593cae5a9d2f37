"""Read one sheet of an xlsx workbook."""

import zipfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from msgspec.structs import replace
from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from foldwise.contract.checks import Check
from foldwise.contract.datasets import ReadOptions
from foldwise.contract.problems import Refusal, listing, unknown
from foldwise.ingest.files.cells import cell_text
from foldwise.ingest.files.content import Content
from foldwise.ingest.files.grid import Grid
from foldwise.ingest.files.header import SAMPLE_ROWS, Row, find_header
from foldwise.ingest.files.sheets import NumberedRows, sheet_grid
from foldwise.ingest.files.workbook_survey import survey_workbook


def read_workbook(content: Content, options: ReadOptions) -> Grid:
    archive = zipfile.ZipFile(content.source)
    if not any(name.endswith("workbook.xml") for name in archive.namelist()):
        detail = f"The file is a zip archive of {listing(archive.namelist(), 3)}, not a workbook."
        raise Refusal("wrong_format", f"{detail} Unpack it, and send the table itself.")
    survey = survey_workbook(archive, content.limits)
    content.source.seek(0)
    workbook = CalamineWorkbook.from_filelike(content.source)
    sheet = _chosen_sheet(workbook, options.sheet, survey.has_merged_cells)
    cells: Iterable[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    rows = enumerate(cells, 1)
    blank_above = sheet.start[0] if sheet.start else 0
    sample = list(islice(rows, (options.header_row or blank_above) + SAMPLE_ROWS))
    header = find_header((Row(n, list(map(cell_text, row))) for n, row in sample), options)
    body: NumberedRows = chain(sample[header.number :], rows)
    if survey.has_merged_cells:
        body = _unmerged(body, sheet)
    grid = sheet_grid(header, body, replace(options, sheet=sheet.name), content.limits)
    if options.sheet is None and len(workbook.sheet_names) > 1:
        grid.checks.append(_several_sheets(sheet.name, workbook.sheet_names))
    if survey.unsaved_formula:
        grid.checks.append(_unsaved_formulas(survey.unsaved_formula))
    return grid


def _unmerged(rows: NumberedRows, sheet: CalamineSheet) -> NumberedRows:
    """Give the value of a cell that is merged downwards to each row that it covers."""
    left = sheet.start[1] if sheet.start else 0
    starting = defaultdict(list)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        if top < bottom and 0 <= column - left < sheet.width:
            starting[top + 1].append((column - left, bottom + 1))
    covering: dict[int, tuple[int, object]] = {}
    for number, row in rows:
        for column, last in starting.get(number, ()):
            covering[column] = last, row[column]
        if covering := {column: it for column, it in covering.items() if number <= it[0]}:
            row = [covering[i][1] if i in covering else cell for i, cell in enumerate(row)]
        yield number, row


def _chosen_sheet(workbook: CalamineWorkbook, name: str | None, merged: bool) -> CalamineSheet:
    """The named sheet, or the first with a table: one row or column is more likely a cover."""
    if name is None:
        shown = SheetVisibleEnum.Visible
        names = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == shown]
    elif not (names := [it for it in workbook.sheet_names if it.casefold() == name.casefold()]):
        raise unknown("sheet", name, workbook.sheet_names, "/sheet")
    cover = None
    for candidate in names:
        sheet = workbook.get_sheet_by_name(candidate, load_merged_cells=merged)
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


def _unsaved_formulas(cell: str) -> Check:
    return Check(
        code="unsaved_formulas",
        severity="warning",
        message=f"Formulas with no saved result, as in cell {cell}, are read as missing values.",
        remedy="Open the workbook in a spreadsheet program, save it, and upload it again.",
        evidence={"cell": cell},
    )
