"""Read a holdout, or rows to predict, with the training dataset's column types."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.contract.base import label_text
from foldwise.contract.problems import Refusal, listing
from foldwise.tables.column import Column
from foldwise.tables.flaws import DATE_FLAWS, excerpt
from foldwise.tables.table import Table
from foldwise.tables.values.date_fields import DATE_LIKE
from foldwise.tables.values.hints import Hints
from foldwise.tables.values.inference import typed_column
from foldwise.tables.values.numerals import NUMERAL
from foldwise.tables.values.words import among, matching

_AS_TEXT = "Upload the new rows with `text` for the column in `column_types`."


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
    spelling = msgspec.structs.replace(model.spelling, missing_values=missing)
    if model.type == "text":
        similar = column.has_flaw("similar_values")
        text = column.values if column.type == "text" else _as_written(column, model, pointer)
        return typed_column(text, Hints(model.name, "text", spelling, keep_distinct=not similar))
    if column.type == "text" and _is_iso(column):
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


def _is_iso(column: Column) -> bool:
    """ISO 8601 is always understood, unless the training dataset has the day before the month."""
    return bool(matching(column.levels(), r"\d{4}-\d\d-\d\d(?:[T ].*)?").all())


def _as_written(column: Column, model: Column, pointer: str) -> pa.Array:
    """Turn values back into text, as the training dataset writes each of them."""
    spellings = _spellings(column, model)
    words = []
    for label in map(label_text, column.labels()):
        known = spellings.get(label, [label])
        if len(known) > 1:
            detail = (
                f"Column `{model.name}` is text in the training dataset, where {listing(known)} "
                f"differ, but the new rows were read as {column.type}, with `{excerpt(label)}`."
            )
            raise Refusal("ambiguous_values", f"{detail} {_AS_TEXT}", pointer)
        words.append(known[0])
    codes = column.codes()
    text = pa.array(words, pa.string()).take(pa.array(codes, mask=codes < 0))
    if len(column.gaps) == 1:
        return text.fill_null(column.gaps[0])
    if (real := model.levels().filter(among(model.levels(), column.gaps))).to_pylist():
        detail = (
            f"Column `{model.name}` is text in the training dataset, where `{real[0]}` is a value, "
            "but in the new rows it was read as missing."
        )
        raise Refusal("ambiguous_values", f"{detail} {_AS_TEXT}", pointer)
    return text


def _spellings(column: Column, model: Column) -> dict[str, list[str]]:
    """The training dataset's words that would be read as each value of the new column."""
    if column.type == "boolean":
        pattern = "(?i:true|false)"
    else:
        pattern = (
            DATE_LIKE.pattern if column.is_temporal else NUMERAL[column.spelling.decimal or "."]
        )
    levels = model.levels()
    padded = pc.match_substring_regex(levels, r"^0\d+$").to_numpy(zero_copy_only=False)
    words = levels.filter(matching(levels, pattern) & ~padded)
    decimal = column.spelling.decimal or "."
    spelling = msgspec.structs.replace(column.spelling, decimal=decimal, missing_values=None)
    read = typed_column(words, Hints(model.name, column.type, spelling))
    labels = read.labels()
    spellings: dict[str, list[str]] = {}
    for word, code in zip(words.to_pylist(), read.codes(), strict=True):
        spellings.setdefault(label_text(labels[code]), []).append(word)
    return spellings
