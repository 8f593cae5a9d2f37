"""Everything that depends on arq's internals: its keys, its job format and its worker's hooks.

Stock arq enqueues in a transaction of its own, polls, and locks a dead worker's job until that
job's timeout. Here a unit is enqueued by the same Lua command that changes its job, and is claimed
under a short lease (`lua/units.lua`). arq decodes it, dispatches it and runs it.
"""

from collections.abc import Callable, Coroutine
from typing import Any

import msgspec
from arq import constants
from arq.connections import ArqRedis
from arq.worker import Worker, func
from redis.asyncio import Redis

UNITS = "foldwise:queue:units"
WEBHOOKS = "foldwise:queue:webhooks"
# Tries and time are bounded by foldwise, which can say why it gave up.
NEVER = 10**9

Function = Callable[..., Coroutine[Any, Any, None]]

LUA = f"""
local UNITS, WEBHOOKS = '{UNITS}', '{WEBHOOKS}'

local function enqueue(queue, id, name, args, score)
  local job = {{f = name, a = args, k = {{}}, t = cjson.null, et = now}}
  redis.call('SET', '{constants.job_key_prefix}' .. id, cjson.encode(job))
  redis.call('ZADD', queue, score, id)
end

local function dequeue(queue, id)
  redis.call('DEL', '{constants.job_key_prefix}' .. id, '{constants.retry_key_prefix}' .. id)
  redis.call('ZREM', queue, id)
end
"""


def _options(redis: Redis) -> dict[str, Any]:
    return {
        "redis_pool": ArqRedis(redis.connection_pool),
        "job_serializer": lambda job: msgspec.json.encode(job, enc_hook=repr),
        "job_deserializer": msgspec.json.decode,
        "handle_signals": False,
        "keep_result": 0,
    }


class LeasedWorker(Worker):
    """Runs units that have been claimed. Their lease decides on retries and takes them off."""

    def __init__(self, redis: Redis, run_unit: Function) -> None:
        function = func(run_unit, name="run_unit", timeout=NEVER, max_tries=NEVER)
        super().__init__([function], queue_name=UNITS, **_options(redis))

    async def run_claimed(self, unit: str) -> None:
        await self.run_job(unit, score=0)

    async def finish_job(self, *outcome: Any, **options: Any) -> None:
        pass

    async def finish_failed_job(self, job_id: str, result_data: bytes | None) -> None:
        # The unit's job ended between the claim and the start.
        await self.pool.delete(constants.retry_key_prefix + job_id)


async def send_webhooks(redis: Redis, deliver: Function, seconds: float) -> None:
    """Run the webhook queue on a stock worker, until cancelled or until Redis fails."""
    function = func(deliver, name="deliver_webhook", timeout=seconds, max_tries=NEVER)
    worker = Worker([function], queue_name=WEBHOOKS, **_options(redis))
    try:
        await worker.async_run()
    finally:
        for task in worker.tasks.values():
            task.cancel()
