"""A job's model as the service predicts with it, and as a file."""

import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import skops.io

from tests.engine.samples import FEATURES, mixed
from tests.engine.test_final_model import THRESHOLDED
from tests.engine.test_recipes import step
from tests.support.calls import refused, run_job, upload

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


def evaluate(api, frame, **job):
    return run_job(api, dataset_id=upload(api, frame), **job)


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
