"""Give a column its type. The values decide, so every file format gives the same one."""

from contextlib import suppress
from dataclasses import replace

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.contract.datasets import ColumnType
from foldwise.ingest.values.categories import text_column
from foldwise.ingest.values.dates import iso_dates, parse_dates
from foldwise.ingest.values.hints import Hints
from foldwise.ingest.values.native import is_text, simplified
from foldwise.ingest.values.numerals import has_fraction, parse_numbers, plain_numbers
from foldwise.ingest.values.respelled import respelled
from foldwise.ingest.values.words import Parsed, Words, among, mask
from foldwise.tables.column import EXACT_IN_A_FLOAT, MICROSECONDS_A_DAY, Column, count_distinct
from foldwise.tables.flaws import Flaw

_ARROW_TYPES: dict[ColumnType, pa.DataType] = {
    "integer": pa.int64(),
    "number": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
}
_TRUE, _FALSE = ["true", "yes", "1", "t", "y"], ["false", "no", "0", "f", "n"]


def typed_column(cells: pa.Array | pa.ChunkedArray, hints: Hints) -> Column:
    """Type any Arrow array. One that cannot be what it seems, or was said to be, stays text."""
    values = simplified(cells)
    if values is None:
        return _unsupported(cells, hints)
    if values.null_count == len(values):
        return _empty(len(values), hints)
    if pa.types.is_decimal(cells.type):  # Arrow has just written these, with a point
        hints = replace(hints, spelling=msgspec.structs.replace(hints.spelling, decimal=None))
    if is_text(values.type):
        return _from_text(values, hints)
    if hints.type is None or _family(hints.type) == _family(_type_of(values)):
        return _from_values(values, hints)
    return _from_text(values.cast(pa.string()), hints)


def _from_text(text: pa.Array, hints: Hints) -> Column:
    if text.type == pa.string() and not hints.type and not hints.spelling.missing_values:
        if (values := plain_numbers(text, hints)) is None:
            values = iso_dates(text)
        if values is not None:
            column = _from_values(values, hints)
            repeats = column.distinct + column.missing < len(text)
            if not (column.type == "number" and repeats and respelled(text, values)):
                return column
    words = Words.of(text, hints)
    if hints.type == "text":
        return text_column(words)
    meant = words.without(words.markers)
    parsed = _parse(meant) if meant.present.any() else Parsed(meant.distinct, hints.spelling)
    if not isinstance(parsed, Parsed):
        return text_column(words, parsed)
    values = parsed.values.take(words.indices)
    column = _from_values(values, replace(hints, spelling=parsed.spelling))
    if parsed.flaw:
        column = replace(column, flaws=(*column.flaws, parsed.flaw))
    if not words.markers.any():
        return column
    gaps = words.distinct.filter(~meant.present).fill_null("").unique()
    return replace(column, gaps=tuple(gaps.to_pylist()))


def _parse(words: Words) -> Parsed | Flaw | None:
    parsers = {"boolean": _parse_booleans, "number": parse_numbers, "date": parse_dates}
    if words.hints.type:
        return parsers[_family(words.hints.type)](words)
    return _parse_booleans(words) or parse_dates(words) or parse_numbers(words)


def _parse_booleans(words: Words) -> Parsed | Flaw | None:
    """Only `true` and `false` make a column boolean, but one declared so takes more words."""
    declared = words.hints.type is not None
    if not declared and words.first(words.present).lower() not in ("true", "false"):
        return None
    lowered = pc.ascii_lower(words.distinct)
    true, false = (among(lowered, side if declared else side[:1]) for side in (_TRUE, _FALSE))
    if not (others := words.present & ~true & ~false).any():
        return Parsed(pa.array(true, mask=~words.present), words.hints.spelling)
    remedy = "Correct the value, or upload with it in `missing_values`."
    reason = "where `true` or `false` is expected"
    return words.flaw("stray_text", others, reason, remedy) if declared else None


