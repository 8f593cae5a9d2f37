"""Whether a job agrees with its plan, which may have been made without a target."""

import numpy as np

from foldwise.contract.base import Task
from foldwise.contract.jobs import JobRequest
from foldwise.contract.limits import Limits
from foldwise.contract.problems import Refusal, listing
from foldwise.engine.preparing.requests import missing, task_of
from foldwise.planning import SplitPlan
from foldwise.planning.target import settle_task
from foldwise.tables import Column, Table

POINTER = "/target_column"


def matching_target(
    request: JobRequest, table: Table, plan: SplitPlan, limits: Limits
) -> tuple[Column, Task]:
    summary, task = plan.summary, task_of(request)
    if request.dataset_id not in (None, summary.dataset_id):
        detail = f"The plan splits dataset `{summary.dataset_id}`, not `{request.dataset_id}`."
        raise Refusal("plan_mismatch", f"{detail} Leave out `dataset_id`.", "/dataset_id")
    name = summary.target_column if request.target_column is None else request.target_column
    if name is None:
        raise missing("target_column", "The plan has none, so name the column to predict.")
    column = table.column(name, "target", POINTER)
    if summary.target_column not in (None, column.name):
        detail = f"The plan was made for `{summary.target_column}`, not `{column.name}`."
        raise Refusal("plan_mismatch", f"{detail} Make a plan for this target.", POINTER)
    if task and summary.task not in (None, task):
        detail = f"The plan is for {summary.task}, but the job is for {task}."
        raise Refusal("plan_mismatch", f"{detail} Make the plan with that `task`.", "/plan_id")
    if column.name in plan.used_columns:
        detail = f"`{column.name}` is used by `cv_config`, so it cannot be the target too."
        raise Refusal("invalid_target", detail, POINTER)
    task = settle_task(column, task or summary.task, limits)
    if summary.target_column is None:
        _require_usable(column, task, plan)
    return column, task


def _require_usable(column: Column, task: Task, plan: SplitPlan) -> None:
    """Apply the rules that the plan could not, since it did not know the target."""
    remedy = f"Make the plan with `{column.name}` as its `target_column`"
    if column.missing:
        rows = listing(np.flatnonzero(column.codes() < 0))
        detail = f"`{column.name}` has no value in rows {rows}. {remedy} and `missing_target`."
        raise Refusal("missing_target", detail, POINTER)
    if task == "classification":
        for number, (train, _) in enumerate(plan.folds, 1):
            if np.ptp(column.codes()[train]) == 0:
                detail = f"Fold {number} would train on one class of `{column.name}`."
                raise Refusal("single_class", f"{detail} {remedy}, and stratify.", POINTER)
