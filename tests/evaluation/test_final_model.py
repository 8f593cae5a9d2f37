"""Holdouts, and the model that a job hands back."""

import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn import metrics
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline

from foldwise.recipes.models import MODELS
from tests.evaluation.oracle import by_column
from tests.evaluation.running import evaluate, plan_of
from tests.evaluation.samples import FEATURES, mixed
from tests.evaluation.test_recipes import MODEL_ORACLES, STEP_ORACLES, step
from tests.support.calls import refused, run_job, upload

pytestmark = pytest.mark.filterwarnings("ignore")

LOGISTIC = {"type": "logistic_regression"}
THRESHOLDED = {
    "target_column": "late",
    "feature_columns": FEATURES,
    "model": LOGISTIC,
    "cv_config": {"cv_type": "nested_cv", "cv_nested_type": "k_fold", "n_folds": 2},
    "tuning": {"search_space": {"C": [0.03, 0.3, 3]}},
    "tune_threshold": True,
}

WITHOUT_FOLDWISE = """
import json, sys
sys.modules["foldwise"] = sys.modules["foldwise_worker"] = None  # importing either now fails
import pandas, skops.io
model = skops.io.load("model.skops", trusted=skops.io.get_untrusted_types(file="model.skops"))
rows = pandas.read_csv("rows.csv")
print(json.dumps([model.predict(rows).tolist(), model.predict_proba(rows).tolist()]))
"""


def new_rows():
    frame = mixed(100, seed=5)
    frame.loc[:4, "city"] = "Atlantis"
    frame.loc[5:9, ["age", "plan", "day"]] = None  # the training rows had no gap here
    return frame


def predict(api, result, frame):
    rows = json.loads(frame.to_json(orient="records", date_format="iso", double_precision=15))
    answer = api.post(f"/v1/jobs/{result['job_id']}/predict", json={"rows": rows})
    assert answer.status_code == 200, answer.text
    return pd.DataFrame(answer.json()["predictions"])


def download(api, result):
    data = api.get(f"/v1/jobs/{result['job_id']}/model").raise_for_status().content
    types = skops.io.get_untrusted_types(data=data)
    assert not any("foldwise" in name for name in types)
    return skops.io.loads(data, trusted=types)


@pytest.mark.parametrize(("steps", "oracle"), STEP_ORACLES)
def test_the_saved_steps_equal_a_fit_on_all_rows(api, steps, oracle):
    frame, new = mixed(), mixed(100, seed=5)
    job = {"target_column": "price", "feature_columns": FEATURES, "cv_config": {"n_folds": 2}}
    result = evaluate(
        api, frame, model={"type": "ridge_regression"}, preprocessing=steps, refit=True, **job
    )
    expected = make_pipeline(*oracle, Ridge()).fit(frame, frame.price).predict(new)
    assert download(api, result).predict(new) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("name", MODEL_ORACLES)
def test_every_model_is_saved_and_predicts_labels_as_written(api, name):
    params, oracle = MODEL_ORACLES[name]
    target = "price" if oracle.__sklearn_tags__().estimator_type == "regressor" else "size"
    frame, new = mixed(gaps=False), mixed(100, seed=5, gaps=False)
    job = {"target_column": target, "feature_columns": FEATURES, "cv_config": {"n_folds": 2}}
    result = evaluate(api, frame, model={"type": name, "params": params}, refit=True, **job)
    predicted = predict(api, result, new[FEATURES]).prediction
    pipeline = make_pipeline(by_column(), clone(oracle))
    if target == "price":
        assert list(predicted) == pytest.approx(pipeline.fit(frame, frame.price).predict(new))
    else:
        labels, y = np.unique(frame["size"], return_inverse=True)
        assert list(predicted) == list(labels[pipeline.fit(frame, y).predict(new)])


def test_the_download_predicts_as_the_service_does_without_foldwise(api, tmp_path):
    def noted(frame):
        return frame.assign(note=frame.city + " " + frame.plan, paid=frame.visits > 2)

    steps = [step("tfidf_vectorizer", ["note"]), step("standard_scaler", ["day", "amount"])]
    features = [*FEATURES, "day", "note", "paid"]
    job = THRESHOLDED | {
        "feature_columns": features,
        "preprocessing": steps,
        "positive_label": "no",
    }
    result = evaluate(api, noted(mixed()), **job)
    new = noted(new_rows())[features[::-1]]
    served = predict(api, result, new)

    new.to_csv(tmp_path / "rows.csv", index=False)
    (tmp_path / "model.skops").write_bytes(api.get(f"/v1/jobs/{result['job_id']}/model").content)
    command = [sys.executable, "-c", WITHOUT_FOLDWISE]
    labels, probabilities = json.loads(subprocess.check_output(command, cwd=tmp_path))
    assert labels == list(served.prediction)
    assert np.array(probabilities)[:, 0] == pytest.approx(served.probability_no.to_numpy())
    threshold = result["nested_cv"]["threshold_selection"]["threshold"]
    decided = served.probability_no >= threshold
    assert list(served.prediction == "no") == list(decided)
    assert list(decided) != list(served.probability_no >= 0.5)


