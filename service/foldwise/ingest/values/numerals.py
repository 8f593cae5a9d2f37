"""Numbers from text, with either decimal mark and any thousands separator."""

import re
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace
from numpy.typing import NDArray

from foldwise.ingest.values.hints import Hints
from foldwise.ingest.values.respelled import merged_numbers
from foldwise.ingest.values.words import Mask, Parsed, Words, mask, matching
from foldwise.tables.column import EXACT_IN_A_FLOAT
from foldwise.tables.flaws import Flaw

Decimal = Literal[".", ","]

_GAPS = " '\u2019\u00a0\u2009\u202f"
_SIGN = "[-+\u2212]?"
_CURRENCY = "(?:[A-Z]{0,2}[$£¥€₹₩₽₺]|(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|kr\\.?) )"
_SHORT_UNIT = "[kmcµ]?[gml]|[kM]?Wh?|[KMGT]B|[kKM]|m?s|min|h|lbs?|oz|ft|mph|km/h|mmHg|bpm|kcal"
_UNIT = rf"[{_GAPS}]?(?:[%‰]|°[CF]?|{_CURRENCY}|{_SHORT_UNIT})| [A-Za-zµłč/²³]{{1,10}}[23.]?"
_FRACTION_WITH_UNIT = r"\d+[.,]\d+[A-Za-zµ][A-Za-z/²³]{0,7}[23]?"
_FULL_WIDTH = "[\uff10-\uff19][\uff10-\uff19.,\uff0c\uff0e]*"
_OPEN_ENDED = r"\d+ ?(?:\+|(?:or )?more)"
_MOST_LABELS = 20


