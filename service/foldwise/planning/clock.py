"""The column that orders rows in time, and the one that says when each outcome became known."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.contract.plans import Moment
from foldwise.contract.problems import Refusal
from foldwise.planning.codes import stable_order
from foldwise.planning.durations import DAY
from foldwise.planning.folds import Integers, Rows
from foldwise.planning.wording import these_rows
from foldwise.tables import Column

POINTER = "/cv_config/time_column"
END_POINTER = "/cv_config/label_end_column"

Instants = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Clock:
    """Order and ties come from exact ranks. Instants serve to compare with anything else."""

    column: Column

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_calendar(self) -> bool:
        return self.column.is_temporal

    @property
    def never(self) -> int:
        """The rank of a missing timestamp, which sorts last."""
        return self.column.distinct

    @property
    def leeway(self) -> int:
        """How long after its instant a row may have happened: a date could be any time that day."""
        return DAY - 1 if self.column.type == "date" else 0

    @cached_property
    def ranks(self) -> Integers:
        codes = self.column.codes()
        return np.where(codes < 0, self.never, codes) if self.column.missing else codes

    def sort(self, rows: Rows) -> Rows:
        return rows.take(stable_order(self.ranks.take(rows)))

    def undated(self, rows: Rows) -> Rows:
        return rows[self.ranks.take(rows) == self.never] if self.column.missing else rows[:0]

    def require_values(self, rows: Rows, rule: str, pointer: str) -> None:
        if len(undated := self.undated(rows)):
            detail = (
                f"{rule}, but `{self.name}` has no value in {these_rows(np.sort(undated))}. "
                "Fill them in, or remove those rows."
            )
            raise Refusal("missing_timestamp", detail, pointer)

    def instants(self, rows: Rows) -> Instants:
        """Microseconds since 1970 in UTC, or a numeric clock's numbers. No row may be undated."""
        return self.by_rank.take(self.ranks.take(rows))

    def first_at(self, ordered: Rows, rank: int) -> int:
        """Where that rank begins among rows in time order."""
        return bisect_left(ordered, rank, key=self.ranks.item)

    def extent(self, rows: Rows, *, ordered: bool = False) -> tuple[int, int]:
        """The earliest and latest rank among dated rows; `never` for both if there is none."""
        if ordered:
            dated = self.first_at(rows, self.never)
            rows = rows[[0, dated - 1]] if dated else rows[:0]
        ranks = self.ranks.take(rows)
        ranks = ranks[ranks < self.never]
        return (int(ranks.min()), int(ranks.max())) if len(ranks) else (self.never, self.never)

    def moment(self, rank: int) -> Moment | None:
        """A rank as it is reported: ISO 8601, or a number."""
        if rank == self.never:
            return None
        alone = replace(self.column, values=self.column.levels()[rank : rank + 1], distinct=1)
        return alone.labels()[0]

    @cached_property
    def by_rank(self) -> Instants:
        levels: Instants = self.column.levels().to_numpy(zero_copy_only=False)
        return levels.astype("datetime64[us]").view(np.int64) if self.is_calendar else levels


def label_ends(ends: Clock, clock: Clock, rows: Rows) -> Instants:
    """For each dataset row, the last instant at which its outcome may still be open."""
    if ends.name == clock.name:
        detail = (
            f"`{clock.name}` is both the clock and `label_end_column`. Set `time_column` to the "
            "column that says when each row's event starts."
        )
        raise Refusal("invalid_label_end", detail, END_POINTER)
    if ends.is_calendar != clock.is_calendar:
        detail = (
            f"`{ends.name}` and the clock `{clock.name}` must both be dates or both be numbers, "
            f"but they are of type {ends.column.type} and {clock.column.type}. Convert one."
        )
        raise Refusal("invalid_label_end", detail, END_POINTER)
    both_timed = ends.column.type == clock.column.type == "timestamp"
    if both_timed and ends.column.is_zoned != clock.column.is_zoned:
        zoned, local = (ends, clock) if ends.column.is_zoned else (clock, ends)
        detail = (
            f"`{zoned.name}` has a time zone and `{local.name}` has none, so it is not known which "
            "labels end before a test starts. Give both a zone, or neither."
        )
        raise Refusal("invalid_label_end", detail, END_POINTER)
    ends.require_values(rows, "Every row needs the time at which its label ends", END_POINTER)
    instants = ends.instants(rows) + ends.leeway
    if len(early := rows[instants < clock.instants(rows)]):
        detail = (
            f"A label cannot end before its event starts, but `{ends.name}` is earlier than "
            f"`{clock.name}` in {these_rows(np.sort(early))}. Correct them, or swap the columns."
        )
        raise Refusal("invalid_label_end", detail, END_POINTER)
    by_row = np.zeros(len(clock.ranks), instants.dtype)
    by_row[rows] = instants
    return by_row
