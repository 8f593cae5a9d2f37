"""The usual requests, for tests that take the `api` fixture."""

import io

WAIT = {"Prefer": "wait=200"}


def ok(response, *statuses):
    """The JSON of an answer that must have succeeded."""
    assert response.status_code in (statuses or (200, 201, 202)), response.text
    return response.json()


def refused(response, status=422):
    """The problem document of an answer that must have this status."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    return response.json()


def upload(api, table, **options):
    """The id of a dataset. `table` is a pandas frame (sent as Parquet), bytes or text."""
    if not isinstance(table, bytes | str):
        buffer = io.BytesIO()
        table.to_parquet(buffer, index=False)
        table = buffer.getvalue()
    return ok(api.post("/v1/datasets", content=table, params=options))["id"]


def plan(api, **request):
    return ok(api.post("/v1/plans", json=request))


def submit(api, **request):
    """The job, without waiting for it."""
    return ok(api.post("/v1/jobs", json=request), 202)


def finished(api, job):
    """The job once it has ended, in whichever way."""
    job = ok(api.get(f"/v1/jobs/{job['id']}", headers=WAIT))
    assert job["status"] not in ("queued", "running"), job
    return job


def result_of(api, job):
    return ok(api.get(f"/v1/jobs/{job['id']}/result", headers=WAIT))


def run_job(api, **request):
    """The result of a job that must succeed. Its `job_id` leads to predictions and the model."""
    return result_of(api, submit(api, **request))
