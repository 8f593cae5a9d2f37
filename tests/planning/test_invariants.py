"""One set of rules over every method, with and without holdouts."""

import io

import msgspec
import numpy as np
import pyarrow as pa
import pytest

from foldwise.planning import POLICIES, SplitPlan, describe_methods
from tests.planning.invariants import assert_sound
from tests.planning.making import days, listed, plan_of, random_columns

GROUPS = {"group_column": "shop"}
SETTINGS = {
    "k_fold": {"n_repeats": 2},
    "stratified_k_fold": {},
    "time_series_split": {"time_ties": "exclude"},
    "group_k_fold": GROUPS,
    "stratified_group_k_fold": {"group_column": "number"},
    "shuffle_split": {},
    "stratified_shuffle_split": {},
    "group_shuffle_split": GROUPS,
    "leave_one_out": {},
    "leave_one_group_out": GROUPS,
    "predefined": {"fold_column": "number", **GROUPS},
}
CALENDAR = {"test_duration": "P7D", "gap_duration": "P1D", "label_end_column": "until"}
CONFIGS = {method: {"cv_type": method, **settings} for method, settings in SETTINGS.items()}
CONFIGS["calendar"] = CONFIGS["time_series_split"] | CALENDAR
CONFIGS |= {
    f"nested {name}": config | {"cv_type": "nested_cv", "cv_nested_type": config["cv_type"]}
    for name, config in CONFIGS.items()
    if config["cv_type"] in POLICIES
}
HOLDOUTS = {"test": {"fraction": 0.1}, "validation": {"fraction": 0.1}}
every_config = pytest.mark.parametrize("config", CONFIGS.values(), ids=CONFIGS)


def tied_columns(seed):
    columns, random = random_columns(seed), np.random.default_rng(seed)
    start = random.integers(0, 120, len(columns["y"]))
    return columns | {"when": days(start), "until": days(start + random.integers(0, 4, len(start)))}


def as_json(plan):
    return msgspec.json.decode(msgspec.json.encode(plan.describe("all")))


def stored(plan):
    sink = io.BytesIO()
    plan.write(sink)
    return sink.getvalue()


def full_plan(config, seed=0):
    holdouts = {} if config["cv_type"] == "predefined" else HOLDOUTS
    return plan_of(tied_columns(seed), holdouts=holdouts, **config)


def test_every_method_is_covered():
    assert {config["cv_type"] for config in CONFIGS.values()} == {
        method.name for method in describe_methods()
    }


@every_config
def test_no_row_group_or_time_is_on_both_sides_and_the_evidence_is_true(config):
    assert_sound(as_json(plan_of(tied_columns(1), **config)), tied_columns(1))
    assert_sound(as_json(full_plan(config, 2)), tied_columns(2))


@every_config
def test_the_echo_gives_the_same_plan(config):
    plan = full_plan(config)
    assert full_plan(msgspec.to_builtins(plan.summary.cv_config)).summary == plan.summary


@every_config
def test_a_stored_plan_is_the_same_plan(config):
    plan = full_plan(config)
    opened = SplitPlan.open(pa.py_buffer(stored(plan)))
    assert opened.describe("all") == plan.describe("all")
    assert list(opened.rows) == list(plan.rows)
    assert opened.distinct_folds == plan.distinct_folds


@every_config
def test_exports_hold_the_outer_folds(config):
    plan = full_plan(config)
    folds = list(enumerate(listed(plan.folds), 1))
    assert plan.batches("arrow").read_all().to_pylist() == [
        {"fold": number, "train_indices": train, "test_indices": test}
        for number, (train, test) in folds
    ]
    assert list(zip(*plan.batches("csv").read_all().to_pydict().values(), strict=True)) == [
        (number, role, row)
        for number, pair in folds
        for role, side in zip(("train", "test"), pair, strict=True)
        for row in side
    ]


def move_a_test_row_into_training(plan):
    fold = plan["folds"][-1]["inner_splits"][-1]
    fold["train_indices"].append(fold["test_indices"].pop())


def train_on_a_test_row(plan):
    fold = plan["final_splits"][-1]
    fold["train_indices"].append(fold["test_indices"][0])


def tune_on_an_outer_test_row(plan):
    fold = plan["folds"][-1]
    fold["inner_splits"][-1]["test_indices"].append(fold["test_indices"][0])


def miscount(plan):
    plan["folds"][-1]["split"]["test_class_counts"]["Fig"] += 1


@pytest.mark.parametrize(
    ("name", "damage", "finding"),
    [
        ("nested group_k_fold", move_a_test_row_into_training, "a group is shared"),
        ("nested time_series_split", move_a_test_row_into_training, "training is not earlier"),
        ("nested k_fold", train_on_a_test_row, "a row is used twice"),
        ("nested k_fold", tune_on_an_outer_test_row, "a reserved row is used"),
        ("k_fold", miscount, "the evidence is wrong"),
        ("k_fold", lambda plan: plan["folds"].reverse(), "the fingerprint is wrong"),
    ],
)
def test_the_rules_catch_a_broken_plan(name, damage, finding):
    plan = as_json(full_plan(CONFIGS[name]))
    damage(plan)
    with pytest.raises(AssertionError, match=finding):
        assert_sound(plan, tied_columns(0))


def test_large_plans_are_stored_without_their_indices():
    assert len(stored(plan_of({"x": np.arange(3000)}, "leave_one_out"))) < 100 * 3000
    assert len(stored(plan_of({"x": np.arange(100_000)}, "nested_cv"))) < 7 * 100_000
