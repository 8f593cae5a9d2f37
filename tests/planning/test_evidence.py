import hashlib

import numpy as np
import pyarrow as pa
import pytest

from foldwise.contract.problems import Refusal
from foldwise.planning import SplitPlan
from tests.planning.invariants import groups_hash
from tests.planning.making import codes_of, days, listed, plan_of

ROWS = np.arange(60)
FIXED = {"y": ROWS * ROWS % 7 % 3, "group": ROWS * ROWS % 31, "when": days(ROWS * 7 % 60 // 2)}
PINNED = {
    "k_fold": "7a10e15f39c0096a276eabb0",
    "stratified_k_fold": "12b9627abf469865ada3769e",
    "group_k_fold": "4fd8968067f3e248035372d6",
    "stratified_group_k_fold": "b9e03ca56c27ac43fbd74589",
    "shuffle_split": "1df75a66f0b5973f65f330d3",
    "stratified_shuffle_split": "0efd61c51a590150bc4c3742",
    "group_shuffle_split": "e5780a761eceb10697415e41",
    "time_series_split": "023ac157b7398d1a7545a2f9",
}


@pytest.mark.parametrize("method", PINNED)
def test_fingerprints_never_change(method):
    groups = {"group_column": "group"} if "group" in method else {}
    assert plan_of(FIXED, method, n_folds=3, **groups).summary.fingerprint[:24] == PINNED[method]


def test_the_fingerprint_has_a_byte_for_each_row_of_each_fold():
    splits = [
        {"train_indices": [2, 0], "test_indices": [1]},
        {"train_indices": [0, 3], "test_indices": [3, 2]},
    ]
    plan = plan_of({"x": range(4)}, "predefined", splits=splits)
    assert plan.summary.fingerprint == hashlib.sha256(bytes([1, 2, 1, 0, 1, 0, 2, 3])).hexdigest()


@pytest.mark.parametrize(
    ("ids", "texts"),
    [
        ([2, 10, -3], ["2", "10", "-3"]),
        ([2.0, 10.5, 3.0], ["2", "10.5", "3"]),
        (['a"b\\', "é😀", "\uff5e", "x\x01y", "Z"], None),
        (days([1, 2, 0]), ["2024-01-02", "2024-01-03", "2024-01-01"]),
        ([True, False], ["true", "false"]),
    ],
)
def test_group_hashes_are_of_the_ids_as_sorted_text(ids, texts):
    plan, texts = plan_of({"g": ids}, "leave_one_group_out", group_column="g"), texts or ids
    for fold, (train, test) in zip(plan.summary.folds, plan.folds, strict=True):
        assert fold.split.train_groups_sha256 == groups_hash(texts[row] for row in train)
        assert fold.split.test_groups_sha256 == groups_hash(texts[row] for row in test)


def test_an_id_from_several_columns_is_hashed_as_an_array():
    columns = {"a": [9, 10, 10, 9], "b": ["x", "y", "x", "y"]}
    split = plan_of(columns, "leave_one_group_out", group_column=["a", "b"]).summary.folds[0].split
    assert split.train_groups_sha256 == groups_hash([["9", "y"], ["10", "x"], ["10", "y"]])


def test_many_folds_of_many_groups_are_counted_too():
    plan = plan_of({"g": np.arange(9000) // 2}, "group_k_fold", group_column="g", n_folds=2250)
    assert {(f.split.train_groups, f.split.test_groups) for f in plan.summary.folds} == {(4498, 2)}


def test_indices_are_inline_up_to_a_million():
    small, large = (plan_of({"x": np.zeros(rows)}, n_folds=10) for rows in (100_000, 100_001))
    assert len(small.describe("auto").folds[0].test_indices) == 10_000
    assert small.describe("none").folds[0].test_indices is None
    assert large.describe("auto").folds[0].test_indices is None
    assert len(large.fold(1).test_indices) == 10_001


def test_an_answer_too_large_to_hold_points_to_the_export():
    with pytest.raises(Refusal, match="Use `indices=none`, then fetch the export"):
        plan_of({"x": np.zeros(5001)}, "leave_one_out").describe("all")


@pytest.mark.parametrize("number", [0, 6])
def test_folds_are_numbered_from_one(number):
    with pytest.raises(Refusal, match="from 1 to 5") as caught:
        plan_of(FIXED).fold(number)
    assert caught.value.status == 404


def test_bytes_of_another_format_are_not_read_as_a_plan():
    with pytest.raises(Refusal, match="another version"):
        SplitPlan.open(pa.py_buffer(b"fwplan00" + bytes(64)))


def test_repeats_that_give_the_same_partition_count_once():
    plan = plan_of({"g": ROWS % 3}, "group_k_fold", group_column="g", n_folds=3, n_repeats=4)
    assert list(plan.distinct_folds) == [0, 1, 2]
    assert codes_of(plan.summary.checks) == ["identical_repeats"]
    assert list(plan_of(FIXED, n_repeats=2).distinct_folds) == list(range(10))


def test_draws_that_give_the_same_fold_count_once():
    plan = plan_of({"g": ROWS % 3}, "group_shuffle_split", group_column="g", n_folds=20)
    tests = [tuple(test) for _, test in listed(plan.folds)]
    assert list(plan.distinct_folds) == sorted(map(tests.index, set(tests)))


def test_very_unequal_folds_get_a_warning():
    [check] = plan_of(
        {"g": ROWS.clip(max=9) // 3}, "leave_one_group_out", group_column="g"
    ).summary.checks
    assert (check.code, check.evidence) == ("unequal_folds", {"smallest": 3, "largest": 51})


def test_a_class_missing_from_a_side_gets_a_warning():
    [check] = plan_of({"y": ["a", "b"] * 10 + ["c"] * 2}).summary.checks
    assert (check.code, check.severity) == ("class_missing_from_fold", "warning")
    assert (check.evidence["classes"], check.evidence["count"]) == (["c"], 3)


def test_given_folds_are_audited_rather_than_refused():
    columns = {"g": [1, 1, 2, 2, 3, 3], "when": days([0, 1, 2, 3, 3, 5])}
    sound = {"train_indices": [0, 1], "test_indices": [2, 3]}
    audited = {"group_column": "g", "time_column": "when"}

    def found(train, test):
        splits = [sound, {"train_indices": train, "test_indices": test}]
        plan = plan_of(columns, "predefined", splits=splits, **audited)
        assert all(
            c.severity == "error" and c.evidence["folds"] == [2] for c in plan.summary.checks
        )
        return codes_of(plan.summary.checks), plan.grouped, plan.temporal

    assert found([0, 1], [4, 5]) == ([], True, True)
    assert found([0, 2], [3, 5]) == (["group_overlap"], False, True)
    assert found([2, 3], [4, 5]) == (["time_overlap"], True, False)
    assert found([0, 2], [2]) == (["row_overlap", "group_overlap", "time_overlap"], False, False)


def test_given_folds_keep_their_order_and_lose_rows_without_a_target():
    splits = [{"train_indices": [3, 1, 0], "test_indices": [4, 2]}]
    columns = {"y": [0.5, None, 1.5, 2.5, 3.5]}
    plan = plan_of(columns, "predefined", splits=splits, missing_target="exclude")
    assert listed(plan.folds) == [([3, 0], [4, 2])]
    assert codes_of(plan.summary.checks) == ["missing_target_excluded"]
