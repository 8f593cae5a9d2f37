"""The rows of delimited text, read one at a time, and which delimiter they use."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from foldwise.contract.datasets import ReadOptions
from foldwise.contract.problems import Refusal
from foldwise.ingest.files.content import BLOCK_SIZE, Content, undecodable
from foldwise.ingest.files.header import SAMPLE_ROWS
from foldwise.ingest.values.numerals import NUMERAL
from foldwise.tables.flaws import excerpt

LONGEST_ROW = 16 * BLOCK_SIZE
SEPARATOR_LINE = re.compile(r'"?sep=([\t -!#-~])"?[,;\t]*\s*', re.IGNORECASE)

# In order of preference: commas turn up in values more often than the others do.
_DELIMITERS = ("\t", ";", "|", ",")

csv.field_size_limit(LONGEST_ROW)


def lines_of(content: Content) -> Iterator[str]:
    text = content.text()
    while line := text.readline(LONGEST_ROW):
        if len(line) == LONGEST_ROW:
            raise Refusal("limit_exceeded", f"A line is over {LONGEST_ROW:,} characters long.")
        yield line


def first_lines(content: Content, header_row: int) -> list[str]:
    """Enough lines to find the delimiter and the header by: fewer, if they are long."""
    lines: list[str] = []
    count = size = 0
    for line in lines_of(content):
        if "\0" in line:
            raise undecodable(content.encoding, f"line {len(lines) + 1} has a zero byte")
        lines.append(line)
        if len(lines) >= header_row and not line.isspace():
            count, size = count + 1, size + len(line)
        if count >= SAMPLE_ROWS or (count >= 8 and size > BLOCK_SIZE // 8) or size > LONGEST_ROW:
            break
    return lines


def find_delimiter(lines: Sequence[str], options: ReadOptions) -> str:
    if options.delimiter:
        return "\t" if options.delimiter in ("tab", r"\t") else options.delimiter
    if lines and (stated := SEPARATOR_LINE.fullmatch(lines[0])):
        return stated[1]
    table = [line for line in lines[max((options.header_row or 0) - 1, 0) :] if not line.isspace()]
    if table and not set(_DELIMITERS) & set(table[0]) and _are_decimal_commas(table[1:]):
        return ";"  # a single column, as a spreadsheet that uses semicolons saves it
    scores = {delimiter: _even_rows(table, delimiter) for delimiter in _DELIMITERS}
    best = max(scores, key=scores.__getitem__)
    usual = "\t" if options.format == "tsv" else ","
    return best if scores[best] else usual


def _are_decimal_commas(lines: Sequence[str]) -> bool:
    numbers = all(re.fullmatch(NUMERAL[","], line.strip()) for line in lines)
    return numbers and any("," in line for line in lines)


def _even_rows(lines: Sequence[str], delimiter: str) -> int:
    """How many rows this delimiter cuts into the same number of cells."""
    lengths: list[int] = []
    with suppress(csv.Error):
        lengths.extend(map(len, csv.reader(lines, delimiter=delimiter, skipinitialspace=True)))
    cut = [length for length in lengths if length > 1]
    start = lengths.index(cut[0]) if cut else 0
    if len(cut) * 2 <= len(lengths) - start or (start and len(cut) == 1):
        return 0
    return Counter(cut).most_common(1)[0][1]


def numbered_rows(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Rows numbered from 1. A quote that swallows the lines after it is refused."""
    held: list[str] = []
    ended = False

    def remembered() -> Iterator[str]:
        nonlocal ended
        for line in lines:
            held.append(line)
            yield line
        ended = True

    number = 1
    try:
        for row in csv.reader(remembered(), delimiter=delimiter, skipinitialspace=True):
            if ended or len(held) > 1:  # only here would leniency lose rows
                list(csv.reader(held, delimiter=delimiter, skipinitialspace=True, strict=True))
            yield number, row
            number += 1
            held.clear()
    except csv.Error as error:
        detail = (
            f"Row {number} of the file opens a quote that is not closed where its cell ends: "
            f"`{excerpt(held[0].strip())}`. Close it, or send the whole file if it was truncated."
        )
        raise Refusal("unclosed_quote", detail) from error
