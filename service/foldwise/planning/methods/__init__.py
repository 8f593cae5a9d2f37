"""The table of split methods. Validation, the echo and the catalog all follow from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from foldwise.contract.base import Task
from foldwise.contract.catalog import MethodEntry
from foldwise.planning.cut import Cut
from foldwise.planning.folds import Folds
from foldwise.planning.methods import grouped, predefined, rows, stratified, temporal

Family = Literal["plain", "stratified", "grouped", "temporal", "given"]

NESTED, AUTO = "nested_cv", "auto"
DEFAULT_SEED = 42


@dataclass(frozen=True)
class Method:
    """A way to split. `settings` are those it takes, with their defaults.

    `family` says how holdouts are cut and what folds must keep apart. `unstratified` is the method
    that stands in for regression. `fixed_shuffle` means that `shuffle` can only be its default.
    """

    summary: str
    split: Callable[[Cut], Folds]
    family: Family
    settings: Mapping[str, Any]
    required: tuple[str, ...] = ()
    needs_classes: bool = False
    unstratified: str | None = None
    fixed_shuffle: bool = False
    fewest_folds: int = 2
    every_class_on_each_side: bool = False
    nests: bool = False


_FOLDED = {"n_folds": 5, "n_repeats": 1, "shuffle": True}
_DRAWN = {"n_folds": 5, "test_fraction": 0.2, "shuffle": True}
_GROUP = {"group_column": None}
_CLOCK = {"time_column": None, "time_format": None}
_WINDOWS = {"gap": 0} | dict.fromkeys(
    ["test_size", "max_train_size", "gap_duration", "test_duration", "max_train_duration"]
)

METHODS: Mapping[str, Method] = {
    "k_fold": Method("Equal parts, each tested once.", rows.k_fold, "plain", _FOLDED, nests=True),
    "stratified_k_fold": Method(
        "Equal parts with the same mix of classes.",
        stratified.stratified_k_fold,
        "stratified",
        _FOLDED,
        needs_classes=True,
        unstratified="k_fold",
        nests=True,
    ),
    "time_series_split": Method(
        "Train on the past and test on what follows.",
        temporal.time_series_split,
        "temporal",
        {"n_folds": 5, "shuffle": False, **_CLOCK, **_WINDOWS}
        | {"time_ties": None, "label_end_column": None},
        fixed_shuffle=True,
        nests=True,
    ),
    "group_k_fold": Method(
        "Parts that keep each group whole.",
        grouped.group_k_fold,
        "grouped",
        _FOLDED | _GROUP,
        required=("group_column",),
        every_class_on_each_side=True,
        nests=True,
    ),
    "stratified_group_k_fold": Method(
        "Parts that keep each group whole, with much the same mix of classes.",
        grouped.stratified_group_k_fold,
        "grouped",
        _FOLDED | _GROUP,
        required=("group_column",),
        needs_classes=True,
        every_class_on_each_side=True,
        nests=True,
    ),
    "shuffle_split": Method(
        "Independent random draws of test rows.",
        rows.shuffle_split,
        "plain",
        _DRAWN,
        fixed_shuffle=True,
        fewest_folds=1,
    ),
    "stratified_shuffle_split": Method(
        "Independent random draws with the same mix of classes.",
        stratified.stratified_shuffle_split,
        "stratified",
        _DRAWN,
        needs_classes=True,
        unstratified="shuffle_split",
        fixed_shuffle=True,
        fewest_folds=1,
    ),
    "group_shuffle_split": Method(
        "Independent random draws of whole groups.",
        grouped.group_shuffle_split,
        "grouped",
        _DRAWN | _GROUP,
        required=("group_column",),
        fixed_shuffle=True,
        fewest_folds=1,
    ),
    "leave_one_out": Method("A fold for each row.", rows.leave_one_out, "plain", {}),
    "leave_one_group_out": Method(
        "A fold for each group.",
        grouped.leave_one_group_out,
        "grouped",
        _GROUP,
        required=("group_column",),
    ),
    "predefined": Method(
        "Your own folds, from `fold_column` or `splits`, checked for group and time overlap.",
        predefined.predefined,
        "given",
        {"fold_column": None, "splits": None, **_GROUP, **_CLOCK},
    ),
}

POLICIES = (AUTO, *(name for name, method in METHODS.items() if method.nests))
NESTED_SETTINGS = {"cv_nested_type": AUTO, "inner_folds": None}


def describe_methods() -> list[MethodEntry]:
    """Nested CV lists its default policy's settings. Another policy brings that method's own."""
    both: list[Task] = ["classification", "regression"]
    seed = {"random_state": DEFAULT_SEED}
    entries = [
        MethodEntry(
            name=name,
            summary=method.summary,
            tasks=both[:1] if method.needs_classes and not method.unstratified else both,
            settings={**method.settings, **seed},
            required=list(method.required),
        )
        for name, method in METHODS.items()
    ]
    nested = MethodEntry(
        name=NESTED,
        summary="Tune on inner folds and score on outer ones, both cut by `cv_nested_type`.",
        tasks=both,
        settings={**_FOLDED, **NESTED_SETTINGS, **seed},
        required=[],
    )
    return [*entries, nested]
