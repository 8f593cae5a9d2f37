import numpy as np
import pyarrow as pa
import pytest
from sklearn import datasets

from tests.audit.auditing import checks_of, columns_flagged
from tests.planning.making import codes_of, days, plan_of


def measurements(rows, seed=0):
    random = np.random.default_rng(seed)
    return {"y": random.integers(0, 2, rows)} | {f"x{n}": random.normal(size=rows) for n in (1, 2)}


def with_copies(columns, count):
    return {name: np.concatenate([values, values[:count]]) for name, values in columns.items()}


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "diabetes", "digits"])
@pytest.mark.parametrize("cv_type", [None, "shuffle_split", "nested_cv", "leave_one_out"])
def test_sound_data_raises_nothing(name, cv_type):
    features, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    columns = {"y": y} | {f"x{n}": values for n, values in enumerate(features.T)}
    assert checks_of(columns, cv_type) == []
    assert plan_of(columns, cv_type).summary.checks == []


def test_iris_is_quiet_in_any_order():
    features, y = datasets.load_iris(return_X_y=True)
    for seed in range(40):
        order = np.random.default_rng(seed).permutation(150)
        columns = {"y": y[order]} | {f"x{n}": x[order] for n, x in enumerate(features.T)}
        assert checks_of(columns) == []


@pytest.mark.parametrize("cv_type", [None, "shuffle_split", "leave_one_out"])
def test_copied_rows_are_found(cv_type):
    [check] = checks_of(with_copies(measurements(1000), 30), cv_type)
    assert (check.code, check.severity) == ("duplicate_rows", "warning")
    assert all(row < 30 or row >= 1000 for row in check.evidence["examples"])


def test_copies_are_found_under_new_ids_and_with_missing_values():
    columns = with_copies(measurements(500), 50)
    columns |= {"id": np.arange(550), "x1": pa.array(columns["x1"], mask=columns["x1"] > 0)}
    assert codes_of(checks_of(columns)) == ["duplicate_rows", "id_like_feature"]


@pytest.mark.parametrize("own", [np.arange(1000) * 7919 % 10_007, days(range(1000))])
def test_copies_are_found_under_numbers_or_timestamps_of_their_own(own):
    codes = codes_of(checks_of(with_copies(measurements(500), 500) | {"loaded": own}))
    assert [code for code in codes if code != "dates_in_random_split"] == ["duplicate_rows"]


def test_copies_in_a_supplied_holdout_are_found():
    def orders(rows, seed, towns):
        return measurements(rows, seed) | {"town": np.resize(towns, rows)}

    def checks(training, other):
        holdouts = {"test": {"dataset_id": "other"}}
        return checks_of(training, holdouts=holdouts, supplied={"other": other})

    training, fresh = orders(500, 0, ["Bath", "York"]), orders(80, 1, ["Ayr", "York"])
    assert checks(training, fresh) == []
    mixed = {name: np.concatenate([fresh[name], training[name][:20]]) for name in training}
    [check] = checks(training, mixed)
    assert check.evidence == {"share": 0.2, "examples": list(range(80, 90)), "holdout": "test"}
    assert checks(training, {name: mixed[name] for name in ("y", "x1")}) == [check]
    few_valued = [{name: table[name] for name in ("y", "town")} for table in (training, mixed)]
    assert checks(*few_valued) == []
    assert checks(training, {"y": mixed["y"]}) == []


def test_copies_are_found_among_few_valued_columns():
    answers = np.random.default_rng(0).integers(0, 5, (11, 5000))
    columns = {"y": answers[0]} | {f"q{n}": values for n, values in enumerate(answers[1:])}
    assert checks_of(columns) == []
    assert codes_of(checks_of(with_copies(columns, 200))) == ["duplicate_rows"]


def test_copies_are_found_with_one_measurement_among_flags():
    columns = measurements(400)
    columns["x2"] = columns["x2"] > 0
    assert codes_of(checks_of(with_copies(columns, 400))) == ["duplicate_rows"]


