import pytest

from tests.ingest.forms import CLEAN, FORMS, ORDERS, written
from tests.support.calls import ok, refused, run_job, upload

BY_TIME = {"cv_type": "time_series_split", "n_folds": 2}
BY_CUSTOMER = {"cv_type": "group_k_fold", "n_folds": 2, "group_column": "CUSTOMER"}


def job(dataset_id, cv_config, **more):
    model = {"type": "logistic_regression", "params": {"solver": "newton-cholesky"}}
    request = {"target_column": "damage", "model": model, "metrics": ["log_loss"]}
    return {"dataset_id": dataset_id, "cv_config": cv_config} | request | more


def outcome(api, file, **options):
    """The fingerprints of a temporal and a grouped plan, and the scores on the first."""
    request = {"dataset_id": upload(api, file, **options), "target_column": "damage"}
    plans = [
        ok(api.post("/v1/plans", json=request | {"cv_config": cv_config}))
        for cv_config in (BY_TIME, BY_CUSTOMER)
    ]
    result = run_job(api, **job(request["dataset_id"], BY_TIME))
    return [plan["fingerprint"] for plan in plans], [fold["metrics"] for fold in result["folds"]]


@pytest.fixture(scope="module")
def clean(api):
    return outcome(api, CLEAN)


@pytest.mark.parametrize("form", FORMS)
def test_an_untidy_file_gives_the_clean_fingerprints_and_scores(api, clean, form):
    assert outcome(api, FORMS[form]) == clean


def test_another_reading_gives_other_scores(api, clean):
    assert outcome(api, CLEAN, missing_values="NA")[1] != clean[1]


def test_options_settle_what_the_file_cannot(api, clean):
    file = written(";", missing="?", day="{:%d/%m/%y}".format, items="{:,}".format)
    options = {"missing_values": "?", "decimal": ".", "encoding": "cp1252", "skip_rows": 42}
    options["date_formats"] = '{"day": "%d/%m/%y"}'
    assert outcome(api, f"{file}Total;;;1;2;\n".encode("cp1252"), **options) == clean


def test_a_flawed_column_stops_only_the_jobs_that_use_it(api):
    dataset = ok(api.post("/v1/datasets", content=written(missing="tbc")))
    assert "stray_text" in [check["code"] for check in dataset["checks"]]
    problem = refused(api.post("/v1/jobs", json=job(dataset["id"], BY_TIME)))
    assert problem["code"] == "stray_text"
    assert "Column `amount` has `tbc` in row 6 of the file" in problem["detail"]
    assert run_job(api, **job(dataset["id"], BY_TIME, exclude_columns=["amount"]))["folds"]


def test_similar_values_in_a_feature_are_a_warning_in_the_result(api):
    result = run_job(api, **job(upload(api, CLEAN.replace("Zürich", "ZÜRICH", 1)), BY_TIME))
    (check,) = (check for check in result["checks"] if check["code"] == "similar_values")
    assert (check["severity"], check["evidence"]["value"]) == ("warning", "ZÜRICH")


def test_exported_predictions_upload_again_with_their_labels(api):
    labels = {"None": "=none", "Minor": "-minor"}
    result = run_job(api, **job(upload(api, written(damage=labels.get)), BY_CUSTOMER))
    export = api.get(f"/v1/jobs/{result['job_id']}/predictions", params={"format": "csv"}).text
    assert "'=none" in export
    request = {"dataset_id": upload(api, export), "target_column": "actual"}
    counts = ok(api.post("/v1/plans", json=request))["folds"][0]["split"]["train_class_counts"]
    assert set(counts) == {labels[label] for label in ORDERS["damage"].to_pylist()}
