"""Submitting jobs and reading their state."""

from collections.abc import Iterable
from datetime import UTC, datetime
from hashlib import sha256
from typing import Self

import msgspec

from foldwise.contract.base import Record
from foldwise.contract.jobs import Job, JobError, JobRequest, Progress, Status
from foldwise.contract.limits import Limits
from foldwise.contract.problems import Refusal
from foldwise.store import records
from foldwise.store.blobs import Blob
from foldwise.store.records import Ref, Stored
from foldwise.store.store import Store

# The names of an order's inputs. Other datasets go by `other:<id>`.
TABLE, PLAN, ROWS, OTHER = "table", "plan", "rows", "other:"
# The blobs that a finished job keeps.
RESULT, PREDICTIONS, MODEL = "result.json", "predictions.arrow", "model.skops"
# What a call returns.
ANSWER = "answer"


def model_under(sklearn_version: str) -> str:
    """The name of a job's model as that version saved it. No other version may load it."""
    return f"model@{sklearn_version}"


class Summary(Record):
    """What never changes about a job."""

    dataset_id: str
    plan_id: str
    target_column: str
    model_type: str | None
    has_model: bool
    pieces: int


class Order(Record):
    """All that a worker needs to run a job, or a call of that job's model.

    Only a call has `saved_under`: the scikit-learn version that ran the job.
    """

    job_id: str
    request_id: str | None
    timeout: float
    spec: msgspec.Raw
    inputs: dict[str, Blob]
    saved_under: str | None = None


class Idempotency(Record):
    """An `Idempotency-Key`, and the request that it came with."""

    name: str
    digest: str

    @classmethod
    def of(cls, namespace: str, key: str, request: JobRequest) -> Self:
        document = msgspec.to_builtins(request, order="deterministic")
        for holder, name in ((document, "caller_fits"), (document["gate"], "accept")):
            # Format 1 lacked these fields, and the keys that it kept must still match.
            if holder and not holder[name]:
                del holder[name]
        return cls(
            name=f"{namespace}/idempotency/{sha256(key.encode()).hexdigest()}",
            digest=sha256(msgspec.json.encode(document)).hexdigest(),
        )


async def submit(
    store: Store,
    ref: Ref,
    summary: Summary,
    order: Order,
    *,
    units: list[int],
    uses: Iterable[Stored],
    limits: Limits | None = None,
    owns: dict[str, Blob] | None = None,
    webhook: str | None = None,
    idempotency: Idempotency | None = None,
) -> Stored:
    """Record a job and queue its first unit, both or neither. `units` counts them by stage."""
    outcome = await store.run(
        "submit",
        msgspec.json.encode(summary),
        msgspec.json.encode(order),
        **records.creation(ref, owns or {}, uses),
        sizes=units,
        webhook=webhook,
        most_waiting=limits and limits.max_waiting_jobs,
        idempotency=idempotency and idempotency.name,
        digest=idempotency and idempotency.digest,
    )
    if limits and outcome[0] == b"full":
        waiting = outcome[1] + 1
        limits.enforce("max_waiting_jobs", waiting, f"{waiting:,} jobs would wait", status=429)
    job = await records.created(store, ref, outcome) or await repeated(store, idempotency)
    if job is None:
        raise ref.not_found()
    return job


async def repeated(store: Store, idempotency: Idempotency | None) -> Stored | None:
    """The job that was submitted with this key before."""
    if idempotency is None:
        return None
    ref, digest = await store.run("idempotency", name=idempotency.name)
    if ref is None:
        return None
    earlier = Ref.parse(ref.decode())
    if digest.decode() != idempotency.digest:
        detail = (
            f"This `Idempotency-Key` was used for job `{earlier.id}` with a different request. "
            "Send the same request, or use a new key."
        )
        raise Refusal("idempotency_key_reused", detail)
    return await records.get(store, earlier)


async def cancel(store: Store, job: Stored) -> Stored:
    return records.stored(job.ref, await store.run("cancel", ref=str(job.ref)))


async def order_of(store: Store, job: Stored) -> Order:
    order = await store.run("order", ref=str(job.ref))
    if order is None:
        raise job.ref.not_found()
    return msgspec.json.decode(order, type=Order)


def is_finished(job: Stored) -> bool:
    return "finished" in job.fields


def sklearn_version(job: Stored) -> str:
    return job.fields["sklearn"].decode()


def describe(job: Stored) -> Job:
    summary, fields = job.body(Summary), job.fields
    status: Status = msgspec.convert(fields["status"].decode(), Status)
    url = f"/v1/jobs/{job.ref.id}"
    pages = ["events", "result", "predictions", "report", *["model"] * summary.has_model]
    return Job(
        id=job.ref.id,
        status=status,
        progress=Progress(completed=int(fields.get("completed", 0)), total=summary.pieces),
        error=msgspec.json.decode(fields.get("error", b"null"), type=JobError | None),
        dataset_id=summary.dataset_id,
        plan_id=summary.plan_id,
        target_column=summary.target_column,
        model_type=summary.model_type,
        created_at=_moment(fields["created"]),
        started_at=_moment(fields["started"]) if "started" in fields else None,
        finished_at=_moment(fields["finished"]) if "finished" in fields else None,
        links={
            "self": url,
            "dataset": f"/v1/datasets/{summary.dataset_id}",
            "plan": f"/v1/plans/{summary.plan_id}",
            **{page: f"{url}/{page}" for page in pages},
        },
    )


def _moment(milliseconds: bytes) -> datetime:
    return datetime.fromtimestamp(int(milliseconds) / 1000, UTC)
