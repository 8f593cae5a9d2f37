"""Running jobs on a frame, and reading what they leave."""

import io
import json

import msgspec
import pandas as pd

from foldwise.contract.jobs import JobRequest
from foldwise.contract.limits import Limits
from foldwise.jobs import RESULT, plan_request_of, prepare_job
from foldwise.planning import make_plan
from foldwise_worker.evaluation import Work, run_unit
from tests.evaluation.oracle import pairs_of
from tests.support.calls import finished, ok, refused, run_job, submit, upload
from tests.support.tables import typed


def evaluate(api, frame, **job):
    return run_job(api, dataset_id=upload(api, frame), **job)


def failure(api, frame, **job):
    job = finished(api, submit(api, dataset_id=upload(api, frame), **job))
    assert job["status"] == "failed"
    return job["error"]


def refusal(api, frame, **job):
    return refused(api.post("/v1/jobs", json={"dataset_id": upload(api, frame), **job}))


def plan_of(api, result):
    return ok(api.get(f"/v1/plans/{result['plan_id']}"))


def folds_of(api, result):
    return pairs_of(plan_of(api, result)["folds"])


def predictions_of(api, result):
    answer = api.get(f"/v1/jobs/{result['job_id']}/predictions", params={"format": "parquet"})
    return pd.read_parquet(io.BytesIO(answer.raise_for_status().content))


def check_codes(result):
    return [check["code"] for check in result["checks"]]


def evaluate_here(frame, cores=1, **job):
    """Run the engine in this process, for tests that watch how it works."""
    request = msgspec.convert({"dataset_id": "frame", **job}, JobRequest)
    table = typed(frame)
    plan = make_plan(plan_request_of(request), table, {}, Limits())
    work, blobs = Work("job", prepare_job(request, table, plan, {}, Limits()), table, plan, {}), {}
    for stage in work.spec.stages:
        for made in [run_unit(work, unit, blobs, cores, lambda: None) for unit in stage]:
            blobs |= made
    return json.loads(blobs[RESULT]), plan
