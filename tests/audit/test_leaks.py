import numpy as np
import pyarrow as pa
import pytest

from tests.audit.auditing import checks_of, columns_flagged
from tests.planning.making import days


def leaks(columns, cv_type=None, **fields):
    return columns_flagged("target_leak", columns, cv_type, **fields)


@pytest.mark.parametrize("rows", [60, 600, 30_000])
@pytest.mark.parametrize("classes", [2, 7])
def test_whatever_gives_a_class_away_is_a_leak(rows, classes):
    random = np.random.default_rng(rows)
    y = random.permutation(rows) % classes
    leaking = {
        "copy": y,
        "scaled": -2.5 * y,
        "recoded": random.permutation(classes)[y] * 11,
        "worded": np.array([f"kind {n}" for n in random.permutation(classes)])[y],
        "finer": np.array([f"reason {n}" for n in y * 2 + random.integers(0, 2, rows)]),
        "jittered": y + random.normal(0, 0.02, rows),
    }
    if rows < 100 and classes > 2:
        del leaking["finer"]  # some of its values would have one row, which tells nothing
    sound = {
        "noise": random.normal(size=rows),
        "helpful": y + random.normal(0, 1, rows),
        "counter": np.arange(rows),
        "token": np.array([f"t{n}" for n in random.permutation(rows)]),
    }
    assert leaks({"y": y} | leaking | sound) == list(leaking)


@pytest.mark.parametrize("rows", [40, 600, 30_000])
def test_whatever_gives_a_number_away_is_a_leak(rows):
    random = np.random.default_rng(rows)
    y = random.normal(size=rows)
    leaking = {
        "copy": y,
        "exponential": np.exp(5 * y),
        "falling": -(y**3),
        "rounded": y.round(2),
        "noisy": y + random.normal(0, 0.01, rows),
    }
    sound = {
        "helpful": y + random.normal(0, 0.3, rows),
        "counter": np.arange(rows),
        "token": np.array([f"t{n}" for n in random.permutation(rows)]),
        "constant": np.ones(rows),
        "empty": pa.nulls(rows, pa.float64()),
    }
    assert leaks({"y": y} | leaking | sound) == list(leaking)


def test_a_recoding_of_a_number_is_a_leak():
    random = np.random.default_rng(0)
    grade = random.integers(0, 30, 900)
    names = np.array([f"band {n}" for n in random.permutation(30)])
    columns = {"y": grade * 1.5, "band": names[grade], "code": random.permutation(30)[grade]}
    assert leaks(columns) == ["band", "code"]


def test_a_copy_with_a_few_wrong_labels_is_a_leak_but_a_good_feature_is_not():
    y = np.random.default_rng(0).integers(0, 2, 2000)
    wrong = np.arange(2000) % 100
    assert leaks({"y": y, "nearly": y ^ (wrong < 2), "good": y ^ (wrong < 6)}) == ["nearly"]


def test_a_value_that_exists_for_only_one_class_is_a_leak():
    random = np.random.default_rng(0)
    y = random.random(800) < 0.2
    columns = {
        "y": y,
        "refund": pa.array(random.normal(size=800), mask=~y),
        "ticket": pa.array([f"t{n}" for n in range(800)], mask=~y),
        "patchy": pa.array(random.normal(size=800), mask=random.random(800) < 0.8),
    }
    assert leaks(columns) == ["refund", "ticket"]


def test_a_rare_class_is_judged_on_its_own_rows():
    y = np.arange(100_000) % 4000 == 0
    nearly_constant = np.arange(100_000) % 4000 == 1
    assert leaks({"y": y, "flag": y * 3, "other": nearly_constant}) == ["flag"]


def test_a_trait_of_the_group_is_no_leak_once_groups_are_kept_whole():
    random = np.random.default_rng(0)
    person = random.permutation(np.arange(60).repeat(12))
    y = random.integers(0, 2, 60)[person]
    columns = {"y": y, "person": person, "height": random.normal(size=60)[person], "copy": y}
    assert leaks(columns, "stratified_group_k_fold", group_column="person") == ["copy"]
    assert "height" in leaks(columns)


def test_a_copy_is_found_across_a_few_groups_with_ranges_of_their_own():
    site = np.arange(5).repeat(100)
    y = site * 10 + np.random.default_rng(0).random(500)
    columns = {"y": y, "site": site, "copy": y * 2}
    assert leaks(columns, "group_k_fold", group_column="site") == ["copy"]


