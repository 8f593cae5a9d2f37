import pytest
import sklearn
import skops.io
from sklearn.linear_model import Ridge

from tests.support.calls import finished, ok, refused, run_job, submit, upload
from tests.support.examples import frame, quick_job

FEATURES = ["a", "b", "c"]


@pytest.fixture(scope="module")
def fitted(api):
    """The address of a job with a final model, and scikit-learn's own fit."""
    table = frame()
    request = quick_job(api, dataset_id=upload(api, table), refit=True)
    return f"/v1/jobs/{run_job(api, **request)['job_id']}", Ridge().fit(table[FEATURES], table.y)


def test_rows_and_datasets_are_predicted_in_order(api, fitted):
    url, oracle = fitted
    new = frame(rows=7)[FEATURES]
    for request in ({"rows": new.to_dict("records")}, {"dataset_id": upload(api, new)}):
        answer = ok(api.post(f"{url}/predict", json=request))
        assert [row["prediction"] for row in answer["predictions"]] == pytest.approx(
            oracle.predict(new)
        )


def test_the_model_file_comes_with_the_version_that_saved_it(api, fitted):
    url, oracle = fitted
    response = api.get(f"{url}/model")
    assert response.headers["foldwise-scikit-learn-version"] == sklearn.__version__
    model = skops.io.loads(
        response.content, trusted=skops.io.get_untrusted_types(data=response.content)
    )
    new = frame(rows=7)[FEATURES]
    assert model.predict(new) == pytest.approx(oracle.predict(new))


@pytest.mark.parametrize(
    "request_", [{}, {"rows": []}, {"rows": [{"a": 1}], "dataset_id": "x"}, {"rows": [{"a": 1}]}]
)
def test_rows_that_cannot_be_predicted_are_refused(api, fitted, request_):
    refused(api.post(f"{fitted[0]}/predict", json=request_))


def test_a_job_without_a_final_model_says_how_to_get_one(api):
    job = finished(api, submit(api, **quick_job(api)))
    assert "model" not in job["links"]
    assert "refit" in refused(api.get(f"/v1/jobs/{job['id']}/model"), 409)["detail"]
