"""The rows that a holdout is scored on."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from foldwise.engine.spec import Target
from foldwise.engine.target import read_truth
from foldwise.ingest import conform
from foldwise.planning import Rows, SplitPlan
from foldwise.scoring.predictions import Truth
from foldwise.tables import Table


class HoldoutData(NamedTuple):
    """`truth` is that of every row of `table`."""

    name: str
    table: Table
    rows: Rows
    truth: Truth


def holdout_data(
    name: str,
    table: Table,
    plan: SplitPlan,
    others: Mapping[str, Table],
    target: Target,
    features: Sequence[str],
) -> HoldoutData:
    """Read a holdout as the training dataset was read, or refuse one that cannot be."""
    pointer, rows = f"/holdouts/{name}", plan.holdout_rows[name]
    if dataset_id := plan.summary.holdouts[name].dataset_id:
        needed = [*features, *filter(None, (target.column, target.weight_column))]
        table = conform(others[dataset_id], table, needed, f"{pointer}/dataset_id")
    return HoldoutData(name, table, rows, read_truth(table, target, rows, pointer))
