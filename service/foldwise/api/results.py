"""What a job that succeeded has to show, and comparisons of several."""

import asyncio
from typing import Literal

import msgspec
import pyarrow as pa

from foldwise.api.call import (
    JSON,
    MEDIA_TYPES,
    Answer,
    Call,
    buffer_answer,
    export_answer,
    json_answer,
)
from foldwise.api.datasets import BINARY
from foldwise.api.endpoints import Content, endpoint
from foldwise.api.waiting import current_job
from foldwise.contract.base import Request
from foldwise.contract.comparisons import Comparison, ComparisonRequest
from foldwise.contract.problems import Refusal
from foldwise.contract.results import Result
from foldwise.scoring import compare
from foldwise.store import jobs
from foldwise.store.jobs import PREDICTIONS, RESULT
from foldwise.store.records import Stored
from foldwise.tables import export


class PredictionsQuery(Request):
    format: Literal["json", "csv", "parquet"] = "json"


ROWS = Content(
    "Columns `row`, `fold`, `actual`, `prediction`, and `probability_<label>` or `score`.",
    {
        JSON: {"type": "array", "items": {"type": "object", "additionalProperties": True}},
        MEDIA_TYPES["csv"]: BINARY,
        MEDIA_TYPES["parquet"]: BINARY,
    },
)


@endpoint("GET", "/v1/jobs/{id}/result", headers=("Prefer",), answers={200: Result}, errors=(409,))
async def get_result(call: Call) -> Answer:
    """Get a job's scores."""
    job = succeeded(await current_job(call))
    return buffer_answer(await call.store.load(job.blobs[RESULT]), JSON)


@endpoint(
    "GET", "/v1/jobs/{id}/predictions", query=PredictionsQuery, answers={200: ROWS}, errors=(409,)
)
async def get_predictions(call: Call) -> Answer:
    """Download a job's out-of-fold predictions, in the dataset's row order."""
    job, format = succeeded(await current_job(call)), call.query(PredictionsQuery).format
    table = pa.ipc.open_file(await call.store.load(job.blobs[PREDICTIONS])).read_all()
    return export_answer(export(table.to_reader(), format), f"predictions-{job.ref.id}", format)


@endpoint(
    "POST", "/v1/comparisons", body=ComparisonRequest, answers={200: Comparison}, errors=(404, 409)
)
async def compare_jobs(call: Call) -> Answer:
    """Compare jobs that ran on the same folds, pair by pair."""
    request = await call.body(ComparisonRequest)
    results = []
    for place, job_id in enumerate(request.job_ids):
        pointer = f"/job_ids/{place}"
        results.append(
            await result_of(call, succeeded(await call.find("jobs", job_id, pointer), pointer))
        )
    return json_answer(await asyncio.to_thread(compare, results, request.metric))


ENDPOINTS = [get_result, get_predictions, compare_jobs]


def succeeded(job: Stored, pointer: str = "") -> Stored:
    state = jobs.describe(job)
    if state.status == "succeeded":
        return job
    if state.error:
        code, detail = "job_failed", f"Job `{state.id}` failed: {state.error.detail}"
    elif state.finished:
        code, detail = "job_canceled", f"Job `{state.id}` was canceled. Submit it again."
    else:
        code = "job_not_finished"
        detail = f"Job `{state.id}` is still {state.status}. Wait for it with `Prefer: wait=60`."
    raise Refusal(code, detail, pointer, status=409)


async def result_of(call: Call, job: Stored) -> Result:
    encoded = await call.store.load(job.blobs[RESULT])
    return await asyncio.to_thread(lambda: msgspec.json.decode(encoded, type=Result))
