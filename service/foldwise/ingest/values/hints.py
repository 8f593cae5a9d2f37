"""What is known about a column before its values are read."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pyarrow as pa

from foldwise.contract.datasets import ColumnType
from foldwise.tables.column import Spelling
from foldwise.tables.flaws import Flaw, excerpt


@dataclass(frozen=True)
class Hints:
    name: str
    type: ColumnType | None = None
    spelling: Spelling = field(default_factory=Spelling)
    whole_only: bool = False  # otherwise a fraction makes an integer column one of numbers
    training_levels: pa.Array | None = None
    point_may_group: bool = False  # whether `1.234` could be a thousand and more
    escapes_formulas: bool = False
    file_row: Callable[[int], int] | None = None

    def flaw(self, code: str, row: int, value: object, reason: str, remedy: str) -> Flaw:
        return Flaw(
            code=code,
            column=self.name,
            value=excerpt(value),
            row=row,
            file_row=self.file_row(row) if self.file_row else None,
            reason=reason,
            remedy=remedy,
        )
