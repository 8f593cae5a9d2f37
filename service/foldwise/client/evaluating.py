"""Calls that start jobs, follow them and stop them."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Unpack
from uuid import uuid4

import httpx
import msgspec

from foldwise.client import external
from foldwise.client.answers import Dataset, Plan, Result, attach
from foldwise.client.errors import FoldwiseError, JobFailed, Refused
from foldwise.client.link import Link, json_body
from foldwise.client.planning import get_plan, naming, path_of, upload_supplied
from foldwise.client.progress import Watcher, watching
from foldwise.client.remote_job import RemoteJob
from foldwise.client.requests import JobFields, Spec, has_estimator, request_of
from foldwise.client.uploading import Table, is_frame
from foldwise.contract.jobs import Job
from foldwise.contract.pages import JobPage

AnyJob = Job | Result | str

# An answer comes as soon as the job ends. These are only the longest silences.
QUIET_WAIT_SECONDS, WATCHED_WAIT_SECONDS = 30, 0.5
CANCEL_SECONDS = 10
LARGEST_PAGE = 1000


def id_of(job: AnyJob) -> str:
    return job if isinstance(job, str) else job.id if isinstance(job, Job) else job.job_id


async def evaluate(
    link: Link,
    data: Table | Dataset | Plan | None = None,
    *,
    spec: Spec | None = None,
    progress: bool | Watcher = True,
    n_jobs: int | None = None,
    **fields: Unpack[JobFields],
) -> Result:
    """Run a job and wait for its result. If the wait is interrupted, the job is canceled.

    An estimator of your own is fitted in this process, on `n_jobs` cores, and scored there.
    """
    request, frames = await _request(link, data, spec, fields)
    if not has_estimator(request):
        return await _run(link, request, progress)
    fitted = await external.fit_here(link, request, frames, n_jobs, progress)
    try:
        result = await _run(link, await external.report(link, fitted), progress=False)
    except FoldwiseError as error:
        error.result = await link.compute(fitted.scored_here)
        error.add_note("The fits are not lost: this error's `result` has them, scored here.")
        raise
    return attach(result, RemoteJob(link, result.job_id, fitted.final_model))


async def submit(
    link: Link,
    data: Table | Dataset | Plan | None = None,
    *,
    spec: Spec | None = None,
    idempotency_key: str | None = None,
    **fields: Unpack[JobFields],
) -> Job:
    """Queue a job. With a key of your own, a rerun of your program gets the same job."""
    request, _ = await _request(link, data, spec, fields)
    if has_estimator(request):
        detail = "An estimator of your own is fitted in this process, so it cannot be queued."
        raise Refused("invalid_model", f"{detail} Use `evaluate`.", "/model")
    return await link.ask(Job, "POST", "/v1/jobs", **_submission(request, idempotency_key))


async def wait(link: Link, job: AnyJob, *, progress: bool | Watcher = True) -> Result:
    """Wait for a job's result. `progress` is a bar on a terminal, or your function of the job."""
    state = job if isinstance(job, Job) else await get_job(link, job)
    with watching(progress, state.model_type) as watcher:
        prefer = {"Prefer": f"wait={WATCHED_WAIT_SECONDS if watcher else QUIET_WAIT_SECONDS}"}
        while True:
            if watcher:
                watcher(state)
            if state.finished:
                break
            state = await link.ask(Job, "GET", path_of("jobs", state.id), headers=prefer)
    if state.error:
        raise JobFailed(state.error.code, f"Job `{state.id}` failed: {state.error.detail}")
    if state.status == "canceled":
        raise JobFailed("job_canceled", f"Job `{state.id}` was canceled.")
    result = await link.ask(Result, "GET", path_of("jobs", state.id, "/result"))
    return attach(result, RemoteJob(link, state.id))


async def get_job(link: Link, job: AnyJob) -> Job:
    """Get a job's present state."""
    return await link.ask(Job, "GET", path_of("jobs", id_of(job)))


async def jobs(link: Link, limit: int = 50) -> list[Job]:
    """The newest jobs, newest first."""
    found: list[Job] = []
    cursor: dict[str, int] = {}
    while len(found) < limit:
        query = {"limit": min(limit - len(found), LARGEST_PAGE), **cursor}
        page = await link.ask(JobPage, "GET", "/v1/jobs", params=query)
        found += page.items
        if page.next_cursor is None:
            break
        cursor = {"cursor": page.next_cursor}
    return found


async def cancel(link: Link, job: AnyJob) -> Job:
    """Stop a job. One that has finished stays as it is."""
    return await link.ask(Job, "POST", path_of("jobs", id_of(job), "/cancel"))


async def delete(
    link: Link, thing: Dataset | Plan | Job | Result, *, cascade: bool = False
) -> None:
    """Delete a dataset, a plan or a job. `cascade` also deletes the jobs that use it."""
    if isinstance(thing, Dataset | Plan):
        path = path_of("datasets" if isinstance(thing, Dataset) else "plans", thing.id)
        await link.call("DELETE", path, params={"cascade": cascade})
    else:
        await link.call("DELETE", path_of("jobs", id_of(thing)))


async def _request(
    link: Link, data: Table | Dataset | Plan | None, spec: Spec | None, fields: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The request with every table uploaded, and those that were frames, by id."""
    given, frames = await upload_supplied(link, fields)
    request = request_of(spec, given)
    if is_frame(data) and has_estimator(request) and request.get("plan_id"):
        # The frame stands in for the plan's dataset, and is checked against it before any fit.
        plan = await get_plan(link, request["plan_id"], indices=False)
        return request, frames | {plan.dataset_id: data}
    request |= await naming(link, data)
    return request, frames | ({request["dataset_id"]: data} if is_frame(data) else {})


async def _run(link: Link, request: Mapping[str, Any], progress: bool | Watcher) -> Result:
    submission, job = _submission(request, key=None), None
    try:
        job = await link.ask(Job, "POST", "/v1/jobs", **submission)
        return await wait(link, job, progress=progress)
    except BaseException as interruption:
        if not isinstance(interruption, Exception | GeneratorExit):
            await _abandon(link, job, submission)
        raise


def _submission(request: Mapping[str, Any], key: str | None) -> dict[str, Any]:
    return json_body(request, **{"Idempotency-Key": key or uuid4().hex})


async def _abandon(link: Link, job: Job | None, submission: dict[str, Any]) -> None:
    """One brief try, since someone wants to leave. The key finds a job whose id never came."""
    with link.shielded(), suppress(httpx.HTTPError, msgspec.DecodeError):
        if job is None:
            answer = await link.send("POST", "/v1/jobs", timeout=CANCEL_SECONDS, **submission)
            job = msgspec.json.decode(answer.content, type=Job)
        await link.send("POST", path_of("jobs", job.id, "/cancel"), timeout=CANCEL_SECONDS)
