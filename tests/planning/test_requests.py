"""Defaults, the echo, and the wording of refusals."""

import msgspec
import numpy as np
import pytest

from foldwise.contract.limits import Limits
from foldwise.contract.plans import CvConfig
from foldwise.planning import describe_methods
from tests.planning.making import codes_of, days, plan_of, refusal_of

ROWS = np.arange(30)
COLUMNS = {
    "y": np.where(ROWS % 2, "late", "on time"),
    "amount": ROWS * 1.5,
    "Customer": ROWS % 3,
    "when": days(ROWS),
    "patchy": [None, 1, None, *range(27)],
    "same": ["a"] * 30,
    "once": ROWS == 4,
    "line": ROWS,
}
A_VALUE_FOR = {
    "n_folds": 3,
    "n_repeats": 2,
    "shuffle": True,
    "test_fraction": 0.3,
    "time_ties": "reject",
    "cv_nested_type": "k_fold",
    "splits": [{"train_indices": [0], "test_indices": [1]}],
} | dict.fromkeys(["gap", "test_size", "max_train_size", "inner_folds"], 2)


def echo(cv_type=None, **fields):
    config = msgspec.to_builtins(plan_of(COLUMNS, cv_type, **fields).summary.cv_config)
    return {name: value for name, value in config.items() if value is not None}


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (["a", "b"] * 50, "classification"),
        ([True, False] * 50, "classification"),
        (np.arange(100) % 20, "classification"),
        (np.arange(100) % 20 * 1.0, "classification"),
        (np.arange(100) % 21, "regression"),
        ([0.5, 1.0] * 50, "regression"),
    ],
)
def test_the_task_and_the_method_follow_the_target(y, task):
    plan = plan_of({"y": y}).summary
    assert plan.task == task
    assert plan.cv_config.cv_type == ("k_fold" if task == "regression" else "stratified_k_fold")


def test_the_echo_has_the_effective_values_and_no_others():
    folded = {"n_folds": 5, "n_repeats": 1, "shuffle": True, "random_state": 42}
    assert echo() == folded | {"cv_type": "stratified_k_fold"}
    assert echo("nested_cv", target_column=None) == folded | {
        "cv_type": "nested_cv",
        "cv_nested_type": "k_fold",
        "inner_folds": 3,
    }
    assert echo("leave_one_out") == {"cv_type": "leave_one_out", "random_state": 42}
    assert echo("time_series_split") == {
        "cv_type": "time_series_split",
        "n_folds": 5,
        "shuffle": False,
        "random_state": 42,
        "time_column": "when",
        "time_ties": "exclude",
        "gap": 0,
    }
    assert [echo("nested_cv", n_folds=n)["inner_folds"] for n in (2, 3, 4, 9)] == [2, 2, 3, 3]


def test_the_id_follows_the_effective_request():
    def plan_id(cv_type="group_k_fold", **fields):
        return plan_of(COLUMNS, cv_type, n_folds=3, **fields).summary.id

    assert plan_id(group_column="Customer") == plan_id(
        group_column=["customer"], target_column="Y", task="classification", random_state=42
    )
    different = [{}, {"random_state": 1}, {"target_column": None}, {"target_column": "amount"}]
    assert len({plan_id("k_fold", **fields) for fields in different}) == len(different)


@pytest.mark.parametrize("method", ["k_fold", "shuffle_split"])
def test_regression_is_not_stratified_and_says_so(method):
    plan = plan_of(COLUMNS, f"stratified_{method}", target_column="amount").summary
    plain = plan_of(COLUMNS, method, target_column="amount").summary
    assert msgspec.structs.replace(plan, checks=[]) == plain
    assert (codes_of(plan.checks), plan.checks[0].severity) == (["not_stratified"], "info")


@pytest.mark.parametrize("method", describe_methods(), ids=lambda method: method.name)
def test_every_setting_that_the_catalog_does_not_list_is_refused(method):
    for setting in set(CvConfig.__struct_fields__) - {"cv_type", *method.settings}:
        refusal = refusal_of(COLUMNS, method.name, **{setting: A_VALUE_FOR.get(setting, "when")})
        assert (refusal.code, refusal.pointer) == ("ignored_setting", f"/cv_config/{setting}")


def given(train, test):
    return {"cv_type": "predefined", "splits": [{"train_indices": train, "test_indices": test}]}


def grouped(method="group_k_fold", column="Customer", **fields):
    return {"cv_type": method, "group_column": column} | fields


