"""Jobs: checked in full here, then queued for the workers."""

import asyncio
from secrets import token_hex

import msgspec

from foldwise import logs
from foldwise.api import lists, planning, waiting
from foldwise.api.call import Answer, Call, json_answer
from foldwise.api.datasets import open_table
from foldwise.api.endpoints import endpoint
from foldwise.contract.jobs import Job, JobRequest
from foldwise.contract.pages import JobPage
from foldwise.engine import other_datasets, plan_request_of, prepare_job
from foldwise.store import jobs
from foldwise.store.jobs import OTHER, PLAN, TABLE, Idempotency
from foldwise.store.records import Stored
from foldwise.webhooks import allowed_url


@endpoint(
    "POST",
    "/v1/jobs",
    body=JobRequest,
    headers=("Prefer", "Idempotency-Key"),
    answers={202: Job},
    errors=(404, 429, 507),
)
async def create_job(call: Call) -> Answer:
    """Evaluate a recipe on a plan.

    A request that cannot work is refused before anything is queued.
    """
    request = await call.body(JobRequest)
    key = call.headers.get("idempotency-key")
    idempotency = Idempotency.of(call.namespace, key, request) if key else None
    job = await jobs.repeated(call.store, idempotency) or await _submit(call, request, idempotency)
    logs.job_id.set(job.ref.id)
    described = jobs.describe(await waiting.as_preferred(call, job))
    return json_answer(described, 202, {"Location": described.links["self"]})


@endpoint("GET", "/v1/jobs", query=lists.PageQuery, answers={200: JobPage})
async def list_jobs(call: Call) -> Answer:
    """List jobs."""
    found, cursor = await lists.page(call, "jobs")
    return json_answer(JobPage(items=[jobs.describe(job) for job in found], next_cursor=cursor))


@endpoint("GET", "/v1/jobs/{id}", headers=("Prefer",), answers={200: Job})
async def get_job(call: Call) -> Answer:
    """Get a job's status and progress."""
    return json_answer(jobs.describe(await waiting.current_job(call)))


@endpoint("POST", "/v1/jobs/{id}/cancel", answers={200: Job})
async def cancel_job(call: Call) -> Answer:
    """Stop a job.

    A job that has already finished stays as it is.
    """
    job = await call.find("jobs")
    logs.job_id.set(job.ref.id)
    return json_answer(jobs.describe(await jobs.cancel(call.store, job)))


@endpoint("DELETE", "/v1/jobs/{id}", answers=lists.DELETED)
async def delete_job(call: Call) -> Answer:
    """Delete a job with its result, predictions and model, stopping it if it is running."""
    return await lists.delete(call, "jobs")


ENDPOINTS = [create_job, list_jobs, get_job, cancel_job, delete_job]


async def _submit(call: Call, request: JobRequest, idempotency: Idempotency | None) -> Stored:
    webhook = allowed_url(request.webhook.url, call.service.settings) if request.webhook else None
    if plan_request := plan_request_of(request):
        found = await planning.find_or_make(call, plan_request)
    else:
        found = await planning.stored_plan(call, request.plan_id or "")
    summary = found.plan.summary
    dataset = found.datasets[summary.dataset_id]
    others = {
        other: found.datasets.get(other)
        or await call.find("datasets", other, "/predictions_dataset_id")
        for other in other_datasets(request, summary)
    }
    table = await open_table(call, dataset)
    tables = {other: await open_table(call, record) for other, record in others.items()}
    spec = await asyncio.to_thread(prepare_job, request, table, found.plan, tables, call.limits)
    spec = msgspec.structs.replace(spec, checks=[*found.remarks, *spec.checks])

    plan, _ = await planning.keep(call, found)
    ref = call.ref("jobs", token_hex(12))
    inputs = {OTHER + other: record.blobs[TABLE] for other, record in others.items()}
    return await jobs.submit(
        call.store,
        ref,
        jobs.Summary(
            dataset_id=summary.dataset_id,
            plan_id=summary.id,
            target_column=spec.target.column,
            model_type=spec.model_type,
            has_model=spec.fits_final_model and not spec.is_external,
            pieces=spec.pieces,
        ),
        jobs.Order(
            job_id=ref.id,
            request_id=logs.request_id.get(),
            timeout=spec.timeout,
            spec=msgspec.Raw(msgspec.json.encode(spec)),
            inputs={TABLE: dataset.blobs[TABLE], PLAN: plan.blobs[PLAN], **inputs},
        ),
        units=[len(stage) for stage in spec.stages],
        uses=[dataset, plan, *others.values()],
        limits=call.limits,
        webhook=str(webhook) if webhook else None,
        idempotency=idempotency,
    )
