"""Dates and timestamps from text. The order of day and month is never guessed."""

import re

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from foldwise.contract.problems import Refusal
from foldwise.ingest.values.date_fields import DATE_LIKE, date_fields
from foldwise.ingest.values.words import Mask, Parsed, Words, among, mask, matching
from foldwise.tables.flaws import Flaw, excerpt

_ISO_TYPES = (pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC"))


def iso_dates(text: pa.Array) -> pa.Array | None:
    """The fast path: ISO 8601 throughout, or None for anything else."""
    first = text[:16].drop_null()
    if not len(first) or not DATE_LIKE.fullmatch(first[0].as_py()):
        return None
    for kind in _ISO_TYPES:
        try:
            first.cast(kind)  # a cast that fails still visits every value, slowly
            return text.cast(kind)
        except pa.ArrowInvalid:
            continue
    return None


def parse_dates(words: Words) -> Parsed | Flaw | None:
    """Read a column of dates, or say what is in the way. None means that it is text."""
    spelling = words.hints.spelling
    if spelling.date_format:
        return _by_format(words, spelling.date_format)
    if not words.hints.type and not words.resembles(DATE_LIKE):
        return None
    if (plain := iso_dates(words.distinct)) is not None:
        return Parsed(plain, spelling)
    fields = date_fields(words.distinct)
    orders = [True, False] if spelling.day_first is None else [spelling.day_first]
    instants, exists = zip(*(fields.instants(day_first) for day_first in orders), strict=True)
    fitting = [i for i, valid in enumerate(exists) if valid[words.present].all()]
    if not fitting:
        return _invalid(words, max(exists, key=np.count_nonzero))
    if len(fitting) > 1 and (doubtful := words.present & (instants[0] != instants[1])).any():
        return _ambiguous(words, doubtful)
    zoned = fields.zoned
    if zoned.any() and (unzoned := words.present & ~zoned).any():
        reason = f"which has no UTC offset, but `{excerpt(words.first(zoned))}` has one"
        return words.flaw("mixed_time_zones", unzoned, reason, "Give all an offset, or none.")
    kind = pa.timestamp("us", "UTC" if zoned.any() else None)
    values = pa.array(instants[fitting[0]], kind, mask=~words.present)
    day_first = orders[fitting[0]] if len(fitting) == 1 else None
    return Parsed(values, replace(spelling, day_first=day_first))


def check_date_format(date_format: str, pointer: str) -> None:
    """Refuse what is not a `strptime` format with a year in it."""
    directives = re.findall("%(.?)", date_format)
    if (
        not set(directives) <= set("aAbBdfGHIjmMpSuUVwWyYzZ%")
        or not set(directives) & set("GyY")
        or len(set(directives)) < len(directives)
    ):
        rule = "A date format needs `strptime` codes that include the year, such as `%d/%m/%Y`"
        raise Refusal("invalid_date_format", f"{rule}, not `{excerpt(date_format)}`.", pointer)


def puts_day_first(date_format: str) -> bool | None:
    """Whether a format starts with the day or with the month. None if with neither."""
    return {"%d": True, "%m": False}.get(date_format[:2])


def _by_format(words: Words, date_format: str) -> Parsed | Flaw:
    import pandas as pd  # slow to import, and rarely needed

    # pandas reads these two words as the present moment, whatever the format.
    text = words.without(among(words.distinct, ["now", "today"])).distinct
    try:
        times = pd.to_datetime(text.to_pandas(), format=date_format, errors="coerce", utc=True)
    except ValueError as error:
        detail = f"The date format `{excerpt(date_format)}` cannot be used: {error}"
        raise Refusal("invalid_date_format", detail) from error
    zone = "UTC" if "%z" in date_format.lower() else None
    values = pa.array(times).cast(pa.timestamp("us", zone), safe=False)
    if (unread := words.present & mask(values.is_null())).any():
        reason = f"which does not fit the format `{date_format}`"
        remedy = "Correct the format or the value, or upload with the value in `missing_values`."
        return words.flaw("invalid_dates", unread, reason, remedy)
    return Parsed(values, replace(words.hints.spelling, day_first=puts_day_first(date_format)))


def _ambiguous(words: Words, doubtful: Mask) -> Flaw:
    mark = next(character for character in words.first(doubtful) if character in "-/.")
    formats = f"`%d{mark}%m{mark}%Y` or `%m{mark}%d{mark}%Y`"
    remedy = f"Upload with the column's format in `date_formats`, such as {formats}."
    return words.flaw(
        "ambiguous_dates", doubtful, "which could be day-first or month-first", remedy
    )


def _invalid(words: Words, readable: Mask) -> Flaw | None:
    date_like = matching(words.distinct, DATE_LIKE.pattern)
    if not words.hints.type and not words.mostly(date_like):
        return None
    if not readable.any() and date_like.any():
        reason = "which looks like a date, but leaves its century, order or zone in doubt"
        remedy = (
            "Upload with the column's format in `date_formats`, such as `%d/%m/%y`, "
            "or with `text` for the column in `column_types`."
        )
        return words.flaw("ambiguous_dates", date_like, reason, remedy)
    remedy = (
        "Correct the value, or upload with it in `missing_values`, with the column's format in "
        "`date_formats`, or with `text` for the column in `column_types`."
    )
    reason = "which does not read as a date the way the others do"
    return words.flaw("invalid_dates", words.present & ~readable, reason, remedy)