def test_a_sparse_model_is_saved_too(api):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=6000), "shop": rng.integers(4000, size=6000)})
    frame = frame.assign(y=frame.x + frame.shop % 2, shop="s" + frame.shop.astype(str))
    job = {"model": {"type": "ridge_regression"}, "cv_config": {"n_folds": 2}, "refit": True}
    result = evaluate(api, frame, target_column="y", **job)
    assert result["recipe"]["matrix"] == "sparse"
    assert metrics.r2_score(frame.y, download(api, result).predict(frame)) > 0.9


def test_holdouts_are_scored_by_a_new_fit_on_the_other_rows(api):
    frame, later = mixed(), mixed(90, seed=3)
    holdouts = {"test": {"fraction": 0.2}, "validation": {"dataset_id": upload(api, later)}}
    result = evaluate(api, frame, holdouts=holdouts, **THRESHOLDED)
    held = plan_of(api, result)["holdouts"]["test"]["indices"]
    training = frame.drop(index=held)
    pipeline = make_pipeline(by_column(), LogisticRegression(**result["tuning"]["best_params"]))
    pipeline.fit(training, training.late)
    threshold = result["nested_cv"]["threshold_selection"]["threshold"]
    for name, rows in (("test", frame.iloc[held]), ("validation", later)):
        probabilities, scores = (
            pipeline.predict_proba(rows)[:, 1],
            result["holdouts"][name]["metrics"],
        )
        assert scores["log_loss"] == pytest.approx(
            metrics.log_loss(rows.late, probabilities), abs=1e-9
        )
        assert scores["f1"] == pytest.approx(
            metrics.f1_score(rows.late == "yes", probabilities >= threshold)
        )


def test_a_holdouts_targets_choose_nothing(api):
    frame, job = mixed(), THRESHOLDED | {"holdouts": {"test": {"fraction": 0.3}}}
    before = evaluate(api, frame, **job)
    held = plan_of(api, before)["holdouts"]["test"]["indices"]
    frame.loc[held, "late"] = frame.late[held].map({"yes": "no", "no": "yes"})
    after = evaluate(api, frame, **job)
    assert (after["tuning"], after["nested_cv"]) == (before["tuning"], before["nested_cv"])
    assert after["holdouts"]["test"]["metrics"] != before["holdouts"]["test"]["metrics"]


def test_predicting_needs_no_group_or_clock_and_keeps_the_order(api):
    frame = mixed()[["age", "customer", "price"]]
    cv_config = {"cv_type": "group_k_fold", "group_column": "customer"}
    job = {"model": {"type": "ridge_regression"}, "cv_config": cv_config, "refit": True}
    result = evaluate(api, frame, target_column="price", **job)
    new = pd.read_csv(io.StringIO("age\n2\n0\n1\n"))
    expected = Ridge().fit(frame[["age"]], frame.price).predict(new)
    assert list(predict(api, result, new).prediction) == pytest.approx(expected)


WEIGHTED = [
    {"type": name, "params": MODEL_ORACLES[name][0]}
    for name in MODEL_ORACLES
    if "class_weight" in MODELS[name].parameters and MODELS[name].task == "classification"
]


@pytest.mark.parametrize("calibrated", [False, True])
@pytest.mark.parametrize("model", WEIGHTED, ids=[model["type"] for model in WEIGHTED])
def test_class_weights_follow_their_class_however_it_is_written(api, model, calibrated):
    def answers(low, high):
        frame = mixed().assign(y=lambda f: np.where(f.late == "yes", high, low))
        weighted = model | {"params": model["params"] | {"class_weight": {str(low): 9}}}
        if calibrated:
            params = {"estimator": weighted, "ensemble": False, "cv": 2}
            weighted = {"type": "calibrated_classifier", "params": params}
        job = {"feature_columns": FEATURES, "cv_config": {"n_folds": 2}, "refit": True}
        result = evaluate(api, frame, target_column="y", model=weighted, **job)
        return list(download(api, result).predict(frame) == high)

    assert answers(1, 2) == answers("no", "yes") == answers(0, 1)


def test_the_download_reads_an_untidy_file_as_the_upload_did(api):
    lines = [" red,NA,TRUE,1", "blue ,2,false,5", "NA,-999,,9", "e\u0301,,True,2", "?,7,FALSE,4"]
    text = "colour,size,paid,y\n" + "\n".join(lines * 4)
    dataset = upload(api, text, missing_values=["?", "-999"])
    job = {"target_column": "y", "model": {"type": "ridge_regression"}, "refit": True}
    result = run_job(api, dataset_id=dataset, **job)
    served = api.post(f"/v1/jobs/{result['job_id']}/predict", json={"dataset_id": dataset})
    expected = [row["prediction"] for row in served.json()["predictions"]]
    assert len(set(expected)) == 5
    for options in ({"dtype": str}, {"na_values": {"size": ["NA", ""]}}):
        frame = pd.read_csv(io.StringIO(text), keep_default_na=False, **options)
        assert download(api, result).predict(frame) == pytest.approx(expected)


def test_a_misspelt_key_in_one_row_is_not_taken_for_a_gap(api):
    job = {"feature_columns": ["amount"], "model": {"type": "ridge_regression"}, "refit": True}
    url = f"/v1/jobs/{evaluate(api, mixed(), target_column='price', **job)['job_id']}/predict"
    assert (
        "misspelt" in refused(api.post(url, json={"rows": [{"amount": 1}, {"amont": 2}]}))["detail"]
    )
    assert api.post(url, json={"rows": [{"amount": 1}, {"request": 2}]}).status_code == 200
