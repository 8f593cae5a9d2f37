"""A job's progress as server-sent events.

An event's id is its place in the job's life: 0 is queued, 1 is started, then one for each piece,
and last the end. So the history follows from the job's present state, and none is stored.
"""

from collections.abc import AsyncIterator, Iterator
from contextlib import suppress

import msgspec
from litestar.response import Stream
from msgspec.structs import replace

from foldwise.api.call import Answer, Call, no_content
from foldwise.api.endpoints import Content, endpoint
from foldwise.contract.jobs import Job
from foldwise.contract.problems import Refusal
from foldwise.store import jobs
from foldwise.store.errors import RedisDown
from foldwise.store.signals import woken

EVENT_STREAM = "text/event-stream"
KEEP_ALIVE_SECONDS = 10

JOB_AS_TEXT = {
    "type": "string",
    "contentMediaType": "application/json",
    "contentSchema": {"$ref": "#/components/schemas/Job"},
}
EVENT = {
    "title": "JobEvent",
    "type": "object",
    "properties": {"id": {"type": "string"}, "data": JOB_AS_TEXT},
    "required": ["id", "data"],
}
# OpenAPI 3.1 has no word for a stream's items. Tools apply this to the body, or to each event.
EVENTS = {"oneOf": [{"type": "string"}, EVENT]}


@endpoint(
    "GET",
    "/v1/jobs/{id}/events",
    headers=("Last-Event-ID",),
    answers={
        200: Content("Events whose `data` is the job.", {EVENT_STREAM: EVENTS}),
        204: Content("The job has finished, and its last event has been seen."),
    },
)
async def stream_job_events(call: Call) -> Answer:
    """Follow a job until it finishes."""
    last_id = call.headers.get("last-event-id") or "-1"
    if len(last_id) > 18 or not (last_id == "-1" or last_id.isdecimal()):
        detail = f"`Last-Event-ID` is `{last_id[:80]}`, but the ids of events are whole numbers."
        raise Refusal("invalid_request", detail)
    job = jobs.describe(await call.find("jobs"))
    if job.finished and int(last_id) >= _last_place(job):
        return no_content()  # which tells a browser not to connect again
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return Stream(
        _follow(call, int(last_id)), status_code=200, media_type=EVENT_STREAM, headers=headers
    )


ENDPOINTS = [stream_job_events]


async def _follow(call: Call, seen: int) -> AsyncIterator[bytes]:
    # Ends quietly if the job is deleted, and outlasts an outage of Redis.
    with suppress(Refusal), call.service.changes.watch(str(call.ref("jobs"))) as changed:
        while not call.service.closing:
            with suppress(RedisDown):
                job = jobs.describe(await call.find("jobs"))
                for place, state in _history(job, after=seen):
                    yield b"id: %d\ndata: %b\n\n" % (place, msgspec.json.encode(state))
                    seen = place
                if job.finished:
                    return
            if not await woken(changed, KEEP_ALIVE_SECONDS):
                yield b": waiting\n\n"


def _history(job: Job, after: int) -> Iterator[tuple[int, Job]]:
    reached = 0 if job.started_at is None else 1 + job.progress.completed
    for place in range(after + 1, reached + 1):
        state = replace(
            job,
            status="running" if place else "queued",
            progress=replace(job.progress, completed=max(0, place - 1)),
            error=None,
            started_at=job.started_at if place else None,
            finished_at=None,
        )
        yield place, state
    if job.finished:
        yield _last_place(job), job


def _last_place(job: Job) -> int:
    return job.progress.total + 2
