"""Take written dates apart into year, month, day, time and offset."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from foldwise.ingest.values.words import Mask, mask
from foldwise.tables.column import MICROSECONDS_A_DAY

Integers = NDArray[np.int64]

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:n]: i for i, name in enumerate(_MONTHS.split(), 1) for n in (3, 4, len(name))
}
_NAMED_VALUES = _MONTH_NUMBERS | {"-": -1, "+": 1, "am": 1, "pm": 2, "z": 1, "utc": 1, "gmt": 1}

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_MONTH = rf"(?P<month>{'|'.join(_MONTH_NUMBERS)})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_ZONE = r"(?P<utc>z|utc|gmt)?(?:(?P<sign>[-+])(?P<zone_hour>\d\d)(?::?(?P<zone_minute>\d\d))?)?"
_FRACTION = r"(?:[.,](?P<fraction>\d{1,6})\d*)?"
_TIME = (
    r"(?:(?:[t:]|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)"
    rf"(?::(?P<second>\d\d){_FRACTION})?"
    f"(?:[ \u202f]?(?P<half>am|pm))? ?{_ZONE})?"
)
_CLOCK = rf"(?P<hour>\d\d):?(?P<minute>\d\d):?(?P<second>\d\d){_FRACTION}"
# ISO 8601 without its hyphens, and the Unix `Wed Jan 31 10:00:00 2024`.
_ALWAYS_TIMED = (
    rf"(?P<year>\d{{4}})(?P<month>\d\d)(?P<day>\d\d)t{_CLOCK}{_ZONE}",
    rf"{_WEEKDAY}{_MONTH} +(?P<day>\d\d?) {_CLOCK} ?{_ZONE} (?P<year>\d{{4}})",
)
# `first` and `then` are the day and the month, in an order that only the whole column can tell.
_LAYOUTS = [
    f"(?i)^{_WEEKDAY}{date}{_TIME}$"
    for date in (
        r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
        r"(?P<first>\d\d?)(?:[-/]|\. ?)(?P<then>\d\d?)(?:[-/]|\. ?)(?P<year>\d{4})",
        rf"{_DAY}[- /]?{_MONTH},?[- /]?(?P<year>\d{{4}})",
        rf"{_MONTH}[- ]{_DAY},?[- ](?P<year>\d{{4}})",
        rf"(?P<year>\d{{4}})[- /]{_MONTH}[- /](?P<day>\d\d?)",
    )
] + [f"(?i)^{layout}$" for layout in _ALWAYS_TIMED]
# Wider than what can be read: also two-digit years, and named zones such as EST.
DATE_LIKE = re.compile(
    re.sub(
        r"\?P<\w+>",
        "?:",
        rf"(?i:{_WEEKDAY}(?:\d{{4}}[-/.年][0-3]?\d[-/.月][0-3]?\d日?"
        r"|\d\d?[-/][0-3]?\d[-/](?:\d\d){1,2}"
        rf"|\d\d?\. ?\d\d?\. ?\d{{4}}|\d\d\.[0-3]\d\.\d\d|\d{{4}}[- /]{_MONTH}[- /]\d\d?"
        rf"|(?:{_DAY}[- /]?{_MONTH}|{_MONTH}[- ]{_DAY}),?[- /]?(?:\d\d){{1,2}}"
        r"|\d\d?\.? [^\d ]{3,10} (?:19|20)\d\d)(?:(?:[t:]|,? +)\d\d?[:.h ].*)?"
        f"|{'|'.join(_ALWAYS_TIMED)})",
    ),
    re.ASCII,
)


@dataclass(frozen=True)
class DateFields:
    """The fields of each word. One that a word does not have is 0."""

    fields: dict[str, Integers]

    @property
    def zoned(self) -> Mask:
        return np.asarray((self.fields["utc"] != 0) | (self.fields["sign"] != 0))

    def instants(self, day_first: bool) -> tuple[Integers, Mask]:
        """Microseconds since 1970 in UTC, and whether each word is a time that exists."""
        field = self.fields
        year, hour, half = field["year"], field["hour"], field["half"]
        day = field["day"] + field["first" if day_first else "then"]
        month = field["month"] + field["then" if day_first else "first"]
        months = (year - 1970) * 12 + month - 1
        start, end = _first_day(months), _first_day(months + 1)
        exists = (year >= 1) & (month >= 1) & (month <= 12)
        exists &= (day >= 1) & (day <= end - start) & (hour <= np.where(half, 12, 23))
        exists &= (field["minute"] < 60) & (field["second"] < 60) & (field["zone_hour"] < 24)
        hour = np.where(half, hour % 12 + 12 * (half - 1), hour)
        offset = field["sign"] * (field["zone_hour"] * 60 + field["zone_minute"])
        seconds = (hour * 60 + field["minute"] - offset) * 60 + field["second"]
        days = start + day - 1
        return days * MICROSECONDS_A_DAY + seconds * 1_000_000 + field["fraction"], exists


def date_fields(text: pa.Array) -> DateFields:
    fields: dict[str, Integers] = defaultdict(lambda: np.zeros(len(text), np.int64))
    pending = np.flatnonzero(mask(text.is_valid()))
    for layout in _LAYOUTS:
        if not len(pending):
            break
        found = pc.extract_regex(text.take(pending), layout)
        matched = mask(found.is_valid())
        if matched.any():
            for name, part in zip(found.type.names, found.drop_null().flatten(), strict=True):
                fields[name][pending[matched]] = _integers(name, part)
        pending = pending[~matched]
    return DateFields(fields)


def _integers(name: str, part: pa.Array) -> Integers:
    if name == "fraction":
        return np.asarray(pc.ascii_rpad(part, 6, "0").cast(pa.int64()))
    encoded = part.dictionary_encode()
    words = encoded.dictionary.to_pylist()
    values = [int(word) if word.isdigit() else _NAMED_VALUES.get(word.lower(), 0) for word in words]
    return np.asarray(np.array(values, np.int64)[encoded.indices.to_numpy()])


def _first_day(months: Integers) -> Integers:
    """From months since 1970 to days since 1970."""
    return months.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)
