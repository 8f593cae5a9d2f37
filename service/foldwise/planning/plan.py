"""A finished plan: its summary, and every fold at every level."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO, Literal, Self

import numpy as np
import pyarrow as pa
from msgspec.structs import replace
from numpy.typing import NDArray

from foldwise.contract.plans import Fold, Plan, Split
from foldwise.contract.problems import Refusal
from foldwise.planning import export, storage
from foldwise.planning.folds import Folds, Pair, Rows
from foldwise.planning.groups import Groups, column_names
from foldwise.planning.methods import METHODS, NESTED
from foldwise.planning.settings import policy_of
from foldwise.planning.storage import Shape
from foldwise.tables import Table

AUTO_INLINE_INDICES = 1_000_000
MOST_INLINE_INDICES = 25_000_000


@dataclass(frozen=True, eq=False)
class SplitPlan:
    """`summary` has no indices and no links. All indices are zero-based dataset rows.

    `inner_shapes` holds one set of folds for each outer fold and then the final search's, each
    without the rows that it was cut from. `distinct_folds` are the indices of the outer folds,
    less those of any repeat that is identical to an earlier one.
    """

    summary: Plan
    folds: Folds
    inner_shapes: Sequence[Shape]
    holdout_rows: dict[str, Rows]
    distinct_folds: Sequence[int]

    @property
    def rows(self) -> Rows:
        """Every row that folds may use, in the policy's order: what the final model trains on."""
        return self.folds.rows

    def inner(self, index: int) -> Sequence[Pair]:
        return self.inner_shapes[:-1][index].on(self.folds[index].train) if self.nested else ()

    @property
    def final(self) -> Sequence[Pair]:
        return self.inner_shapes[-1].on(self.rows) if self.nested else ()

    @property
    def policy(self) -> str:
        return policy_of(self.summary.cv_config)

    @property
    def seed(self) -> int:
        return self.summary.cv_config.random_state or 0

    @property
    def nested(self) -> bool:
        return self.summary.cv_config.cv_type == NESTED

    @property
    def temporal(self) -> bool:
        """Whether every fold trains on the past. The caller's own folds may turn out to."""
        if self.summary.cv_config.time_column is None:
            return METHODS[self.policy].family == "temporal"
        return not self._found("time_overlap")

    @property
    def grouped(self) -> bool:
        """Whether every fold keeps groups whole."""
        return self.summary.cv_config.group_column is not None and not self._found("group_overlap")

    @property
    def used_columns(self) -> list[str]:
        config = self.summary.cv_config
        single = (config.time_column, config.label_end_column, config.fold_column)
        names = [*column_names(config.group_column), *single]
        return [name for name in dict.fromkeys(names) if name is not None]

    def splits(self) -> list[Split]:
        """The evidence of every fold, at every level."""
        folds = [*self.summary.folds, *self.summary.final_splits]
        return [each.split for fold in folds for each in (fold, *fold.inner_splits)]

    def groups(self, table: Table) -> NDArray[np.int32] | None:
        names = self.summary.cv_config.group_column
        return None if names is None else Groups.read(table, names).codes

    def describe(self, indices: Literal["auto", "all", "none"]) -> Plan:
        summary = self.summary
        count = _index_count(summary.folds) + _index_count(summary.final_splits)
        count += sum(holdout.rows for holdout in summary.holdouts.values())
        if indices == "none" or (indices == "auto" and count > AUTO_INLINE_INDICES):
            return summary
        if count > MOST_INLINE_INDICES:
            detail = (
                f"The plan has {count:,} indices, but one answer holds at most "
                f"{MOST_INLINE_INDICES:,}. Use `indices=none`, then fetch the export or one fold "
                "at a time."
            )
            raise Refusal("limit_exceeded", detail)
        return replace(
            summary,
            folds=[self.fold(fold.fold) for fold in summary.folds],
            final_splits=_spelled_out(summary.final_splits, self.final),
            holdouts={
                name: replace(holdout, indices=self.holdout_rows[name].tolist())
                for name, holdout in summary.holdouts.items()
            },
        )

    def fold(self, number: int) -> Fold:
        """One outer fold, numbered from 1, with its indices and those of its inner folds."""
        if not 1 <= number <= len(self.folds):
            detail = f"There is no fold {number}. Use a number from 1 to {len(self.folds)}."
            raise Refusal("fold_not_found", detail, status=404)
        [fold] = _spelled_out([self.summary.folds[number - 1]], [self.folds[number - 1]])
        return replace(fold, inner_splits=_spelled_out(fold.inner_splits, self.inner(number - 1)))

    def batches(self, format: Literal["csv", "parquet", "arrow"]) -> pa.RecordBatchReader:
        return export.by_fold(self.folds) if format == "arrow" else export.by_row(self.folds)

    def write(self, sink: pa.NativeFile | IO[bytes]) -> None:
        shapes = [Shape.of(self.folds), *self.inner_shapes]
        contents = self.summary, self.distinct_folds, self.rows, shapes, self.holdout_rows
        storage.write(sink, storage.Contents(*contents))

    @classmethod
    def open(cls, buffer: pa.Buffer) -> Self:
        """Read what `write` wrote. The arrays are views of the buffer."""
        summary, distinct_folds, rows, (outer, *inner), holdout_rows = storage.read(buffer)
        return cls(summary, outer.on(rows), inner, holdout_rows, distinct_folds)

    def _found(self, code: str) -> bool:
        return any(check.code == code for check in self.summary.checks)


def _index_count(folds: Sequence[Fold]) -> int:
    return sum(
        fold.split.train_rows + fold.split.test_rows + _index_count(fold.inner_splits)
        for fold in folds
    )


def _spelled_out(folds: Sequence[Fold], pairs: Sequence[Pair]) -> list[Fold]:
    return [
        replace(fold, train_indices=train.tolist(), test_indices=test.tolist())
        for fold, (train, test) in zip(folds, pairs, strict=True)
    ]
