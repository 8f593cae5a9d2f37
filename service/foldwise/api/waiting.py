"""`Prefer: wait=N`: holding an answer until its job has finished."""

import re
import time
from contextlib import suppress

from foldwise import logs
from foldwise.api.call import Call
from foldwise.store import jobs, records
from foldwise.store.errors import RedisDown
from foldwise.store.records import Stored
from foldwise.store.signals import woken

LONGEST_WAIT_SECONDS = 600
# Signals do the waking. This bounds the harm of a subscription that has died silently.
RECHECK_SECONDS = 10


async def as_preferred(call: Call, job: Stored) -> Stored:
    preferences = ",".join(call.headers.getall("prefer", []))
    wait = re.search(r'(?:^|[,;])\s*wait\s*=\s*"?([0-9]+(?:\.[0-9]+)?)', preferences, re.IGNORECASE)
    return (
        await until_finished(call, job, min(float(wait[1]), LONGEST_WAIT_SECONDS)) if wait else job
    )


async def current_job(call: Call) -> Stored:
    """The job that the path names."""
    job = await call.find("jobs")
    logs.job_id.set(job.ref.id)
    return await as_preferred(call, job)


async def until_finished(call: Call, job: Stored, seconds: float) -> Stored:
    """The job when it ends or time is up. While Redis is down, its last known state stands."""
    deadline = time.monotonic() + seconds
    with call.service.endings.watch(str(job.ref)) as ended:
        ended.set()  # it may have ended before the watch began
        while not jobs.is_finished(job) and not call.service.closing:
            left = deadline - time.monotonic()
            if left <= 0:
                break
            await woken(ended, min(left, RECHECK_SECONDS))
            with suppress(RedisDown):
                job = await records.get(call.store, job.ref)
    return job
