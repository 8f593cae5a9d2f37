"""What an audit looks at, and the seeded samples that bound its cost."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from foldwise.contract.base import Task
from foldwise.planning import Pair, Rows, SplitPlan
from foldwise.tables import Column, Table

Floats = NDArray[np.float64]

EVERY_ROW = slice(None)
_SAMPLE_ROWS = 2_000
_FOLD_ROWS = 2_000_000
_FEWEST_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Scope:
    table: Table
    plan: SplitPlan
    target: Column | None
    task: Task | None
    features: Sequence[Column]
    supplied: Mapping[str, Table]

    @cached_property
    def sample(self) -> Rows:
        """Places in `plan.rows`, in random order."""
        count = len(self.plan.rows)
        return np.random.default_rng(0).choice(count, min(count, _SAMPLE_ROWS), replace=False)

    def spare_columns(self) -> list[Column]:
        """Every column without a role in the plan. Leaving one out of a recipe mends no split."""
        taken = {*self.plan.used_columns, self.target.name if self.target else None}
        return [column for column in self.table.columns if column.name not in taken]

    def pairs(self) -> Iterator[Pair]:
        """The outer folds, evenly thinned out if they are many, and holdouts cut from the table."""
        plan = self.plan
        most = max(_FEWEST_FOLDS, _FOLD_ROWS // len(plan.rows))
        for index in range(0, len(plan.folds), -(-len(plan.folds) // most)):
            yield plan.folds[index]
        for name, holdout in plan.summary.holdouts.items():
            if holdout.dataset_id is None:
                yield Pair(plan.rows, plan.holdout_rows[name])


def values_of(column: Column, rows: Rows | slice = EVERY_ROW) -> Floats:
    """Numbers that are equal, and in order, where the values are. Missing ones are infinite."""
    if column.type == "text":
        codes = column.codes()[rows]
        return np.where(codes < 0, np.inf, codes)
    numbers = column.numbers()[rows]
    return np.where(np.isnan(numbers), np.inf, numbers) if column.missing else numbers
