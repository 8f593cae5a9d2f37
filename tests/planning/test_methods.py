"""Every method's folds equal scikit-learn's, index for index, at every level."""

import numpy as np
import pytest
from sklearn import model_selection as sk

from tests.planning.making import listed, plan_of, random_columns

pytestmark = pytest.mark.filterwarnings("ignore:The least populated class")
SEEDS = range(6)
FOLDED = {
    "k_fold": sk.KFold,
    "stratified_k_fold": sk.StratifiedKFold,
    "group_k_fold": sk.GroupKFold,
    "stratified_group_k_fold": sk.StratifiedGroupKFold,
}
DRAWN = {
    "shuffle_split": sk.ShuffleSplit,
    "stratified_shuffle_split": sk.StratifiedShuffleSplit,
    "group_shuffle_split": sk.GroupShuffleSplit,
}


def grouping(method, seed):
    """Text ids and numeric ones in turn: 14 sorts after 7, and "shop 10" before "shop 2"."""
    return {"group_column": ("shop", "number")[seed % 2]} if "group" in method else {}


def expected(splitter, columns, rows=None, group_column=None):
    rows = np.arange(len(columns["y"])) if rows is None else np.asarray(rows)
    groups = None if group_column is None else columns[group_column][rows]
    return listed((rows[a], rows[b]) for a, b in splitter.split(rows, columns["y"][rows], groups))


def folded(method, n_folds, shuffle, seed):
    return FOLDED[method](n_folds, shuffle=shuffle, random_state=seed if shuffle else None)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("shuffle", [True, False])
@pytest.mark.parametrize("method", FOLDED)
def test_partitions(method, shuffle, seed):
    columns, by, n_folds = random_columns(seed), grouping(method, seed), 2 + seed
    plan = plan_of(columns, method, n_folds=n_folds, shuffle=shuffle, random_state=seed, **by)
    assert listed(plan.folds) == expected(folded(method, n_folds, shuffle, seed), columns, **by)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("method", DRAWN)
def test_draws(method, seed):
    columns, by, fraction = random_columns(seed), grouping(method, seed), 0.1 + seed / 10
    plan = plan_of(
        columns, method, n_folds=1 + seed, test_fraction=fraction, random_state=seed, **by
    )
    splitter = DRAWN[method](1 + seed, test_size=fraction, random_state=seed)
    assert listed(plan.folds) == expected(splitter, columns, **by)


@pytest.mark.parametrize("method", FOLDED)
def test_repeats_draw_on_one_generator_in_turn(method):
    columns, by, random = random_columns(1), grouping(method, 1), np.random.RandomState(42)
    repeats = [expected(folded(method, 4, True, random), columns, **by) for _ in range(3)]
    plan = plan_of(columns, method, n_folds=4, n_repeats=3, **by)
    assert listed(plan.folds) == [pair for repeat in repeats for pair in repeat]


def test_repeats_equal_the_repeated_splitters():
    columns = random_columns(2)
    splitters = {"k_fold": sk.RepeatedKFold, "stratified_k_fold": sk.RepeatedStratifiedKFold}
    for method, splitter in splitters.items():
        plan = plan_of(columns, method, n_repeats=2)
        assert listed(plan.folds) == expected(splitter(n_repeats=2, random_state=42), columns)


def test_leaving_one_out():
    columns = random_columns(0)
    assert listed(plan_of(columns, "leave_one_out").folds) == expected(sk.LeaveOneOut(), columns)
    for name in ("shop", "number"):
        plan = plan_of(columns, "leave_one_group_out", group_column=name)
        assert listed(plan.folds) == expected(sk.LeaveOneGroupOut(), columns, group_column=name)


@pytest.mark.parametrize("seed", range(4))
def test_a_fold_column(seed):
    parts = np.random.default_rng(seed).choice([-1, 2, 10, 11][seed % 2 :], 120)
    columns = random_columns(seed, 120) | {"part": parts}
    plan = plan_of(columns, "predefined", fold_column="part")
    assert listed(plan.folds) == expected(sk.PredefinedSplit(parts), columns)


def test_several_group_columns_act_as_one_sorted_by_each_in_turn():
    columns = random_columns(0)
    columns["till"] = np.arange(len(columns["y"])) % 3 * 6
    columns["both"] = columns["number"] * 100 + columns["till"]
    plan = plan_of(columns, "group_k_fold", group_column=["number", "till"])
    splitter = folded("group_k_fold", 5, True, 42)
    assert listed(plan.folds) == expected(splitter, columns, group_column="both")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("shuffle", [True, False])
@pytest.mark.parametrize("policy", FOLDED)
def test_nested_partitions(policy, shuffle, seed):
    columns, by = random_columns(seed), grouping(policy, seed)
    plan = plan_of(
        columns, "nested_cv", cv_nested_type=policy, shuffle=shuffle, random_state=seed, **by
    )
    outer, inner = folded(policy, 5, shuffle, seed), folded(policy, 3, shuffle, seed)
    assert listed(plan.folds) == expected(outer, columns, **by)
    assert listed(plan.final) == expected(inner, columns, **by)
    for index, (train, _) in enumerate(plan.folds):
        assert listed(plan.inner(index)) == expected(inner, columns, train, **by)


@pytest.mark.parametrize("gap", [0, 3])
@pytest.mark.parametrize("test_size", [None, 11])
@pytest.mark.parametrize("max_train_size", [None, 70])
def test_time_series_at_both_levels(gap, test_size, max_train_size):
    columns = random_columns(gap)
    windows = {"gap": gap, "test_size": test_size, "max_train_size": max_train_size}
    in_order = np.argsort(columns["when"])
    outer = expected(sk.TimeSeriesSplit(5, **windows), columns, in_order)
    assert listed(plan_of(columns, "time_series_split", **windows).folds) == outer

    plan = plan_of(columns, "nested_cv", cv_nested_type="time_series_split", **windows)
    inner = sk.TimeSeriesSplit(3, **windows)
    assert listed(plan.folds) == outer
    assert listed(plan.final) == expected(inner, columns, in_order)
    for index, (train, _) in enumerate(outer):
        assert listed(plan.inner(index)) == expected(inner, columns, train)


@pytest.mark.parametrize("method", FOLDED)
def test_rows_without_a_target_are_split_as_if_they_were_not_there(method):
    columns, by = random_columns(3), grouping(method, 0)
    kept = np.flatnonzero(columns["number"] % 3 > 0)
    gaps = {"y": np.where(columns["number"] % 3 > 0, columns["y"], None)}
    plan = plan_of(columns | gaps, method, missing_target="exclude", **by)
    assert listed(plan.folds) == expected(folded(method, 5, True, 42), columns, kept, **by)
    assert plan.summary.missing_target_rows == len(columns["y"]) - len(kept)


@pytest.mark.parametrize("seed", range(12))
def test_stratifying_classes_with_fewer_rows_than_folds(seed):
    y = np.random.default_rng(seed).permutation(np.repeat([3, 10, 2, 7, 5], [40, 30, 1, 2, 6]))
    plan = plan_of({"y": y}, n_folds=2 + seed, random_state=seed)
    assert listed(plan.folds) == expected(
        folded("stratified_k_fold", 2 + seed, True, seed), {"y": y}
    )
