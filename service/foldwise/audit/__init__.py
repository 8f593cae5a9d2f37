"""Checks on a plan that need the feature values."""

from collections.abc import Sequence

from foldwise.audit.dates import unused_dates
from foldwise.audit.scope import Scope
from foldwise.contract.base import Task
from foldwise.contract.checks import Check
from foldwise.planning import SplitPlan
from foldwise.tables import Table

__all__ = ["audit"]

_FINDERS = (unused_dates,)


def audit(
    table: Table,
    plan: SplitPlan,
    target: str | None,
    task: Task | None,
    features: Sequence[str] | None,
) -> list[Check]:
    """With `features` None, every usable column that has no other role is one."""
    if features is None:
        taken = {target, *plan.used_columns}
        features = [
            c.name for c in table.columns if c.name not in taken and not c.flaw_as("feature")
        ]
    scope = Scope(
        table, plan, None if target is None else table[target], task, [table[n] for n in features]
    )
    return [check for find in _FINDERS for check in find(scope)]