def _numeral(decimal: Decimal) -> str:
    separator = f"[{_GAPS}{',' if decimal == '.' else '.'}]"
    grouped = rf"[1-9]\d{{0,2}}(?:{separator}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    digits = rf"(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return rf"{_SIGN}(?:(?:{digits})(?:[eE][-+]?\d+)?|(?i:inf|infinity))"


NUMERAL: dict[Decimal, str] = {".": _numeral("."), ",": _numeral(",")}
_ANY_NUMERAL = "|".join(NUMERAL.values())
_WITH_DECIMAL_COMMA = re.compile(NUMERAL[","])
NUMBER_LIKE = re.compile(
    rf"[(<>~≤≥]? ?{_SIGN}(?:{_CURRENCY}[{_GAPS}]?\(?)?"
    rf"(?:(?:{_ANY_NUMERAL})(?:{_UNIT})?|{_FRACTION_WITH_UNIT}|{_FULL_WIDTH})[-)]?",
    re.ASCII,
)


def plain_numbers(text: pa.Array, hints: Hints) -> pa.Array | None:
    """The fast path: finite numbers as programs write them, or None for anything else."""
    if hints.spelling.decimal == "," or (hints.point_may_group and _may_be_grouped(text)):
        return None
    try:
        text[:16].cast(pa.float64())  # a cast that fails still visits every value, slowly
        numbers = text.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    if not pc.all(pc.is_finite(numbers)).as_py():
        return None
    return _exact(text, numbers, hints)


def parse_numbers(words: Words) -> Parsed | Flaw | None:
    """Read a column of numbers, or say what is in the way. None means that it is text."""
    hints = words.hints
    if not hints.type and not words.resembles(NUMBER_LIKE):
        return None
    if (plain := plain_numbers(words.distinct, hints)) is not None:
        return Parsed(plain, hints.spelling, merged_numbers(words, plain))
    marks: list[Decimal] = [hints.spelling.decimal] if hints.spelling.decimal else [".", ","]
    readable = {mark: matching(words.distinct, NUMERAL[mark]) for mark in marks}
    fitting = [mark for mark in marks if readable[mark][words.present].all()]
    if not fitting:
        return _stray(words, max(readable.values(), key=np.count_nonzero))
    if not hints.spelling.decimal and (doubtful := _doubtful(words, fitting)).any():
        reason = "in which the mark could be decimal or could separate thousands"
        remedy = "Upload with `decimal` set to `.` or `,`."
        return words.flaw("ambiguous_numbers", doubtful, reason, remedy)
    text = _as_programs_write(words.distinct, fitting[0])
    numbers = _exact(text, text.cast(pa.float64()), hints)
    decimal = fitting[0] if len(fitting) == 1 else None
    if numbers is None:
        return None
    return Parsed(numbers, replace(hints.spelling, decimal=decimal), merged_numbers(words, numbers))


def has_fraction(floats: NDArray[np.float64]) -> bool:
    return any((np.floor(part) < part).any() for part in (floats[:16], floats))


def _may_be_grouped(text: pa.Array) -> bool:
    """Whether the values could have points between thousands, going by the first ones."""
    first = filter(None, text[:32].to_pylist())
    return all(map(_WITH_DECIMAL_COMMA.fullmatch, first)) and _having(text, ".").any().item()


def _having(text: pa.Array, mark: str) -> Mask:
    return mask(pc.match_substring(text, mark))


def _doubtful(words: Words, fitting: list[Decimal]) -> Mask:
    """The words in which a mark could be decimal or could separate thousands."""
    commas, points = _having(words.distinct, ","), _having(words.distinct, ".")
    if len(fitting) > 1:
        return commas | points if words.hints.point_may_group else commas
    # One `2,5` among `1.234` and `5.678` is more likely a slip than proof of thousands.
    is_usual = (fitting == [","]) == words.hints.point_may_group
    separators = points if fitting == [","] else commas
    if is_usual or not separators.any() or matching(words.distinct, ".*[.,].*[.,].*").any():
        return np.zeros_like(commas)
    return separators


def _as_programs_write(text: pa.Array, decimal: Decimal) -> pa.Array:
    separators = f"[+{_GAPS}{',' if decimal == '.' else '.'}]"
    text = pc.replace_substring_regex(text, separators, "")
    return pc.replace_substring(pc.replace_substring(text, ",", "."), "\u2212", "-")


def _exact(text: pa.Array, numbers: pa.Array, hints: Hints) -> pa.Array | None:
    """Keep every digit of whole numbers. None if they are ids that only text can hold."""
    floats = numbers.to_numpy(zero_copy_only=False)
    if has_fraction(floats):
        return numbers
    if not hints.type:
        padded = mask(pc.starts_with(text, "0"))
        if (padded & (floats != 0)).any() or pc.any(pc.starts_with(text, "00")).as_py():
            return None
    if not (np.abs(floats) >= EXACT_IN_A_FLOAT).any():
        return numbers
    digits = pc.replace_substring_regex(text, r"^\+|\.0*$", "")
    if not matching(digits.drop_null(), r"-?\d+").all():
        return numbers
    try:
        return digits.cast(pa.int64())
    except pa.ArrowInvalid:
        return numbers if hints.type else None


def _stray(words: Words, readable: Mask) -> Flaw | None:
    if not words.hints.type and _is_text(words, readable):
        return None
    decimal = words.hints.spelling.decimal
    reason = "where a plain number is expected" + (f" (`decimal` is `{decimal}`)" * bool(decimal))
    remedy = (
        "Correct the value, or upload with it in `missing_values`, "
        "or with `text` for the column in `column_types`."
    )
    return words.flaw("stray_text", words.present & ~readable, reason, remedy)


def _is_text(words: Words, readable: Mask) -> bool:
    """True of mostly words, a scale like `0`, `1`, `2+`, and labels like `1 Low`, `2 High`."""
    if not words.mostly(matching(words.distinct, NUMBER_LIKE.pattern)):
        return True
    if words.present.sum() > _MOST_LABELS:
        return False
    if readable.any():
        return bool(matching(words.distinct, _OPEN_ENDED)[words.present & ~readable].all())
    if matching(words.distinct, r".*\d[.,]\d.*").any():
        return False
    wordings = pc.replace_substring_regex(words.distinct.drop_null(), r"[-\pN]", "")
    return 1 < len(wordings) == len(wordings.unique())
