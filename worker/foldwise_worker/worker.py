"""Keeps every core busy with a leased unit, and one more lane open for short jobs."""

import asyncio
import socket
from contextlib import suppress
from functools import partial
from secrets import token_hex
from typing import Any

from foldwise import logs
from foldwise.settings import Settings
from foldwise.store import units
from foldwise.store.arq_queue import LeasedWorker
from foldwise.store.errors import RedisDown
from foldwise.store.signals import woken
from foldwise.store.store import Store
from foldwise_worker import machine
from foldwise_worker.attempt import Attempt
from foldwise_worker.children import Children

# The express lane opens once every core has been on its unit for this long.
CONGESTED_SECONDS = 1
# Five folds on two cores take three rounds, but two and a half if the last three share the cores.
# So a full worker takes a job's last few units too, once idle workers have had this long to.
TAIL_SECONDS = 0.003
# Shares of the memory in use: below one, such units may start; above the other, they are put back.
AMPLE_MEMORY, TIGHT_MEMORY = 1 / 3, 3 / 4
# No lease can be renewed while Redis is down. Afterwards, other workers get this long to do so.
GRACE_BEATS = 3


class Worker:
    def __init__(
        self, store: Store, settings: Settings, children: Children, cores: int, sklearn: str
    ) -> None:
        self._store, self._settings, self._children, self._cores = store, settings, children, cores
        self.info = units.WorkerInfo(
            id=f"{socket.gethostname()}-{token_hex(4)}",
            sklearn=sklearn,
            lease_ms=round(settings.lease_seconds * 1000),
        )
        self._arq = LeasedWorker(store.database.redis, self._run_unit)
        self._attempts: dict[str, Attempt] = {}
        self._express: Attempt | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._wake = asyncio.Event()
        self._beating = asyncio.Event()
        self._draining = False
        store.signals.on("work", lambda _: self._wake.set())
        store.signals.on("finished", self._stop_job)

    async def take_units(self) -> None:
        """Claim units whenever there may be some, until `drain` is called."""
        await self._beating.wait()
        while not self._draining:
            with suppress(RedisDown):
                await self._claim()
            await woken(self._wake, CONGESTED_SECONDS / 2)

    async def keep_leases(self) -> None:
        grace = 0
        while True:
            held = dict(self._attempts)
            claims = [attempt.claim for attempt in held.values()]
            try:
                lost = await units.heartbeat(self._store, self.info, claims, take_over=not grace)
            except RedisDown as outage:
                if grace < GRACE_BEATS:
                    logs.warn("redis_failed", cause=type(outage.__cause__).__name__)
                grace = GRACE_BEATS
            else:
                if grace == 1:
                    logs.log("redis_back")
                grace = max(0, grace - 1)
                for claim in lost:
                    held[claim.unit].stop("lost")
                self._beating.set()
            await asyncio.sleep(min(1, self._settings.lease_seconds / 5))

    def drain(self) -> None:
        self._draining = True
        self._beating.set()
        self._wake.set()

    async def finish(self) -> None:
        """Give running units time to end, then hand the rest back."""
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=self._settings.drain_seconds)
        for attempt in self._attempts.values():
            attempt.stop("stopping")
        if self._tasks:
            await asyncio.wait(self._tasks)

    async def _claim(self) -> None:
        claim = partial(units.claim, self._store, self.info, held=self._attempts)
        free = self._cores - len(self._attempts)
        if free >= 0 or self._express not in self._attempts.values():
            self._express = None  # it has ended, or a core has become free for it
        if free > 0:
            claims = await claim(free)
            for each in claims:
                self._start(each, cores=free // len(claims))
            return
        newest = next(reversed(self._attempts.values()))
        settled, memory = newest.seconds, machine.memory_share_in_use()
        if free < 0 and memory > TIGHT_MEMORY:
            newest.stop("long")
        if free == 0 and self._cores > 1 and settled >= TAIL_SECONDS and memory < AMPLE_MEMORY:
            for each in await claim(self._cores // 2, lane="tail"):
                self._start(each, cores=1)
        if self._express and self._express.seconds > self._settings.express_seconds:
            self._express.stop("long")
        elif not self._express and settled > CONGESTED_SECONDS:
            for each in await claim(1, lane="express"):
                self._express = self._start(each, cores=1)

    def _start(self, claim: units.Claim, cores: int) -> Attempt:
        attempt = self._attempts[claim.unit] = Attempt(self._store, self._settings, claim, cores)
        task = asyncio.create_task(self._arq.run_claimed(claim.unit))
        self._tasks.add(task)
        task.add_done_callback(partial(self._free, claim.unit))
        asyncio.get_running_loop().call_later(2 * TAIL_SECONDS, self._wake.set)
        return attempt

    async def _run_unit(self, context: dict[str, Any], unit: str, stage: int, index: int) -> None:
        await self._attempts[unit].run(self._children, stage, index)

    def _free(self, unit: str, task: asyncio.Task[None]) -> None:
        # If Redis failed before the unit could start, its lease runs out and it is queued again.
        if not task.cancelled():
            task.exception()
        self._tasks.remove(task)
        del self._attempts[unit]
        self._wake.set()

    def _stop_job(self, ref: str | None) -> None:
        for attempt in self._attempts.values():
            if str(attempt.claim.job) == ref:
                attempt.stop("lost")
