"""Dates in a table that is split without regard to time."""

from collections.abc import Iterator

from foldwise.audit.scope import Scope
from foldwise.contract.checks import Check
from foldwise.contract.problems import listing


def unused_dates(scope: Scope) -> Iterator[Check]:
    config = scope.plan.summary.cv_config
    if scope.plan.temporal or config.time_column is not None:
        return
    dated = [c.name for c in scope.table.columns if c.is_temporal and c.distinct > 1]
    if names := [name for name in dated if name not in scope.plan.used_columns]:
        yield Check(
            code="dates_in_random_split",
            severity="warning",
            message=f"The table has dates ({listing(names)}), but its folds ignore time, so a "
            "model may train on the future of the rows that it is tested on.",
            remedy="If the model will predict later rows, use `time_series_split`.",
            evidence={"columns": names},
        )
