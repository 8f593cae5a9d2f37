import json
import logging

from prometheus_client.parser import text_string_to_metric_families

from foldwise.logs import JsonLines
from tests.support.calls import finished, ok, refused, submit, upload
from tests.support.examples import quick_job
from tests.support.processes import eventually


def test_one_request_id_leads_from_the_answer_to_the_workers_log(guarded):
    response = guarded.red.post(
        "/v1/jobs", json=quick_job(guarded.red), headers={"X-Request-Id": "r-1"}
    )
    job = ok(response)
    assert response.headers["x-request-id"] == "r-1"
    for event in ("request", "unit_ended"):
        entries = eventually(
            lambda event=event: [
                it for it in guarded.service.events(event) if it.get("request_id") == "r-1"
            ]
        )
        assert {entry["job_id"] for entry in entries} == {job["id"]}


def test_logs_are_json_and_hold_no_cell_and_no_secret(guarded):
    api = guarded.red
    rows = "".join(f"CELL-{n},{n % 2},{'CELL' if n == 7 else n}\n" for n in range(60))
    dataset = {"dataset_id": upload(api, "name,y,stray\n" + rows), "target_column": "y"}
    model = {"type": "logistic_regression", "params": {"max_iter": 1}}
    assert "CELL" in refused(api.post("/v1/jobs", json=dataset | {"model": model}))["detail"]
    job = finished(api, submit(api, **dataset, model=model, feature_columns=["name"], refit=True))
    ok(api.post(f"/v1/jobs/{job['id']}/predict", json={"rows": [{"name": "CELL-new"}]}))
    api.post("/v1/datasets?missing_values=CELL", content="a\n1\n")

    log = guarded.service.log_path.read_text()
    assert all(json.loads(line)["event"] for line in log.split("\n")[:-1])
    assert not [word for word in ("CELL", guarded.secret, *guarded.keys.values()) if word in log]


def test_a_fault_is_logged_without_its_message():
    record = logging.makeLogRecord({"msg": "fault", "exc_info": (None, ValueError("CELL"), None)})
    line = JsonLines("api").format(record)
    assert "ValueError" in line and "CELL" not in line


def test_metrics_count_by_route_and_show_the_queue(guarded):
    api = guarded.red
    job = finished(api, submit(api, **quick_job(api)))
    text = api.get("/metrics").text
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert samples["foldwise_http_requests_total", "GET", "/v1/jobs/{id}", "200"] >= 1
    assert samples["foldwise_jobs", "succeeded"] >= 1
    assert (samples["foldwise_workers",], samples["foldwise_queue_depth",]) == (1, 0)
    assert job["id"] not in text


def test_readiness_reports_each_part(api):
    assert ok(api.get("/readyz")) == {"ready": True, "redis": True, "storage": True, "workers": 1}
    assert api.head("/healthz").status_code == 200
