"""The row that comes before each row of a temporal plan, in its own series if there are several."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from foldwise.audit.hashing import hash_rows
from foldwise.audit.scope import Scope, values_of
from foldwise.ingest import clock_of
from foldwise.planning import Rows
from foldwise.tables import Column

_PROBED_ROWS = 20_000
_MOST_PAIRED_COLUMNS = 8


def previous_rows(scope: Scope, target: Column) -> Rows:
    """A dataset row for each of `plan.rows`. The first row of a series stands for itself."""
    rows, config = scope.plan.rows, scope.plan.summary.cv_config
    order = np.arange(len(rows))
    if config.time_column is not None:
        clock = clock_of(scope.table, config.time_column, config.time_format)
        assert clock is not None
        order = np.argsort(values_of(clock, rows), kind="stable")
        for key in _panel_keys(scope, clock, rows[order[-_PROBED_ROWS:]]):
            previous = _previous(rows, order, hash_rows(key, rows))
            # A key under which the target never moves is the leak itself.
            if (values_of(target, previous) != values_of(target, rows)).any():
                return previous
    return _previous(rows, order, np.zeros(len(rows), np.uint8))


def _panel_keys(scope: Scope, clock: Column, rows: Rows) -> Iterator[Sequence[Column]]:
    """One or two columns whose values each occur at most timestamps, and never twice at one."""
    moments = _count_distinct([clock], rows)
    if len(rows) < 1.5 * moments:
        return
    labels = [
        column
        for column in scope.table.columns
        if column.type in ("text", "integer", "boolean")
        and column.name not in (clock.name, scope.plan.summary.target_column)
        and 1 < column.distinct <= scope.table.rows / 2
    ]
    for key in (*combinations(labels, 1), *combinations(labels[:_MOST_PAIRED_COLUMNS], 2)):
        is_dense = 2 * len(rows) > moments * _count_distinct(key, rows)
        if is_dense and _count_distinct([clock, *key], rows) == len(rows):
            yield key


def _previous(rows: Rows, in_time: Rows, series: Rows) -> Rows:
    order = in_time[np.argsort(series[in_time], kind="stable")]
    continues = series[order[1:]] == series[order[:-1]]
    previous = rows.copy()
    previous[order[1:][continues]] = rows[order[:-1][continues]]
    return previous


def _count_distinct(columns: Sequence[Column], rows: Rows) -> int:
    return len(np.unique(hash_rows(columns, rows)))