def _from_values(values: pa.Array, hints: Hints) -> Column:
    flaw = None
    if values.type in (pa.int64(), pa.float64()):
        values = _without_missing_numbers(values, hints.spelling.missing_values or [])
    if values.null_count == len(values):
        return _empty(len(values), hints)
    if pa.types.is_temporal(values.type) and (flaw := _beyond_the_calendar(values, hints)):
        return _unusable(len(values), hints, flaw)
    if values.type == pa.float64():
        values, flaw = _narrowed_floats(values, hints)
    elif values.type == pa.timestamp("us") and hints.type != "timestamp":
        microseconds = values.view(pa.int64()).drop_null().to_numpy()
        if not (microseconds % MICROSECONDS_A_DAY).any():
            values = values.cast(pa.date32())
    elif hints.type in ("number", "timestamp") and _type_of(values) != hints.type:
        values = values.cast(_ARROW_TYPES[hints.type], safe=False)
    flaws = (flaw,) if flaw else ()
    return Column(
        hints.name, _type_of(values), values, count_distinct(values), hints.spelling, flaws
    )


def _without_missing_numbers(values: pa.Array, missing_values: list[str]) -> pa.Array:
    """Make `-999` missing, whether it is stored as -999 or as -999.0."""
    for word in missing_values:
        with suppress(ValueError):
            is_marker = values.to_numpy(zero_copy_only=False) == float(word)
            values = pc.if_else(is_marker, None, values)
    return values


def _narrowed_floats(values: pa.Array, hints: Hints) -> tuple[pa.Array, Flaw | None]:
    floats = values.to_numpy(zero_copy_only=False)
    if (infinite := np.isinf(floats)).any():
        row = int(infinite.argmax())
        remedy = f"Correct the value, or upload with `missing_values={floats[row]}`."
        return values, hints.flaw(
            "infinite_values", row, floats[row], "which is not finite", remedy
        )
    is_whole = not has_fraction(floats) and not (np.abs(floats) >= EXACT_IN_A_FLOAT).any()
    if hints.whole_only and not is_whole:
        row = int(((np.floor(floats) < floats) | (np.abs(floats) >= EXACT_IN_A_FLOAT)).argmax())
        remedy = "Correct the value, or upload with `number` for the column in `column_types`."
        return values, hints.flaw("stray_text", row, floats[row], "which is no integer", remedy)
    if is_whole and hints.type != "number":
        return values.cast(pa.int64(), safe=False), None
    if np.signbit(floats[floats == 0]).any():  # -0.0 would hash apart from 0.0
        return pc.add(values, 0.0), None
    return values, None


def _empty(rows: int, hints: Hints) -> Column:
    if hints.type == "text":
        return text_column(Words.of(pa.nulls(rows, pa.string()), hints))
    kind = hints.type or "number"
    return Column(hints.name, kind, pa.nulls(rows, _ARROW_TYPES[kind]), 0, hints.spelling)


def _unsupported(cells: pa.Array | pa.ChunkedArray, hints: Hints) -> Column:
    row = int(mask(cells.is_valid()).argmax())
    reason = "but a cell must hold one number, date, boolean or text"
    remedy = "Give each part a column of its own."
    value = cells.type
    with suppress(OverflowError, TypeError, ValueError):  # not every value has a Python form
        value = cells[row].as_py()
    flaw = hints.flaw("unsupported_values", row, value, reason, remedy)
    return _unusable(len(cells), hints, flaw)


def _beyond_the_calendar(values: pa.Array, hints: Hints) -> Flaw | None:
    """Databases write `infinity` as a date that no calendar has."""
    for extreme in pc.min_max(values).values():
        try:
            extreme.as_py()
        except (OverflowError, ValueError):
            row, reason = pc.index(values, extreme).as_py(), "outside the years 1 to 9999"
            remedy = "Correct the date, or leave it empty."
            return hints.flaw("unsupported_values", row, extreme.value, reason, remedy)
    return None


def _unusable(rows: int, hints: Hints, flaw: Flaw) -> Column:
    return replace(_empty(rows, replace(hints, type="text")), flaws=(flaw,))


def _type_of(values: pa.Array) -> ColumnType:
    return next((name for name, kind in _ARROW_TYPES.items() if kind == values.type), "timestamp")


def _family(kind: ColumnType) -> str:
    return {"integer": "number", "timestamp": "date"}.get(kind, kind)
