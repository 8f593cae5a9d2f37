"""Check the read options, and work out what they say about each column."""

from collections.abc import Mapping
from typing import TypeVar

from foldwise.contract.datasets import Format, ReadOptions
from foldwise.contract.problems import Refusal, listing
from foldwise.ingest.files.grid import Grid
from foldwise.ingest.values.dates import check_date_format
from foldwise.ingest.values.hints import Hints
from foldwise.tables.column import Spelling
from foldwise.tables.flaws import excerpt
from foldwise.tables.names import resolve_name

T = TypeVar("T")

DELIMITED: tuple[Format, ...] = ("csv", "tsv")
SHEETS: tuple[Format, ...] = (*DELIMITED, "xlsx")

_ONLY_FOR: dict[str, tuple[Format, ...]] = {
    "delimiter": DELIMITED,
    "encoding": (*DELIMITED, "json", "jsonl"),
    "header_row": SHEETS,
    "keep_rows": SHEETS,
    "sheet": ("xlsx",),
}


def refuse_unused_options(options: ReadOptions) -> None:
    """Refuse an option that the file's format would ignore."""
    for name, formats in _ONLY_FOR.items():
        if getattr(options, name) not in (None, []) and options.format not in formats:
            detail = f"`{name}` is for {listing(formats)}, but the file is `{options.format}`."
            raise Refusal("unused_option", f"{detail} Leave it out.", f"/{name}")


def refuse_invalid_options(options: ReadOptions) -> None:
    delimiter = options.delimiter
    if delimiter not in (None, "tab", r"\t") and not _can_delimit(delimiter or ""):
        rule = "`delimiter` must be `tab` or one ASCII character other than a quote or line end"
        raise Refusal("invalid_option", f"{rule}, not `{excerpt(delimiter)}`.", "/delimiter")
    try:
        "text".encode("utf-8" if options.encoding is None else options.encoding)
    except (LookupError, ValueError) as error:
        detail = f"There is no encoding `{excerpt(options.encoding)}`. Try `cp1252` or `utf-16`."
        raise Refusal("invalid_option", detail, "/encoding") from error
    for date_format in options.date_formats.values():
        check_date_format(date_format, "/date_formats")


def column_hints(grid: Grid) -> list[Hints]:
    options, names = grid.read_as, dict.fromkeys(grid.names)
    types = _by_column(options.column_types, names, "/column_types")
    formats = _by_column(options.date_formats, names, "/date_formats")
    distinct = _by_column(dict.fromkeys(options.keep_distinct), names, "/keep_distinct")
    for name in formats:
        if types.setdefault(name, "date") not in ("date", "timestamp"):
            detail = (
                f"Column `{name}` has a date format, but `column_types` makes it {types[name]}."
            )
            raise Refusal("invalid_option", detail, "/date_formats")
    return [
        Hints(
            name=name,
            type=types.get(name),
            spelling=Spelling(
                decimal=options.decimal,
                date_format=formats.get(name),
                missing_values=options.missing_values,
                keep_distinct=name in distinct,
            ),
            whole_only=types.get(name) == "integer",
            point_may_group=options.delimiter == ";" and not options.decimal,
            escapes_formulas=options.format in DELIMITED,
            file_row=grid.file_row,
        )
        for name in names
    ]


def _can_delimit(character: str) -> bool:
    return len(character) == 1 and character.isascii() and character not in '"\r\n\0'


def _by_column(given: Mapping[str, T], names: Mapping[str, None], pointer: str) -> dict[str, T]:
    return {resolve_name(name, names, pointer): value for name, value in given.items()}
