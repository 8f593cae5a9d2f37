import io
import json
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from tests.support.calls import WAIT, finished, ok, plan, refused, run_job, submit, upload
from tests.support.examples import endless_job, quick_job, scores


def six_targets(api):
    return {
        "dataset_id": upload(api, "y\n1\n3\n2\n4\n5\n3\n"),
        "target_column": "y",
        "cv_config": {"n_folds": 3, "shuffle": False},
        "model": {"type": "dummy_regressor"},
    }


def events(api, job, **headers):
    response = api.get(job["links"]["events"], headers=headers)
    assert response.headers["content-type"].startswith("text/event-stream")
    blocks = [block.split("\n") for block in response.text.split("\n\n") if block.startswith("id")]
    return [(int(place[4:]), json.loads(data[6:])) for place, data in blocks]


def test_a_job_gives_the_scores_worked_out_by_hand(api):
    result = run_job(api, **six_targets(api))
    assert [fold["metrics"]["mse"] for fold in result["folds"]] == [3.25, 1.0, 3.25]
    assert result["aggregated_metrics"]["mse"]["pooled"] == 2.5


@pytest.mark.parametrize(
    ("format", "read"), [("json", pd.read_json), ("csv", pd.read_csv), ("parquet", pd.read_parquet)]
)
def test_predictions_come_in_row_order_in_each_format(api, format, read):
    job = finished(api, submit(api, **six_targets(api)))
    response = api.get(job["links"]["predictions"], params={"format": format})
    predictions = read(io.BytesIO(response.content))
    assert list(predictions["row"]) == list(range(6))
    assert list(predictions["prediction"]) == [3.5, 3.5, 3, 3, 2.5, 2.5]


def test_prefer_wait_answers_with_the_finished_job(api):
    response = api.post("/v1/jobs", json=quick_job(api), headers=WAIT)
    job = ok(response, 202)
    assert job["status"] == "succeeded"
    assert job["progress"]["completed"] == job["progress"]["total"] >= 5
    assert job["created_at"] and job["started_at"] and job["finished_at"]
    assert ok(api.get(response.headers["location"])) == job


def test_an_inline_plan_is_stored_and_its_id_can_replace_it(api):
    request = quick_job(api)
    inline = run_job(api, **request)
    assert ok(api.get(f"/v1/plans/{inline['plan_id']}"))["dataset_id"] == request["dataset_id"]
    assert scores(run_job(api, plan_id=inline["plan_id"], model=request["model"])) == scores(inline)


def test_a_refused_job_stores_neither_a_job_nor_a_plan(api):
    request = quick_job(api, model={"type": "ridge_regresion"})
    assert "ridge_regression" in refused(api.post("/v1/jobs", json=request))["detail"]
    for kind in ("jobs", "plans"):
        listed = ok(api.get(f"/v1/{kind}"))["items"]
        assert request["dataset_id"] not in [item["dataset_id"] for item in listed]


def test_an_unfinished_job_has_no_result_and_can_be_canceled(api):
    job = ok(api.post("/v1/jobs", json=endless_job(api), headers={"Prefer": "wait=0.2"}))
    assert refused(api.get(job["links"]["result"]), 409)["code"] == "job_not_finished"
    assert ok(api.post(f"/v1/jobs/{job['id']}/cancel"))["status"] == "canceled"
    assert refused(api.get(job["links"]["result"]), 409)["code"] == "job_canceled"


def test_canceling_a_finished_job_changes_nothing(api):
    job = finished(api, submit(api, **quick_job(api)))
    assert ok(api.post(f"/v1/jobs/{job['id']}/cancel")) == job


def test_a_failed_fit_fails_the_job_with_its_cause(api):
    table = "x,y\n" + "".join(f"{n},{n % 3 - 1.5}\n" for n in range(30))
    model = {"type": "hist_gradient_boosting_regressor", "params": {"loss": "poisson"}}
    job = submit(api, dataset_id=upload(api, table), target_column="y", model=model)
    job = finished(api, job)
    assert job["status"] == "failed"
    assert "poisson" in job["error"]["detail"].lower()
    assert job["error"]["detail"] in refused(api.get(job["links"]["result"]), 409)["detail"]


def test_one_idempotency_key_gives_one_job_however_many_send_it(api):
    request = quick_job(api)
    headers = {"Idempotency-Key": request["dataset_id"]}
    with ThreadPoolExecutor(8) as pool:
        posts = [pool.submit(api.post, "/v1/jobs", json=request, headers=headers) for _ in range(8)]
    assert len({ok(post.result(), 202)["id"] for post in posts}) == 1

    reordered = dict(reversed(request.items()))
    assert (
        ok(api.post("/v1/jobs", json=reordered, headers=headers))["id"]
        == ok(posts[0].result())["id"]
    )
    different = api.post("/v1/jobs", json=request | {"refit": True}, headers=headers)
    assert refused(different)["code"] == "idempotency_key_reused"


def test_events_tell_the_whole_story_and_resume_after_the_last_one_seen(api):
    job = submit(api, **quick_job(api))
    story = events(api, job)
    total = job["progress"]["total"]
    assert [place for place, _ in story] == list(range(total + 3))
    assert [state["status"] for _, state in story] == [
        "queued",
        *["running"] * (total + 1),
        "succeeded",
    ]
    assert [state["progress"]["completed"] for _, state in story[1:-1]] == list(range(total + 1))

    assert [place for place, _ in events(api, job, **{"Last-Event-ID": "3"})] == list(
        range(4, total + 3)
    )
    seen_all = api.get(job["links"]["events"], headers={"Last-Event-ID": str(total + 2)})
    assert seen_all.status_code == 204
    refused(api.get(job["links"]["events"], headers={"Last-Event-ID": "latest"}))


def test_an_open_event_stream_ends_with_the_cancel(api):
    job = submit(api, **endless_job(api))
    with api.stream("GET", job["links"]["events"]) as response:
        states = (json.loads(line[6:]) for line in response.iter_lines() if line.startswith("data"))
        assert [next(states)["status"], next(states)["status"]] == ["queued", "running"]
        ok(api.post(f"/v1/jobs/{job['id']}/cancel"))
        assert [state["status"] for state in states][-1] == "canceled"


def test_jobs_on_one_plan_can_be_compared(api):
    request = quick_job(api)
    plan_id = plan(api, dataset_id=request["dataset_id"], target_column="y")["id"]
    ids = [
        run_job(api, plan_id=plan_id, model={"type": model})["job_id"]
        for model in ("dummy_regressor", "ridge_regression")
    ]
    comparison = ok(api.post("/v1/comparisons", json={"job_ids": ids, "metric": "mse"}))
    assert [entry["job_id"] for entry in comparison["ranking"]] == ids[::-1]
    missing = refused(api.post("/v1/comparisons", json={"job_ids": [ids[0], "absent"]}), 404)
    assert missing["errors"][0]["pointer"] == "/job_ids/1"
