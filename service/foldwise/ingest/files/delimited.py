"""Read CSV and TSV: by Arrow where the rows are regular, and one at a time where they are not."""

import csv
import dataclasses
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from msgspec.structs import replace

from foldwise.contract.datasets import ReadOptions
from foldwise.contract.problems import Refusal
from foldwise.ingest.files import dialect
from foldwise.ingest.files.blanks import is_blank
from foldwise.ingest.files.content import BLOCK_SIZE, Content
from foldwise.ingest.files.grid import BYTES_A_CELL, Grid, RowNumbers, enforce_shape, enforce_size
from foldwise.ingest.files.header import Row, find_header, usual_length
from foldwise.ingest.files.sheets import sheet_grid
from foldwise.tables.flaws import excerpt

# A column with several negative fractions holds no ids, so nothing is lost with its spelling.
_NEGATIVE_FRACTION = re.compile(r"-\d+\.\d*[1-9]\d*")
_SEVERAL = 3
_PLAIN_NUMBER = re.compile(r"(?:-?\d+\.?\d*(?:[eE][-+]?\d+)?)?")
_SAMPLE_ROWS = 24


@dataclass(frozen=True)
class _Survey:
    """What one quick pass over the bytes shows."""

    size: int
    lines: int
    quotes: int


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    header: Row
    header_lines: int  # lines up to the header's last, which may be more than rows
    length: int  # cells in a usual row
    spaced_quotes: bool
    measurements: list[int]  # the positions of columns that need not be kept as text


def read_delimited(content: Content, options: ReadOptions) -> Grid:
    survey = _survey(content)
    layout = _layout(dialect.first_lines(content, options.header_row or 0), options)
    enforce_shape(content.limits, 0, layout.header.reach or layout.length)
    read_as = replace(options, delimiter=layout.delimiter, header_row=layout.header.number)
    if options.format == "csv" and layout.delimiter == "\t":
        read_as = replace(read_as, format="tsv")
    if grid := _read_regular(content, layout, survey, read_as):
        return grid
    return sheet_grid(layout.header, _body(content, layout, options), read_as, content.limits)


def _survey(content: Content) -> _Survey:
    size = lines = quotes = 0
    unfinished = False
    for block in content.blocks():
        data = np.frombuffer(block, np.uint8)
        size += len(data)
        lines += int(np.count_nonzero(data == ord("\n")) or np.count_nonzero(data == ord("\r")))
        quotes += int(np.count_nonzero(data == ord('"')))
        unfinished = chr(data[-1]) not in "\r\n"
        # Rows are counted once parsed. Until then, leave room for titles and blank lines.
        content.limits.enforce("max_rows", lines / 2 - 1000, f"The file has over {lines:,} rows")
    return _Survey(size, lines + unfinished, quotes)


def _layout(lines: list[str], options: ReadOptions) -> _Layout:
    delimiter = dialect.find_delimiter(lines, options)
    if lines and dialect.SEPARATOR_LINE.fullmatch(lines[0]):
        lines = ["\n", *lines[1:]]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, ends = [], [0]
    for number, cells in enumerate(reader, 1):
        rows.append(Row(number, cells))
        ends.append(reader.line_num)
    header = find_header(rows, options)
    below = [row for row in rows[header.number :] if row.filled]
    length = usual_length(below or [header])
    if _has_row_names(header, below, lines[ends[header.number] :]):
        header = Row(header.number, ["", *header.cells])
    if length < header.reach or any(row.reach > len(header.cells) for row in below):
        length = len(header.cells)
    spaced = re.search(rf'(?m)(^|{re.escape(delimiter)}) +"[^"]', "".join(lines))
    as_usual = delimiter == "," and options.decimal != "," and not options.column_types
    measurements = _measurements(below[:_SAMPLE_ROWS], length) if as_usual else []
    return _Layout(delimiter, header, ends[header.number], length, bool(spaced), measurements)


def _measurements(rows: list[Row], length: int) -> list[int]:
    columns = islice(zip(*(row.cells for row in rows), strict=False), length)
    return [
        position
        for position, cells in enumerate(columns)
        if len(set(filter(_NEGATIVE_FRACTION.fullmatch, cells))) >= _SEVERAL
        and all(map(_PLAIN_NUMBER.fullmatch, cells))
    ]


