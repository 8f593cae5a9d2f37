"""`foldwise worker`: wires the parts together and runs until SIGTERM or SIGINT."""

import asyncio
import signal
from contextlib import suppress
from functools import partial
from pathlib import Path

import uvloop
from redis.exceptions import RedisError

from foldwise import logs
from foldwise.contract.problems import Refusal
from foldwise.disk import temporary_folder
from foldwise.settings import Settings
from foldwise.store import records, units
from foldwise.store.arq_queue import send_webhooks
from foldwise.store.errors import RedisDown
from foldwise.store.store import Store
from foldwise_worker import machine, webhooks
from foldwise_worker.children import Children
from foldwise_worker.worker import Worker

HOUSEKEEPING_SECONDS = 2


def run_worker(settings: Settings) -> None:
    logs.start_logging("worker", settings.log_level)
    with temporary_folder(for_sockets=True) as temporary:
        uvloop.run(_work(settings, temporary))


async def _work(settings: Settings, temporary: Path) -> None:
    store = Store(settings)
    cores = machine.cores(settings.cores)
    children = Children(cores, settings.log_level)
    try:
        worker = Worker(store, settings, children, cores, await children.start(temporary))
        for stop in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(stop, worker.drain)
        logs.log("worker_started", worker=worker.info.id, cores=cores, sklearn=worker.info.sklearn)
        # A chore that fails ends the process: without it the worker would only seem alive.
        async with store.running(), asyncio.TaskGroup() as group:
            chores = [worker.keep_leases(), _keep_house(store, settings)]
            if settings.webhook_hosts:
                chores.append(_send_webhooks(store, settings))
            tasks = [group.create_task(chore) for chore in chores]
            await worker.take_units()
            logs.log("worker_draining")
            await worker.finish()
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            with suppress(RedisDown):
                await units.leave(store, worker.info)
    finally:
        await children.stop()


async def _keep_house(store: Store, settings: Settings) -> None:
    while True:
        with suppress(Refusal):
            await records.expire(store, settings.retention_days)
            await store.sweep()
        await asyncio.sleep(HOUSEKEEPING_SECONDS)


async def _send_webhooks(store: Store, settings: Settings) -> None:
    deliver = partial(webhooks.deliver, store, settings)
    while True:
        with suppress(OSError, RedisError):
            await send_webhooks(store.database.redis, deliver, webhooks.SEND_SECONDS + 5)
        await asyncio.sleep(1)
