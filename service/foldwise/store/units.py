"""A worker's side of the queue: claiming units, keeping them, and handing them in."""

from collections.abc import Collection, Sequence
from secrets import token_hex
from typing import Literal

import msgspec

from foldwise.contract.base import Record
from foldwise.contract.jobs import JobError
from foldwise.store.blobs import Blob
from foldwise.store.database import as_dict
from foldwise.store.jobs import Order
from foldwise.store.records import Ref
from foldwise.store.store import FORMAT, Store

# Deploys and reboots also lose leases, so a job is given far more of these than crashes.
MOST_LOST_LEASES = 10
INLINE = b"="

Lane = Literal["usual", "express", "tail"]


class WorkerInfo(Record):
    """A worker, as the queue knows it."""

    id: str
    sklearn: str
    lease_ms: int


class Claim(Record):
    """A unit under lease. `earlier` holds the scratch blobs of the stages before its own."""

    unit: str
    token: str
    job: Ref
    order: Order
    seconds_left: float
    earlier: dict[str, Blob | bytes]


class UnitBlob(Record):
    """A blob that a unit made. Without an `owner` it is scratch, dropped when the job ends."""

    name: str
    owner: Ref | None
    value: Blob | bytes


class RetryPolicy(Record):
    """Why a unit must run again, and after how many such tries its job fails."""

    error: JobError
    tries: int


class Census(Record):
    workers: int
    queued_units: int
    running_units: int
    jobs: dict[str, int]


WORKER_LOST = RetryPolicy(
    error=JobError(
        code="worker_lost",
        detail=f"{MOST_LOST_LEASES} workers in turn stopped answering while they ran one part of "
        "this job. Check whether they are being killed for lack of memory.",
    ),
    tries=MOST_LOST_LEASES,
)


async def claim(
    store: Store, worker: WorkerInfo, most: int, held: Collection[str], lane: Lane = "usual"
) -> list[Claim]:
    """Lease up to `most` units.

    The `express` lane takes only jobs that are idle and not known to be long. The `tail` lane takes
    units only if they are the last that wait, and belong to a job that this worker is running.
    """
    token = token_hex(8)
    found = await store.run(
        "claim",
        token=token,
        most=most,
        held=dict.fromkeys(held, True),
        lane=lane,
        format=FORMAT,
        sklearn=worker.sklearn,
        lease_ms=worker.lease_ms,
    )
    return [_claim(token, *parts) for parts in found]


def _claim(token: str, unit: bytes, encoded: bytes, spent_ms: int, scratch: list[bytes]) -> Claim:
    order = msgspec.json.decode(encoded, type=Order)
    return Claim(
        unit=unit.decode(),
        token=token,
        job=Ref.parse(unit.decode()),
        order=order,
        seconds_left=order.timeout - spent_ms / 1000,
        earlier={
            name: pointer[1:] if pointer.startswith(INLINE) else Blob.at(pointer)
            for name, pointer in as_dict(scratch).items()
        },
    )


async def heartbeat(
    store: Store, worker: WorkerInfo, held: Sequence[Claim], take_over: bool = True
) -> list[Claim]:
    """Renew these leases, and return those that are lost. `take_over` requeues expired ones."""
    lost = await store.run(
        "heartbeat",
        worker=worker.id,
        held={claim.unit: claim.token for claim in held},
        sklearn=worker.sklearn,
        lease_ms=worker.lease_ms,
        take_over=take_over,
        policy=WORKER_LOST,
    )
    return [claim for claim in held if claim.unit.encode() in lost]


async def leave(store: Store, worker: WorkerInfo) -> None:
    await store.run("leave", worker=worker.id)


async def report_progress(store: Store, claim: Claim, pieces: int) -> None:
    await store.run("progress", unit=claim.unit, token=claim.token, pieces=pieces)


async def complete(store: Store, claim: Claim, pieces: int, outputs: Sequence[UnitBlob]) -> bool:
    """Hand in a unit's work. False if the lease was lost, in which case nothing has changed."""
    pointers = [
        output.value.pointer() if isinstance(output.value, Blob) else INLINE + output.value
        for output in outputs
    ]
    places = [
        {"name": output.name, "owner": output.owner is not None and str(output.owner)}
        for output in outputs
    ]
    accepted = await store.run(
        "complete", *pointers, unit=claim.unit, token=claim.token, pieces=pieces, outputs=places
    )
    return bool(accepted)


async def give_back(
    store: Store, claim: Claim, policy: RetryPolicy | None = None, long: bool = False
) -> None:
    """Requeue a unit, or fail its job if it has had all the tries that the policy allows."""
    await store.run("give_back", unit=claim.unit, token=claim.token, policy=policy, long=long)


async def census(store: Store) -> Census:
    workers, queued, running, statuses = await store.run("census")
    jobs = {status: int(count) for status, count in as_dict(statuses).items()}
    return Census(workers=workers, queued_units=queued, running_units=running, jobs=jobs)
