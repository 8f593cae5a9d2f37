"""One typed column, and the views of it that splitting and fitting need."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from foldwise.contract.base import Label, Record
from foldwise.contract.datasets import ColumnType
from foldwise.tables.flaws import BLOCKED_ROLES, Flaw, Role

MICROSECONDS_A_DAY = 86_400_000_000
EXACT_IN_A_FLOAT = 2**53

Scalar = TypeVar("Scalar", bound=np.generic)


class Spelling(Record, omit_defaults=True):
    """How a column's values are written. It carries over to holdouts and rows to predict."""

    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    date_format: str | None = None
    missing_values: list[str] | None = None
    keep_distinct: bool = False


@dataclass(frozen=True, eq=False)
class Column:
    """`values` is one chunk. Text is a dictionary sorted by code point, with no unused entry.

    `gaps` lists the ways in which missing values were written, if words such as `NA` were used.
    """

    name: str
    type: ColumnType
    values: pa.Array = field(repr=False)
    distinct: int
    spelling: Spelling = field(default_factory=Spelling)
    flaws: tuple[Flaw, ...] = ()
    gaps: tuple[str, ...] = ()

    @property
    def missing(self) -> int:
        return int(self.values.null_count)

    @property
    def is_temporal(self) -> bool:
        return self.type in ("date", "timestamp")

    @property
    def is_numeric(self) -> bool:
        return self.type in ("integer", "number")

    @property
    def is_zoned(self) -> bool:
        return self.type == "timestamp" and self.values.type.tz is not None

    def cell(self, row: int) -> Any:
        return self.values[row].as_py()

    def is_unique(self, row: int) -> bool:
        """Whether no other row has this row's value."""
        return int(np.count_nonzero(self._codes == self._codes[row])) == 1

    def has_flaw(self, *codes: str) -> bool:
        return any(flaw.code in codes for flaw in self.flaws)

    def flaw_as(self, role: Role) -> Flaw | None:
        """What keeps the column from serving in this role, if anything."""
        return next((flaw for flaw in self.flaws if role in BLOCKED_ROLES[flaw.code]), None)

    def numbers(self) -> NDArray[np.float64]:
        """NaN if missing; booleans as 0 and 1; dates and timestamps as days since 1970 in UTC."""
        return self._numbers

    def magnitude(self) -> float:
        """The largest of `numbers()`, signs aside."""
        return float(np.nanmax(np.abs(self._numbers), initial=0))

    def codes(self) -> NDArray[np.int32]:
        """Each row's position in `levels()`, or -1 if its value is missing."""
        return self._codes

    def levels(self) -> pa.Array:
        """The distinct values, sorted."""
        return self._encoded.dictionary

    def labels(self) -> list[Label]:
        """`levels()` as JSON values: dates in ISO 8601, and whole floats as integers."""
        levels: list[Any] = self.levels().to_pylist()
        if self.is_temporal:
            return [level.isoformat() for level in levels]
        if self.type == "number":
            return [int(x) if x.is_integer() and abs(x) < EXACT_IN_A_FLOAT else x for x in levels]
        return levels

    @cached_property
    def _numbers(self) -> NDArray[np.float64]:
        if self.type == "text":
            raise TypeError(f"Column {self.name!r} is text, which has codes but no numbers.")
        plain = _without_unit(self.values).cast(pa.float64(), safe=False)
        numbers = plain.to_numpy(zero_copy_only=False)
        return _read_only(numbers / MICROSECONDS_A_DAY if self.type == "timestamp" else numbers)

    @cached_property
    def _codes(self) -> NDArray[np.int32]:
        indices = self._encoded.indices
        return _read_only((indices.fill_null(-1) if self.missing else indices).to_numpy())

    @cached_property
    def _encoded(self) -> pa.DictionaryArray:
        if self.type == "text":
            return self.values
        if self.distinct * 10 < len(self.values):  # hashing wins while the table stays in cache
            encoded = self.values.dictionary_encode()
            return sorted_dictionary(encoded.dictionary, encoded.indices)
        present = self.values.drop_null().to_numpy(zero_copy_only=False)
        levels, ranks = np.unique(present, return_inverse=True)
        missing = self.values.is_null().to_numpy(zero_copy_only=False)
        codes = np.zeros(len(missing), np.int32)
        codes[~missing] = ranks
        return pa.DictionaryArray.from_arrays(
            pa.array(codes, mask=missing), pa.array(levels, self.values.type), safe=False
        )


def sorted_dictionary(entries: pa.Array, indices: pa.Array) -> pa.DictionaryArray:
    """Encode `entries.take(indices)`. The entries may repeat or be null, but all are in use."""
    order = pc.sort_indices(entries)[: len(entries) - entries.null_count]
    ordered = entries.take(order)
    is_new = np.ones(len(ordered), bool)
    is_new[1:] = pc.not_equal(ordered[1:], ordered[:-1]).to_numpy(zero_copy_only=False)
    ranks = np.full(len(entries), -1, np.int32)
    ranks[order.to_numpy()] = np.cumsum(is_new) - 1
    codes = pa.array(ranks, mask=ranks < 0).take(indices)
    return pa.DictionaryArray.from_arrays(codes, ordered.filter(is_new), safe=False)


def count_distinct(values: pa.Array) -> int:
    """Count by sorting, which for fixed-width values is many times quicker than hashing."""
    present = values.drop_null() if values.null_count else values
    ordered = np.sort(_without_unit(present).to_numpy(zero_copy_only=False))
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(ordered))


def _without_unit(values: pa.Array) -> pa.Array:
    if pa.types.is_temporal(values.type):
        return values.view(pa.int32() if values.type == pa.date32() else pa.int64())
    return values


def _read_only(array: NDArray[Scalar]) -> NDArray[Scalar]:
    array.flags.writeable = False
    return array
