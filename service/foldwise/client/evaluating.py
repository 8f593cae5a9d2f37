"""Calls that start jobs, follow them and stop them."""

from collections.abc import Mapping
from contextlib import nullcontext, suppress
from typing import Any, Unpack
from uuid import uuid4

import httpx
import msgspec

from foldwise.client.answers import Dataset, Plan, Result
from foldwise.client.errors import JobFailed
from foldwise.client.link import Link, json_body
from foldwise.client.planning import path_of, source_of
from foldwise.client.progress import Watcher, activity, on_terminal
from foldwise.client.requests import JobFields, Spec, request_of
from foldwise.client.uploading import Table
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
    **fields: Unpack[JobFields],
) -> Result:
    """Run a job and wait for its result. If the wait is interrupted, the job is canceled."""
    submission = await _submission(link, data, request_of(spec, fields), key=None)
    job = None
    try:
        job = await link.ask(Job, "POST", "/v1/jobs", **submission)
        return await wait(link, job, progress=progress)
    except BaseException as interruption:
        if not isinstance(interruption, Exception | GeneratorExit):
            await _abandon(link, job, submission)
        raise


async def submit(
    link: Link,
    data: Table | Dataset | Plan | None = None,
    *,
    spec: Spec | None = None,
    idempotency_key: str | None = None,
    **fields: Unpack[JobFields],
) -> Job:
    """Queue a job. With a key of your own, a rerun of your program gets the same job."""
    submission = await _submission(link, data, request_of(spec, fields), idempotency_key)
    return await link.ask(Job, "POST", "/v1/jobs", **submission)


async def wait(link: Link, job: AnyJob, *, progress: bool | Watcher = True) -> Result:
    """Wait for a job's result. `progress` is a bar on a terminal, or your function of the job."""
    state = job if isinstance(job, Job) else await get_job(link, job)
    with_bar = progress is True and on_terminal()
    with activity(state.model_type or "predictions") if with_bar else nullcontext() as bar:
        watcher = progress if callable(progress) else bar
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
    return await link.ask(Result, "GET", path_of("jobs", state.id, "/result"))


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


async def _submission(
    link: Link, data: Table | Dataset | Plan | None, request: Mapping[str, Any], key: str | None
) -> dict[str, Any]:
    document = {**request, **await source_of(link, data)}
    return json_body(document, **{"Idempotency-Key": key or uuid4().hex})


async def _abandon(link: Link, job: Job | None, submission: dict[str, Any]) -> None:
    """One brief try, since someone wants to leave. The key finds a job whose id never came."""
    with link.shielded(), suppress(httpx.HTTPError, msgspec.DecodeError):
        if job is None:
            answer = await link.send("POST", "/v1/jobs", timeout=CANCEL_SECONDS, **submission)
            job = msgspec.json.decode(answer.content, type=Job)
        await link.send("POST", path_of("jobs", job.id, "/cancel"), timeout=CANCEL_SECONDS)
