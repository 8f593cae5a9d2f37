import io

import pandas as pd
import pyarrow as pa
import pytest
from sklearn.model_selection import KFold

from tests.support.calls import ok, plan, refused, run_job, upload
from tests.support.examples import frame

TEST_ROWS = [list(test) for _, test in KFold(5, shuffle=True, random_state=42).split(range(60))]


@pytest.fixture(scope="module")
def made(api):
    return plan(api, dataset_id=upload(api, frame()), target_column="y")


def test_a_plan_is_the_same_when_made_fetched_and_echoed_back(api, made):
    assert [fold["test_indices"] for fold in made["folds"]] == TEST_ROWS
    assert ok(api.get(made["links"]["self"])) == made
    echo = {name: made[name] for name in ("dataset_id", "target_column", "cv_config")}
    assert ok(api.post("/v1/plans", json=echo), 200) == made
    assert made["fingerprint"] in [
        item["fingerprint"] for item in ok(api.get("/v1/plans"))["items"]
    ]


def test_folds_left_out_of_the_answer_can_be_fetched_one_by_one(api, made):
    assert (
        "test_indices"
        not in ok(api.get(made["links"]["self"], params={"indices": "none"}))["folds"][0]
    )
    assert ok(api.get(made["links"]["fold"].format(n=2))) == made["folds"][1]
    for absent in (0, 6, -1, "first"):
        assert "from 1" in refused(api.get(made["links"]["fold"].format(n=absent)), 404)["detail"]


@pytest.mark.parametrize(("format", "read"), [("csv", pd.read_csv), ("parquet", pd.read_parquet)])
def test_an_export_holds_every_fold(api, made, format, read):
    rows = read(io.BytesIO(api.get(made["links"]["export"], params={"format": format}).content))
    assert list(rows[rows.role == "test"].groupby("fold").row.agg(list)) == TEST_ROWS


def test_the_arrow_export_has_a_record_for_each_fold(api, made):
    stream = api.get(made["links"]["export"], params={"format": "arrow"}).content
    assert pa.ipc.open_stream(stream).read_all()["test_indices"].to_pylist() == TEST_ROWS


def test_the_audit_examines_the_features_that_it_is_given(api):
    table = frame(200).assign(copy=lambda table: table.y)
    url = plan(api, dataset_id=upload(api, table), target_column="y")["links"]["audit"]
    assert "`copy`" in str(ok(api.get(url))["checks"])
    assert "`copy`" not in str(ok(api.get(url, params={"feature_columns": ["a", "b"]}))["checks"])
    refused(api.get(url, params={"feature_columns": "absent"}))


@pytest.mark.parametrize(
    "order", [("k_fold", "stratified_k_fold"), ("stratified_k_fold", "k_fold")]
)
def test_only_a_request_that_asked_for_strata_is_told_that_it_got_none(api, order):
    dataset = {"dataset_id": upload(api, frame()), "target_column": "y"}
    for cv_type in order * 2:
        request = dataset | {"cv_config": {"cv_type": cv_type}}
        for answer in (plan(api, **request), run_job(api, **request, model={"type": "svr"})):
            codes = [check["code"] for check in answer["checks"]]
            assert codes.count("not_stratified") == (cv_type != "k_fold")
