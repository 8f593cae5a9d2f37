"""One try at one unit: fetch its blobs, watch its child, store what it made, hand it in."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Literal, TypeVar

import pyarrow as pa

from foldwise import logs
from foldwise.contract.jobs import JobError
from foldwise.contract.problems import Refusal
from foldwise.settings import Settings
from foldwise.store import units
from foldwise.store.blobs import Blob
from foldwise.store.errors import RedisDown, StorageDown
from foldwise.store.records import Ref
from foldwise.store.store import Store
from foldwise.store.units import Claim, RetryPolicy, UnitBlob
from foldwise_worker.children import Child, Children
from foldwise_worker.machine import memory_cap
from foldwise_worker.messages import Assignment, Done, Failed

T = TypeVar("T")

# Why a unit is stopped from outside: its lease is `lost` (which a cancel also does), the worker
# is `stopping`, or it has proved too `long` or too large to run without a core of its own.
Stop = Literal["lost", "stopping", "long"]

WATCH_SECONDS = 0.1
RETRY_SECONDS = 0.25
# A unit's scratch blobs stay in Redis if they are this small together.
INLINE_BYTES = 256 * 1024


class Attempt:
    def __init__(self, store: Store, settings: Settings, claim: Claim, cores: int) -> None:
        self._store, self._settings, self._cores = store, settings, cores
        self.claim = claim
        self._started = time.monotonic()
        self._stop: asyncio.Future[Stop] = asyncio.get_running_loop().create_future()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def stop(self, reason: Stop) -> None:
        if not self._stop.done():
            self._stop.set_result(reason)

    async def run(self, children: Children, stage: int, index: int) -> None:
        logs.job_id.set(self.claim.order.job_id)
        logs.request_id.set(self.claim.order.request_id)
        logs.log("unit_started", unit=self.claim.unit)
        try:
            outcome = await self._run(children, stage, index)
        except Refusal as refusal:
            outcome = self._policy(refusal.code, refusal.detail, retry=False)
        except Exception as fault:
            logs.logger.exception("unit_fault")
            detail = f"The worker failed while running this job ({type(fault).__name__})."
            outcome = self._policy("internal_error", detail, retry=True)

        policy = outcome if isinstance(outcome, RetryPolicy) else None
        if outcome not in ("done", "lost"):
            give_back = partial(units.give_back, self._store, self.claim, policy, outcome == "long")
            with suppress(RedisDown):
                await self._patiently(give_back)
        ending = policy.error.code if policy else outcome
        logs.log("unit_ended", unit=self.claim.unit, outcome=ending, seconds=round(self.seconds, 3))

    async def _run(
        self, children: Children, stage: int, index: int
    ) -> Literal["done"] | Stop | RetryPolicy:
        try:
            assignment = await self._patiently(partial(self._assignment, stage, index))
            async with children.lend(assignment.job_id) as child:
                outcome = await self._watch(child, assignment)
            if not isinstance(outcome, Done):
                return outcome
            outputs = await self._patiently(partial(self._save, outcome))
            complete = partial(units.complete, self._store, self.claim, outcome.pieces, outputs)
            if await self._patiently(complete):
                return "done"
            await self._store.try_sweep()
            return "lost"
        except (RedisDown, StorageDown):
            if self._stop.done():
                return self._stop.result()
            raise

    async def _assignment(self, stage: int, index: int) -> Assignment:
        order, earlier, fetch = self.claim.order, self.claim.earlier.items(), self._store.fetch
        return Assignment(
            job_id=order.job_id,
            spec=bytes(order.spec),
            inputs={name: str(await fetch(blob)) for name, blob in order.inputs.items()},
            scratch_files={
                name: str(await fetch(it)) for name, it in earlier if isinstance(it, Blob)
            },
            scratch_bytes={name: it for name, it in earlier if isinstance(it, bytes)},
            saved_under=order.saved_under,
            stage=stage,
            index=index,
            cores=self._cores,
        )

    async def _watch(self, child: Child, assignment: Assignment) -> Done | Stop | RetryPolicy:
        reply = asyncio.create_task(child.run(assignment))
        progress = asyncio.create_task(self._report_progress(child))
        try:
            while not reply.done():
                if self._stop.done():
                    return self._stop.result()
                if policy := self._past_a_limit(child):
                    return policy
                either: list[asyncio.Future[Done | Failed] | asyncio.Future[Stop]] = [
                    reply,
                    self._stop,
                ]
                await asyncio.wait(either, timeout=WATCH_SECONDS, return_when="FIRST_COMPLETED")
            outcome = reply.result()
        except ConnectionError:
            detail = (
                f"The process that ran this job's fits died ({await child.kill()}) in each of "
                f"{self._settings.max_tries} tries. The usual cause is a lack of memory."
            )
            return self._policy("fit_crashed", detail, retry=True)
        finally:
            reply.cancel()
            progress.cancel()
        if isinstance(outcome, Failed):
            return self._policy(outcome.error.code, outcome.error.detail, outcome.transient)
        return outcome

    def _past_a_limit(self, child: Child) -> RetryPolicy | None:
        if self.seconds > self.claim.seconds_left:
            detail = (
                f"The job ran for more than its `timeout` of {self.claim.order.timeout:g} seconds. "
                "Give it longer, or less to do."
            )
            return self._policy("timeout", detail, retry=False)
        cap = memory_cap(self._settings.max_unit_memory_bytes)
        if self.seconds > WATCH_SECONDS and child.memory() > cap:
            detail = (
                f"A fit used more than {cap:,} bytes of memory (`FOLDWISE_MAX_UNIT_MEMORY_BYTES`). "
                "Use a smaller model or table, or raise the limit."
            )
            return self._policy("memory_limit", detail, retry=True)
        return None

    def _policy(self, code: str, detail: str, retry: bool) -> RetryPolicy:
        tries = self._settings.max_tries if retry else 1
        return RetryPolicy(error=JobError(code=code, detail=detail), tries=tries)

    async def _report_progress(self, child: Child) -> None:
        reported = 0
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            if (pieces := child.pieces_done) > reported:
                with suppress(RedisDown):
                    await units.report_progress(self._store, self.claim, pieces)
                    reported = pieces

    async def _save(self, done: Done) -> list[UnitBlob]:
        own = self.claim.job
        called = Ref(own.namespace, "jobs", self.claim.order.job_id)
        owners = dict.fromkeys(done.kept, own) | dict.fromkeys(done.shared, called)
        made: Mapping[str, memoryview] = done.kept | done.shared | done.scratch
        inline = sum(map(len, done.scratch.values())) <= INLINE_BYTES
        files = {name: partial(_write, made[name]) for name in (owners if inline else made)}
        blobs = await self._store.save(str(own), files)
        return [
            UnitBlob(name=name, owner=owners.get(name), value=blobs.get(name) or bytes(data))
            for name, data in made.items()
        ]

    async def _patiently(self, step: Callable[[], Awaitable[T]]) -> T:
        """Outlast any outage of Redis and a short one of storage, unless told to stop."""
        deadline = time.monotonic() + self._settings.storage_retry_seconds
        pause = RETRY_SECONDS
        while True:
            try:
                return await step()
            except (RedisDown, StorageDown) as outage:
                if self._stop.done() or (
                    isinstance(outage, StorageDown) and time.monotonic() > deadline
                ):
                    raise
            await asyncio.wait([self._stop], timeout=pause)
            pause = min(2 * pause, 2)


def _write(data: memoryview, sink: pa.NativeFile) -> None:
    sink.write(data)
