"""The target column: its task, its classes, and the rows that have a value."""

from dataclasses import dataclass

import numpy as np

from foldwise.contract.base import Task, label_text
from foldwise.contract.limits import Limits
from foldwise.contract.plans import PlanRequest
from foldwise.contract.problems import Refusal
from foldwise.planning.folds import Integers, Rows
from foldwise.planning.wording import these_rows
from foldwise.tables import Column

POINTER = "/target_column"
MOST_INFERRED_CLASSES = 20


@dataclass(frozen=True, eq=False)
class Classes:
    """`codes` gives each dataset row's place among `names`."""

    column: str
    codes: Integers
    names: list[str]

    @classmethod
    def of(cls, target: Column) -> "Classes":
        return cls(target.name, target.codes(), [label_text(label) for label in target.labels()])


def infer_task(target: Column) -> Task:
    if target.type in ("text", "boolean"):
        return "classification"
    few = target.distinct <= MOST_INFERRED_CLASSES
    return "classification" if few and _is_whole(target) else "regression"


def settle_task(target: Column, asked: Task | None, limits: Limits) -> Task:
    """The task that was asked for or inferred, once it is clear that the target suits it."""
    name = target.name
    if target.type in ("date", "timestamp"):
        raise _unsuitable(f"`{name}` holds dates. Use a target of numbers, text or booleans.")
    if target.distinct == 0:
        raise _unsuitable(f"`{name}` has no value in any row. Use another target.")
    task = asked or infer_task(target)
    if task == "regression":
        if target.type == "text":
            raise _unsuitable(
                f"Regression needs a numeric target, but `{name}` holds text such as "
                f"`{target.levels()[0]}`. Use classification, or another target."
            )
        return task
    if not _is_whole(target):
        raise _unsuitable(
            f"Classification needs labels, but `{name}` holds fractional numbers. "
            "Use regression, or another target."
        )
    if target.distinct == 1:
        detail = (
            f"Classification needs two classes, but `{name}` is always "
            f"`{label_text(target.labels()[0])}`. Use another target, or add rows of another class."
        )
        raise Refusal("single_class", detail, POINTER)
    finding = f"`{name}` has {target.distinct:,} classes"
    limits.enforce("max_classes", target.distinct, finding, POINTER)
    return task


def rows_with_target(
    target: Column | None, count: int, request: PlanRequest, pointer: str = POINTER
) -> Rows:
    rows = np.arange(count, dtype=np.uint32)
    if target is None or not target.missing:
        return rows
    missing = target.codes() < 0
    if request.missing_target != "exclude":
        detail = (
            f"`{target.name}` has no value in {these_rows(rows[missing])}. Fill them in, or set "
            "`missing_target` to `exclude` to leave them out."
        )
        raise Refusal("missing_target", detail, pointer)
    return rows[~missing]


def _is_whole(target: Column) -> bool:
    return target.type != "number" or not np.any(np.modf(target.levels().to_numpy())[0])


def _unsuitable(detail: str) -> Refusal:
    return Refusal("invalid_target", detail, POINTER)
