from collections import defaultdict

import pytest

from foldwise.api.routes import ENDPOINTS
from tests.support.calls import finished, ok, refused, submit, upload
from tests.support.examples import frame, quick_job

ROWS = {"rows": [{"a": 1, "b": 2, "c": 3}]}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "pages.example"},
        {"Host": "localhost.pages.example:8000"},
        {"Origin": "https://pages.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
    ],
)
def test_without_keys_a_foreign_host_or_origin_is_refused(api, headers):
    refused(api.get("/v1/jobs", headers=headers), 403)
    refused(api.post("/v1/datasets", content="a\n1\n", headers=headers), 403)


@pytest.mark.parametrize("host", ["localhost:9", "127.0.0.1", "[::1]:8000"])
def test_without_keys_the_services_own_pages_may_call(api, host):
    ok(api.get("/v1/jobs", headers={"Host": host, "Origin": f"http://{host}"}))


def test_with_keys_only_probes_and_descriptions_are_open(guarded):
    for endpoint in ENDPOINTS:
        response = guarded.anyone.request(
            endpoint.method, endpoint.path.format_map(defaultdict(int))
        )
        holds_data = (
            endpoint.path.startswith(("/v1/", "/metrics")) and "schemas" not in endpoint.path
        )
        assert (response.status_code == 401) == holds_data, endpoint.path


@pytest.mark.parametrize("form", ["Bearer {}x", "Bearer", "Basic {}", "{}", "Bearer red:{}"])
def test_only_the_exact_bearer_key_opens(guarded, form):
    response = guarded.anyone.get(
        "/v1/jobs", headers={"Authorization": form.format(guarded.keys["red"])}
    )
    assert refused(response, 401) and response.headers["www-authenticate"] == "Bearer"


def test_another_namespaces_ids_answer_404_on_every_route(guarded):
    red, blue = guarded.red, guarded.blue
    request = quick_job(red, refit=True)
    job = finished(red, submit(red, **request))
    ids = {"datasets": job["dataset_id"], "plans": job["plan_id"], "jobs": job["id"]}
    with_an_id = [endpoint for endpoint in ENDPOINTS if "{id}" in endpoint.path]
    for endpoint in with_an_id:
        url = endpoint.path.format(id=ids[endpoint.path.split("/")[2]], n=1)
        refused(blue.request(endpoint.method, url, json=ROWS if endpoint.body else None), 404)

    own = quick_job(blue, refit=True)
    own_job = finished(blue, submit(blue, **own))
    theirs = {"dataset_id": ids["datasets"]}
    for url, body in [
        ("/v1/plans", theirs),
        ("/v1/jobs", request),
        ("/v1/jobs", {"plan_id": ids["plans"], "model": own["model"]}),
        ("/v1/jobs", own | {"holdouts": {"test": theirs}}),
        (
            "/v1/jobs",
            own
            | {
                "model": None,
                "refit": None,
                "task": "regression",
                "predictions_dataset_id": ids["datasets"],
            },
        ),
        ("/v1/comparisons", {"job_ids": [own_job["id"], ids["jobs"]]}),
        (f"/v1/jobs/{own_job['id']}/predict", theirs),
    ]:
        refused(blue.post(url, json=body), 404)
    for kind, hidden in ids.items():
        assert hidden not in blue.get(f"/v1/{kind}").text
        ok(red.get(f"/v1/{kind}/{hidden}"))


def test_what_another_namespace_has_sent_looks_new_and_is_deleted_apart(guarded):
    file, jobs = frame().to_csv(index=False), []
    for api in (guarded.red, guarded.blue):
        dataset = ok(api.post("/v1/datasets", content=file), 201)
        ok(api.post("/v1/plans", json={"dataset_id": dataset["id"]}), 201)
        request = quick_job(api, dataset_id=upload(api, file))
        jobs.append(ok(api.post("/v1/jobs", json=request, headers={"Idempotency-Key": "one"})))
    assert jobs[0]["id"] != jobs[1]["id"]
    assert guarded.red.delete(dataset["links"]["self"], params={"cascade": True}).status_code == 204
    assert finished(guarded.blue, jobs[1])["status"] == "succeeded"


@pytest.mark.parametrize(
    ("url", "size", "setting"),
    [
        ("/v1/datasets", 100_001, "FOLDWISE_MAX_UPLOAD_BYTES"),
        ("/v1/jobs", 10_001, "FOLDWISE_MAX_BODY_BYTES"),
    ],
)
def test_a_body_past_its_limit_gets_413_announced_or_not(guarded, url, size, setting):
    for content in (b"1" * size, iter([b"1" * size])):
        assert setting in refused(guarded.red.post(url, content=content), 413)["detail"]