@pytest.mark.parametrize(
    ("fields", "pointer", "detail"),
    [
        ({"cv_type": "kfold"}, "cv_type", "There is no method `kfold`. Did you mean `k_fold`?"),
        (
            grouped(),
            "n_folds",
            "`n_folds` is 5, but `Customer` has only 3 groups. Use at most 3 folds.",
        ),
        (
            grouped("nested_cv", cv_nested_type="group_k_fold", n_folds=3, inner_folds=3),
            "inner_folds",
            "`inner_folds` is 3, but `Customer` has only 2 groups in the training rows of fold 1. "
            "Use at most 2 folds.",
        ),
        (
            grouped("nested_cv"),
            "group_column",
            "`stratified_k_fold` would ignore `group_column`. Leave it out, or set "
            "`cv_nested_type` to one of `group_k_fold`, `stratified_group_k_fold`.",
        ),
        (
            grouped(column="patchy"),
            "group_column",
            "Every row needs a group, but `patchy` has no value in 2 rows (rows 0, 2, counting "
            "from 0). Fill them in, or remove those rows.",
        ),
        (
            {"n_folds": 31},
            "n_folds",
            "`n_folds` is 31, but there are only 30 rows. Use at most 30 folds.",
        ),
    ],
)
def test_a_refusal_gives_the_rule_the_value_and_the_remedy(fields, pointer, detail):
    refusal = refusal_of(COLUMNS, **fields)
    assert (refusal.pointer, refusal.detail) == (f"/cv_config/{pointer}", detail)


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"cv_type": ""}, "unknown_method"),
        ({"cv_type": "nested_cv", "cv_nested_type": "shuffle_split"}, "unknown_policy"),
        ({"target_column": "amuont"}, "unknown_column"),
        ({"target_column": "same"}, "single_class"),
        ({"target_column": "once"}, "single_class"),
        ({"target_column": "when"}, "invalid_target"),
        ({"target_column": "patchy"}, "missing_target"),
        ({"task": "regression"}, "invalid_target"),
        ({"target_column": "amount", "task": "classification"}, "invalid_target"),
        ({"target_column": "line", "task": "classification"}, "too_few_class_rows"),
        ({"target_column": "once", "cv_type": "stratified_shuffle_split"}, "too_few_class_rows"),
        ({"target_column": None, "cv_type": "stratified_k_fold"}, "target_required"),
        ({"target_column": None, "missing_target": "exclude"}, "ignored_setting"),
        ({"n_folds": 1}, "invalid_setting"),
        ({"cv_type": "nested_cv", "inner_folds": 1}, "invalid_setting"),
        ({"n_repeats": 2, "shuffle": False}, "invalid_setting"),
        ({"cv_type": "shuffle_split", "shuffle": False}, "invalid_setting"),
        ({"cv_type": "shuffle_split", "test_fraction": 0.99}, "too_few_rows"),
        ({"cv_type": "time_series_split", "shuffle": True}, "invalid_setting"),
        ({"cv_type": "time_series_split", "gap": 1, "gap_duration": "P1D"}, "invalid_setting"),
        ({"cv_type": "group_k_fold"}, "setting_required"),
        (grouped(column=[]), "invalid_setting"),
        (grouped(column=["Customer", "customer"]), "invalid_setting"),
        (grouped(column=["Customer", "patchy"]), "missing_group"),
        (grouped("stratified_group_k_fold", target_column="amount"), "method_needs_classes"),
        (grouped(n_folds=3, target_column="once"), "class_missing_from_fold"),
        (grouped("leave_one_group_out", "same"), "empty_fold"),
        (grouped("group_shuffle_split", "same"), "too_few_groups"),
        ({"cv_type": "predefined"}, "setting_required"),
        ({"cv_type": "predefined", "fold_column": "patchy"}, "missing_fold"),
        ({"cv_type": "predefined", "fold_column": "same"}, "empty_fold"),
        (given([0, 1], [2]) | {"fold_column": "Customer"}, "invalid_setting"),
        (given([0, 1], [2]) | {"time_format": "%Y"}, "ignored_setting"),
        (given([0, 1], [30]), "invalid_split"),
        (given([0, 1, 1], [2]), "invalid_split"),
        (given([0, 1], []), "empty_fold"),
    ],
)
def test_requests_that_cannot_work(fields, code):
    assert refusal_of(COLUMNS, **fields).code == code


@pytest.mark.parametrize(
    ("fields", "limit"),
    [
        ({"n_repeats": 10**15}, {"max_folds": 10_000}),
        ({"cv_type": "nested_cv"}, {"max_folds": 22}),
        ({"cv_type": "leave_one_out"}, {"max_folds": 29}),
        (grouped("leave_one_group_out"), {"max_folds": 2}),
        ({"cv_type": "predefined", "fold_column": "Customer"}, {"max_folds": 2}),
        ({"cv_type": "shuffle_split"}, {"max_plan_cells": 149}),
        (grouped("stratified_group_k_fold", "line"), {"max_plan_cells": 749}),
        ({"target_column": "Customer"}, {"max_classes": 2}),
    ],
)
def test_a_plan_past_a_limit_names_the_setting(fields, limit):
    refusal = refusal_of(COLUMNS, limits=Limits(**limit), **fields)
    assert f"FOLDWISE_{next(iter(limit)).upper()}" in refusal.detail
