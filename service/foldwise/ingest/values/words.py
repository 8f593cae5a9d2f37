"""A text column as its distinct values, so that each is tidied and parsed only once."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from foldwise.ingest.values.hints import Hints
from foldwise.tables.column import Spelling
from foldwise.tables.flaws import Flaw
from foldwise.tables.formulas import unescape_formulas
from foldwise.tables.names import SPACE, tidy

Mask = NDArray[np.bool_]

# Missing among numbers, dates and booleans, in any letter case. In text they may be real values.
MISSING_MARKERS = ("na", "n/a", "nan", "null", "#n/a", "<na>", "nat", "\\n")

_SAMPLE_SIZE = 32
# What people and spreadsheets put where a value is lacking: `-`, `?`, `..`, `#DIV/0!`.
_PLACEHOLDER = "[-\u2013\u2014.?_]+|#[A-Z/0]+[!?]"


@dataclass(frozen=True)
class Parsed:
    """What a column's words mean: one value for each word."""

    values: pa.Array
    spelling: Spelling
    flaw: Flaw | None = None


@dataclass(frozen=True)
class Words:
    """Row `i` holds `distinct[indices[i]]`. Words are in order of first use; null is missing."""

    distinct: pa.Array
    indices: pa.Array
    hints: Hints

    @classmethod
    def of(cls, text: pa.Array, hints: Hints) -> Self:
        """Take strings, or a dictionary of them."""
        if pa.types.is_dictionary(text.type):
            encoded = text.indices.dictionary_encode(null_encoding="encode")
            written = text.dictionary.take(encoded.dictionary)
        else:
            encoded = text.dictionary_encode(null_encoding="encode")
            written = encoded.dictionary
        distinct = pc.utf8_trim(written, SPACE)
        if hints.escapes_formulas:
            distinct = unescape_formulas(distinct)
        distinct = normalized(distinct, "NFC")
        missing = ["", *map(tidy, hints.spelling.missing_values or ())]
        return cls(distinct, encoded.indices, hints).without(among(distinct, missing))

    @cached_property
    def present(self) -> Mask:
        return mask(self.distinct.is_valid())

    @cached_property
    def markers(self) -> Mask:
        return among(pc.ascii_lower(self.distinct), MISSING_MARKERS)

    @cached_property
    def sample(self) -> list[str]:
        """Words from all over the column, both common and rare."""
        rare = np.arange(0, len(self.distinct), len(self.distinct) // _SAMPLE_SIZE + 1)
        common = self.indices.to_numpy()[:: len(self.indices) // _SAMPLE_SIZE + 1]
        return list(self.distinct.take(np.union1d(rare, common)).drop_null().to_pylist())

    def without(self, missing: Mask) -> Self:
        if not missing.any():
            return self
        return replace(self, distinct=pc.if_else(missing, None, self.distinct))

    def resembles(self, pattern: re.Pattern[str]) -> bool:
        """A quick look, which spares ordinary text the work of being parsed."""
        return any(map(pattern.fullmatch, self.sample))

    def mostly(self, chosen: Mask) -> bool:
        """Whether the words that are not chosen are few enough to be strays."""
        rest = self.present & ~chosen
        rest[rest] = ~matching(self.distinct.filter(rest), _PLACEHOLDER)
        kinds, others = int(chosen.sum()), int(rest.sum())
        if kinds >= 4 * others or (others == 1 and kinds >= 3):
            return kinds > 0
        rows = np.bincount(self.indices.to_numpy(), minlength=len(chosen))
        return bool(rows[chosen].sum() >= 4 * rows[rest].sum())

    def first(self, chosen: Mask) -> str:
        return str(self.distinct[int(chosen.argmax())].as_py())

    def flaw(self, code: str, chosen: Mask, reason: str, remedy: str) -> Flaw:
        """A flaw shown by the first of the chosen words."""
        row = int((self.indices.to_numpy() == chosen.argmax()).argmax())
        return self.hints.flaw(code, row, self.first(chosen), reason, remedy)


def normalized(text: pa.Array, form: Literal["NFC", "NFKC"]) -> pa.Array:
    accented = ~mask(pc.string_is_ascii(text)) & mask(text.is_valid())
    if not accented.any():
        return text
    words = [unicodedata.normalize(form, word) for word in text.filter(accented).to_pylist()]
    return pc.replace_with_mask(text, pa.array(accented), pa.array(words, text.type))


def mask(flags: pa.Array) -> Mask:
    """Arrow booleans as a NumPy mask, in which null is false."""
    filled = flags.fill_null(False) if flags.null_count else flags
    return np.asarray(filled.to_numpy(zero_copy_only=False))


def among(text: pa.Array, options: Sequence[str]) -> Mask:
    return mask(pc.is_in(text, pa.array(options, text.type)))


def matching(text: pa.Array, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(text, f"^(?:{pattern})$"))
