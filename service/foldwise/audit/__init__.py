"""Checks on a plan that need the feature values."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from foldwise.audit.dates import ignored_dates
from foldwise.audit.duplicates import duplicate_rows
from foldwise.audit.identifiers import id_like_features, repeated_entities
from foldwise.audit.leaks import target_leaks
from foldwise.audit.scope import Scope
from foldwise.contract.base import Task
from foldwise.contract.checks import Check
from foldwise.planning import SplitPlan
from foldwise.tables import Table

__all__ = ["audit"]

_FINDERS = (target_leaks, duplicate_rows, id_like_features, repeated_entities, ignored_dates)


def audit(
    table: Table,
    plan: SplitPlan,
    target: str | None,
    task: Task | None,
    features: Sequence[str] | None,
    supplied: Mapping[str, Table] | None = None,
) -> list[Check]:
    """Names are in the dataset's spelling. No `features` means every usable column with no role.

    `supplied` has the holdout datasets, by id.
    """
    scope = Scope(table, plan, None if target is None else table[target], task, (), supplied or {})
    if features is None:
        columns = [column for column in scope.spare_columns() if not column.flaw_as("feature")]
    else:
        columns = [table[name] for name in features]
    scope = replace(scope, features=columns)
    return [check for find in _FINDERS for check in find(scope)]
