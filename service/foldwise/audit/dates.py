"""Dates in a table that is split without regard to time."""

from collections.abc import Iterator

import numpy as np

from foldwise.audit.scope import Scope
from foldwise.contract.checks import Check
from foldwise.contract.problems import listing
from foldwise.tables import Column
from foldwise.tables.flaws import DATE_FLAWS


def ignored_dates(scope: Scope) -> Iterator[Check]:
    if scope.plan.temporal or scope.plan.summary.cv_config.time_column is not None:
        return
    if names := [column.name for column in scope.spare_columns() if _is_mixed(column, scope)]:
        yield Check(
            code="dates_in_random_split",
            severity="warning",
            message=f"The table has dates ({listing(names)}), but its folds do not follow them, "
            "so a model trains on rows that are later than some that it is tested on.",
            remedy="If the model will predict rows yet to come, use `time_series_split`.",
            evidence={"columns": names},
        )


def _is_mixed(column: Column, scope: Scope) -> bool:
    if not column.is_temporal:
        # Dates that could not be read have no order to test, and only given folds might have one.
        return column.has_flaw(*DATE_FLAWS) and scope.plan.policy != "predefined"
    days = column.numbers()
    return column.distinct > 1 and any(
        np.fmax.reduce(days[train]) > np.fmin.reduce(days[test]) for train, test in scope.pairs()
    )
