"""Find the row of column names, below any title or export details."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile

from foldwise.contract.datasets import ReadOptions
from foldwise.contract.problems import Refusal, listing
from foldwise.ingest.values.date_fields import DATE_LIKE
from foldwise.ingest.values.numerals import NUMERAL
from foldwise.ingest.values.words import MISSING_MARKERS
from foldwise.tables.flaws import excerpt
from foldwise.tables.names import SPACE

SAMPLE_ROWS = 100

_LONGEST_OPENING = 20
_KINDS = {"year": r"(19|20)\d\d", "whole": r"\d+", "date": DATE_LIKE.pattern}
_DATA = re.compile("|".join([*NUMERAL.values(), DATE_LIKE.pattern]), re.ASCII)


@dataclass(frozen=True)
class Row:
    number: int
    cells: Sequence[str]

    @cached_property
    def filled(self) -> list[str]:
        return [word for cell in self.cells if (word := cell.strip(SPACE))]

    @cached_property
    def reach(self) -> int:
        """How many cells there are, up to the last filled one."""
        return max((i for i, cell in enumerate(self.cells, 1) if cell.strip(SPACE)), default=0)

    @cached_property
    def data(self) -> list[int]:
        """Which cells hold a number or a date."""
        return [i for i, cell in enumerate(self.cells) if _DATA.fullmatch(cell.strip(SPACE))]

    @property
    def is_remark(self) -> bool:
        """A lone title, `Exported: 1 May` in two cells, or a comment."""
        return len(self.filled) == 1 or self.is_detail or self.filled[0].startswith("# ")

    @property
    def is_detail(self) -> bool:
        return [word.endswith(":") for word in self.filled] == [True, False]


def find_header(sample: Iterable[Row], options: ReadOptions) -> Row:
    """The header among the first rows. For a file that has none, a row 0 of empty names."""
    rows = [row for row in sample if row.filled and row.number not in options.skip_rows]
    if not rows:
        raise Refusal("empty_file", "The file is blank. Send a header and at least one row.")
    if options.header_row == 0:
        return Row(0, [""] * len(rows[0].cells))
    if options.header_row:
        if header := next((row for row in rows if row.number == options.header_row), None):
            return header
        detail = f"`header_row` is {options.header_row}, but that row is blank or past the end."
        raise Refusal("missing_header", detail, "/header_row")
    opening = _opening_block(rows)
    position = opening + _header_position(rows[opening:])
    _refuse_data_as_names(rows[position], rows[position + 1 :])
    return rows[position]


def usual_length(rows: Sequence[Row]) -> int:
    """The commonest number of cells below any lines of plain text; in a tie, the later rows'."""
    lengths = [len(row.cells) for row in rows]
    table = list(dropwhile(lambda length: length == 1, lengths))
    return Counter(reversed(table if len(table) > 1 else lengths)).most_common(1)[0][0]


def _opening_block(rows: Sequence[Row]) -> int:
    """How many rows of any width stand apart, above a blank row and then a plain header."""
    for position in range(1, min(len(rows) - 1, _LONGEST_OPENING)):
        above, row, below = rows[position - 1 : position + 2]
        if above.number + 1 < row.number == below.number - 1:
            is_header = len(row.filled) >= len(below.filled) and _heads_data(rows[position:])
            alike = (it.filled == row.filled or _overlap(it, below) for it in rows[:position])
            if is_header and not any(alike):
                return position
    return 0


def _heads_data(rows: Sequence[Row]) -> bool:
    """Whether the first row has only words, above a column that is mostly numbers or dates."""
    first, *below = rows[:6]
    columns = Counter(i for row in below for i in row.data)
    return not first.data and max(columns.values(), default=0) * 2 > len(below)


def _overlap(row: Row, data: Row) -> bool:
    """Whether a row could be more of the same data, perhaps with gaps."""
    return row.data == data.data or len(set(row.data) & set(data.data)) > 1


def _header_position(rows: Sequence[Row]) -> int:
    length = usual_length(rows)
    counts = sorted(len(row.filled) for row in rows if len(row.cells) == length)
    width = max(counts[len(counts) * 3 // 4], min(2, counts[-1]))
    titles = (_may_be_title(row, length, width) for row in rows)
    position = next((i for i, is_title in enumerate(titles) if not is_title), 0)
    if position == 0:
        return 0
    above, row, below = rows[position - 1], rows[position], rows[position + 1 : position + 6]
    stands_out = not row.data and any(other.data for other in below)
    # Without such a sign, the row above may be a header that leaves some columns unnamed.
    is_certain = stands_out or above.is_remark or above.number + 1 < row.number
    return position if is_certain else position - 1


def _may_be_title(row: Row, length: int, width: int) -> bool:
    filled = len(row.filled)
    if filled >= width:
        return row.reach > length or row.is_detail
    if filled == width - 1 == row.reach - 1 and not row.cells[0].strip(SPACE):
        return False  # names for all but an index column
    return filled <= max(2, width // 2) or len(row.cells) != length


def _refuse_data_as_names(header: Row, below: Sequence[Row]) -> None:
    if not below:
        return
    cells = {i: header.cells[i].strip(SPACE) for i in below[0].data if i < len(header.cells)}
    names = {i: name for i, name in cells.items() if name.lower() not in ("", *MISSING_MARKERS)}
    if not names or not all(map(_DATA.fullmatch, names.values())):
        return
    if not _count_up(list(names.values()), header) and not _is_series(names, below):
        detail = (
            f"Row {header.number} should name the columns, but looks like data: "
            f"{listing(map(excerpt, header.filled), most=5)}. Upload with `header_row=0` if the "
            f"file has no header, or `header_row={header.number}` if these are the names."
        )
        raise Refusal("missing_header", detail, "/header_row")


def _count_up(names: Sequence[str], header: Row) -> bool:
    """Whether names are pandas' default 0, 1, 2, or a run of years."""
    if names[0] == "0":  # in a row of data, `0` or `0,1` beside a word is no rarity
        starts_a_run = len(names) > 2 or len(header.data) == len(header.filled)
    else:
        starts_a_run = len(names) > 1 and _kind(names[0]) == "year"
    return starts_a_run and all(name == str(n) for n, name in enumerate(names, int(names[0])))


def _is_series(names: dict[int, str], below: Sequence[Row]) -> bool:
    """Whether names are years, dates or whole numbers in order, above values of another kind."""
    words = list(names.values())
    kind, *others = set(map(_kind, words))
    if not kind or others or not 1 < len(words) == len(set(words)):
        return False
    ordered = sorted(words, key=lambda word: (len(word), word))
    if kind != "date" and words not in (ordered, ordered[::-1]):
        return False
    cells = [row.cells[i].strip(SPACE) for row in below for i in row.data if i in names]
    alike = sum(_kind(cell) == kind for cell in cells)
    if kind == "whole":  # a row of data may well be whole, so no value below may be
        return not alike and (len(words) > 2 or words == ["0", "1"])
    return alike * 10 < len(cells)


def _kind(word: str) -> str | None:
    return next((kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, word)), None)
