import codecs
import json

import pytest

from tests.support.calls import ok, refused, upload
from tests.support.examples import frame

JOB = {"dataset_id": "x", "target_column": "y", "model": {"type": "ridge_regression"}}


@pytest.mark.parametrize(
    ("change", "pointer", "words"),
    [
        ({"target_colum": "y"}, "/target_colum", "Did you mean `target_column`?"),
        ({"cv_config": {"nfolds": 3}}, "/cv_config/nfolds", "Did you mean `n_folds`?"),
        ({"cv_config": {"n_folds": "5"}}, "/cv_config/n_folds", 'is `"5"`. Expected `int'),
        ({"cv_config": {"n_folds": -1}}, "/cv_config/n_folds", ">= 1"),
        ({"task": "regresion"}, "/task", "Did you mean `regression`?"),
        ({"model": {}}, "/model/type", "`type` is required"),
        ({"preprocessing": [{"type": "pca"}, {"typ": "pca"}]}, "/preprocessing/1/typ", "`type`"),
        ({"gate": {"min": {"mae": 1, "a/b": "high"}}}, "/gate/min/a~1b", "Expected `float`"),
        (
            {"tuning": {"search_space": {"C": {"low": 1, "hi": 2}}}},
            "/tuning/search_space/C/hi",
            "`high`",
        ),
    ],
)
def test_a_faulty_field_is_pointed_at(api, change, pointer, words):
    problem = refused(api.post("/v1/jobs", json=JOB | change))
    assert problem["errors"] == [{"pointer": pointer, "detail": problem["detail"]}]
    assert words in problem["detail"]


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"\xff\xfe{}", b'{"dataset_id": "\xff"}', b'{"dataset_id": NaN}', b"[" * 100_000],
)
def test_a_body_that_is_not_json_gets_400(api, body):
    assert refused(api.post("/v1/plans", content=body), 400)["code"] == "invalid_json"


@pytest.mark.parametrize("depth", [200, 900, 5000])
def test_deep_nesting_is_the_callers_fault(api, depth):
    job = JOB | {"dataset_id": upload(api, frame()), "model": {"type": "svr", "params": {"C": "@"}}}
    body = json.dumps(job).replace('"@"', "[" * depth + "]" * depth)
    assert api.post("/v1/jobs", content=body).status_code in (400, 422)


def test_a_body_saved_with_a_byte_order_mark_is_read(api):
    body = codecs.BOM_UTF8 + json.dumps({"dataset_id": upload(api, frame())}).encode()
    ok(api.post("/v1/plans", content=body))


@pytest.mark.parametrize(
    ("method", "url", "words"),
    [
        ("GET", "/v1/jobs?limt=3", "Did you mean `limit`?"),
        ("GET", "/v1/jobs?limit=0", ">= 1"),
        ("GET", "/v1/jobs?limit=1&limit=2", "twice"),
        ("GET", "/v1/catalog?verbose=1", "Leave it out."),
        ("POST", "/v1/plans?indices=al", "Did you mean `all`?"),
        ("POST", '/v1/datasets?column_types={"a":"txt"}', "Did you mean `text`?"),
    ],
)
def test_a_faulty_query_is_refused(api, method, url, words):
    assert words in refused(api.request(method, url))["detail"]


@pytest.mark.parametrize("dataset_id", ["absent", "", "a/b", "é" * 5000, "\0"])
def test_an_unknown_id_in_a_body_gets_404_with_a_pointer(api, dataset_id):
    problem = refused(api.post("/v1/plans", json={"dataset_id": dataset_id}), 404)
    assert problem["errors"][0]["pointer"] == "/dataset_id"


def test_unknown_paths_and_methods_get_problem_documents(api):
    assert refused(api.get("/v1/job"), 404)["code"] == "not_found"
    wrong_method = api.put("/v1/jobs")
    assert refused(wrong_method, 405)["code"] == "method_not_allowed"
    assert "POST" in wrong_method.headers["allow"]
