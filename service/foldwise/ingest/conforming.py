"""Read a holdout, or rows to predict, with the training dataset's column types."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import pyarrow as pa

from foldwise.contract.base import label_text
from foldwise.contract.problems import Refusal, listing
from foldwise.ingest.values.date_fields import DATE_LIKE
from foldwise.ingest.values.hints import Hints
from foldwise.ingest.values.inference import typed_column
from foldwise.ingest.values.numerals import NUMERAL
from foldwise.ingest.values.words import among, matching
from foldwise.tables.column import Column, Spelling
from foldwise.tables.flaws import DATE_FLAWS, excerpt
from foldwise.tables.table import Table


def conform(table: Table, like: Table, names: Sequence[str], pointer: str = "") -> Table:
    """Those columns of `table`, typed and spelled as in `like`.

    Nothing is rounded: where `like` has integers or dates, fractions and times of day are kept.
    """
    columns = []
    for name in dict.fromkeys(like.resolve(name, pointer) for name in names):
        column = replace(_counterpart(table, like, name, pointer), name=name)
        columns.append(_conformed(column, like[name], pointer))
    return Table(columns, table.rows)


def _counterpart(table: Table, like: Table, name: str, pointer: str) -> Column:
    try:
        found = table.resolve(name, pointer)
        if found == name or found not in like.names:
            return table[found]
    except Refusal as refusal:
        if refusal.code != "unknown_column":
            raise
    detail = (
        f"The new rows lack the training dataset's column `{name}`. "
        f"They have {listing(table.names)}."
    )
    raise Refusal("missing_column", detail, pointer)


def _conformed(column: Column, model: Column, pointer: str) -> Column:
    if column.has_flaw("unsupported_values"):
        raise column.flaws[0].refusal(pointer)
    if column.is_temporal and model.has_flaw(*DATE_FLAWS):
        return column  # the training dates are text until `time_format` reads them
    given = [it.spelling.missing_values for it in (model, column)]
    missing = None if given == [None, None] else [word for words in given for word in words or ()]
    distinct = model.spelling.keep_distinct or column.spelling.keep_distinct
    spelling = msgspec.structs.replace(
        model.spelling, missing_values=missing, keep_distinct=distinct
    )
    if model.type != "text":
        return _as_values(column, model, spelling, pointer)
    text = column.values if column.type == "text" else _as_written(column, model, pointer)
    return typed_column(text, Hints(model.name, "text", spelling, training_levels=model.levels()))


def _as_values(column: Column, model: Column, spelling: Spelling, pointer: str) -> Column:
    if column.type == "text" and _is_iso(column, spelling.date_format):
        spelling = msgspec.structs.replace(spelling, date_format=None)
    # Whole numbers in training do not show whether `1.234` has a decimal point.
    in_doubt = model.type == "integer" and column.has_flaw("ambiguous_numbers")
    hints = Hints(model.name, model.type, spelling, point_may_group=in_doubt)
    result = typed_column(column.values, hints)
    if flaw := result.flaw_as("feature"):
        detail = f"The training dataset's column `{model.name}` is of type {model.type}."
        raise Refusal(flaw.code, f"{detail} {flaw.message} {flaw.remedy}", pointer)
    if result.distinct and model.distinct and result.is_zoned != model.is_zoned:
        detail = (
            f"Column `{model.name}` has UTC offsets in only one of the training dataset and the "
            "new rows. Give both an offset, or neither."
        )
        raise Refusal("mixed_time_zones", detail, pointer)
    return result


def _is_iso(column: Column, date_format: str | None) -> bool:
    """Whether the text is ISO 8601 in place of the training dataset's own date format."""
    if date_format is None or date_format.startswith("%Y-"):
        return False
    return bool(matching(column.levels(), r"\d{4}-\d\d-\d\d(?:[T ].*)?").all())


def _as_written(column: Column, model: Column, pointer: str) -> pa.Array:
    """Turn values back into text, as the training dataset writes each of them."""
    if column.has_flaw("merged_numbers"):
        raise _unmatched(model, "the new rows were read as numbers, and some merged", pointer)
    spellings = _spellings(column, model, pointer) if column.distinct else {}
    words = []
    for label in map(label_text, column.labels()):
        word, *others = spellings.get(label, [label])
        if others:
            finding = (
                f"`{excerpt(label)}` in the new rows could be any of {listing([word, *others])}"
            )
            raise _unmatched(model, finding, pointer)
        words.append(word)
    codes = column.codes()
    text = pa.array(words, pa.string()).take(pa.array(codes, mask=codes < 0))
    if len(column.gaps) == 1:
        return text.fill_null(column.gaps[0])
    if real := model.levels().filter(among(model.levels(), column.gaps)).to_pylist():
        raise _unmatched(
            model, f"its value `{real[0]}` was read as missing in the new rows", pointer
        )
    return text


def _spellings(column: Column, model: Column, pointer: str) -> dict[str, list[str]]:
    """The training dataset's words that would be read as each value of the new column."""
    decimal = column.spelling.decimal or "."
    levels = model.levels()
    if column.is_numeric:
        alike = matching(levels, NUMERAL[decimal])
    else:
        alike = matching(levels, DATE_LIKE.pattern if column.is_temporal else "(?i:true|false)")
    digits = matching(levels, r"-?\d+")  # these stand for themselves, however long or padded
    spellings = {word: [word] for word in levels.filter(digits).to_pylist()}
    words = levels.filter(alike & ~digits)
    spelling = msgspec.structs.replace(column.spelling, decimal=decimal, missing_values=None)
    read = typed_column(words, Hints(model.name, column.type, spelling))
    if read.type == "text":
        raise _unmatched(model, f"the new rows were read as {column.type}", pointer)
    labels = read.labels()
    for word, code in zip(words.to_pylist(), read.codes(), strict=True):
        spellings.setdefault(label_text(labels[code]), []).append(word)
    return spellings


def _unmatched(model: Column, finding: str, pointer: str) -> Refusal:
    detail = (
        f"Column `{model.name}` is text in the training dataset, but {finding}. "
        "Upload the new rows with `text` for the column in `column_types`."
    )
    return Refusal("ambiguous_values", detail, pointer)