def _has_row_names(header: Row, below: list[Row], lines: list[str]) -> bool:
    """Whether rows start with `"1"`, `"2"` and so on in a cell that the header lacks, as in R."""
    if not below or not lines[0].startswith('"1"'):
        return False
    length = len(header.cells) + 1
    return all((row.cells[0], row.reach) == (str(n), length) for n, row in enumerate(below[:5], 1))


def _read_regular(
    content: Content, layout: _Layout, survey: _Survey, read_as: ReadOptions
) -> Grid | None:
    """None if Arrow cannot read the rows, or might read them wrongly."""
    if survey.quotes % 2 or layout.spaced_quotes:
        return None
    cells = min(survey.lines * layout.length, survey.size)
    enforce_size(content.limits, cells * BYTES_A_CELL)
    reading = pyarrow.csv.ReadOptions(
        skip_rows=layout.header_lines,
        column_names=list(map(str, range(layout.length))),
        block_size=min(max(BLOCK_SIZE, layout.length * 4096), dialect.LONGEST_ROW),
    )
    parsing = pyarrow.csv.ParseOptions(
        delimiter=layout.delimiter, newlines_in_values=survey.quotes > 0
    )
    converting = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(map(str, layout.measurements), pa.float64()),
        default_column_type=pa.string(),
        null_values=[""],
        strings_can_be_null=True,
    )
    try:
        table = pyarrow.csv.read_csv(content.utf8(), reading, parsing, converting)
    except pa.ArrowInvalid:
        table = None
    # Arrow takes more spellings for NaN than are missing values.
    if table is None or any(pc.any(pc.is_nan(table[at])).as_py() for at in layout.measurements):
        as_text = dataclasses.replace(layout, measurements=[])
        return _read_regular(content, as_text, survey, read_as) if layout.measurements else None
    names, columns = list(layout.header.cells[: layout.length]), table.columns
    if any(extra.null_count < len(table) for extra in columns[len(names) :]):
        return None
    rows = len(table)
    line_a_row = survey.lines == layout.header_lines + rows
    if layout.length == 1 and not line_a_row:
        return None  # Arrow skips empty lines, which here are missing values
    if survey.quotes and not line_a_row and any(_holds_rows(it, layout) for it in columns):
        return None

    def file_rows() -> RowNumbers:
        if line_a_row:
            return np.arange(1, rows + 1) + layout.header.number
        return np.array([number for number, row in _rows_below(content, layout) if row])

    return Grid(names, columns[: len(names)], cache(file_rows), read_as)


def _holds_rows(cells: pa.ChunkedArray, layout: _Layout) -> bool:
    """Whether a cell has line ends and a row's worth of delimiters, as after a stray quote."""
    if cells.type != pa.string():
        return False
    tall = cells.filter(pc.or_(pc.match_substring(cells, "\n"), pc.match_substring(cells, "\r")))
    most = pc.max(pc.count_substring(tall, layout.delimiter)).as_py()
    return most is not None and most >= layout.length - 1


def _rows_below(content: Content, layout: _Layout) -> Iterator[tuple[int, list[str]]]:
    rows = dialect.numbered_rows(dialect.lines_of(content), layout.delimiter)
    return islice(rows, layout.header.number, None)


def _body(
    content: Content, layout: _Layout, options: ReadOptions
) -> Iterator[tuple[int, Sequence[str]]]:
    width, skipped = len(layout.header.cells), set(options.skip_rows)
    # Empty cells at the end may come and go only as they do in the header or in most rows.
    lengths = {width, layout.length, layout.header.reach}
    previous = layout.header.number
    for number, row in _rows_below(content, layout):
        if not row or (len(row) == 1 < width and is_blank(row)):
            continue
        if width == 1:  # an empty line is how most programs write a missing value
            yield from ((empty, [""]) for empty in range(previous + 1, number))
            previous = number
        if number in skipped:
            continue
        if len(row) != width:
            if not is_blank(row[width:] if len(row) in lengths else row):
                raise _ragged(number, row, layout)
            row = (row + [""] * width)[:width]
        yield number, row


def _ragged(number: int, row: list[str], layout: _Layout) -> Refusal:
    detail = (
        f"Row {number} of the file has {len(row)} cell{'s' * (len(row) > 1)}, but the header has "
        f"{len(layout.header.cells)}: `{excerpt(layout.delimiter.join(row))}`. Correct the row, "
        f"leave it out with `skip_rows={number}`, or give `delimiter` or `header_row`. "
        "If it is the last row, the file may be truncated."
    )
    return Refusal("ragged_rows", detail)
