"""What an audit looks at."""

from collections.abc import Sequence
from dataclasses import dataclass

from foldwise.contract.base import Task
from foldwise.planning import SplitPlan
from foldwise.tables import Column, Table


@dataclass(frozen=True, eq=False)
class Scope:
    table: Table
    plan: SplitPlan
    target: Column | None
    task: Task | None
    features: Sequence[Column]
