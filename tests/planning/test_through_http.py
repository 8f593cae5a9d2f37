import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.model_selection import StratifiedGroupKFold

from tests.planning.invariants import assert_sound
from tests.planning.making import days, listed, random_columns
from tests.support.calls import ok, plan, refused, upload

COLUMNS = random_columns(7)
FRAME = pd.DataFrame(COLUMNS).assign(when=COLUMNS["when"].tolist())
SERIES = {"cv_type": "nested_cv", "cv_nested_type": "time_series_split"}


@pytest.mark.parametrize(
    "config",
    [
        {"cv_type": "shuffle_split"},
        {"cv_type": "nested_cv"},
        {"cv_type": "nested_cv", "cv_nested_type": "group_k_fold", "group_column": "shop"},
        SERIES | {"gap": 2, "max_train_size": 100},
    ],
)
def test_a_plan_is_sound_and_its_echo_gives_it_again(api, config):
    request = {"dataset_id": upload(api, FRAME), "target_column": "y"}
    request["holdouts"] = {"test": {"fraction": 0.2}}
    made = plan(api, cv_config=config, **request)
    assert_sound(made, COLUMNS)
    assert plan(api, cv_config=made["cv_config"], **request) == made
    assert ok(api.get(f"/v1/plans/{made['id']}/folds/2")) == made["folds"][1]


def test_the_export_equals_scikit_learns_folds(api):
    config = {"cv_type": "stratified_group_k_fold", "group_column": "shop"}
    made = plan(api, dataset_id=upload(api, FRAME), target_column="y", cv_config=config)
    stream = api.get(f"/v1/plans/{made['id']}/export", params={"format": "arrow"}).content
    folds = pa.ipc.open_stream(stream).read_all().to_pydict()
    splitter = StratifiedGroupKFold(shuffle=True, random_state=42)
    assert listed(zip(folds["train_indices"], folds["test_indices"], strict=True)) == listed(
        splitter.split(FRAME, FRAME.y, FRAME.shop)
    )


@pytest.mark.parametrize(
    ("config", "code"),
    [
        ({"cv_type": "group_k_fold", "group_column": "shop"}, "holdout_group_overlap"),
        (SERIES, "holdout_time_overlap"),
    ],
)
def test_a_holdout_that_is_not_apart_is_refused(api, config, code):
    request = {"dataset_id": upload(api, FRAME), "cv_config": config}
    request["holdouts"] = {"test": {"dataset_id": upload(api, FRAME.head(20))}}
    assert refused(api.post("/v1/plans", json=request))["code"] == code


@pytest.mark.parametrize(
    ("when", "settings", "phrase"),
    [
        (days(np.arange(60) // 7).tolist(), {}, "Set `time_ties` to `exclude`"),
        ([*days(range(59)).tolist(), None], {}, "`when` has no value in 1 row (row 59"),
        (days(range(60)).tolist(), {"test_size": 10}, "need 31 rows, but there are only 10"),
        (days(range(60)).tolist(), {"max_train_size": 10**30}, "max_train_size"),
    ],
)
def test_a_strict_plan_that_cannot_work_names_the_cause(api, when, settings, phrase):
    dataset_id = upload(api, pd.DataFrame({"when": when, "x": range(60)}))
    request = {"dataset_id": dataset_id, "cv_config": SERIES | settings}
    assert phrase in refused(api.post("/v1/plans", json=request))["detail"]


def test_the_audit_has_the_checks_of_the_folds_and_of_the_features(api):
    frame = FRAME.assign(part=np.arange(len(FRAME)) % 3, verdict=FRAME.y.str.upper())
    config = {"cv_type": "predefined", "fold_column": "part", "group_column": "shop"}
    made = plan(api, dataset_id=upload(api, frame), target_column="y", cv_config=config)
    checks = ok(api.get(f"/v1/plans/{made['id']}/audit"))["checks"]
    assert {check["code"] for check in checks} == {
        "group_overlap",
        "target_leak",
        "dates_in_random_split",
    }
