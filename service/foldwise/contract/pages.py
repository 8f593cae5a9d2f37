"""Lists of datasets, plans and jobs, a page at a time."""

from foldwise.contract.base import Record, Task
from foldwise.contract.datasets import Dataset
from foldwise.contract.jobs import Job


class PlanEntry(Record):
    """A plan in a list, without its folds."""

    id: str
    dataset_id: str
    target_column: str | None
    task: Task | None
    cv_type: str | None
    n_folds: int
    fingerprint: str
    links: dict[str, str] = {}


class DatasetPage(Record):
    """Datasets, newest first. Pass `next_cursor` as `cursor` to get the next page."""

    items: list[Dataset]
    next_cursor: int | None


class PlanPage(Record):
    """Plans, newest first. Pass `next_cursor` as `cursor` to get the next page."""

    items: list[PlanEntry]
    next_cursor: int | None


class JobPage(Record):
    """Jobs, newest first. Pass `next_cursor` as `cursor` to get the next page."""

    items: list[Job]
    next_cursor: int | None