def test_the_last_value_of_a_slow_series_is_no_leak():
    walk = np.random.default_rng(0).normal(0.2, 1, 3001).cumsum()
    columns = {"when": days(range(3000)), "y": walk[1:], "lag": walk[:-1], "copy": walk[1:] / 2}
    assert leaks(columns, "time_series_split") == ["copy"]


@pytest.mark.parametrize("step", [1, 1.5])
def test_a_copy_of_a_target_that_seldom_moves_is_a_leak_and_its_lag_is_not(step):
    y = np.arange(50_001) // 4000 % 3 * step
    columns = {"when": days(range(50_000)), "y": y[1:], "lag": y[:-1], "copy": y[1:]}
    assert leaks(columns, "time_series_split") == ["copy"]


@pytest.mark.parametrize("key", [["shop"], ["town", "item"]])
@pytest.mark.parametrize("given", [False, True])
def test_the_last_value_of_each_series_in_a_panel_is_no_leak(key, given):
    random = np.random.default_rng(0)
    walks = random.normal(size=(201, 12)).cumsum(axis=0) + random.normal(0, 60, 12)
    day, shop = np.divmod(random.permutation(200 * 12), 12)
    names = {"shop": shop, "town": shop // 4, "item": shop % 4}
    columns = {name: names[name] for name in key} | {"when": days(day), "y": walks[day + 1, shop]}
    columns |= {"lag": walks[day, shop], "copy": 2 * columns["y"], "part": (day > 150) - 1}
    plan = {"cv_type": "predefined", "fold_column": "part"} if given else {}
    plan = {"cv_type": "time_series_split", "time_column": "when"} | plan
    assert leaks(columns, **plan) == ["copy"]


def test_a_leak_cannot_pass_for_the_key_of_a_panel():
    race, place = np.divmod(np.random.default_rng(0).permutation(800), 8)
    columns = {"when": days(race), "y": place == 0, "place": place}
    assert leaks(columns, "time_series_split") == ["place"]


@pytest.mark.parametrize("decimals", [0, 6])
@pytest.mark.parametrize("missing", [0.1, 0.6])
def test_a_copy_with_gaps_is_a_leak(decimals, missing):
    random = np.random.default_rng(0)
    y, gaps = random.random(1000).round(decimals), random.random(1000) < missing
    columns = {"copy": y, "helpful": y + random.normal(0, 0.4, 1000)}
    [check] = checks_of({"y": y} | {name: pa.array(x, mask=gaps) for name, x in columns.items()})
    assert check.evidence == {"column": "copy", "strength": 1.0, "rows": np.sum(~gaps)}
    assert "wherever it has a value" in check.message


@pytest.mark.parametrize("copies", [2, 5])
@pytest.mark.parametrize("decimals", [0, 6])
def test_copied_rows_do_not_make_every_feature_a_leak(copies, decimals):
    y, noise = np.random.default_rng(0).random((2, 300)).repeat(copies, axis=1)
    y = y.round(decimals)
    assert leaks(
        {"y": y, "noise": noise, "copy": y + 1, "id": np.arange(len(y))[::-1] * 7 % 3001}
    ) == ["copy"]


@pytest.mark.parametrize("classes", [2, 50])
def test_a_recoding_that_is_the_only_feature_is_a_leak(classes):
    y = np.arange(max(24, 4 * classes)) % classes
    assert leaks({"y": [f"c{n}" for n in y], "x": y * 7 % 53}, n_folds=2) == ["x"]


def test_luck_in_a_small_wide_table_is_no_leak():
    noise = np.random.default_rng(0).normal(size=(1500, 10))
    assert leaks({"y": np.arange(10) % 2} | {f"x{n}": x for n, x in enumerate(noise)}) == []


def test_only_the_features_in_use_can_leak():
    y = np.arange(100) % 2
    columns = {"y": y, "copy": y, "noise": np.random.default_rng(0).normal(size=100)}
    assert checks_of(columns, features=["noise"]) == []
    [check] = checks_of(columns)
    assert check.severity == "error"
    assert check.evidence == {"column": "copy", "strength": 1.0, "rows": 100}
