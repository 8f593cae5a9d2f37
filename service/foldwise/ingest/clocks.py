"""Find and read the column that puts rows in order of time."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from foldwise.contract.problems import Refusal
from foldwise.ingest.values.date_fields import DATE_LIKE
from foldwise.ingest.values.dates import check_date_format, puts_day_first
from foldwise.ingest.values.hints import Hints
from foldwise.ingest.values.inference import typed_column
from foldwise.tables import Column, Table
from foldwise.tables.flaws import DATE_FLAWS, excerpt

_YEAR, _MONTH = r"(?:19|20)\d\d", r"(?:0[1-9]|1[0-2])"
_MONTH_NAME = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# Months, quarters, weeks and 20240131: too like ids to be typed as dates, too like dates to ignore.
_PERIOD = re.compile(
    rf"{_YEAR}(?:[-/m]{_MONTH}|[- ]?q[1-4]|-?w\d\d|{_MONTH}(?:0[1-9]|[12]\d|3[01])(?:\d{{6}}z?)?)"
    rf"|(?:{_MONTH}[-/.]|q[1-4][- ]){_YEAR}|{_MONTH_NAME}[- ](?:{_YEAR}|\d\d)",
    re.IGNORECASE,
)
# Spreadsheets count days from 1900 and Unix counts seconds from 1970; only a name gives them away.
_DATE_NAME = re.compile(r"(?:^|[\W_])(?:date|datetime|timestamp)(?:[\W_]|$)", re.IGNORECASE)
_LOWEST_DATE_NUMBER = 20_000


def clock_of(
    table: Table, name: str | None, time_format: str | None, pointer: str = ""
) -> Column | None:
    """The dates, timestamps or numbers that order the rows. None if none look like dates."""
    column = _find_clock(table.columns) if name is None else table[table.resolve(name, pointer)]
    if column is None and time_format is not None:
        detail = "`time_format` is set, but no column looks like dates. Name the `time_column`."
        raise Refusal("invalid_time_column", detail, pointer)
    return column and _read_clock(column, name is not None, time_format, pointer)


def _find_clock(columns: Sequence[Column]) -> Column | None:
    """The first column of dates, even flawed ones; else the first that only looks like dates."""
    dated = (c for c in columns if (c.is_temporal and c.distinct) or c.has_flaw(*DATE_FLAWS))
    return next(dated, None) or next(filter(_looks_like_dates, columns), None)


def _read_clock(column: Column, named: bool, time_format: str | None, pointer: str) -> Column:
    if time_format is not None:
        column = _by_format(column, time_format, pointer)
    if flaw := column.flaw_as("clock"):
        raise flaw.refusal(pointer, "clock")
    if not column.distinct:
        detail = f"The clock `{column.name}` has no values. Name another `time_column`."
        raise Refusal("invalid_time_column", detail, pointer)
    if column.is_temporal or (column.is_numeric and named):
        return column
    example = excerpt(column.levels()[0].as_py())
    if named:
        finding = f"A clock needs dates or numbers, but `{column.name}` has `{example}`"
    else:
        finding = f"Column `{column.name}` looks like dates (`{example}`), but was not read as such"
    remedy = "Give its `time_format`, such as `%Y-%m`, or name the clock in `time_column`."
    raise Refusal("invalid_time_column", f"{finding}. {remedy}", pointer)


def _by_format(column: Column, time_format: str, pointer: str) -> Column:
    check_date_format(time_format, pointer)
    if not column.is_temporal:
        spelling = replace(column.spelling, date_format=time_format)
        hints = Hints(column.name, "date", spelling)
        return typed_column(column.values, hints)
    if {column.spelling.day_first, puts_day_first(time_format)} == {True, False}:
        order = "day" if column.spelling.day_first else "month"
        detail = (
            f"`time_format` is `{time_format}`, but the dates in `{column.name}` were read "
            f"{order}-first. Leave `time_format` out, or upload with `date_formats`."
        )
        raise Refusal("invalid_date_format", detail, pointer)
    return column


def _looks_like_dates(column: Column) -> bool:
    is_named_so = column.is_numeric and column.distinct and _DATE_NAME.search(column.name)
    if is_named_so and pc.min(column.values).as_py() >= _LOWEST_DATE_NUMBER:
        return True
    if column.type not in ("text", "integer"):
        return False
    rows = column.values.drop_null()
    sample = rows.take(pa.array(range(0, len(rows), len(rows) // 32 + 1), pa.int64())).to_pylist()
    alike = sum(
        bool(_PERIOD.fullmatch(word) or DATE_LIKE.fullmatch(word)) for word in map(str, sample)
    )
    return alike * 2 > len(sample) if column.type == "text" else alike == len(sample) > 0
