from math import ceil

import numpy as np
import pytest
from sklearn import model_selection as sk

from tests.planning.making import codes_of, days, listed, plan_of, random_columns, refusal_of

SERIES = "time_series_split"
BOTH = {"test": {"fraction": 0.2}, "validation": {"fraction": 0.15}}
LATER = {"test": {"dataset_id": "later"}}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("method", "splitter"),
    [
        ("k_fold", sk.ShuffleSplit),
        ("stratified_k_fold", sk.StratifiedShuffleSplit),
        ("nested_cv", sk.StratifiedShuffleSplit),
        ("group_k_fold", sk.GroupShuffleSplit),
        ("stratified_group_k_fold", sk.GroupShuffleSplit),
    ],
)
def test_fractions_are_of_the_whole_and_cut_by_the_policy(method, splitter, seed):
    columns = random_columns(seed)
    by = {"group_column": "shop"} if "group" in method else {}
    plan = plan_of(columns, method, n_folds=3, random_state=seed, holdouts=BOTH, **by)
    left = np.arange(len(columns["y"]))
    whole = len(set(columns["shop"])) if by else len(left)
    for name, size in (("test", 0.2), ("validation", ceil(0.15 * whole))):
        groups = columns["shop"][left] if by else None
        cut = splitter(1, test_size=size, random_state=seed).split(left, columns["y"][left], groups)
        train, test = next(cut)
        assert list(plan.holdout_rows[name]) == list(left[test])
        left = np.sort(left[train])
    assert list(plan.rows) == list(left)
    assert plan.summary.holdouts["test"].split.train_rows == len(left)


def test_the_latest_rows_are_held_out_with_a_gap_before_each():
    plan = plan_of({"t": days(range(99, -1, -1))}, SERIES, gap=2, max_train_size=9, holdouts=BOTH)
    assert list(plan.holdout_rows["test"]) == list(range(19, -1, -1))
    assert list(plan.holdout_rows["validation"]) == list(range(36, 21, -1))
    assert list(plan.rows) == list(range(99, 38, -1))


def test_ties_and_label_ends_apply_to_a_holdout():
    start, fifth = np.arange(51) // 2, {"test": {"fraction": 0.19}}
    columns = {"t": days(start), "end": days(start + 2)}
    config = {"n_folds": 2, "label_end_column": "end", "holdouts": fifth}
    refusal = refusal_of(columns, SERIES, **config)
    assert refusal.code == "tied_timestamps"
    assert "the `test` holdout" in refusal.detail
    split = plan_of(columns, SERIES, time_ties="exclude", **config).summary.holdouts["test"].split
    assert (split.train_end, split.test_start) == ("2024-01-18", "2024-01-21")
    assert (split.tied_rows_excluded, split.unfinished_rows_excluded) == (1, 4)


def test_a_temporal_holdout_needs_every_timestamp():
    columns = {"t": [None, *days(range(50)).tolist()]}
    assert refusal_of(columns, SERIES, holdouts=BOTH).code == "missing_timestamp"


@pytest.mark.parametrize(
    ("holdouts", "phrase"),
    [
        ({"test": {}}, "either `fraction` or `dataset_id`"),
        ({"test": {"fraction": 0.2, "dataset_id": "later"}}, "either `fraction` or `dataset_id`"),
        ({"test": {"dataset_id": "training"}}, "is the training dataset"),
        (LATER | {"validation": {"dataset_id": "later"}}, "is the `test` holdout"),
        ({"test": {"fraction": 0.5}, "validation": {"fraction": 0.5}}, "leaves none for training"),
        ({"test": {"fraction": 0.01}}, "room for all 2 classes"),
    ],
)
def test_holdouts_that_cannot_work(holdouts, phrase):
    columns = {"y": [0, 1] * 20}
    refusal = refusal_of(columns, holdouts=holdouts, supplied={"later": columns})
    assert phrase in refusal.detail
    assert refusal.pointer.startswith("/holdouts/")


def test_given_folds_take_only_a_supplied_holdout():
    refusal = refusal_of({"part": [0, 1] * 9}, "predefined", fold_column="part", holdouts=BOTH)
    assert refusal.code == "invalid_holdout"


def test_a_supplied_holdout_leaves_the_folds_alone_and_counts_its_own_classes():
    columns = {"y": ["a", "b"] * 10}
    other = {"later": {"Y": ["b", None, "c", "a"]}}
    assert refusal_of(columns, holdouts=LATER, supplied=other).code == "missing_target"
    plan = plan_of(columns, holdouts=LATER, supplied=other, missing_target="exclude")
    assert listed(plan.folds) == listed(plan_of(columns).folds)
    assert list(plan.holdout_rows["test"]) == [0, 2, 3]
    assert plan.summary.holdouts["test"].split.test_class_counts == {"a": 1, "b": 1, "c": 1}
    assert codes_of(plan.summary.checks) == ["class_missing_from_fold"]
    assert plan.summary.id != plan_of(columns).summary.id


@pytest.mark.parametrize(
    ("ours", "apart", "shared"),
    [
        (["a", "b", "7"], [8, 9], [8, 7]),
        ([1, 2, 7], [8.5, 9.0], [8.5, 7.0]),
        (["007", "008", "x"], ["009", "010"], ["009", "007"]),
    ],
)
def test_a_supplied_holdout_shares_no_group(ours, apart, shared):
    config = {"cv_type": "group_k_fold", "n_folds": 2, "group_column": "g", "holdouts": LATER}
    plan = plan_of({"g": ours}, supplied={"later": {"g": apart}}, **config)
    assert plan.summary.holdouts["test"].split.test_groups == 2
    refusal = refusal_of({"g": ours}, supplied={"later": {"g": shared}}, **config)
    assert refusal.code == "holdout_group_overlap"
    assert "shares 1 group of `g`" in refusal.detail


@pytest.mark.parametrize(
    "first", ["2024-01-20T00:00:00", "2024-01-20T15:00:00", "2023-01-01T00:00:00"]
)
def test_a_supplied_holdout_comes_after_every_training_day(first):
    other = {"later": {"t": np.array(["2024-03-01", first], "datetime64[s]")}}
    refusal = refusal_of({"t": days(range(20))}, SERIES, holdouts=LATER, supplied=other)
    assert refusal.code == "holdout_time_overlap"
    assert "runs to 2024-01-20" in refusal.detail


def test_outcomes_still_open_when_a_supplied_holdout_starts_are_not_trained_on():
    columns, other = {"t": days(range(40)), "end": days(range(3, 43))}, {"t": days([40, 50])}
    plan = plan_of(
        columns, SERIES, label_end_column="end", holdouts=LATER, supplied={"later": other}
    )
    assert list(plan.rows) == list(range(37))


def test_row_order_cannot_show_that_a_supplied_holdout_is_later():
    columns = {"x": range(20)}
    refusal = refusal_of(columns, SERIES, holdouts=LATER, supplied={"later": columns})
    assert refusal.code == "clock_required"