def test_copies_that_stay_on_one_side_do_no_harm():
    columns = with_copies(measurements(500) | {"pair": np.arange(500)}, 500)
    assert checks_of(columns, "group_k_fold", group_column="pair") == []


@pytest.mark.parametrize("rows", [40, 400, 8000])
@pytest.mark.parametrize("seed", range(4))
def test_rows_that_match_by_chance_are_not_copies(rows, seed):
    random = np.random.default_rng(seed)
    mood, town = random.normal(size=rows), random.integers(0, 8, rows)
    tables = [
        {f"flag{n}": random.integers(0, 2, rows) for n in range(8)},
        {f"q{n}": (mood + random.normal(0, 0.6, rows)).round().clip(-2, 2) for n in range(8)},
        {f"is{n}": town == n for n in range(8)},
        {f"rare{n}": random.random(rows) < 0.08 for n in range(14)},
        {"spent": np.where(mood > 0.7, random.random(rows), 0), "town": town},
        {"town": town},
        {"town": town, "postcode": town * 3, "area": town + 0.5, "flag": mood > 1},
    ]
    for features in tables:
        assert checks_of({"y": mood + random.normal(size=rows) > 0} | features) == []


def test_ids_are_told_from_measurements_and_prose():
    random = np.random.default_rng(0)
    columns = measurements(300) | {
        "line": np.arange(5000, 5300),
        "token": [f"a{n:x}z" for n in random.integers(0, 2**40, 300)],
        "orderId": random.integers(0, 10**9, 300),
        "price_paid": random.integers(0, 10**9, 300),
        "review": [f"this is what buyer {n} had to say" for n in range(300)],
    }
    assert columns_flagged("id_like_feature", columns) == ["line", "token", "orderId"]


def test_entities_are_told_from_categories():
    random = np.random.default_rng(0)
    columns = measurements(1200) | {
        "patient_id": random.integers(0, 15, 1200),
        "owner": [f"p{n}" for n in random.integers(0, 200, 1200)],
        "country": [f"c{n}" for n in random.integers(0, 25, 1200)],
        "customer_age": random.integers(18, 90, 1200),
    }
    assert columns_flagged("repeated_entity", columns) == ["patient_id", "owner"]
    assert columns_flagged("repeated_entity", columns, features=["x1"]) == ["patient_id", "owner"]
    assert checks_of(columns, "group_k_fold", group_column="owner") == []


def test_an_entity_that_given_folds_keep_whole_is_no_fault():
    owner = np.arange(600) // 4
    columns = measurements(600) | {"user": owner, "part": owner % 3}
    assert checks_of(columns, "predefined", fold_column="part") == []


def test_dates_matter_unless_the_folds_follow_them():
    columns = measurements(100) | {"when": days(range(100))}
    [check] = checks_of(columns)
    assert (check.code, check.evidence) == ("dates_in_random_split", {"columns": ["when"]})
    assert checks_of(columns, "time_series_split") == []
    in_order = [{"train_indices": list(range(80)), "test_indices": list(range(80, 100))}]
    assert checks_of(columns, "predefined", splits=in_order) == []


def test_faulty_columns_do_not_block_an_audit():
    columns = measurements(100) | {
        "ratio": [float("inf")] + [0.5] * 99,
        "size": ["n/k"] + [str(n) for n in range(99)],
        "day": [f"0{n % 9 + 1}/0{n % 7 + 1}/2024" for n in range(100)],
        "tags": [[n] for n in range(100)],
    }
    assert codes_of(checks_of(columns)) == ["dates_in_random_split"]


def test_a_plan_without_a_target_or_features_can_be_audited():
    assert codes_of(checks_of({"id": np.arange(50)})) == ["id_like_feature"]
    assert checks_of({"y": [1.5, 2.5]}, n_folds=2) == []
