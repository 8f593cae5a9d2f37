"""A job's final model. Only workers load it: a prediction is a call, queued like a job."""

import asyncio
from contextlib import suppress
from secrets import token_hex

import msgspec

from foldwise import logs
from foldwise.api.call import JSON, OCTETS, Answer, Call, attachment, buffer_answer
from foldwise.api.datasets import BINARY, open_table
from foldwise.api.endpoints import Content, endpoint
from foldwise.api.results import succeeded
from foldwise.api.waiting import current_job, until_finished
from foldwise.contract.external import EXTERNAL
from foldwise.contract.jobs import SKLEARN_VERSION_HEADER, Predicted, PredictRequest, no_final_model
from foldwise.contract.problems import Refusal
from foldwise.engine.migrations import decode_spec
from foldwise.engine.new_rows import rows_to_predict
from foldwise.ingest import from_records
from foldwise.store import jobs, records, units
from foldwise.store.jobs import ANSWER, MODEL, PREDICTIONS, ROWS, TABLE
from foldwise.store.records import Stored
from foldwise.tables import Table

SKOPS_FILE = Content(
    "A skops file that predicts from raw columns.",
    {OCTETS: BINARY},
    {SKLEARN_VERSION_HEADER: "The scikit-learn version that saved it, and that can load it."},
)
# A call that fails for any other reason fails because of the rows that it was given.
SERVICE_FAULTS = {
    "internal_error": 500,
    "storage_damaged": 500,
    "fit_crashed": 503,
    "worker_lost": 503,
    "storage_unavailable": 503,
    "storage_full": 507,
}


@endpoint("GET", "/v1/jobs/{id}/model", answers={200: SKOPS_FILE}, errors=(409,))
async def download_model(call: Call) -> Answer:
    """Download a job's final model."""
    job = await _job_with_model(call)
    headers = attachment(f"model-{job.ref.id}.skops") | {
        SKLEARN_VERSION_HEADER: jobs.sklearn_version(job)
    }
    return buffer_answer(await call.store.load(job.blobs[MODEL]), OCTETS, headers)


@endpoint(
    "POST",
    "/v1/jobs/{id}/predict",
    body=PredictRequest,
    answers={200: Predicted},
    errors=(409, 507),
)
async def predict(call: Call) -> Answer:
    """Score new rows with a job's final model, in the order sent."""
    request = await call.body(PredictRequest)
    job = await _job_with_model(call)
    new, sources = await _new_rows(call, request)
    order = await jobs.order_of(call.store, job)
    table = await call.service.tables.open(order.inputs[TABLE])
    rows = await asyncio.to_thread(rows_to_predict, decode_spec(order.spec), table, new)

    await _require_a_worker(call)
    ref = call.ref("calls", token_hex(12))
    owned = await call.store.save(str(ref), {ROWS: rows.write})
    outputs = {name: blob for name, blob in job.blobs.items() if name != PREDICTIONS}
    saved_under = jobs.sklearn_version(job)
    outputs[jobs.model_under(saved_under)] = outputs.pop(MODEL)
    order = msgspec.structs.replace(
        order,
        request_id=logs.request_id.get(),
        timeout=call.limits.max_job_seconds,
        inputs=order.inputs | outputs | owned,
        saved_under=saved_under,
    )
    summary = job.body(jobs.Summary)
    queued = await jobs.submit(
        call.store, ref, summary, order, units=[1], uses=[job, *sources], owns=owned
    )
    try:
        return await _answer_of(call, queued)
    finally:
        with suppress(Refusal):
            await records.delete(call.store, ref, cascade=False)


ENDPOINTS = [download_model, predict]


async def _job_with_model(call: Call) -> Stored:
    job = succeeded(await current_job(call))
    if job.body(jobs.Summary).model_type == EXTERNAL:
        detail = (
            f"The model of job `{job.ref.id}` was fitted by its caller, and the service never had "
            "it. Take it from `final_model()` of the result that `evaluate` returned."
        )
        raise Refusal("external_model", detail, status=409)
    if MODEL not in job.blobs:
        raise no_final_model(job.ref.id)
    return job


async def _new_rows(call: Call, request: PredictRequest) -> tuple[Table, list[Stored]]:
    if request.dataset_id is not None and request.rows is None:
        dataset = await call.find("datasets", request.dataset_id, "/dataset_id")
        return await open_table(call, dataset), [dataset]
    if request.rows and request.dataset_id is None:
        return await asyncio.to_thread(from_records, request.rows, call.limits), []
    detail = "Give either `rows`, with at least one record, or `dataset_id`."
    raise Refusal("invalid_request", detail, "/rows")


async def _require_a_worker(call: Call) -> None:
    if call.service.closing or not (await units.census(call.store)).workers:
        detail = "No worker is there to make predictions. Try again shortly."
        raise Refusal("no_workers", detail, status=503)


async def _answer_of(call: Call, queued: Stored) -> Answer:
    try:
        while not jobs.is_finished(queued := await until_finished(call, queued, seconds=5)):
            await _require_a_worker(call)
    except Refusal as refusal:
        # A call is deleted along with its job.
        raise call.ref("jobs").not_found() if refusal.status == 404 else refusal from None
    if error := jobs.describe(queued).error:
        raise Refusal(error.code, error.detail, status=SERVICE_FAULTS.get(error.code, 422))
    # The mapping keeps the bytes readable after the call's files are deleted.
    return buffer_answer(await call.store.load(queued.blobs[ANSWER]), JSON)
