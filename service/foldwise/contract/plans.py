"""How to split a dataset, and the folds that come of it."""

from typing import Annotated, Literal

from msgspec import Meta, field

from foldwise.contract.base import Positive, Record, Request, Task, listed_in
from foldwise.contract.checks import Check

Fraction = Annotated[float, Meta(gt=0, lt=1)]
FoldCount = Annotated[int, Meta(ge=1)]
Row = Annotated[int, Meta(ge=0, lt=2**32)]
RowCount = Annotated[int, Meta(ge=1, lt=2**32)]
Moment = str | int | float


class GivenSplit(Request):
    """One of the caller's own folds, as zero-based row positions."""

    train_indices: list[Row]
    test_indices: list[Row]


class CvConfig(Request):
    """How to split. Null means unset; a setting that the method would ignore is an error."""

    cv_type: Annotated[str, listed_in("methods")] | None = None
    n_folds: FoldCount | None = None
    n_repeats: Positive | None = None
    shuffle: bool | None = None
    random_state: Annotated[int, Meta(ge=0, lt=2**32)] | None = None
    test_fraction: Fraction | None = None
    group_column: str | list[str] | None = None
    time_column: str | None = None
    time_format: str | None = None
    time_ties: Literal["reject", "exclude"] | None = None
    gap: Row | None = None
    test_size: RowCount | None = None
    max_train_size: RowCount | None = None
    gap_duration: str | None = None
    test_duration: str | None = None
    max_train_duration: str | None = None
    label_end_column: str | None = None
    inner_folds: FoldCount | None = None
    cv_nested_type: Annotated[str, listed_in("policies")] | None = None
    fold_column: str | None = None
    splits: list[GivenSplit] | None = None


class Holdout(Request):
    """Rows kept from every fold and search: a `fraction` of the dataset, or another dataset."""

    fraction: Fraction | None = None
    dataset_id: str | None = None


class Holdouts(Request):
    """`test` is cut first, then `validation`. Each fraction is of the whole dataset."""

    test: Holdout | None = None
    validation: Holdout | None = None


class PlanRequest(Request):
    """A dataset, and how to split it."""

    dataset_id: str
    target_column: str | None = None
    task: Task | None = None
    missing_target: Literal["error", "exclude"] | None = None
    cv_config: CvConfig = field(default_factory=CvConfig)
    holdouts: Holdouts = field(default_factory=Holdouts)


class Split(Record, omit_defaults=True):
    """The evidence for one train/test pair. Fields that do not apply are left out."""

    train_rows: int
    test_rows: int
    train_start: Moment | None = None
    train_end: Moment | None = None
    test_start: Moment | None = None
    test_end: Moment | None = None
    tied_rows_excluded: int | None = None
    unfinished_rows_excluded: int | None = None
    train_groups: int | None = None
    test_groups: int | None = None
    train_groups_sha256: str | None = None
    test_groups_sha256: str | None = None
    train_class_counts: dict[str, int] | None = None
    test_class_counts: dict[str, int] | None = None


class Fold(Record, omit_defaults=True):
    """One train/test pair, numbered from 1. Indices are zero-based rows of the dataset."""

    fold: int
    train_indices: list[int] | None = None
    test_indices: list[int] | None = None
    split: Split
    inner_splits: list["Fold"]


class PlannedHoldout(Record, omit_defaults=True):
    """A holdout as it was cut. In `split`, the training side is every row that folds may use."""

    rows: int
    fraction: float | None = None
    dataset_id: str | None = None
    indices: list[int] | None = None
    split: Split


class Plan(Record):
    """A `cv_config` applied to a dataset: folds, with evidence."""

    id: str
    dataset_id: str
    rows: int
    target_column: str | None
    task: Task | None
    missing_target_rows: int = 0
    cv_config: CvConfig
    fingerprint: str
    folds: list[Fold]
    final_splits: list[Fold] = []
    holdouts: dict[str, PlannedHoldout] = {}
    checks: list[Check] = []
    links: dict[str, str] = {}
